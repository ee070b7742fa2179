package main

import "github.com/throughput/throughput/asm/simd"

// across runs body for the offset of each block in a row of width elements. A last block that
// would pass the end moves back to overlap the one before.
func across(b *simd.Builder, width simd.Int, body func(offset simd.Int)) {
	at := b.Number(0).Copy()
	b.DoWhile(func() simd.Cond {
		body(width.Plus(-2 * b.Lanes()).Min(at))
		at.Set(at.Plus(2 * b.Lanes()))
		return at.Less(width)
	})
}

// times runs body n times, for n ≥ 1.
func times(b *simd.Builder, n simd.Int, body func()) {
	left := n.Copy()
	b.DoWhile(func() simd.Cond {
		body()
		left.Set(left.Plus(-1))
		return left.Above(0)
	})
}

// withGains emits a pass whose parts are multiplied by re and im. NEON's multiplications take the same pipes as its
// additions and shuffles, so there the plain forward transform gets a copy of the pass without them.
func withGains(b *simd.Builder, re, im simd.Vec, scale func(block) block, pass func(scale func(block) block)) {
	if b.Target != simd.NEON {
		pass(scale)
		return
	}
	b.IfElse(scales(b, re, im).Not(),
		func() { pass(func(x block) block { return x }) },
		func() { pass(scale) })
}

// scales is the condition that re or im is not 1.
func scales(b *simd.Builder, re, im simd.Vec) simd.Cond {
	one := b.Const(1)
	return re.Equal(one).And(im.Equal(one)).Not().Any()
}

// twiddled returns the inputs of a butterfly that merges transforms.
func twiddled(row func(int) simd.Ptr, twiddles simd.Ptr) inputs {
	return func(j int) block {
		if j == 0 {
			return loadBlock(row(0))
		}
		return loadBlock(row(j)).mulEntry(twiddles, j-1)
	}
}

var load = simd.Kernel{
	Name: "Load",
	Doc: `is the first pass over a strip of src, which has radix·len(places) rows of width elements,
stride apart. It multiplies the imaginary parts by sign, transforms rows g, g+len(places), …, and
puts the results in each column of work from block places[g] on.`,
	Types: simd.Floats,
	Body: func(b *simd.Builder) {
		b.AllowSpills()
		b.Export("Lanes", "returns how many complex numbers a block holds.", b.Lanes())
		radix, work, src := b.Int("radix"), b.Slice("work"), b.Slice("src")
		step, width := b.Int("stride"), b.Int("width")
		places := b.SliceOf("places", simd.I32)
		groups, sign := places.Len(), b.Scalar("sign")

		rows := newStride(src.Bytes(step.Mul(groups)))
		columnBytes := blockBytes(b, groups.Mul(radix))
		withGains(b, sign, sign, func(x block) block { return x.signed(sign) }, func(signed func(block) block) {
			eachRadix(b, radix, radices, func(radix int) {
				src, places := src.Copy(), places.Copy()
				times(b, groups, func() {
					to := work.Skip(blockBytes(b, places.LoadInt())).Copy()
					across(b, width, func(offset simd.Int) {
						row := rows.from(src.Index(offset).Copy())
						butterfly(b, radix,
							func(j int) block { return signed(split(row(j))) },
							func(k int, x block) { storeBlock(blockAt(to, k), x) })
						to.AdvanceBytes(columnBytes)
					})
					src.AdvanceBytes(src.Bytes(step))
					places.Advance(1)
				})
			})
		})
	},
}

var merge = simd.Kernel{
	Name: "Merge",
	Doc: `turns each radix consecutive transforms of span blocks in work into one, in place. There
are radix-1 twiddles for each of the span butterflies.`,
	Types: simd.Floats,
	Body: func(b *simd.Builder) {
		b.AllowSpills()
		radix, work := b.Int("radix"), b.Slice("work")
		end := work.Index(work.Len()).Copy()
		span, twiddles := b.Int("span"), b.Slice("twiddles")

		rows := newStride(blockBytes(b, span))
		eachRadix(b, radix, radices[:len(radices)-1], func(radix int) {
			at := work.Copy()
			b.DoWhile(func() simd.Cond {
				twiddles := twiddles.Copy()
				times(b, span, func() {
					row := rows.from(at)
					butterfly(b, radix, twiddled(row, twiddles), func(k int, x block) { storeBlock(row(k), x) })
					at.Advance(2 * b.Lanes())
					twiddles.Advance(2 * (radix - 1))
				})
				at.AdvanceBytes(rows.one.Times(radix - 1))
				return at.Less(end)
			})
		})
	},
}

