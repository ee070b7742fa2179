package main

import (
	"math/bits"
	"slices"

	"github.com/throughput/throughput/asm/simd"
)

// Here a vector holds complex numbers as memory does, with their parts side by side. That takes about
// as many operations as blocks do, but half the registers, so AVX2's sixteen hold twice the radix.

var small = simd.Kernel{
	Name: "Small",
	Doc: `is a whole transform in two passes. It sees src as rows×cols numbers, and transforms the
columns into the rows of work. Then it multiplies by twiddles, and transforms work's columns into
dst. cols is a power of two from 4 to 16, and no less than SmallWidth; rows is the same or twice that.
work may be dst, but not src. The gains are those of Load and Store.

The twiddles come SmallWidth columns at a time, from row 1 down: first (re, re) for each of those
columns, and then (-im, im).`,
	Types: simd.Floats,
	Body: func(b *simd.Builder) {
		b.AllowSpills()
		b.Export("SmallWidth", "returns how many columns Small takes at a time.", b.Lanes()/2)
		dst, src, work := b.Slice("dst"), b.Slice("src"), b.Slice("work")
		rows, cols, twiddles := b.Int("rows"), b.Int("cols"), b.Slice("twiddles")
		sign, re, im := b.Scalar("sign"), b.Scalar("re"), b.Scalar("im")

		before, after := pairs(b.Const(1), sign), pairs(re, im)
		byPoints(b, rows.Mul(cols), func(points int) {
			whole := func(before, after func(simd.Vec) simd.Vec) func() {
				return func() {
					for i, x := range inRegisters(b, src, twiddles, points, before) {
						dst.AtVector(i).Store(after(x))
					}
				}
			}
			b.IfElse(scales(b, before, after), whole(before.Mul, after.Mul), whole(same, same))
		}, func() {
			withGain(b, before, func(gain func(simd.Vec) simd.Vec) {
				eachRadix(b, rows, longRows(b), func(rows int) { transposeColumns(b, work.Copy(), src, rows, cols, gain) })
			})
			withGain(b, after, func(gain func(simd.Vec) simd.Vec) {
				eachRadix(b, cols, longCols(b), func(cols int) { finishColumns(b, dst, work, twiddles, cols, rows, gain) })
			})
		})
	},
}

var smallReal = simd.Kernel{
	Name: "SmallReal",
	Doc: `is Small on the pairs of real samples in src, and then untangles them into the bins of dst, times
scale. The untangling twiddles are laid out like Small's, from bin 0 to below the middle one.`,
	Types: simd.Floats,
	Body: func(b *simd.Builder) {
		b.AllowSpills()
		dst, src := b.Slice("dst"), b.Slice("src")
		rows, cols, twiddles := b.Int("rows"), b.Int("cols"), b.Slice("twiddles")
		untangling, scale := b.Slice("untangling"), b.Scalar("scale")

		points := rows.Mul(cols)
		byPoints(b, points, func(points int) {
			x, untangle := inRegisters(b, src, twiddles, points, same), untangler(b, scale)
			for i := range len(x) / 2 {
				low, high := untangle(x[i], x[len(x)-1-i], x[(len(x)-i)%len(x)], blockAt(untangling, i))
				dst.AtVector(i).Store(low)
				dst.AtVector(len(x) - 1 - i).At(2).Store(high)
			}
			storeMiddle(b, dst.At(points), x[len(x)/2], scale)
		}, func() {
			eachRadix(b, rows, longRows(b), func(rows int) { transposeColumns(b, dst.Copy(), src, rows, cols, same) })
			eachRadix(b, cols, longCols(b), func(cols int) { finishColumns(b, dst.Copy(), dst.Copy(), twiddles, cols, rows, same) })
			untangleInPlace(b, dst, untangling, points, scale)
		})
	},
}

func same(x simd.Vec) simd.Vec { return x }

// mostInRegisters returns the points that fill half the registers.
func mostInRegisters(b *simd.Builder) int { return b.Target.Registers() / 2 * b.Lanes() / 2 }

// sides returns the shape of a transform of so many points.
func sides(points int) (rows, cols int) {
	cols = 1 << (bits.TrailingZeros(uint(points)) / 2)
	return points / cols, cols
}

// byPoints emits short for each length that stays in registers, and long for the others.
func byPoints(b *simd.Builder, points simd.Int, short func(points int), long func()) {
	var lengths []int
	for n := mostInRegisters(b); n >= max(16, b.Lanes()*b.Lanes()/4); n /= 2 {
		lengths = append(lengths, n)
	}
	b.IfElse(points.Above(mostInRegisters(b)), long, func() {
		eachRadix(b, points, lengths, func(points int) { b.HoistConstants(func() { short(points) }) })
	})
}

// longRows and longCols return the sides of the transforms that do not stay in registers.
func longRows(b *simd.Builder) []int {
	least, _ := sides(2 * mostInRegisters(b))
	return slices.DeleteFunc([]int{16, 32, 8}, func(n int) bool { return n < least })
}

func longCols(b *simd.Builder) []int {
	_, least := sides(2 * mostInRegisters(b))
	return slices.DeleteFunc([]int{16, 8, 4}, func(n int) bool { return n < least })
}

