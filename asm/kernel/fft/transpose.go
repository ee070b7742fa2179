package main

import "github.com/throughput/throughput/asm/simd"

// eachSquare runs body for each square of a column whose lanes would each fill line elements. It passes
// the square, and the offset of its first row in such a line.
func eachSquare(b *simd.Builder, column simd.Ptr, line simd.Int, body func(square simd.Ptr, offset simd.Int)) {
	across(b, line, func(offset simd.Int) {
		body(column.Skip(offset.Times(b.Target.Bytes())).Copy(), offset)
	})
}

var finish = simd.Kernel{
	Name: "Finish",
	Doc: `completes a transform of Lanes·rows points whose one column is transformed in work. In each
square it multiplies lane j ≥ 1 by a twiddle, transforms across the lanes, and writes to dst as Store
does. The twiddles are block j-1 of fine times the square's number j-1 of factors. Without factors,
fine has blocks for every square.`,
	Types: simd.Floats,
	Body: func(b *simd.Builder) {
		b.AllowSpills()
		dst, work, line := b.Slice("dst"), b.Slice("work"), b.Int("rows").Shl(1)
		fine, factors := b.Slice("fine"), b.Slice("factors")
		factored := factors.Len().Above(0)
		re, im := b.Scalar("re"), b.Scalar("im")
		scaled := scales(b, re, im)

		rows := newStride(dst.Bytes(line))
		loop := func(twiddle func(j int) block, next func(), scale func(block) block) {
			eachSquare(b, work, line, func(square simd.Ptr, offset simd.Int) {
				lane, row := transposed(b, square), rows.from(dst.Index(offset).Copy())
				in := func(j int) block {
					if j == 0 {
						return lane(0)
					}
					return lane(j).mul(twiddle(j - 1))
				}
				butterfly(b, b.Lanes(), in, func(k int, x block) { join(row(k), scale(x)) })
				next()
			})
		}
		// The plain forward transform has a loop of its own, with a tenth fewer operations.
		run := func(twiddle func(j int) block, next func()) {
			b.IfElse(scaled,
				func() { loop(twiddle, next, func(x block) block { return x.scale(re, im) }) },
				func() { loop(twiddle, next, func(x block) block { return x }) })
		}
		b.IfElse(factored, func() {
			factors := factors.Copy()
			run(func(j int) block { return loadBlock(blockAt(fine, j)).mulEntry(factors, j) },
				func() { factors.Advance(2 * (b.Lanes() - 1)) })
		}, func() {
			fine := fine.Copy()
			run(func(j int) block { return loadBlock(blockAt(fine, j)) },
				func() { fine.Advance(2 * b.Lanes() * (b.Lanes() - 1)) })
		})
	},
}

// transposed returns number j of every block of a square, as a block. The loads do the part of the
// transposition that crosses 16-byte parts.
func transposed(b *simd.Builder, square simd.Ptr) inputs {
	perPart := simd.BlockBytes / b.T.Size()
	gather := func(start simd.Ptr) []simd.Vec {
		rows := make([]simd.Vec, perPart)
		for i := range rows {
			rows[i] = simd.LoadBlocks(func(part int) simd.Ptr { return blockAt(start, numberIn(b, part*perPart+i)) })
		}
		return simd.TransposeInBlocks(rows)
	}
	ready := map[int]block{}
	return func(j int) block {
		lane := laneOf(b, j)
		if _, ok := ready[lane]; !ok {
			first := lane / perPart * perPart
			re, im := gather(square.At(first)), gather(square.AtVector(1).At(first))
			for i := range perPart {
				ready[first+i] = block{re[i], im[i]}
			}
		}
		return ready[lane]
	}
}

// twistAhead is how many bytes ahead Twist asks for its rows, which may be in another core's cache.
const twistAhead = 256

var twist = simd.Kernel{
	Name: "Twist",
	Doc: `multiplies one column of work by twiddles, and writes each lane as a row of dst. The twiddle
of row i of square s is block i of fine, times block s of coarse, times number s of factors.`,
	Types: simd.Floats,
	Body: func(b *simd.Builder) {
		b.AllowSpills()
		dst, step := b.Slice("dst"), b.Int("stride")
		work, line := b.Slice("work"), b.Int("rows").Shl(1)
		fine, coarse, factors := b.Slice("fine"), b.Slice("coarse").Copy(), b.Slice("factors").Copy()

		rows, half := newStride(dst.Bytes(step)), b.Lanes()/2
		eachSquare(b, work, line, func(square simd.Ptr, offset simd.Int) {
			base := loadBlock(coarse).mulEntry(factors, 0)
			row := rows.from(dst.Index(offset).Copy())
			for i := range b.Lanes() {
				row(i).At(twistAhead / b.T.Size()).Prefetch()
			}
			for side := range 2 {
				var lower, upper []simd.Vec
				for i := side * half; i < (side+1)*half; i++ {
					twiddle := base
					if i > 0 {
						twiddle = loadBlock(blockAt(fine, i)).mul(base)
					}
					halves := zip(loadBlock(blockAt(square, i)).mul(twiddle))
					lower, upper = append(lower, halves[0]), append(upper, halves[1])
				}
				for i, quadrant := range [][]simd.Vec{lower, upper} {
					for j, v := range transposeNumbers(b, quadrant) {
						row(i*half + j).AtVector(side).Store(v)
					}
				}
			}
			coarse.Advance(2 * b.Lanes())
			factors.Advance(2)
		})
	},
}

// transposeNumbers transposes a square of complex numbers whose parts are side by side.
func transposeNumbers(b *simd.Builder, rows []simd.Vec) []simd.Vec {
	if b.T == simd.F64 {
		return simd.TransposeWholeBlocks(rows)
	}
	for i := range rows {
		rows[i] = rows[i].As(simd.F64)
	}
	return simd.Transpose(rows)
}
