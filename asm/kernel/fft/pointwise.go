package main

import "github.com/throughput/throughput/asm/simd"

var multiply = simd.Kernel{
	Name: "MultiplyBlocks",
	Doc: `sets dst, a whole number of blocks long, to x·y. It multiplies the imaginary parts of x by
sign, and the parts of the product by re and im.`,
	Types: simd.Floats,
	Body: func(b *simd.Builder) {
		dst := b.Slice("dst")
		left := dst.Len()
		x, y := b.Slice("x"), b.Slice("y")
		sign, re, im := b.Scalar("sign"), b.Scalar("re"), b.Scalar("im")
		b.Blocks(left, 2*b.Lanes(), func() {
			join(dst, split(x).signed(sign).mul(split(y)).scale(re, im))
			for _, p := range []simd.Ptr{dst, x, y} {
				p.Advance(2 * b.Lanes())
			}
		})
	},
}

var untangle = simd.Kernel{
	Name: "UntangleBlocks",
	Doc: `combines the numbers at the start of src with their mirror images at its end, one pair for
each of twiddles, a whole number of blocks. With a from the start, b the conjugate of its image, and
d = (a-b)·twiddle, it writes scale·(a+b+d) and the conjugate of scale·(a+b-d) to their places in dst.
A sign of -1 conjugates the twiddles.`,
	Types: simd.Floats,
	Body: func(b *simd.Builder) {
		dst, src := b.Slice("dst"), b.Slice("src")
		last := src.Len().Plus(-2 * b.Lanes())
		twiddles := b.Slice("twiddles")
		left := twiddles.Len()
		sign, scale := b.Scalar("sign"), b.Scalar("scale")

		dstEnd, srcEnd := dst.Index(last).Copy(), src.Index(last).Copy()
		b.Blocks(left, 2*b.Lanes(), func() {
			x, image := split(src), reversed(split(srcEnd))
			sum := block{x.re.Add(image.re), x.im.Sub(image.im)}
			d := block{x.re.Sub(image.re), x.im.Add(image.im)}.mul(split(twiddles).signed(sign))
			join(dst, sum.add(d).scale(scale, scale))
			join(dstEnd, reversed(block{sum.re.Sub(d.re), d.im.Sub(sum.im)}.scale(scale, scale)))
			for _, p := range []simd.Ptr{dst, src, twiddles} {
				p.Advance(2 * b.Lanes())
			}
			dstEnd.Advance(-2 * b.Lanes())
			srcEnd.Advance(-2 * b.Lanes())
		})
	},
}

var unpair = simd.Kernel{
	Name: "Unpair",
	Doc: `separates a transformed column of work, of an odd number of rows, into twice the spectra of its
real parts and of its imaginary parts. It writes blocks 0 to rows/2 of each.`,
	Types: simd.Floats,
	Body: func(b *simd.Builder) {
		first, second, work, rows := b.Slice("first"), b.Slice("second"), b.Slice("work"), b.Int("rows")
		image, next := work.Copy(), work.Skip(blockBytes(b, rows)).Copy()
		times(b, rows.Shr(1).Plus(1), func() {
			x, y := loadBlock(work), loadBlock(image)
			storeBlock(first, block{x.re.Add(y.re), x.im.Sub(y.im)})
			storeBlock(second, block{x.im.Add(y.im), y.re.Sub(x.re)})
			for _, p := range []simd.Ptr{first, second, work} {
				p.Advance(2 * b.Lanes())
			}
			next.Advance(-2 * b.Lanes())
			image.Set(next)
		})
	},
}
