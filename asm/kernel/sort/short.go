package main

import (
	"math"

	"github.com/throughput/throughput/asm/simd"
)

// maxRows returns the vectors in the largest network, which about fill x86's registers.
func maxRows(b *simd.Builder) int { return max(16, b.Target.Bytes()/2) }

var sortShort = simd.Kernel{
	Name: "SortShort",
	Doc: `sorts src, of at most MaxShort words, into dst, which may be the same slice. The order is that of
word ^ flip.`,
	Types: words,
	Body: func(b *simd.Builder) {
		s := newShortSorter(b)
		b.Export("MaxShort", "is the most words that SortShort sorts.", maxRows(b)*b.Lanes())
		flip := b.Scalar("flip").ToSortable()
		s.enter = func(word simd.Vec) simd.Vec { return word.As(flip.Elem).Xor(flip) }
		s.leave = func(v simd.Vec) simd.Vec { return v.Xor(flip).As(b.T) }
		s.pad = func(where simd.Mask, v simd.Vec) simd.Vec {
			if v.Elem == b.T {
				return where.Fill(v)
			}
			return where.Select(b.Bits(v.Elem, math.MaxInt64), v)
		}
		s.ifOrdered = func(_ []simd.Vec, then func()) { then() }
		s.atMost(maxRows(b))
	},
}

var sortShortFloats = simd.Kernel{
	Name: "SortShortFloats",
	Doc: `is SortShort in the order of the floats whose bits are word + offset, and returns 1. If one of them is
a NaN, it writes nothing and returns 0.`,
	Types: words,
	Body: func(b *simd.Builder) {
		s, float := newShortSorter(b), simd.F64
		if b.T == simd.U32 {
			float = simd.F32
		}
		offset := b.Scalar("offset")
		s.enter = func(word simd.Vec) simd.Vec { return word.Add(offset).As(float) }
		s.leave = func(v simd.Vec) simd.Vec { return v.As(b.T).Sub(offset) }
		s.pad = func(where simd.Mask, v simd.Vec) simd.Vec { return where.Select(b.ConstOf(float, math.Inf(1)), v) }
		s.ifOrdered = func(rows []simd.Vec, then func()) {
			nan := simd.Unordered(rows[0], rows[1])
			for r := 2; r < len(rows); r += 2 {
				nan = nan.Or(simd.Unordered(rows[r], rows[r+1]))
			}
			b.IfElse(nan.Any(), func() { b.ReturnInt(b.Number(0)) }, func() {
				then()
				b.ReturnInt(b.Number(1))
			})
		}
		s.atMost(maxRows(b))
	},
}

// A shortSorter touches no memory beyond its words. It uses overlapping vectors rather than masks where it can, because
// a masked store delays the loads of the neighbouring words too.
type shortSorter struct {
	*simd.Builder
	dst, src simd.Ptr
	n        simd.Int

	enter, leave func(simd.Vec) simd.Vec                    // convert words to what the network compares, and back
	pad          func(where simd.Mask, v simd.Vec) simd.Vec // puts in the greatest value
	ifOrdered    func(rows []simd.Vec, then func())         // runs then if the network can compare all the lanes
}

func newShortSorter(b *simd.Builder) shortSorter {
	b.AllowSpills()
	s := shortSorter{Builder: b, dst: b.Slice("dst"), src: b.Slice("src")}
	s.n = s.src.Len()
	return s
}

// atMost picks the smallest network that holds the words.
func (s shortSorter) atMost(rows int) {
	if rows == 1 {
		s.sortTail()
		return
	}
	least := rows/2*s.Lanes() + 1
	if rows == 2 {
		least--
	}
	s.IfElse(s.n.AtLeast(least), func() { s.sort(rows) }, func() { s.atMost(rows / 2) })
}

// fewerThan returns the lanes for which there are fewer words than count says.
func (s shortSorter) fewerThan(n simd.Vec, count func(lane int) int) simd.Mask {
	return n.Less(s.Pattern(n.Elem, func(lane int) uint64 { return uint64(count(lane)) }))
}

// sortTail sorts less than a vector of words.
func (s shortSorter) sortTail() {
	tail, n := s.Tail(s.T, s.n), s.n.Splat(s.T.Signed())
	row := s.enter(s.src.LoadTail(tail))
	rows := []simd.Vec{
		s.pad(s.fewerThan(n, func(lane int) int { return lane + 1 }), row),
		s.pad(n.Equal(n), row),
	}
	s.ifOrdered(rows, func() { s.dst.StoreTail(tail, s.leave(sorted(s.Builder, rows)[0])) })
}

// sort takes count rows, of which the first half are full. A row that is not is loaded from the last vector of words,
// and padded in the lanes that belong to earlier rows.
func (s shortSorter) sort(count int) {
	lanes, full := s.Lanes(), count/2
	n, last := s.n.Splat(s.T.Signed()), s.n.Plus(-lanes)
	rows := make([]simd.Vec, count)
	for r := range full {
		rows[r] = s.enter(s.src.AtVector(r).Load())
	}
	for r := full; r < count; r++ {
		row := s.enter(s.src.Index(s.Number(r * lanes).Min(last)).Load())
		rows[r] = s.pad(s.fewerThan(n, func(lane int) int { return (r+1)*lanes - lane }), row)
	}
	s.ifOrdered(rows, func() {
		rows := sorted(s.Builder, rows)
		for r := range rows {
			rows[r] = s.leave(rows[r])
		}
		for r := range full - 1 {
			s.dst.AtVector(r).Store(rows[r])
		}
		s.Switch(s.n.Shr(log2(lanes)), full, count, func(whole int) {
			if whole < count { // the row before it then overwrites its padding
				s.dst.Index(last).Store(rows[whole].Rotate(s.n.Masked(lanes - 1)))
			}
			for r := full - 1; r < whole; r++ {
				s.dst.AtVector(r).Store(rows[r])
			}
		})
	})
}
