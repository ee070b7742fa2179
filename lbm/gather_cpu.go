package lbm

import (
	kernel "github.com/throughput/throughput/internal/kernel/lbm"
	"github.com/throughput/throughput/internal/kernel/lbm/d3q19"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/scratch"
)

// Cells that the kernels cannot update in place are copied to a tiny lattice, where they fill vectors: those of rows
// shorter than a vector, and the two ends of a masked row.

const gatherCells = 32 // a multiple of every vector's lanes

type gatherMemory[T Float] struct {
	f     [d3q19.Q * gatherCells]T
	slots [gatherCells]d3q19.Offsets // of cells with a link mask
}

type gatherList[T Float] struct {
	memory  scratch.Block[gatherMemory[T]] // taken at the first use
	f       store[T]
	cells   [gatherCells]int
	codes   [gatherCells]int8
	offsets [gatherCells]*d3q19.Offsets
	len     int
}

var gatherOffsets = func() (at d3q19.Offsets) {
	for i := range d3q19.Q {
		at[i] = i * gatherCells
	}
	return at
}()

// gather adds a cell that has the given offsets, but for the links in mask, which use its own slots.
func (w *sweep[T]) gather(cell int, code int8, at *d3q19.Offsets, mask uint32) {
	g := &w.gathered
	if g.memory.S == nil {
		g.memory = scratch.Get[gatherMemory[T]](1)
		g.f.full = g.memory.S[0].f[:]
		clear(g.f.full) // stray subnormal numbers in unused lanes would be slow
		if w.sim.half {
			g.f.half = mem.Cast[uint16](g.f.full)
		}
	}
	if mask != 0 {
		slots := &g.memory.S[0].slots[g.len]
		kernel.Slots(slots, at, w.sim.cpu.ownSlots(), mask)
		at = slots
	}
	g.f.copyCell(g.len, &gatherOffsets, &w.sim.cpu.f, cell, at)
	g.cells[g.len], g.codes[g.len], g.offsets[g.len] = cell, code, at
	if g.len++; g.len == gatherCells {
		w.updateGathered()
	}
}

// updateGathered updates the gathered cells and copies them back.
func (w *sweep[T]) updateGathered() {
	g := &w.gathered
	if g.len == 0 {
		return
	}
	for n := g.len; n < gatherCells; n++ {
		g.codes[n] = int8(Solid)
	}
	all := piece{codes: g.codes[:], at: &gatherOffsets, row: gatherCells}
	w.report(g.f.update(w.isa, &all, &kernel.Coming{Offsets: &gatherOffsets}, w.step.parameters[:]))
	for n, at := range g.offsets[:g.len] {
		w.sim.cpu.f.copyCell(g.cells[n], at, &g.f, n, &gatherOffsets)
	}
	g.len = 0
}
