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

// A list of links costs time for each link. Where they abound, and the processor can load and store under a mask, a
// population that bounces back instead stays in its cell's own slot, as even steps leave it. Those steps then know
// nothing of solids. In odd steps a word for each cell tells the kernel which lanes use that slot.
//
// Most of those slots share their cache lines with what the plane before or after uses. So odd steps take a band of
// rows through all the planes, and find the lines still in the cache.

const (
	cellsPerLink  = 2        // with more cells for each link than this, the list is faster
	bandBytes     = 32 << 10 // of one array in a band: those of all nineteen then fit a second-level cache
	minBandRows   = 4        // narrower bands share too many lines with the next band
	minPlaneCells = 1024     // a smaller plane is not worth a task
	aheadCells    = 544      // how far the kernel prefetches; 256 is too little

	// inTray marks the word of a fluid cell at a row's end, which the kernel must take for idle.
	inTray = 1 << 31
)

// bandRows returns how many rows of nx cells fill a band.
func bandRows[T Float](nx int) int { return bandBytes / int(unsafe.Sizeof(T(0))) / nx }

func prefersMasks[T Float](isa machine.ISA, g grid, links int) bool {
	suitable := g[0] >= kernel.Lanes[T](isa) && bandRows[T](g[0]) >= minBandRows && g[0]*g[1] >= minPlaneCells
	return suitable && kernel.Masks[T](isa) != 0 && links >= g.cells()/cellsPerLink
}

// maskWords returns the words of links as the kernel takes them.
func maskWords(g grid, links []uint32) []uint32 {
	words := scratch.Make[uint32](len(links) + trayCells) // it reads up to two vectors past a row
	copy(words, links)
	for start := 0; start < len(links); start += g[0] {
		for _, end := range [2]int{start, start + g[0] - 1} {
			if words[end]&idle == 0 {
				words[end] |= idle | inTray
			}
		}
	}
	return words
}

// masked reports whether the next step chooses slots by the words.
func (l *cpuLattice[T]) masked() bool { return l.words != nil && l.parity == 1 }

// ownSlots returns the offsets of a cell's own slots.
func (l *cpuLattice[T]) ownSlots() *d3q19.Offsets { return &l.offsets[0][0] }

// slots returns the offsets that a cell uses, given those of a cell without links. It may put them in room.
func (l *cpuLattice[T]) slots(room *d3q19.Offsets, cell int, at *d3q19.Offsets) *d3q19.Offsets {
	if !l.masked() {
		return at
	}
	kernel.Slots(room, at, l.ownSlots(), l.words[cell]&^inTray)
	return room
}

// A maskedJob is an odd step. Each task is one plane of a band.
type maskedJob[T Float] struct{ stepJob[T] }

func (j stepJob[T]) runMasked(workers int) {
	const tasksEach = 4 // for a worker, even if that narrows the bands of a small grid
	j.rowsPerTask = max(j.rowsPerTask, min(bandRows[T](j.grid[0]), j.rows/workers/tasksEach))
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

	var ends tray[T]
	rooms := scratch.Get[d3q19.Offsets](trayCells)
	defer rooms.Put()
	for row := first; row < end; row++ {
		start, offsets := row*nx, j.offsetsOf(row)
		turn := start + min(max((end-row)*nx-aheadCells, 0)&^(trayCells-1), nx) // to prefetching for the next task
		j.updateCells(start, turn, &offsets[0], aheadCells)
		j.updateCells(turn, start+nx, &offsets[0], aheadCells+gap)
		for _, x := range [2]int{0, nx - 1} {
			if cell := start + x; j.cpu.words[cell]&inTray != 0 {
				j.addToTray(&ends, cell, j.cpu.slots(&rooms.S[ends.len], cell, &offsets[endsOf(x, nx)]))
			}
		}
	}
	j.updateTray(&ends)
	j.finishRows(first, end)
}

func (j *maskedJob[T]) updateCells(first, end int, at *d3q19.Offsets, ahead int) {
	l := &j.cpu
	if first < end && kernel.UpdateMasked(j.isa, l.f, first, l.words[first:end], at, l.ownSlots(), ahead, j.parameters[:]) != 0 {
		l.unstable.Store(true)
	}
}