// inRegisters is both passes, with no memory between them. It returns the vectors of the result.
func inRegisters(b *simd.Builder, src, twiddles simd.Ptr, points int, gain func(simd.Vec) simd.Vec) []simd.Vec {
	rows, cols := sides(points)
	width := b.Lanes() / 2
	x, perRow := make([]simd.Vec, points/width), rows/width
	for col := 0; col < cols; col += width {
		transposedColumns(b, rows, func(j int) simd.Vec { return gain(src.At(2 * (j*cols + col)).Load()) },
			func(i, first int, v simd.Vec) { x[(col+i)*perRow+first/width] = v })
	}
	for i := range perRow {
		radix2(b, cols, func(j int) simd.Vec { return twiddledRow(x[j*perRow+i], blockAt(twiddles, i*(cols-1)), j) },
			func(k int, v simd.Vec) { x[k*perRow+i] = v })
	}
	return x
}

// untangler returns the step of UntangleBlocks for one vector x. Its mirror images are the first number of above and the
// others of below. They are joined in registers, since a load across two recent stores would wait for both.
func untangler(b *simd.Builder, scale simd.Vec) func(x, below, above simd.Vec, twiddles simd.Ptr) (low, high simd.Vec) {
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

	return func(x, below, above simd.Vec, twiddles simd.Ptr) (low, high simd.Vec) {
		x = x.Mul(half)
		image := numbers(firstNumber.Select(above, below), func(n int) int { return (width - n) % width })
		sum, diff := image.MulAdd(halfConjugate, x), image.NegMulAdd(halfConjugate, x)
		d := diff.Swap(1).MulAdd(twiddles.AtVector(1).Load(), diff.Mul(twiddles.Load()))
		return sum.Add(d), numbers(sum.Sub(d).Mul(conjugate), func(n int) int { return width - 1 - n })
	}
}

// untangleInPlace untangles a transform of so many points that has just been stored.
func untangleInPlace(b *simd.Builder, low, twiddles simd.Ptr, points simd.Int, scale simd.Vec) {
	width := b.Lanes() / 2
	high, above := low.Index(points.Shl(1).Plus(-2*width)).Copy(), low.Load().Copy() // bin 0 is its own image
	b.HoistConstants(func() {
		untangle := untangler(b, scale)
		b.Blocks(points.Shr(1), width, func() {
			below := high.Load()
			x, image := untangle(low.Load(), below, above, twiddles)
			low.Store(x)
			high.At(2).Store(image)
			above.Set(below)
			low.Advance(2 * width)
			high.Advance(-2 * width)
			twiddles.Advance(4 * width)
		})
	})
	storeMiddle(b, low, above, scale)
}

// storeMiddle stores the middle bin, which is the conjugate of the first number of x.
func storeMiddle(b *simd.Builder, bin simd.Ptr, x, scale simd.Vec) {
	x = x.Mul(scale)
	bin.StoreFirst(x)
	bin.At(1).StoreFirst(b.Zero().Sub(x.Swap(1)))
}

// pairs returns re and im in alternate lanes.
func pairs(re, im simd.Vec) simd.Vec { return zip(block{re, im})[0] }

// withGain emits body twice, so that a gain of 1 costs no multiplications.
func withGain(b *simd.Builder, gain simd.Vec, body func(apply func(simd.Vec) simd.Vec)) {
	b.IfElse(gain.Equal(b.Const(1)).Not().Any(),
		func() { body(gain.Mul) },
		func() { body(same) })
}

// transposeColumns transforms the columns of src into the rows of dst.
func transposeColumns(b *simd.Builder, dst, src simd.Ptr, rows int, cols simd.Int, gain func(simd.Vec) simd.Vec) {
	width, step := b.Lanes()/2, newStride(src.Bytes(cols.Shl(1)))
	b.HoistConstants(func() {
		b.Blocks(cols.Copy(), width, func() {
			row := step.from(src)
			transposedColumns(b, rows, func(j int) simd.Vec { return gain(row(j).Load()) },
				func(i, first int, v simd.Vec) { dst.At(2 * (i*rows + first)).Store(v) })
			src.Advance(2 * width)
			dst.Advance(2 * width * rows)
		})
	})
}

// transposedColumns transforms the columns of one vector. It hands over the bins of column i from the first on.
func transposedColumns(b *simd.Builder, rows int, in func(j int) simd.Vec, out func(i, first int, bins simd.Vec)) {
	width, results := b.Lanes()/2, make([]simd.Vec, rows)
	radix2(b, rows, in, func(k int, x simd.Vec) {
		results[k] = x
		if first := k + 1 - width; first%width == 0 {
			for i, v := range transposeNumbers(b, slices.Clone(results[first:k+1])) {
				out(i, first, v.As(b.T))
			}
		}
	})
}

// finishColumns multiplies the columns of src by twiddles, and transforms them into those of dst.
func finishColumns(b *simd.Builder, dst, src, twiddles simd.Ptr, rows int, cols simd.Int, gain func(simd.Vec) simd.Vec) {
	width, step := b.Lanes()/2, newStride(src.Bytes(cols.Shl(1)))
	b.HoistConstants(func() {
		b.Blocks(cols.Copy(), width, func() {
			from, to := step.from(src), step.from(dst)
			radix2(b, rows, func(j int) simd.Vec { return twiddledRow(from(j).Load(), twiddles, j) },
				func(k int, x simd.Vec) { to(k).Store(gain(x)) })
			src.Advance(2 * width)
			dst.Advance(2 * width)
			twiddles.Advance(4 * width * (rows - 1))
		})
	})
}

// twiddledRow returns x times the twiddles of row j.
func twiddledRow(x simd.Vec, twiddles simd.Ptr, j int) simd.Vec {
	if j == 0 {
		return x
	}
	w := blockAt(twiddles, j-1)
	straight := x.Mul(w.Load())
	return x.Swap(1).MulAdd(w.AtVector(1).Load(), straight)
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
