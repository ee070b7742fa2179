package lbm

import (
	"math/bits"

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
// Most of those slots share their cache lines with slots that the previous or the next plane uses. So a single odd step
// takes a strip of rows through all the planes, and finds those lines still in the cache.

const (
	cellsPerLink  = 2        // with more cells for each link than this, the list is faster
	stripBytes    = 32 << 10 // of one array in a strip; those of all nineteen then fit the L2 cache
	minStripRows  = 4        // narrower strips share too many lines with the next one
	minPlaneCells = 1024     // a smaller plane is not worth a task

	// gathered marks the mask of a fluid cell at a row's end. It is updated in a gatherList, so the kernel must
	// treat it as nonFluid.
	gathered = 1 << 31
)

// stripRows returns how many rows fill a strip, given the size of a population.
func (g grid) stripRows(size int) int { return stripBytes / size / g[0] }

func (g *geometry[T]) prefersMasks(isa machine.ISA, size, links int) bool {
	suitable := g.grid[0] >= kernel.Lanes[T](isa) && g.stripRows(size) >= minStripRows && g.grid[0]*g.grid[1] >= minPlaneCells
	return suitable && g.layer.codes == nil && kernel.Masks[T](isa) != 0 && links >= g.cells()/cellsPerLink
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

// masked reports whether a step of the given parity chooses slots by the link masks.
func (l *cpuLattice[T]) masked(parity int) bool { return l.masks != nil && parity == 1 }

// linksOf returns a cell's link mask without the kernel's marks.
func (l *cpuLattice[T]) linksOf(cell int) uint32 { return l.masks[cell] &^ (gathered | nonFluid) }

// ownSlots returns the offsets of a cell's own slots.
func (l *cpuLattice[T]) ownSlots() *d3q19.Offsets { return &l.offsets[0][0] }

// slots returns the offsets that a cell uses, given those of a cell without links. It may store them in buf.
func (l *cpuLattice[T]) slots(buf *d3q19.Offsets, parity, cell int, at *d3q19.Offsets) *d3q19.Offsets {
	if !l.masked(parity) {
		return at
	}
	kernel.Slots(buf, at, l.ownSlots(), l.linksOf(cell))
	return buf
}

// linkOffsets returns the offsets that the links of a band use.
func (l *cpuLattice[T]) linkOffsets(b band) *rowOffsets {
	if l.masked(b.parity) {
		return (*rowOffsets)(l.offsets[0][:])
	}
	return b.at
}

// copyMaskedLinks copies the populations that have bounced back to the slots, otherwise unused, where a kernel without
// masks reads them.
func (s *Simulation[T]) copyMaskedLinks(b band) {
	l, nx := &s.cpu, s.grid[0]
	own := l.ownSlots()
	for start := b.first * nx; start < b.end*nx; start += nx {
		for x := range nx {
			cell, at := start+x, &b.at[endsOf(x, nx)]
			for mask := l.linksOf(cell); mask != 0; mask &= mask - 1 {
				i := bits.TrailingZeros32(mask)
				l.f.copyFrom(cell+at[i], &l.f, cell+own[i])
			}
		}
	}
}

// A maskedJob is a single odd step. Each task is one plane of a strip.
type maskedJob[T Float] struct{ stepJob[T] }

func (j stepJob[T]) runMasked(workers int) {
	const tasksPerWorker = 4 // even if that narrows the strips of a small grid
	j.rowsPerTask = max(min(j.sim.stripRows(storedSize[T](j.sim.half)), j.planes*j.sim.grid[1]/workers/tasksPerWorker), j.rowsPerTask)
	parallel.For(workers, mem.CeilDiv(j.sim.grid[1], j.rowsPerTask)*j.planes, maskedJob[T]{j})
}

func (j maskedJob[T]) Run(worker, task int) {
	j.sim.halo.poll(worker)
	nx, ny := j.sim.grid[0], j.sim.grid[1]
	y, z := task/j.planes*j.rowsPerTask, j.firstPlane+task%j.planes
	first, end := z*ny+y, z*ny+min(y+j.rowsPerTask, ny)
	next := (first + ny) * nx // where the next task starts
	w := sweep[T]{burst: j.burst, aheadOffsets: j.sim.cpu.leading}
	w.ahead = lookahead{first*nx + mem.CeilDiv(aheadCells, nx)*nx, end * nx, next, next + (end-first)*nx, d3q19.FullPace}
	w.updateRows(j.number, first, end)
	w.close()
}

func (w *sweep[T]) updateMasked(b band) {
	l, nx := &w.sim.cpu, w.sim.grid[0]
	for start := b.first * nx; start < b.end*nx; start += nx {
		coming := w.coming(nx, &b.at[0])
		w.report(l.f.updateMasked(w.isa, start, &b.at[0], l.ownSlots(), &coming, l.masks[start:start+nx], w.step.parameters[:]))
		for x := 0; x < nx; x += max(nx-1, 1) {
			if cell := start + x; l.masks[cell]&gathered != 0 {
				w.gather(cell, 0, &b.at[endsOf(x, nx)], l.linksOf(cell))
			}
		}
	}
}
