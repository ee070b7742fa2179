package lbm

import (
	"math/bits"

	kernel "github.com/throughput/throughput/internal/kernel/lbm"
	"github.com/throughput/throughput/internal/kernel/lbm/d3q19"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
)

// Temporal blocking leaves no moment at which the whole grid has finished a step. So each boundary condition acts on
// a cell's own slots, at one of two times: afterCollision, on what the cell has sent, or afterStreaming, which runs
// just before its next collision, when its neighbours have caught up.

// hasBoundaries reports whether any cell holds no fluid.
func (l *cpuLattice[T]) hasBoundaries() bool { return l.starts != nil || l.masks != nil }

// writeLinks puts the populations in the list into their slots.
func (s *Simulation[T]) writeLinks(isa machine.ISA, b band) {
	l, nx := &s.cpu, s.grid[0]
	for row := b.first; row < b.end && l.starts != nil; row++ {
		for x := 0; x < nx; x += segmentCells {
			if links, from := l.segment(row, x); len(links) > 0 {
				l.f.writeLinks(isa, row*nx+x, &l.bounced, from, links, b.at)
			}
		}
	}
}

// readLinks saves the populations that bounce back in the list.
func (s *Simulation[T]) readLinks(isa machine.ISA, b band) {
	l, nx := &s.cpu, s.grid[0]
	for row := b.first; row < b.end && l.starts != nil; row++ {
		for x := 0; x < nx; x += segmentCells {
			if links, from := l.segment(row, x); len(links) > 0 {
				l.f.readLinks(isa, row*nx+x, &l.bounced, from, links, b.at)
			}
		}
	}
}

// prefetchDriven prefetches the driven cells of a band, which then arrive while the kernel runs.
func (s *Simulation[T]) prefetchDriven(isa machine.ISA, b band) {
	const most = 64 // cells; the hardware prefetcher follows a longer run by itself
	if lo, hi := s.drivenRows.between(b.first, b.end); lo < hi {
		kernel.Prefetch(isa, mem.Cast[byte](s.driven[lo:min(hi, lo+most)]))
	}
}

func (s *Simulation[T]) afterCollision(b band, step *step[T]) {
	unit := step.nextUnit()
	s.addExchanged(b, unit)
	if lo, hi := s.drivenRows.between(b.first, b.end); lo < hi {
		s.drive(b, s.driven[lo:hi], step.ramp, unit)
	}
	s.interpolate(b, &s.far, unit)
	at, sent := s.cpu.linkOffsets(b), &s.cpu.slipped[b.parity]
	for n, end := s.slip.rows.between(b.first, b.end); n < end; n++ {
		sent.copyFrom(n, &s.cpu.f, at.slot(s.slip.links[n]))
	}
}

// actsAfterStreaming reports whether afterStreaming has anything to do.
func (s *Simulation[T]) actsAfterStreaming() bool {
	return len(s.near.links)+len(s.slip.links)+len(s.average.walls.links) > 0
}

// afterStreaming completes the step before the band's.
func (s *Simulation[T]) afterStreaming(b band, unit T) {
	at, sent := s.cpu.linkOffsets(b), &s.cpu.slipped[b.parity^1]
	for n, end := s.slip.rows.between(b.first, b.end); n < end; n++ {
		s.cpu.f.copyFrom(at.slot(s.slip.links[n]), sent, int(s.slip.values[n]))
	}
	s.interpolate(b, &s.near, unit)
	s.addExchanged(b, unit)
}

// interpolate mixes each link's population with the one in the opposite slot.
func (s *Simulation[T]) interpolate(b band, list *linkList[T], unit T) {
	f, at := &s.cpu.f, s.cpu.linkOffsets(b)
	links, shares := list.between(b.first, b.end)
	for n, l := range links {
		f.set(at.slot(l), mix(f.at(at.slot(l), unit), f.at(b.at.slot(l.reversed()), unit), shares[n]), unit)
	}
}

// addExchanged adds what is in the slots of the links to walls to the sums of the mean force.
func (s *Simulation[T]) addExchanged(b band, unit T) {
	at := s.cpu.linkOffsets(b)
	links, sums := s.average.walls.between(b.first, b.end)
	for n, l := range links {
		sums[n].add(s.cpu.f.at(at.slot(l), unit))
	}
}

// drive corrects the populations that cells have sent into moving walls, inlets and outlets.
func (s *Simulation[T]) drive(b band, list []driven[T], ramp, unit T) {
	f, nx := &s.cpu.f, s.grid[0]
	var buf d3q19.Offsets
	for n := range list {
		d := &list[n]
		cell := int(d.cell)
		at := s.cpu.slots(&buf, b.parity, cell, &b.at[endsOf(int(d.cell%uint32(nx)), nx)])
		if d.outlets != 0 {
			// The populations are stored reversed, and include the whole step's force, so moments returns the negated
			// velocity.
			var sent populations[T]
			f.load(&sent, cell, at, unit)
			_, u := sent.moments(s.parameters.force())
			u = [3]T{-u[0], -u[1], -u[2]}
			for outlets := d.outlets; outlets != 0; outlets &= outlets - 1 {
				i := bits.TrailingZeros32(outlets)
				f.set(cell+at[i], equilibrium(i, 0, u), unit)
			}
		}
		for moving := d.inlets | d.walls; moving != 0; moving &= moving - 1 {
			i := bits.TrailingZeros32(moving)
			f.set(cell+at[i], f.at(cell+at[i], unit)+d.term(i, ramp), unit)
		}
	}
}
