package lbm

import (
	kernel "github.com/throughput/throughput/internal/kernel/lbm"
	"github.com/throughput/throughput/internal/kernel/lbm/d3q19"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/scratch"
)

// storedSize returns the bytes that a population takes.
func storedSize[T Float](half bool) int {
	if half {
		return mem.SizeOf[uint16]()
	}
	return mem.SizeOf[T]()
}

// A store is an array of populations in one of the two storages. Its methods choose the kernel that suits.
// Some take the unit that half storage has at the time.
type store[T Float] struct {
	full []T
	half []uint16 // nil unless it is in use
}

func newStore[T Float](n int, half bool) store[T] {
	if half {
		return store[T]{half: scratch.Make[uint16](n)}
	}
	return store[T]{full: scratch.Make[T](n)}
}

func (f *store[T]) at(slot int, unit T) T {
	if f.half != nil {
		return T(d3q19.FromHalf(f.half[slot])) / unit
	}
	return f.full[slot]
}

func (f *store[T]) set(slot int, v, unit T) {
	if f.half != nil {
		f.half[slot] = d3q19.ToHalf(float32(v * unit))
	} else {
		f.full[slot] = v
	}
}

// copyFrom sets a slot to one of another store with the same storage.
func (f *store[T]) copyFrom(slot int, other *store[T], from int) {
	if f.half != nil {
		f.half[slot] = other.half[from]
	} else {
		f.full[slot] = other.full[from]
	}
}

// load reads the populations of a cell.
func (f *store[T]) load(dst *populations[T], cell int, at *d3q19.Offsets, unit T) {
	if f.half != nil {
		kernel.LoadHalf((*[d3q19.Q]T)(dst), f.half, cell, at, unit)
	} else {
		kernel.Load((*[d3q19.Q]T)(dst), f.full, cell, at)
	}
}

// copyCell sets the populations of a cell to those of one in another store with the same storage.
func (f *store[T]) copyCell(cell int, at *d3q19.Offsets, other *store[T], from int, fromAt *d3q19.Offsets) {
	if f.half != nil {
		copySlots(f.half, cell, at, other.half, from, fromAt)
	} else {
		copySlots(f.full, cell, at, other.full, from, fromAt)
	}
}

func copySlots[S Float | uint16](dst []S, cell int, at *d3q19.Offsets, src []S, from int, fromAt *d3q19.Offsets) {
	for i := range d3q19.Q {
		dst[cell+at[i]] = src[from+fromAt[i]]
	}
}

// update reports whether every cell of the piece was stable.
func (f *store[T]) update(isa machine.ISA, p *piece, coming *kernel.Coming, parameters []T) bool {
	var spare kernel.Spare
	if f.half != nil {
		return kernel.UpdateHalf(isa, f.half, p.first, p.at, coming, p.codes, p.row, p.low, p.high, parameters, &spare) == 0
	}
	return kernel.Update(isa, f.full, p.first, p.at, coming, p.codes, p.row, p.low, p.high, parameters, &spare) == 0
}

func (f *store[T]) updateMasked(isa machine.ISA, first int, at, own *d3q19.Offsets, coming *kernel.Coming, masks []uint32, parameters []T) bool {
	if f.half != nil {
		return kernel.UpdateMaskedHalf(isa, f.half, first, at, coming, masks, own, parameters) == 0
	}
	return kernel.UpdateMasked(isa, f.full, first, at, coming, masks, own, parameters) == 0
}

func (f *store[T]) moments(isa machine.ISA, p *piece, coming *kernel.Coming, parameters []T, m *momentBlock[T]) {
	dst := mem.Cast[T](m[:])
	if f.half != nil {
		kernel.MomentsHalf(isa, f.half, p.first, p.at, coming, p.codes, p.row, p.low, p.high, parameters, dst)
	} else {
		kernel.Moments(isa, f.full, p.first, p.at, coming, p.codes, p.row, p.low, p.high, parameters, dst)
	}
}

// writeLinks copies the populations of a segment's links to their slots, from bounced[from:].
func (f *store[T]) writeLinks(isa machine.ISA, first int, bounced *store[T], from int, links []segmentLink, at *rowOffsets) {
	if f.half != nil {
		kernel.WriteLinks(isa, f.half, first, bounced.half[from:], links, at.byCode())
	} else {
		kernel.WriteLinks(isa, f.full, first, bounced.full[from:], links, at.byCode())
	}
}

// readLinks is writeLinks in the other direction.
func (f *store[T]) readLinks(isa machine.ISA, first int, bounced *store[T], from int, links []segmentLink, at *rowOffsets) {
	if f.half != nil {
		kernel.ReadLinks(isa, f.half, first, bounced.half[from:], links, at.byCode())
	} else {
		kernel.ReadLinks(isa, f.full, first, bounced.full[from:], links, at.byCode())
	}
}
