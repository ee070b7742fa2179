package lbm

import (
	"unsafe"

	kernel "github.com/throughput/throughput/internal/kernel/lbm"
	"github.com/throughput/throughput/internal/kernel/lbm/d3q19"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/parallel"
	"github.com/throughput/throughput/internal/scratch"
)

// This file does bounce-back with masked loads and stores, for grids with so many links that a list of them is slow.
// A population that bounces back stays in its cell's own slot, where even steps leave it, so those steps need not
// know about solids. In odd steps, each cell's link mask tells the kernel which lanes use that slot.
//
// Most of those slots share their cache lines with slots that the previous or the next plane uses. So odd steps take
// a band of rows through all the planes, and find those lines still in the cache.

const (
	cellsPerLink  = 2        // with more cells for each link than this, the list is faster
	bandBytes     = 32 << 10 // of one array in a band; those of all nineteen then fit the L2 cache
	minBandRows   = 4        // narrower bands share too many lines with the next band
	minPlaneCells = 1024     // a smaller plane is not worth a task
	aheadCells    = 544      // how far the kernel prefetches; 256 is too little

	// gathered marks the mask of a fluid cell at a row's end. It is updated in a gatherBuffer, so the kernel must
	// treat it as nonFluid.
	gathered = 1 << 31
)

// bandRows returns how many rows of nx cells fill a band.
func bandRows[T Float](nx int) int { return bandBytes / int(unsafe.Sizeof(T(0))) / nx }

func prefersMasks[T Float](isa machine.ISA, g grid, links int) bool {
	suitable := g[0] >= kernel.Lanes[T](isa) && bandRows[T](g[0]) >= minBandRows && g[0]*g[1] >= minPlaneCells
	return suitable && kernel.Masks[T](isa) != 0 && links >= g.cells()/cellsPerLink
}

// kernelMasks returns the link masks in the form that the kernel takes.
func kernelMasks(g grid, links []uint32) []uint32 {
	masks := scratch.Make[uint32](len(links) + gatherCells) // it reads up to two vectors past a row
	copy(masks, links)
	for start := 0; start < len(links); start += g[0] {
		for _, end := range [2]int{start, start + g[0] - 1} {
			if masks[end]&nonFluid == 0 {
				masks[end] |= nonFluid | gathered
			}
		}
	}
	return masks
}

// masked reports whether the next step chooses slots by the link masks.
func (l *cpuLattice[T]) masked() bool { return l.masks != nil && l.parity == 1 }

// ownSlots returns the offsets of a cell's own slots.
func (l *cpuLattice[T]) ownSlots() *d3q19.Offsets { return &l.offsets[0][0] }

// slots returns the offsets that a cell uses, given those of a cell without links. It may store them in buf.
func (l *cpuLattice[T]) slots(buf *d3q19.Offsets, cell int, at *d3q19.Offsets) *d3q19.Offsets {
	if !l.masked() {
		return at
	}
	kernel.Slots(buf, at, l.ownSlots(), l.masks[cell]&^gathered)
	return buf
}

// A maskedJob is an odd step. Each task is one plane of a band.
type maskedJob[T Float] struct{ stepJob[T] }

func (j stepJob[T]) runMasked(workers int) {
	const tasksPerWorker = 4 // for a worker, even if that narrows the bands of a small grid
	j.rowsPerTask = max(j.rowsPerTask, min(bandRows[T](j.grid[0]), j.rows/workers/tasksPerWorker))
	parallel.For(workers, mem.CeilDiv(j.grid[1], j.rowsPerTask)*j.grid[2], maskedJob[T]{j})
}

func (j maskedJob[T]) Run(_, task int) {
	nx, ny, nz := j.grid[0], j.grid[1], j.grid[2]
	y, z := task/nz*j.rowsPerTask, task%nz
	first, end := z*ny+y, z*ny+min(y+j.rowsPerTask, ny)
	gap := 0 // the cells from this task's end to the next one's start
	if z+1 < nz {
		gap = (first + ny - end) * nx
	}
	j.prefetchDriven(first, end)

	var ends gatherBuffer[T]
	offsetBufs := scratch.Get[d3q19.Offsets](gatherCells)
	defer offsetBufs.Put()
	for row := first; row < end; row++ {
		start, offsets := row*nx, j.offsetsOf(row)
		switchAt := start + min(max((end-row)*nx-aheadCells, 0)&^(gatherCells-1), nx) // where prefetching moves on to the next task
		j.updateCells(start, switchAt, &offsets[0], aheadCells)
		j.updateCells(switchAt, start+nx, &offsets[0], aheadCells+gap)
		for _, x := range [2]int{0, nx - 1} {
			if cell := start + x; j.cpu.masks[cell]&gathered != 0 {
				j.gather(&ends, cell, j.cpu.slots(&offsetBufs.S[ends.len], cell, &offsets[endsOf(x, nx)]))
			}
		}
	}
	j.updateGathered(&ends)
	j.finishRows(first, end)
}

func (j *maskedJob[T]) updateCells(first, end int, at *d3q19.Offsets, ahead int) {
	l := &j.cpu
	if first < end && kernel.UpdateMasked(j.isa, l.f, first, l.masks[first:end], at, l.ownSlots(), ahead, j.parameters[:]) != 0 {
		l.unstable.Store(true)
	}
}
