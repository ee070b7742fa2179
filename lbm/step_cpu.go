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

// The kernel runs along rows, where neighbours lie at fixed offsets, and straight through any solids. Just ahead
// of it, the populations that bounce back are written into their slots, and behind it they are read out again.
// In odd steps a row's two end cells have neighbours around the edge, so they are copied into a small tray and
// updated together there.

const (
	// taskCells is about the cells in a task, and in an assembly call: 20 µs from memory, and
	// few enough that they are still in the second-level cache when their links are read out.
	taskCells = 2048

	prefetchedDriven = 64 // cells; the hardware follows a longer run by itself

	trayCells = 32 // a multiple of every vector's lanes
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
	var ends tray[T]
	for row := first; row < end; row++ {
		j.updateRow(row, &ends)
	}
	j.updateTray(&ends)
	j.finishRows(first, end)
}

func (j *stepJob[T]) offsetsOf(row int) *rowOffsets {
	y, z := uint32(row)%uint32(j.grid[1]), uint32(row)/uint32(j.grid[1])
	across := endsOf(int(y), j.grid[1])<<2 | endsOf(int(z), j.grid[2])<<4
	return (*rowOffsets)(j.cpu.offsets[j.cpu.parity][across:])
}

// prefetchDriven asks for the driven cells of some rows, which then arrive while the kernel runs.
func (j *stepJob[T]) prefetchDriven(first, end int) {
	if near := j.drivenNear(first*j.grid[0], end*j.grid[0]); len(near) > 0 {
		size := min(len(near), prefetchedDriven) * int(unsafe.Sizeof(near[0]))
		kernel.Prefetch(j.isa, unsafe.Slice((*byte)(unsafe.Pointer(&near[0])), size))
	}
}

func (j *stepJob[T]) updateRow(row int, ends *tray[T]) {
	nx, lanes, offsets := j.grid[0], kernel.Lanes[T](j.isa), j.offsetsOf(row)
	start, f := row*nx, j.cpu.f
	lo, hi := j.cpu.parity, nx-j.cpu.parity // the cells that the kernel takes where they lie
	if hi-lo < lanes {
		lo, hi = nx, nx
	}
	done := lo
	for x := 0; x < nx; x += segmentCells {
		links, bounced := j.cpu.segment(row, x)
		kernel.WriteLinks(j.isa, f, start+x, bounced, links, offsets.byLink())
		// The kernel catches up, unless no link waits for it or it would leave less than a vector for the end.
		ready := min(x+segmentCells, hi)
		if ready > done && (ready == hi || hi-ready >= lanes && (len(links) > 0 || ready-done >= taskCells)) {
			j.update(f, start+done, j.kindBytes()[start+done:start+ready], &offsets[0])
			done = ready
		}
	}
	for _, outside := range [2][2]int{{0, lo}, {hi, nx}} {
		for x := outside[0]; x < outside[1]; x++ {
			if j.kinds[start+x] == Fluid {
				j.addToTray(ends, start+x, &offsets[endsOf(x, nx)])
			}
		}
	}
}

func (j *stepJob[T]) update(f []T, first int, kinds []uint8, at *d3q19.Offsets) {
	if kernel.Update(j.isa, f, first, kinds, at, j.parameters[:]) != 0 {
		j.cpu.unstable.Store(true)
	}
}

// finishRows keeps the populations that some rows have just sent into boundaries, as they will get them back.
func (j *stepJob[T]) finishRows(first, end int) {
	nx := j.grid[0]
	driven := j.drivenFrom(first * nx)
	var room d3q19.Offsets
	for row := first; row < end && (len(driven) > 0 || j.cpu.starts != nil); row++ {
		start, offsets := row*nx, j.offsetsOf(row)
		for ; len(driven) > 0 && int(driven[0].cell) < start+nx; driven = driven[1:] {
			cell := int(driven[0].cell)
			j.drive(&driven[0], j.cpu.slots(&room, cell, &offsets[endsOf(cell-start, nx)]))
		}
		for x := 0; x < nx && j.cpu.starts != nil; x += segmentCells {
			links, bounced := j.cpu.segment(row, x)
			kernel.ReadLinks(j.isa, j.cpu.f, start+x, bounced, links, offsets.byLink())
		}
	}
}

// drive changes what a cell has sent into moving walls, inlets and outlets.
func (j *stepJob[T]) drive(d *driven[T], at *d3q19.Offsets) {
	f, cell := j.cpu.f, int(d.cell)
	if d.outlets != 0 {
		// The populations lie reversed, and have had all of the force's push: that makes the velocity negative.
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
	for i, push := range &d.push {
		if push != 0 {
			f[cell+at[i]] += push
		}
	}
}

// A tray is a tiny lattice of cells that come from anywhere.
type tray[T Float] struct {
	f       [d3q19.Q * trayCells]T
	cells   [trayCells]int
	offsets [trayCells]*d3q19.Offsets
	len     int
}

var trayOffsets = func() (at d3q19.Offsets) {
	for i := range d3q19.Q {
		at[i] = i * trayCells
	}
	return at
}()

func (j *stepJob[T]) addToTray(t *tray[T], cell int, at *d3q19.Offsets) {
	f := j.cpu.f
	for i := range d3q19.Q {
		t.f[i*trayCells+t.len] = f[cell+at[i]]
	}
	t.cells[t.len], t.offsets[t.len] = cell, at
	if t.len++; t.len == trayCells {
		j.updateTray(t)
	}
}

// updateTray updates the tray's cells and puts them back.
func (j *stepJob[T]) updateTray(t *tray[T]) {
	if t.len == 0 {
		return
	}
	var kinds [trayCells]uint8
	for n := t.len; n < trayCells; n++ {
		kinds[n] = uint8(Solid)
	}
	j.update(t.f[:], 0, kinds[:], &trayOffsets)
	f := j.cpu.f
	for n, at := range t.offsets[:t.len] {
		for i := range d3q19.Q {
			f[t.cells[n]+at[i]] = t.f[i*trayCells+n]
		}
	}
	t.len = 0
}
