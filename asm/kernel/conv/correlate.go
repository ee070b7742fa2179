package main

import "github.com/throughput/throughput/asm/simd"

// prefetchLead is the bytes by which prefetches lead the loads and stores.
const prefetchLead = 768

var correlate = simd.Kernel{
	Name: "Correlate",
	Doc: "sets dst[x] to the sum of weights[i·stride+j]·src[rows[i]+j·step+x] over every row i and each\n" +
		"j below width. If add is 1 it adds that sum to dst[x] instead.",
	Types: []simd.Elem{simd.F32},
	Body: func(b *simd.Builder) {
		newWindow(b, b.Slice("dst")).sweep(8)
	},
}

var correlatePair = simd.Kernel{
	Name: "CorrelatePair",
	Doc: "is Correlate into dst without the last of rows, and into below without the first.\n" +
		"Each vector that it loads serves both.",
	Types: []simd.Elem{simd.F32},
	Body: func(b *simd.Builder) {
		// The sums of two rows, their two weights and the loaded vector must fit in registers.
		newWindow(b, b.Slice("dst"), b.Slice("below")).sweep(min(8, (b.Target.Registers()-3)/2))
	},
}

// A window holds the arguments for correlating one or two rows of output.
type window struct {
	b                           *simd.Builder
	outputs                     []simd.Ptr
	src, rows, weights          simd.Ptr
	height, width, stride, step simd.Int
	add                         simd.Int
}

func newWindow(b *simd.Builder, outputs ...simd.Ptr) window {
	b.AllowSpills() // of integers that the inner loop does not use
	w := window{b: b, outputs: outputs, src: b.Slice("src"), rows: b.SliceOf("rows", simd.I64)}
	w.height, w.weights = w.rows.Len(), b.Slice("weights")
	w.width, w.stride, w.step, w.add = b.Int("width"), b.Int("stride"), b.Int("step"), b.Int("add")
	return w
}

// sweep covers the outputs with tiles of the given number of vectors, then of two, then partial ones.
func (w window) sweep(vectors int) {
	b, left := w.b, w.outputs[0].Len()
	advance := func(vectors int) {
		w.src.Advance(vectors * b.Lanes())
		for _, p := range w.outputs {
			p.Advance(vectors * b.Lanes())
		}
	}
	for _, n := range []int{vectors, 2} {
		b.Blocks(left, n*b.Lanes(), func() {
			tile := make([]simd.Cursor, n)
			for i := range tile {
				tile[i].Slot = i
			}
			w.tile(tile)
			advance(n)
		})
	}
	b.While(left.Above(0), func() {
		w.tile([]simd.Cursor{simd.TailCursor(0, b.Tail(b.T, left.Min(b.Number(b.Lanes()))))})
		advance(1)
		left.Set(left.Plus(-b.Lanes()))
	})
}

// tile computes some vectors of each output, which stay in registers meanwhile.
func (w window) tile(tile []simd.Cursor) {
	b := w.b
	sums := make([][]simd.Vec, len(w.outputs))
	for i := range sums {
		sums[i] = times(len(tile), func(int) simd.Vec { return b.Zero().Copy() })
	}

	prefetch := func(p simd.Ptr) {
		for line := 0; line < len(tile)*b.Target.Bytes(); line += cacheLine {
			p.As(simd.U8).At(prefetchLead + line).Prefetch()
		}
	}
	for _, out := range w.outputs {
		prefetch(out)
	}

	// nextRow adds one row of the source to some outputs. Each lower one takes an earlier row of weights.
	row, weights := w.rows.Copy(), w.weights.Copy()
	nextRow := func(sums [][]simd.Vec) {
		from, j := w.src.Index(row.LoadInt()).Copy(), b.Number(0).Copy()
		if len(w.outputs) == 2 {
			prefetch(from)
		}
		own := []simd.Ptr{weights}
		if len(sums) == 2 {
			own = []simd.Ptr{weights.Index(w.stride).Copy(), weights}
		}
		b.DoWhile(func() simd.Cond {
			var factors []simd.Factor
			for _, p := range own {
				factors = append(factors, p.Index(j).Factor())
			}
			for v, at := range tile {
				pixels := at.Load(from)
				for i, f := range factors {
					sums[i][v].AddScaled(pixels, f)
				}
			}
			from.Set(from.Index(w.step))
			j.Set(j.Plus(1))
			return j.Less(w.width)
		})
		row.Advance(1)
	}
	rowsForAll := func(n simd.Int) {
		b.Repeat(n, func() {
			nextRow(sums)
			weights.Set(weights.Index(w.stride))
		})
	}
	if len(sums) == 1 {
		rowsForAll(w.height)
	} else {
		nextRow(sums[:1])
		rowsForAll(w.height.Plus(-2))
		nextRow(sums[1:])
	}

	each := func(f func(out simd.Ptr, at simd.Cursor, sum simd.Vec)) {
		for i, out := range w.outputs {
			for v, at := range tile {
				f(out, at, sums[i][v])
			}
		}
	}
	b.If(w.add.Is(1), func() {
		each(func(out simd.Ptr, at simd.Cursor, sum simd.Vec) { sum.Set(sum.Add(at.Load(out))) })
	})
	each(func(out simd.Ptr, at simd.Cursor, sum simd.Vec) { at.Store(out, sum) })
}
