package main

import (
	"slices"

	"github.com/throughput/throughput/asm/simd"
)

// A tile of C stays in registers while k steps go by. Each step loads a few
// vectors from a row of B and one element from each of the tile's rows of A.
//
// Six rows leave 12 sums in AVX2's 16 registers and 24 in the others' 32, and
// are few enough that A is read where it lies, unpacked, whatever its stride.
const tileRows = 6

const (
	stepUnroll = 4
	cacheLine  = 64
)

func tileVectors(b *simd.Builder) int { return (b.Target.Registers() - 1) / (tileRows + 1) }
func tileColumns(b *simd.Builder) int { return tileVectors(b) * b.Lanes() }

// A product holds the arguments of GemmBlock. Strides are in bytes.
type product struct {
	*simd.Builder
	m, n, k                  simd.Int
	alpha, beta              simd.Vec
	a, b, c, next            simd.Ptr
	lda, ldb, panelStep, ldc simd.Int
	ldNext                   simd.Int
}

var gemmBlock = simd.Kernel{
	Name: "GemmBlock",
	Doc: "sets the m×n matrix c to alpha·a·b + beta·c, without reading c if beta is 0.\n" +
		"b consists of panels of TileColumns columns that start panelStep apart, and\n" +
		"is read in whole vectors. m, n and k are positive. source is a, or the matrix\n" +
		"that a was copied from: its next rows are prefetched.",
	Types: simd.Floats,
	Body: func(b *simd.Builder) {
		b.Export("TileRows", "is the height of GemmBlock's register tile.", tileRows)
		b.Export("TileColumns", "is the width of GemmBlock's register tile.", tileColumns(b))
		b.Export("Lanes", "is the number of elements in a vector.", b.Lanes())
		b.AllowSpills() // the outer loops' counters; the tile itself fits by construction

		p := product{Builder: b}
		p.m, p.n, p.k = b.Int("m"), b.Int("n"), b.Int("k")
		p.alpha = b.Scalar("alpha")
		p.a, p.lda = matrix(b, "a", "lda")
		p.b, p.ldb = matrix(b, "b", "ldb")
		p.panelStep = p.b.Bytes(b.Int("panelStep"))
		p.beta = b.Scalar("beta")
		p.c, p.ldc = matrix(b, "c", "ldc")
		p.next, p.ldNext = matrix(b, "source", "lds")

		b.DoWhile(func() simd.Cond {
			rows := nextHeight(b, p.m, tileRows)
			p.next.AdvanceBytes(p.ldNext.Mul(rows))
			b.Switch(rows, 1, tileRows, p.strip)
			p.a.AdvanceBytes(p.lda.Mul(rows))
			p.c.AdvanceBytes(p.ldc.Mul(rows))
			p.m.Set(p.m.Sub(rows))
			return p.m.Above(0)
		})
	},
}

// matrix declares a slice and its stride, which it returns in bytes.
func matrix(b *simd.Builder, name, stride string) (simd.Ptr, simd.Int) {
	p := b.Slice(name)
	return p, p.Bytes(b.Int(stride))
}

// nextHeight returns the rows of the next strip. The last two strips share
// their rows evenly, as a low tile has too few sums to keep the FMA units busy.
func nextHeight(b *simd.Builder, left simd.Int, most int) simd.Int {
	rows := left.Copy()
	b.If(rows.Above(most), func() {
		rows.Set(rows.Shr(1).Min(b.Number(most)))
	})
	return rows
}

// strip computes the tiles of a few rows of C, from left to right.
func (p product) strip(rows int) {
	panel, c, columns := p.b.Copy(), p.c.Copy(), p.n.Copy()
	ahead := p.next.Copy()
	p.DoWhile(func() simd.Cond {
		vectors := columns.Plus(p.Lanes() - 1).Shr(log2(p.Lanes()))
		p.Switch(vectors, 1, tileVectors(p.Builder), func(vectors int) {
			p.If(p.n.Above(tileColumns(p.Builder)), func() { p.prefetch(c, ahead, rows, vectors) })
			load := func(row simd.Ptr, j int) simd.Vec { return row.AtVector(j).Load() }
			sum := multiplyTile(p.Builder, p.a.Rows(rows, p.lda), panel.Copy(), p.ldb, p.k, rows, vectors, load)
			p.update(c, sum, columns.Plus(-(vectors-1)*p.Lanes()))
		})
		panel.AdvanceBytes(p.panelStep)
		ahead.Advance(tileColumns(p.Builder))
		c.Advance(tileColumns(p.Builder))
		columns.Set(columns.Plus(-tileColumns(p.Builder)))
		return columns.Above(0)
	})
}

// prefetch asks for a tile of C, and for a tile's worth of the next strip of A. Blocks are about as deep as they
// are wide, so the tiles of one strip bring in the whole of the next. A narrow C has too few tiles for that,
// and its rows are close together.
func (p product) prefetch(c, ahead simd.Ptr, rows, vectors int) {
	tile, next, width := c.Rows(rows, p.ldc), ahead.Rows(rows, p.ldNext), vectors*p.Lanes()
	for i := range rows {
		for j := cacheLine / p.T.Size(); j < width+cacheLine/p.T.Size(); j += cacheLine / p.T.Size() {
			last := min(j, width) - 1 // of a line; the tile before has fetched what precedes a split one
			tile.At(i).At(last).Prefetch()
			next.At(i).At(last).PrefetchFar()
		}
	}
}

// multiplyTile returns one tile of A·B. It advances a and panel.
func multiplyTile(p *simd.Builder, a simd.Rows, panel simd.Ptr, ldb, depth simd.Int, rows, vectors int,
	load func(row simd.Ptr, vector int) simd.Vec) [][]simd.Vec {
	sum := zeroTile(p, rows, vectors)
	step := func(k int) {
		b := make([]simd.Vec, vectors)
		for j := range b {
			b[j] = load(panel, j)
		}
		panel.AdvanceBytes(ldb)
		for i := range rows {
			factor := a.At(i).At(k).Factor()
			for j := range b {
				sum[i][j].AddScaled(b[j], factor)
			}
		}
	}

	left := depth.Copy()
	if rows > tileRows/2 {
		p.Blocks(left, stepUnroll, func() {
			for k := range stepUnroll {
				step(k)
			}
			a.Advance(stepUnroll)
		})
	}
	p.Blocks(left, 1, func() {
		step(0)
		a.Advance(1)
	})
	return sum
}

// update merges a tile into C. If lastLanes is less than a vector, the tile's
// last vector is partial.
func (p product) update(c simd.Ptr, sum [][]simd.Vec, lastLanes simd.Int) {
	tile := c.Rows(len(sum), p.ldc)
	each := func(visit func(at simd.Cursor, c simd.Ptr, sum simd.Vec)) {
		column := func(at simd.Cursor) {
			for i, row := range sum {
				visit(at, tile.At(i), row[at.Slot])
			}
		}
		last := len(sum[0]) - 1
		for j := range last {
			column(simd.Cursor{Slot: j})
		}
		p.IfElse(lastLanes.AtLeast(p.Lanes()),
			func() { column(simd.Cursor{Slot: last}) },
			func() { column(simd.TailCursor(last, p.Tail(p.T, lastLanes))) })
	}

	for _, v := range slices.Concat(sum...) {
		v.Set(v.Mul(p.alpha))
	}
	p.If(p.beta.Equal(p.Zero()).Any().Not(), func() {
		each(func(at simd.Cursor, c simd.Ptr, sum simd.Vec) { sum.AddProduct(at.Load(c), p.beta) })
	})
	each(simd.Cursor.Store)
}