var store = simd.Kernel{
	Name: "Store",
	Doc: `is a last Merge, of each column of work, that writes to a strip of dst laid out as for
Load. It multiplies the real parts by re and the imaginary parts by im.`,
	Types: simd.Floats,
	Body: func(b *simd.Builder) {
		b.AllowSpills()
		radix, dst := b.Int("radix"), b.Slice("dst")
		step, width := b.Int("stride"), b.Int("width")
		work, span, twiddles := b.Slice("work"), b.Int("span"), b.Slice("twiddles")
		re, im := b.Scalar("re"), b.Scalar("im")

		workRows, dstRows := newStride(blockBytes(b, span)), newStride(dst.Bytes(step.Mul(span)))
		columnBytes := workRows.one.Mul(radix)
		withGains(b, re, im, func(x block) block { return x.scale(re, im) }, func(scale func(block) block) {
			eachRadix(b, radix, radices, func(radix int) {
				dst, work, twiddles := dst.Copy(), work.Copy(), twiddles.Copy()
				times(b, span, func() {
					from := work.Copy()
					across(b, width, func(offset simd.Int) {
						row := dstRows.from(dst.Index(offset).Copy())
						butterfly(b, radix, twiddled(workRows.from(from), twiddles),
							func(k int, x block) { join(row(k), scale(x)) })
						from.AdvanceBytes(columnBytes)
					})
					dst.AdvanceBytes(dst.Bytes(step))
					work.Advance(2 * b.Lanes())
					twiddles.Advance(2 * (radix - 1))
				})
			})
		})
	},
}

var mergePrime = simd.Kernel{
	Name: "MergePrime",
	Doc: `is Merge for any odd radix up to MaxPrime. For k and then j from 1 to radix/2, roots holds
the cosine and sine of 2πjk/radix. It overwrites radix-1 blocks of spare.`,
	Types: simd.Floats,
	Body: func(b *simd.Builder) {
		b.AllowSpills()
		radix, work := b.Int("radix"), b.Slice("work")
		end := work.Index(work.Len()).Copy()
		span, twiddles := b.Int("span"), b.Slice("twiddles")
		roots, spare := b.Slice("roots"), b.Slice("spare")

		half, rowBytes := radix.Shr(1), blockBytes(b, span)
		toLast := rowBytes.Mul(radix.Plus(-1))
		at := work.Copy()

		// eachPair visits rows j and radix-j, for j from 1 to half.
		eachPair := func(body func(low, high simd.Ptr)) {
			low, high := at.Skip(rowBytes).Copy(), at.Skip(toLast).Copy()
			times(b, half, func() {
				body(low, high)
				low.AdvanceBytes(rowBytes)
				high.AdvanceBytes(b.Number(0).Sub(rowBytes))
			})
		}

		b.DoWhile(func() simd.Cond {
			twiddles := twiddles.Copy()
			times(b, span, func() {
				first, total := loadBlock(at), loadBlock(at)
				pairs, up := spare.Copy(), twiddles.Copy()
				twiddles.AdvanceBytes(twiddles.Bytes(half.Shl(2)))
				down := twiddles.At(-2).Copy()
				eachPair(func(low, high simd.Ptr) {
					x, y := loadBlock(low).mulEntry(up, 0), loadBlock(high).mulEntry(down, 0)
					sum := x.add(y)
					storeBlock(pairs, sum)
					storeBlock(blockAt(pairs, 1), x.sub(y))
					total.set(total.add(sum))
					pairs.Advance(4 * b.Lanes())
					up.Advance(2)
					down.Advance(-2)
				})
				storeBlock(at, total)

				roots := roots.Copy()
				eachPair(func(low, high simd.Ptr) {
					even, odd := block{first.re.Copy(), first.im.Copy()}, block{b.Zero().Copy(), b.Zero().Copy()}
					pairs := spare.Copy()
					times(b, half, func() {
						even.set(even.plusTimes(roots.Broadcast(), loadBlock(pairs)))
						odd.set(odd.plusTimes(roots.At(1).Broadcast(), loadBlock(blockAt(pairs, 1))))
						pairs.Advance(4 * b.Lanes())
						roots.Advance(2)
					})
					storeBlock(low, even.subI(odd))
					storeBlock(high, even.addI(odd))
				})
				at.Advance(2 * b.Lanes())
			})
			at.AdvanceBytes(toLast)
			return at.Less(end)
		})
	},
}
