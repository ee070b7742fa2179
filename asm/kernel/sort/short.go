package main

import (
	"github.com/throughput/throughput/asm/simd"
)

// maxRows is the vectors in the largest network. Twice as many would not fit any target's registers.
const maxRows = 16

var sortShort = simd.Kernel{
	Name: "SortShort",
	Doc: `sorts src, of at most MaxShort words, into dst, which may be the same slice. However few they
are, it may read Reach words of src and overwrite as many of dst.`,
	Types: words,
	Body: func(b *simd.Builder) {
		b.AllowSpills()
		s := shortSorter{Builder: b, dst: b.Slice("dst"), src: b.Slice("src")}
		s.n = s.src.Len()
		reach := maxRows * b.Lanes()
		b.Export("MaxShort", "is the most words that SortShort sorts.", reach)
		if s.Target.HasMaskedMemory() {
			reach = 0
		}
		b.Export("Reach", "is the words that SortShort may touch even if it sorts fewer.", reach)
		s.atMost(maxRows)
	},
}

type shortSorter struct {
	*simd.Builder
	dst, src simd.Ptr
	n        simd.Int
}

// atMost picks the smallest network that holds the words.
func (s shortSorter) atMost(rows int) {
	if rows == 2 {
		s.sort(rows, 0)
		return
	}
	s.IfElse(s.n.Above(rows/2*s.Lanes()), func() { s.sort(rows, rows/2) }, func() { s.atMost(rows / 2) })
}

// sort takes count rows, of which the first are known to be full. It pads the others with the greatest word.
func (s shortSorter) sort(count, full int) {
	signed := s.T.Signed()
	n := s.n.Splat(signed)
	places := func(row, first int) simd.Vec {
		return s.Pattern(signed, func(lane int) uint64 { return uint64(first + row*s.Lanes() + lane) })
	}
	rows := make([]simd.Vec, count)
	for r := range rows {
		switch at := s.src.AtVector(r); {
		case r < full:
			rows[r] = at.Load()
		case s.Target.HasMaskedMemory():
			rows[r] = at.LoadWhere(places(r, 0).Less(n), s.Bits(s.T, 1<<64-1))
		default:
			rows[r] = n.Less(places(r, 1)).Fill(at.Load())
		}
	}
	for r, row := range sorted(s.Builder, rows) {
		if at := s.dst.AtVector(r); r >= full && s.Target.HasMaskedMemory() {
			at.StoreWhere(places(r, 0).Less(n), row)
		} else {
			at.Store(row)
		}
	}
}
