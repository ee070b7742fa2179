package main

import (
	"slices"

	"github.com/throughput/throughput/asm/simd"
)

// Here a vector holds complex numbers as memory does, with their parts side by side. That takes about
// as many operations as blocks do, but half the registers, so AVX2's sixteen hold twice the radix.
// AVX-512 runs the AVX2 form, as the shortest rows would not fill its vectors.

var small = simd.Kernel{
	Name: "Small",
	Doc: `is a whole transform in two passes. It sees src as rows×cols numbers, and transforms the
columns into the rows of work. Then it multiplies by twiddles, and transforms work's columns into
dst. Both sides are powers of two from 4 on, up to 32 rows and 16 cols. work may be dst, but not
src. The gains are those of Load and Store.

The twiddles come SmallWidth columns at a time, from row 1 down: first (re, re) for each of those
columns, and then (-im, im).`,
	Types: simd.Floats,
	Only:  []simd.Target{simd.AVX2, simd.NEON},
	Body: func(b *simd.Builder) {
		b.AllowSpills()
		b.Export("SmallWidth", "returns how many columns Small takes at a time.", b.Lanes()/2)
		dst, src, work := b.Slice("dst"), b.Slice("src"), b.Slice("work")
		rows, cols, twiddles := b.Int("rows"), b.Int("cols"), b.Slice("twiddles")
		sign, re, im := b.Scalar("sign"), b.Scalar("re"), b.Scalar("im")

		withGain(b, pairs(b.Const(1), sign), func(gain func(simd.Vec) simd.Vec) {
			eachRadix(b, rows, []int{16, 32, 8, 4}, func(rows int) { transposeColumns(b, work.Copy(), src, rows, cols, gain) })
		})
		withGain(b, pairs(re, im), func(gain func(simd.Vec) simd.Vec) {
			eachRadix(b, cols, []int{16, 8, 4}, func(cols int) { finishColumns(b, dst, work, twiddles, cols, rows, gain) })
		})
	},
}

var smallReal = simd.Kernel{
	Name: "SmallReal",
	Doc: `is Small on the pairs of real samples in src, and then untangles them into the bins of dst, times
scale. It leaves the middle bin unscaled and not yet conjugated. The untangling twiddles are laid
out like Small's, from bin 0 to below the middle one.`,
	Types: simd.Floats,
	Only:  []simd.Target{simd.AVX2, simd.NEON},
	Body: func(b *simd.Builder) {
		b.AllowSpills()
		dst, src := b.Slice("dst"), b.Slice("src")
		rows, cols, twiddles := b.Int("rows"), b.Int("cols"), b.Slice("twiddles")
		untangling, scale := b.Slice("untangling"), b.Scalar("scale")
		same := func(x simd.Vec) simd.Vec { return x }

		eachRadix(b, rows, []int{16, 8, 32, 4}, func(rows int) { transposeColumns(b, dst.Copy(), src, rows, cols, same) })
		eachRadix(b, cols, []int{8, 4, 16}, func(cols int) { finishColumns(b, dst.Copy(), dst.Copy(), twiddles, cols, rows, same) })
		untangleInPlace(b, dst, untangling, rows.Mul(cols), scale)
	},
}

// untangleInPlace is UntangleBlocks on a transform of so many points that has just been stored. A vector's mirror images
// straddle two others, and it joins those in registers, since a load across two recent stores would wait for both.
func untangleInPlace(b *simd.Builder, low, twiddles simd.Ptr, points simd.Int, scale simd.Vec) {
	width := b.Lanes() / 2
	numbers := func(x simd.Vec, source func(number int) int) simd.Vec {
		if b.T == simd.F32 {
			return x.As(simd.F64).Permute(source).As(b.T)
		}
		return x.Permute(func(lane int) int { return 2*source(lane/2) + lane%2 })
	}
	firstNumber := b.Numbers(b.T, func(lane int) float64 { return float64(lane / 2) }).Equal(b.Zero())
	conjugate := b.Numbers(b.T, func(lane int) float64 { return float64(1 - lane%2*2) })
	half := scale.Mul(b.Const(0.5))
	halfConjugate := half.Mul(conjugate)

	high, above := low.Index(points.Shl(1).Plus(-2*width)).Copy(), low.Load().Copy() // bin 0 is its own image
	b.Blocks(points.Shr(1), width, func() {
		x, below := low.Load().Mul(half), high.Load()
		image := numbers(firstNumber.Select(above, below), func(n int) int { return (width - n) % width })
		sum, diff := image.MulAdd(halfConjugate, x), image.NegMulAdd(halfConjugate, x)
		d := diff.Swap(1).MulAdd(twiddles.AtVector(1).Load(), diff.Mul(twiddles.Load()))
		low.Store(sum.Add(d))
		high.At(2).Store(numbers(sum.Sub(d).Mul(conjugate), func(n int) int { return width - 1 - n }))
		above.Set(below)
		low.Advance(2 * width)
		high.Advance(-2 * width)
		twiddles.Advance(4 * width)
	})
}

