package main

import "github.com/throughput/throughput/asm/simd"

// A rowLoop runs over rows of one length.
type rowLoop struct {
	*simd.Builder
	cols, rest simd.Int
	tail       func() simd.Tail // the partial vector at the end of a row
	inTail     func() simd.Mask
}

// oneRow returns a loop that works out the partial vector only if there is one.
func oneRow(b *simd.Builder, cols simd.Int) rowLoop {
	rest, lane := cols.Masked(b.Lanes()-1), b.T.Signed()
	return rowLoop{b, cols, rest,
		func() simd.Tail { return b.Tail(b.T, rest) },
		func() simd.Mask { return b.Iota(lane).Less(rest.Splat(lane)) }}
}

// newRowLoop returns a loop that works it out once, for all rows.
func newRowLoop(b *simd.Builder, cols simd.Int) rowLoop {
	r := oneRow(b, cols)
	tail, inTail := r.tail(), r.inTail()
	r.tail, r.inTail = func() simd.Tail { return tail }, func() simd.Mask { return inTail }
	return r
}

// sweep runs body over one row, and leaves the moving pointers at the start of the next.
func (r rowLoop) sweep(moving []simd.Ptr, body func(at simd.Cursor)) {
	r.sweepGroups(unroll, moving, func(group []simd.Cursor) {
		for _, at := range group {
			body(at)
		}
	})
}

// sweepGroups is sweep for a body that takes all the vectors of a step at once.
func (r rowLoop) sweepGroups(vectors int, moving []simd.Ptr, body func(group []simd.Cursor)) {
	left := r.cols.Copy()
	for _, size := range []int{vectors, 1} {
		r.Blocks(left, size*r.Lanes(), func() {
			body(cursors(size))
			for _, p := range moving {
				p.Advance(size * r.Lanes())
			}
		})
	}
	r.If(r.rest.Above(0), func() {
		body([]simd.Cursor{simd.TailCursor(0, r.tail())})
		for _, p := range moving {
			p.AdvanceBytes(p.Bytes(r.rest))
		}
	})
}

// within returns v in the lanes that belong to the row, and other beyond its end.
func (r rowLoop) within(at simd.Cursor, v, other simd.Vec) simd.Vec {
	if at.Whole() {
		return v
	}
	return r.inTail().Select(v, other)
}

// prefetch asks for the cache line that lies so many bytes after the cursor, once for each line.
func (r rowLoop) prefetch(at simd.Cursor, p simd.Ptr, bytes simd.Int) {
	if at.Slot*r.Target.Bytes()%simd.CacheLine == 0 {
		p.Skip(bytes).AtVector(at.Slot).PrefetchFar()
	}
}

func total(sums []simd.Vec) simd.Vec { return simd.Fold(sums, simd.Vec.Add).Reduce(simd.Vec.Add) }
