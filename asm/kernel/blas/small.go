package main

import (
	"slices"

	"github.com/throughput/throughput/asm/simd"
)

// gemmSmall reads all three matrices in place, and touches nothing beyond their rows. The loop over the batch is inside
// the choice of a tile, so that choice is made once for all the products.
var gemmSmall = simd.Kernel{
	Name: "GemmSmall",
	Doc: "sets each of count m×n matrices c to alpha·a·b + beta·c, without reading c if beta is 0.\n" +
		"All the sizes are positive.",
	Types: simd.Floats,
	Body: func(b *simd.Builder) {
		b.AllowSpills() // the outer loops' counters and strides
		p := batch{Builder: b}
		p.m, p.n, p.k = b.Int("m"), b.Int("n"), b.Int("k")
		p.alpha = b.Scalar("alpha")
		p.a, p.lda = matrix(b, "a", "lda")
		p.b, p.ldb = matrix(b, "b", "ldb")
		p.beta = b.Scalar("beta")
		p.c, p.ldc = matrix(b, "c", "ldc")
		p.count, p.strideA, p.strideB, p.strideC = b.Int("count"), b.Int("strideA"), b.Int("strideB"), b.Int("strideC")
		p.scales = p.alpha.Equal(b.Const(1)).Not().Bits()
		p.readsC = p.beta.Equal(b.Zero()).Not().Bits()
		b.IfElse(p.n.AtLeast(b.Lanes()), p.widePanels, p.narrowPanel)
	},
}

// A batch holds the arguments of GemmSmall. The leading dimensions are in bytes.
type batch struct {
	*simd.Builder
	m, n, k, count            simd.Int
	alpha, beta               simd.Vec
	scales, readsC            simd.Int
	a, b, c                   simd.Ptr
	lda, ldb, ldc             simd.Int
	strideA, strideB, strideC simd.Int
}

// A panel says how some neighbouring columns of a row of B or C move to and from vectors.
type panel struct {
	vectors int
	load    func(row simd.Ptr, vector int) simd.Vec
	store   func(row simd.Ptr, vector int, v simd.Vec)
}

// widePanels cuts the columns into panels of one to two vectors. Where two overlap, both compute the same values.
func (p batch) widePanels() {
	lanes := p.Lanes()
	p.DoWhile(func() simd.Cond {
		width := p.n.Min(p.Number(2 * lanes))
		p.If(p.n.Above(2*lanes), func() {
			p.If(p.n.AtLeast(3*lanes).Not(), func() { width.Set(p.Number(lanes)) })
		})
		second := width.Plus(-lanes)
		at := func(row simd.Ptr, vector int) simd.Ptr {
			if vector == 0 {
				return row
			}
			return row.Index(second)
		}
		p.Switch(second, 0, 1, func(more int) {
			p.multiply(panel{
				1 + more,
				func(row simd.Ptr, vector int) simd.Vec { return at(row, vector).Load() },
				func(row simd.Ptr, vector int, v simd.Vec) { at(row, vector).Store(v) },
			})
		})
		p.b.AdvanceBytes(p.b.Bytes(width))
		p.c.AdvanceBytes(p.c.Bytes(width))
		p.n.Set(p.n.Sub(width))
		return p.n.Above(0)
	})
}

// narrowPanel takes fewer columns than a vector. Where masked stores are slow, it uses whole blocks if it can.
func (p batch) narrowPanel() {
	masked := func() {
		tail := p.Tail(p.T, p.n)
		p.multiply(panel{
			1,
			func(row simd.Ptr, _ int) simd.Vec { return row.LoadTail(tail) },
			func(row simd.Ptr, _ int, v simd.Vec) { row.StoreTail(tail, v) },
		})
	}
	if p.Target.Bytes() != 2*simd.BlockBytes {
		masked()
		return
	}
	second := p.n.Plus(-simd.BlockBytes / p.T.Size())
	oneBlock := panel{
		1,
		func(row simd.Ptr, _ int) simd.Vec { return row.BroadcastBlock() },
		func(row simd.Ptr, _ int, v simd.Vec) { row.StoreBlock(v, 0) },
	}
	twoBlocks := panel{
		1,
		func(row simd.Ptr, _ int) simd.Vec { return row.BroadcastBlock().InsertBlock(1, row.Index(second)) },
		func(row simd.Ptr, _ int, v simd.Vec) {
			row.StoreBlock(v, 0)
			row.Index(second).StoreBlock(v, 1)
		},
	}
	p.IfElse(second.Is(0), func() { p.multiply(oneBlock) }, func() {
		p.IfElse(second.Above(0), func() { p.multiply(twoBlocks) }, masked)
	})
}