// pairs returns re and im in alternate lanes.
func pairs(re, im simd.Vec) simd.Vec { return zip(block{re, im})[0] }

// withGain emits body twice, so that a gain of 1 costs no multiplications.
func withGain(b *simd.Builder, gain simd.Vec, body func(apply func(simd.Vec) simd.Vec)) {
	b.IfElse(gain.Equal(b.Const(1)).Not().Any(),
		func() { body(func(x simd.Vec) simd.Vec { return gain.Mul(x) }) },
		func() { body(func(x simd.Vec) simd.Vec { return x }) })
}

// transposeColumns transforms the columns of src into the rows of dst.
func transposeColumns(b *simd.Builder, dst, src simd.Ptr, rows int, cols simd.Int, gain func(simd.Vec) simd.Vec) {
	width, step := b.Lanes()/2, newStride(src.Bytes(cols.Shl(1)))
	b.Blocks(cols.Copy(), width, func() {
		row, results := step.from(src), make([]simd.Vec, rows)
		radix2(b, rows, func(j int) simd.Vec { return gain(row(j).Load()) }, func(k int, x simd.Vec) {
			results[k] = x
			if first := k + 1 - width; first%width == 0 {
				for i, v := range transposeNumbers(b, slices.Clone(results[first:k+1])) {
					dst.At(2 * (i*rows + first)).Store(v)
				}
			}
		})
		src.Advance(2 * width)
		dst.Advance(2 * width * rows)
	})
}

// finishColumns multiplies the columns of src by twiddles, and transforms them into those of dst.
func finishColumns(b *simd.Builder, dst, src, twiddles simd.Ptr, rows int, cols simd.Int, gain func(simd.Vec) simd.Vec) {
	width, step := b.Lanes()/2, newStride(src.Bytes(cols.Shl(1)))
	b.Blocks(cols.Copy(), width, func() {
		from, to := step.from(src), step.from(dst)
		radix2(b, rows, func(j int) simd.Vec {
			x := from(j).Load()
			if j == 0 {
				return x
			}
			w := blockAt(twiddles, j-1)
			straight := x.Mul(w.Load())
			return x.Swap(1).MulAdd(w.AtVector(1).Load(), straight)
		}, func(k int, x simd.Vec) { to(k).Store(gain(x)) })
		src.Advance(2 * width)
		dst.Advance(2 * width)
		twiddles.Advance(4 * width * (rows - 1))
	})
}

// radix2 emits the forward transform of a power of two. Each half of its outputs comes in rising order.
func radix2(b *simd.Builder, n int, in func(j int) simd.Vec, out func(k int, x simd.Vec)) {
	if n == 1 {
		out(0, in(0))
		return
	}
	half := func(first int) []simd.Vec {
		y := make([]simd.Vec, n/2)
		radix2(b, n/2, func(j int) simd.Vec { return in(first + 2*j) }, func(k int, x simd.Vec) { y[k] = x })
		return y
	}
	even, odd := half(0), half(1)
	for k := range n / 2 {
		sum, diff := rotatedSums(b, even[k], odd[k], k, n)
		out(k, sum)
		out(k+n/2, diff)
	}
}

// rotatedSums returns x ± y·exp(-2πik/n).
func rotatedSums(b *simd.Builder, x, y simd.Vec, k, n int) (sum, diff simd.Vec) {
	if k == 0 {
		return x.Add(y), x.Sub(y)
	}
	// A number with its parts swapped, times minusI(c), is that number times -ic.
	minusI := func(c float64) simd.Vec {
		return b.Numbers(b.T, func(lane int) float64 { return c * float64(1-lane%2*2) })
	}
	swapped := y.Swap(1)
	if 4*k == n {
		diff = x.SubAdd(swapped)
		return swapped.MulAdd(minusI(1), x), diff
	}
	// The root is cos·(1 - i·tan), and the cosine joins the additions (Linzer and Feig).
	sin, cos := root(k, n)
	y, c := swapped.MulAdd(minusI(sin/cos), y), b.Const(cos)
	return y.MulAdd(c, x), y.NegMulAdd(c, x)
}
