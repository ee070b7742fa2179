package main

import "github.com/throughput/throughput/asm/simd"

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
		p.readsC = p.beta.Equal(b.Zero()).Not().Bits()
		b.IfElse(p.n.AtLeast(b.Lanes()), p.widePanels, p.narrowPanel)
	},
}

// A batch holds the arguments of GemmSmall. The leading dimensions are in bytes.
type batch struct {
	*simd.Builder
	m, n, k, count            simd.Int
	alpha, beta               simd.Vec
	readsC                    simd.Int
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
			p.strips(panel{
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
		p.strips(panel{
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
	p.IfElse(second.Is(0), func() { p.strips(oneBlock) }, func() {
		p.IfElse(second.Above(0), func() { p.strips(twoBlocks) }, masked)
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
		eachRow := func(visit func(row simd.Ptr, sums []simd.Vec)) {
			row := c.Copy()
			for i := range sum {
				if visit(row, sum[i]); i < rows-1 {
					row.AdvanceBytes(p.ldc)
				}
			}
		}
		for _, sums := range sum {
			for _, v := range sums {
				v.Set(v.Mul(p.alpha))
			}
		}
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
		a.Set(a.Index(p.strideA))
		b.Set(b.Index(p.strideB))
		c.Set(c.Index(p.strideC))
		left.Set(left.Plus(-1))
		return left.Above(0)
	})
}
