package lbm

import (
	"math/bits"
	"unsafe"

	"github.com/throughput/throughput/internal/dev"
	kernel "github.com/throughput/throughput/internal/kernel/lbm"
	"github.com/throughput/throughput/internal/kernel/lbm/d3q19"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/parallel"
)

// The kernel runs along rows, where neighbours lie at fixed offsets, and does not stop at solids. Just before it
// reaches a segment, the populations that bounce back are written into their slots, and afterwards they are read out
// again. In odd steps, the neighbours of a row's two end cells wrap around the grid, so those cells are copied to a
// gatherBuffer and updated together there.

const (
	// taskCells is about the number of cells in a task, and in an assembly call. They take 20 µs from memory, and
	// are still in the L2 cache when their links are read out.
	taskCells = 2048

	prefetchedDriven = 64 // cells; the hardware prefetcher follows a longer run by itself

	gatherCells = 32 // a multiple of every vector's lanes
)

// stepCPU reports whether every cell was stable.
func (s *Simulation[T]) stepCPU(cpu dev.CPU) bool {
	job := stepJob[T]{s, cpu.ISA, s.grid[1] * s.grid[2], max(taskCells/s.grid[0], 1)}
	if s.cpu.masked() {
		job.runMasked(cpu.Workers)
	} else {
		parallel.For(cpu.Workers, mem.CeilDiv(job.rows, job.rowsPerTask), job)
	}
	s.cpu.parity ^= 1
	return !s.cpu.unstable.Swap(false)
}

type stepJob[T Float] struct {
	*Simulation[T]
	isa               machine.ISA
	rows, rowsPerTask int
}

func (j stepJob[T]) Run(_, task int) {
	first := task * j.rowsPerTask
	end := first + min(j.rowsPerTask, j.rows-first)
	j.prefetchDriven(first, end)
	var ends gatherBuffer[T]
	for row := first; row < end; row++ {
		j.updateRow(row, &ends)
	}
	j.updateGathered(&ends)
	j.finishRows(first, end)
}

func (j *stepJob[T]) offsetsOf(row int) *rowOffsets {
	y, z := uint32(row)%uint32(j.grid[1]), uint32(row)/uint32(j.grid[1])
	across := endsOf(int(y), j.grid[1])<<2 | endsOf(int(z), j.grid[2])<<4
	return (*rowOffsets)(j.cpu.offsets[j.cpu.parity][across:])
}

// prefetchDriven prefetches the driven cells of some rows, which then arrive while the kernel runs.
func (j *stepJob[T]) prefetchDriven(first, end int) {
	if near := j.drivenNear(first*j.grid[0], end*j.grid[0]); len(near) > 0 {
		size := min(len(near), prefetchedDriven) * int(unsafe.Sizeof(near[0]))
		kernel.Prefetch(j.isa, unsafe.Slice((*byte)(unsafe.Pointer(&near[0])), size))
	}
}

func (j *stepJob[T]) updateRow(row int, ends *gatherBuffer[T]) {
	nx, lanes, offsets := j.grid[0], kernel.Lanes[T](j.isa), j.offsetsOf(row)
	start, f := row*nx, j.cpu.f
	lo, hi := j.cpu.parity, nx-j.cpu.parity // the cells that the kernel updates in place
	if hi-lo < lanes {
		lo, hi = nx, nx
	}
	done := lo
	for x := 0; x < nx; x += segmentCells {
		links, bounced := j.cpu.segment(row, x)
		kernel.WriteLinks(j.isa, f, start+x, bounced, links, offsets.byLink())
		// Run the kernel up to here, unless this segment has no links or less than a vector of the row would remain.
		ready := min(x+segmentCells, hi)
		if ready > done && (ready == hi || hi-ready >= lanes && (len(links) > 0 || ready-done >= taskCells)) {
			j.update(f, start+done, j.kindBytes()[start+done:start+ready], &offsets[0])
			done = ready
		}
	}
	for _, outside := range [2][2]int{{0, lo}, {hi, nx}} {
		for x := outside[0]; x < outside[1]; x++ {
			if j.kinds[start+x] == Fluid {
				j.gather(ends, start+x, &offsets[endsOf(x, nx)])
			}
		}
	}
}