// multiply computes a panel of every C.
func (p batch) multiply(columns panel) {
	if columns.vectors > 1 || p.Target != simd.AVX512 {
		p.strips(columns)
		return
	}
	most := p.Target.Registers() / 2
	p.IfElse(p.k.Above(most), func() { p.strips(columns) }, func() {
		p.Switch(p.k, 1, most, func(k int) { p.shallow(k, columns) })
	})
}

// shallow keeps all k rows of a panel one vector wide in registers. It needs no loop over k, and passes over A and C
// once, in order. That pays on AVX-512, where a multiply-add can broadcast its factor from memory.
func (p batch) shallow(k int, columns panel) {
	a, b, c, left := p.a.Copy(), p.b.Copy(), p.c.Copy(), p.count.Copy()
	p.DoWhile(func() simd.Cond {
		held, row := make([]simd.Vec, k), b.Copy()
		for i := range held {
			held[i] = columns.load(row, 0)
			row.AdvanceBytes(p.ldb)
		}
		from, to, rowsLeft := a.Copy(), c.Copy(), p.m.Copy()
		for _, rows := range []int{sums, sums / 2, 1} {
			p.Blocks(rowsLeft, rows, func() {
				// Each row has a register, since an instruction with an index register takes two slots to issue.
				sum, factors := zeroTile(p.Builder, rows, 1), make([]simd.Ptr, rows)
				for row := range factors {
					factors[row] = from.Copy()
					from.AdvanceBytes(p.lda)
				}
				for i, v := range held {
					for row, sums := range sum {
						sums[0].AddScaledBy(v, factors[row].At(i))
					}
				}
				p.update(to, sum, columns)
				to.AdvanceBytes(p.ldc.Times(rows))
			})
		}
		return p.next(a, b, c, left)
	})
}

// strips computes a panel of every C, from the top down.
func (p batch) strips(columns panel) {
	most := min((p.Target.Registers()-1)/columns.vectors-1, sums)
	a, c, left := p.a.Copy(), p.c.Copy(), p.m.Copy()
	p.DoWhile(func() simd.Cond {
		rows := nextHeight(p.Builder, left, most)
		p.Switch(rows, 1, most, func(rows int) { p.tiles(a.Copy(), p.b.Copy(), c.Copy(), rows, columns) })
		a.AdvanceBytes(p.lda.Mul(rows))
		c.AdvanceBytes(p.ldc.Mul(rows))
		left.Set(left.Sub(rows))
		return left.Above(0)
	})
}

// tiles computes one tile of every C.
func (p batch) tiles(a, b, c simd.Ptr, rows int, columns panel) {
	left := p.count.Copy()
	p.DoWhile(func() simd.Cond {
		sum := multiplyTile(p.Builder, a.Rows(rows, p.lda), b.Copy(), p.ldb, p.k, rows, columns.vectors, columns.load)
		p.update(c, sum, columns)
		return p.next(a, b, c, left)
	})
}

// update merges a tile into C.
func (p batch) update(c simd.Ptr, sum [][]simd.Vec, columns panel) {
	eachRow := func(visit func(row simd.Ptr, sums []simd.Vec)) {
		row := c.Copy()
		for i := range sum {
			if visit(row, sum[i]); i < len(sum)-1 {
				row.AdvanceBytes(p.ldc)
			}
		}
	}
	p.If(p.scales.Above(0), func() {
		for _, v := range slices.Concat(sum...) {
			v.Set(v.Mul(p.alpha))
		}
	})
	p.If(p.readsC.Above(0), func() {
		eachRow(func(row simd.Ptr, sums []simd.Vec) {
			for j, v := range sums {
				v.AddProduct(columns.load(row, j), p.beta)
			}
		})
	})
	eachRow(func(row simd.Ptr, sums []simd.Vec) {
		for j, v := range sums {
			columns.store(row, j, v)
		}
	})
}

// next moves on to the next product, and returns the condition that there is one.
func (p batch) next(a, b, c simd.Ptr, left simd.Int) simd.Cond {
	a.Set(a.Index(p.strideA))
	b.Set(b.Index(p.strideB))
	c.Set(c.Index(p.strideC))
	left.Set(left.Plus(-1))
	return left.Above(0)
}
