package main

import (
	"math"

	"github.com/throughput/throughput/asm/simd"
)

// A reduction folds elements into a running result, and merges such results.
type reduction struct {
	neutral     float64 // an element that changes no result
	fold, merge func(result, x simd.Vec) simd.Vec
	negated     bool // it works on the negatives of the elements

	// quick is the processor's own minimum or maximum, which on x86 is cheaper, but wrong about NaNs and zeros.
	quick func(x, y simd.Vec) simd.Vec
}

// reductions is in the order of the kernel package's constants.
var reductions = []reduction{
	{fold: simd.Vec.Add, merge: simd.Vec.Add},
	{fold: func(sum, x simd.Vec) simd.Vec { return sum.Add(x.Abs()) }, merge: simd.Vec.Add},
	{fold: func(sum, x simd.Vec) simd.Vec { return x.MulAdd(x, sum) }, merge: simd.Vec.Add},
	{neutral: math.Inf(1), fold: simd.Vec.Minimum, merge: simd.Vec.Minimum, quick: simd.Vec.Min},
	{neutral: math.Inf(1), fold: simd.Vec.Minimum, merge: simd.Vec.Minimum, negated: true, quick: simd.Vec.Max},
	{neutral: math.Inf(-1), fold: simd.Vec.Max, merge: simd.Vec.Max},
}

var reduce = simd.Kernel{
	Name:  "Reduce",
	Doc:   "sets each element of dst to the reduction f of a row of x, which has cols elements.",
	Types: simd.Floats,
	Body: func(b *simd.Builder) {
		f, dst, x, cols := b.Int("f"), b.Slice("dst"), b.Slice("x"), b.Int("cols")
		rows, loop := dst.Len(), newRowLoop(b, cols)
		b.Switch(f, 0, len(reductions)-1, func(i int) {
			// The last is softmax's, whose next pass has the arithmetic to hide a prefetch behind.
			r := reducer{loop, reductions[i], dst, x, i < len(reductions)-1}
			b.If(rows.AtLeast(b.Lanes()), func() {
				b.If(cols.Above(b.Lanes()).Not(), func() { r.shortRows(rows) })
			})
			b.Blocks(rows, 1, func() {
				dst.StoreFirst(r.row())
				dst.Advance(1)
			})
		})
	},
}

var reduceRow = simd.Kernel{
	Name:  "ReduceRow",
	Doc:   "is Reduce for one short row, with less to set up.",
	Types: simd.Floats,
	Body: func(b *simd.Builder) {
		f, x := b.Int("f"), b.Slice("x")
		loop := oneRow(b, x.Len())
		choose(b, f, len(reductions)-1, func(i int) {
			b.ReturnScalar(reducer{rowLoop: loop, reduction: reductions[i], x: x}.row())
		})
	},
}

type reducer struct {
	rowLoop
	reduction
	dst, x      simd.Ptr
	prefetching bool
}

func (r reducer) signed(v simd.Vec) simd.Vec {
	if r.negated {
		return v.Neg()
	}
	return v
}

// row returns the result of the next row in its first lane.
func (r reducer) row() simd.Vec {
	if r.quick == nil || r.Target == simd.NEON {
		return r.exactly()
	}
	// The sum is there to show a NaN.
	neutral, start := r.neutral, r.x.Copy()
	if r.negated {
		neutral = -neutral
	}
	extreme, sum := r.Const(neutral).Copy(), r.Zero().Copy()
	r.sweepGroups(unroll, []simd.Ptr{r.x}, func(group []simd.Cursor) {
		xs := make([]simd.Vec, len(group))
		for i, at := range group {
			xs[i] = r.within(at, r.load(at), r.Const(neutral))
		}
		extreme.Set(r.quick(extreme, simd.Fold(xs, r.quick)))
		sum.Set(sum.Add(simd.Fold(xs, simd.Vec.Add)))
	})
	result := extreme.Reduce(r.quick).Copy()
	r.If(result.Equal(r.Zero()).Or(sum.Equal(sum).Not()).Any(), func() {
		r.x.Set(start)
		result.Set(r.exactly())
	})
	return result
}

func (r reducer) load(at simd.Cursor) simd.Vec {
	if r.prefetching {
		prefetchAhead(r.Builder, at, r.x)
	}
	return at.Load(r.x)
}

func (r reducer) exactly() simd.Vec {
	results := vectors(unroll, func() simd.Vec {
		if r.neutral == 0 {
			return r.Zero().Copy()
		}
		return r.Const(r.neutral).Copy()
	})
	r.sweep([]simd.Ptr{r.x}, func(at simd.Cursor) {
		x := r.signed(r.load(at))
		if r.neutral != 0 {
			x = r.within(at, x, r.Const(r.neutral))
		}
		results[at.Slot].Set(r.fold(results[at.Slot], x))
	})
	result := simd.Fold(results, r.merge)
	for distance := 1; distance < r.Lanes(); distance *= 2 { // the order of shortRows, for the same bits
		result = r.merge(result, result.Swap(distance))
	}
	return r.signed(result)
}

// shortRows reduces rows of at most one vector, as many at once as there are lanes. Each shuffle then serves two.
func (r reducer) shortRows(rows simd.Int) {
	lane := r.T.Signed()
	tail, inRow, stride := r.Tail(r.T, r.cols), r.Iota(lane).Less(r.cols.Splat(lane)), r.x.Bytes(r.cols)
	var tree func(rows int) simd.Vec
	tree = func(rows int) simd.Vec {
		if rows > 1 {
			return r.merge(simd.Deinterleave(tree(rows/2), tree(rows/2)))
		}
		x := r.signed(r.x.LoadTail(tail))
		r.x.AdvanceBytes(stride)
		if r.neutral != 0 {
			return inRow.Select(x, r.Const(r.neutral))
		}
		return r.fold(r.Zero(), x)
	}
	r.Blocks(rows, r.Lanes(), func() {
		r.dst.Store(r.signed(tree(r.Lanes())))
		r.dst.Advance(r.Lanes())
	})
}