func (j *stepJob[T]) update(f []T, first int, kinds []uint8, at *d3q19.Offsets) {
	if kernel.Update(j.isa, f, first, kinds, at, j.parameters[:]) != 0 {
		j.cpu.unstable.Store(true)
	}
}

// finishRows applies the boundary conditions to some rows, and saves the populations that bounce back for the next
// step.
func (j *stepJob[T]) finishRows(first, end int) {
	nx := j.grid[0]
	driven := j.drivenFrom(first * nx)
	var buf d3q19.Offsets
	for row := first; row < end && (len(driven) > 0 || j.cpu.starts != nil); row++ {
		start, offsets := row*nx, j.offsetsOf(row)
		for ; len(driven) > 0 && int(driven[0].cell) < start+nx; driven = driven[1:] {
			cell := int(driven[0].cell)
			j.applyBoundaries(&driven[0], j.cpu.slots(&buf, cell, &offsets[endsOf(cell-start, nx)]))
		}
		for x := 0; x < nx && j.cpu.starts != nil; x += segmentCells {
			links, bounced := j.cpu.segment(row, x)
			kernel.ReadLinks(j.isa, j.cpu.f, start+x, bounced, links, offsets.byLink())
		}
	}
}

// applyBoundaries corrects the populations that a cell has sent into moving walls, inlets and outlets.
func (j *stepJob[T]) applyBoundaries(d *driven[T], at *d3q19.Offsets) {
	f, cell := j.cpu.f, int(d.cell)
	if d.outlets != 0 {
		// The populations are stored reversed, and include the whole step's force, so moments returns the negated
		// velocity.
		var sent populations[T]
		for i := range sent {
			sent[i] = f[cell+at[i]]
		}
		_, u := sent.moments(j.parameters.force())
		u = [3]T{-u[0], -u[1], -u[2]}
		for outlets := d.outlets; outlets != 0; outlets &= outlets - 1 {
			i := bits.TrailingZeros32(outlets)
			f[cell+at[i]] = equilibrium(i, 0, u)
		}
	}
	for i, wallTerm := range &d.wallTerm {
		if wallTerm != 0 {
			f[cell+at[i]] += wallTerm
		}
	}
}

// A gatherBuffer is a tiny lattice of cells copied from anywhere in the grid, so that they fill vectors.
type gatherBuffer[T Float] struct {
	f       [d3q19.Q * gatherCells]T
	cells   [gatherCells]int
	offsets [gatherCells]*d3q19.Offsets
	len     int
}

var gatherOffsets = func() (at d3q19.Offsets) {
	for i := range d3q19.Q {
		at[i] = i * gatherCells
	}
	return at
}()

func (j *stepJob[T]) gather(t *gatherBuffer[T], cell int, at *d3q19.Offsets) {
	f := j.cpu.f
	for i := range d3q19.Q {
		t.f[i*gatherCells+t.len] = f[cell+at[i]]
	}
	t.cells[t.len], t.offsets[t.len] = cell, at
	if t.len++; t.len == gatherCells {
		j.updateGathered(t)
	}
}

// updateGathered updates the buffer's cells and copies them back.
func (j *stepJob[T]) updateGathered(t *gatherBuffer[T]) {
	if t.len == 0 {
		return
	}
	var kinds [gatherCells]uint8
	for n := t.len; n < gatherCells; n++ {
		kinds[n] = uint8(Solid)
	}
	j.update(t.f[:], 0, kinds[:], &gatherOffsets)
	f := j.cpu.f
	for n, at := range t.offsets[:t.len] {
		for i := range d3q19.Q {
			f[t.cells[n]+at[i]] = t.f[i*gatherCells+n]
		}
	}
	t.len = 0
}
