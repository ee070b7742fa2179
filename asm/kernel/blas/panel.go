package main

import "github.com/throughput/throughput/asm/simd"

// A matrix that was packed in advance comes from memory, not from the cache in which packing would have left it. So
// these kernels take one panel at a time, and prefetch the next during the arithmetic. They do so in several streams,
// because a core's own prefetcher follows each page apart, and one stream does not use all of its bandwidth.
//
// With up to thinRows rows of A there is too little arithmetic to matter, and some cores read fastest by loading from
// the streams themselves.
const panelStreams, thinRows = 4, 3

var (
	gemmPanel = panelKernel("GemmPanel", simd.Floats, false,
		"is GemmBlock for one panel, whose rows have TileColumns elements. For each\n"+
			"PanelStreams cache lines that it reads, it prefetches PanelStreams places in next\n"+
			"that are spread bytes apart, and moves those on by advance bytes. If advance is 0, m is at\n"+
			"most ThinRows, and but for AVX-512 it reads the panel itself in so many streams.")
	gemmPanelBFloat16 = panelKernel("GemmPanelBFloat16", []simd.Elem{simd.F32}, true,
		"is GemmPanel for a panel whose rows are in the order of RoundPanel.")
)

func panelKernel(name string, types []simd.Elem, bfloat16 bool, doc string) simd.Kernel {
	return simd.Kernel{Name: name, Doc: doc, Types: types, Body: func(b *simd.Builder) {
		b.AllowSpills() // the outer loop's counters
		stored := simd.U16
		if !bfloat16 {
			stored = b.T
		}
		p := panelProduct{product: product{Builder: b}}
		p.m, p.n, p.k = b.Int("m"), b.Int("n"), b.Int("k")
		p.alpha = b.Scalar("alpha")
		p.a, p.lda = matrix(b, "a", "lda")
		p.b, p.beta = slice(b, "b", stored), b.Scalar("beta")
		p.c, p.ldc = matrix(b, "c", "ldc")
		p.next, p.spread, p.advance = slice(b, "next", stored), b.Int("spread"), b.Int("advance")

		b.DoWhile(func() simd.Cond {
			rows := nextHeight(b, p.m, tileRows)
			b.Switch(rows, 1, tileRows, func(rows int) {
				b.Switch(p.n.Plus(b.Lanes()-1).Shr(log2(b.Lanes())), 1, tileVectors(b), func(vectors int) {
					p.update(p.c, p.tile(rows, vectors), p.n.Plus(-(vectors-1)*b.Lanes()))
				})
			})
			p.a.AdvanceBytes(p.lda.Mul(rows))
			p.c.AdvanceBytes(p.ldc.Mul(rows))
			p.m.Set(p.m.Sub(rows))
			return p.m.Above(0)
		})
	}}
}

// slice declares a parameter of the kernel's own type, or of another.
func slice(b *simd.Builder, name string, e simd.Elem) simd.Ptr {
	if e == b.T {
		return b.Slice(name)
	}
	return b.SliceOf(name, e)
}

type panelProduct struct {
	product
	spread, advance simd.Int
}

// tile returns one tile of A·B.
func (p panelProduct) tile(rows, vectors int) [][]simd.Vec {
	c := p.c.Rows(rows, p.ldc)
	for i := range rows {
		for j := 0; j < vectors*p.Lanes(); j += cacheLine / p.T.Size() {
			c.At(i).At(j).Prefetch()
		}
	}
	sum, panel, left := zeroTile(p.Builder, rows, vectors), p.b.Copy(), p.k.Copy()
	if rows <= thinRows && p.Target != simd.AVX512 {
		p.If(p.advance.Is(0), func() { p.inStreams(sum, panel, left) })
	}
	a := p.a.Rows(rows, p.lda)
	stepsPerRound := panelStreams * cacheLine / (tileColumns(p.Builder) * p.b.Elem.Size())
	for _, steps := range []int{max(stepsPerRound, stepUnroll), 1} {
		p.Blocks(left, steps, func() {
			for k := range steps {
				if steps > 1 && k%stepsPerRound == 0 {
					p.prefetchNext()
				}
				b := p.row(panel.At(k*tileColumns(p.Builder)), vectors)
				for i := range rows {
					factor := a.At(i).At(k).Factor()
					for j := range b {
						sum[i][j].AddScaled(b[j], factor)
					}
				}
			}
			panel.Advance(steps * tileColumns(p.Builder))
			a.Advance(steps)
		})
	}
	return sum
}

// inStreams adds all but the last few steps to sum, taking one from each quarter of k in turn. It moves A on, since
// its strip is the only one.
func (p panelProduct) inStreams(sum [][]simd.Vec, panel simd.Ptr, left simd.Int) {
	columns, rows, vectors := tileColumns(p.Builder), len(sum), len(sum[0])
	quarter := left.Shr(log2(panelStreams))
	streams, factors := panel.Copy().Rows(panelStreams, panel.Bytes(quarter.Times(columns))), make([]simd.Rows, rows)
	step := p.a.Bytes(quarter)
	for i := range factors {
		factors[i] = p.a.Skip(p.lda.Times(i)).Copy().Rows(panelStreams, step)
	}
	sums := [][][]simd.Vec{sum, sum}
	if rows <= 2 { // the latency of so few sums would be the limit
		sums[1] = zeroTile(p.Builder, rows, vectors)
	}
	p.Repeat(quarter, func() {
		for s := range panelStreams {
			b := p.row(streams.At(s), vectors)
			for i := range rows {
				factor := factors[i].At(s).Factor()
				for j := range b {
					sums[s%2][i][j].AddScaled(b[j], factor)
				}
			}
		}
		streams.Advance(columns)
		for _, f := range factors {
			f.Advance(1)
		}
	})
	for i := 0; i < rows && rows <= 2; i++ {
		for j, v := range sum[i] {
			v.Set(v.Add(sums[1][i][j]))
		}
	}
	done := quarter.Times(panelStreams)
	panel.AdvanceBytes(panel.Bytes(done.Times(columns)))
	p.a.AdvanceBytes(p.a.Bytes(done))
	left.Set(left.Sub(done))
}

func (p panelProduct) prefetchNext() {
	streams := p.next.Rows(panelStreams, p.spread)
	for i := range panelStreams {
		streams.At(i).PrefetchFar()
	}
	p.next.AdvanceBytes(p.advance)
}

// row loads the first vectors of a row of the panel. A word of bfloat16 numbers has a lane of two vectors, so that each
// takes one instruction to widen.
func (p panelProduct) row(at simd.Ptr, vectors int) (row []simd.Vec) {
	for j := range vectors {
		switch {
		case at.Elem == p.T:
			row = append(row, at.AtVector(j).Load())
		case j%2 == 0:
			row = append(row, at.As(simd.U32).AtVector(j/2).Load().Shl(16).As(p.T))
		default:
			row = append(row, p.Bits(simd.U32, 0xffff0000).And(at.As(simd.U32).AtVector(j/2).Load()).As(p.T))
		}
	}
	return row
}
