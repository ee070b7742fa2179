package main

import (
	"math/bits"

	"github.com/throughput/throughput/asm/simd"
)

const slideDoc = "sets dst, which has at least MinConvert elements and does not overlap sums, to sums + entering - leaving.\n" +
	"It prefetches as many elements of ahead."

var slide = simd.Kernel{
	Name:  "Slide",
	Doc:   slideDoc,
	Types: integerPixels,
	Body:  func(b *simd.Builder) { slideIn(b, simd.I32) },
}

var slideBytes = simd.Kernel{
	Name:  "SlideBytes",
	Doc:   "is Slide with sums of 16 bits.",
	Types: []simd.Elem{simd.U8},
	Body:  func(b *simd.Builder) { slideIn(b, simd.I16) },
}

func slideIn(b *simd.Builder, sum simd.Elem) {
	dst, sums, entering, leaving, ahead := b.SliceOf("dst", sum), b.SliceOf("sums", sum), b.Slice("entering"), b.Slice("leaving"), b.Slice("ahead")
	lanes := b.LanesOf(sum)
	step := min(cacheLine/b.T.Size(), 8*lanes)
	overlapping(b, dst.Len(), step, func(x simd.Int) {
		ahead.Index(x).Prefetch()
		for i := 0; i < step; i += lanes {
			change := entering.Index(x).At(i).LoadWidened(sum).Sub(leaving.Index(x).At(i).LoadWidened(sum))
			dst.Index(x).At(i).Store(change.Add(sums.Index(x).At(i).Load()))
		}
	})
}

var scan = simd.Kernel{
	Name: "Scan",
	Doc: "replaces each of the first n elements of ScanRows rows, pitch apart, by the sum of its channel up to it, which\n" +
		"may wrap around. It rounds n up to a multiple of 16 bytes.",
	Types: []simd.Elem{simd.I16, simd.I32},
	Body: func(b *simd.Builder) {
		// Each block of a vector takes a row of its own, so that no sum has to cross between blocks.
		const scanRows = 4
		data, pitch, n, channels := b.Slice("rows"), b.Int("pitch"), b.Int("n"), b.Int("channels")
		size, blocks := b.T.Size(), b.Target.Bytes()/simd.BlockBytes
		lanes := simd.BlockBytes / size
		moved := func(v simd.Vec, source func(lane int) int) simd.Vec {
			return v.LookupBytes(b.Pattern(simd.U8, func(i int) uint64 {
				if from := source(i / size % lanes); from >= 0 {
					return uint64(from*size + i%size)
				}
				return 0x80
			})).As(b.T)
		}
		rows, left := data.Rows(scanRows, data.Bytes(pitch)), n.Plus(lanes-1)
		b.Switch(channels, 1, 4, func(channels int) {
			sums := times(scanRows/blocks, func(int) simd.Vec { return b.Zero().Copy() })
			b.Blocks(left, lanes, func() {
				for i, sum := range sums {
					v := simd.LoadBlocks(func(block int) simd.Ptr { return rows.At(i*blocks + block) })
					for distance := channels; distance < lanes; distance *= 2 {
						v = v.Add(moved(v, func(lane int) int { return lane - distance }))
					}
					sum.Set(v.Add(moved(sum, func(lane int) int { return lanes - channels + lane%channels })))
					for block := range blocks {
						rows.At(i*blocks+block).StoreBlock(sum, block)
					}
				}
				rows.Advance(lanes)
			})
		})
	},
}

var scaleDifference = simd.Kernel{
	Name: "ScaleDifference",
	Doc: "sets dst, which has at least MinConvert elements, to scale·(sums[i+gap] - sums[i]), rounded. It prefetches what\n" +
		"lies ahead elements after them.",
	Types: integerPixels,
	Body: func(b *simd.Builder) {
		means(b, simd.I32, func(sum, scale simd.Vec) simd.Vec { return sum.ToFloat().Mul(scale).RoundToInt() })
	},
}

var scaleDifferenceBytes = simd.Kernel{
	Name:  "ScaleDifferenceBytes",
	Doc:   "is ScaleDifference for sums of 16 bits, whose differences have no sign.",
	Types: []simd.Elem{simd.U8},
	Body: func(b *simd.Builder) {
		means(b, simd.I16, func(sums, scale simd.Vec) simd.Vec {
			// Adding 2²³ rounds a float, and leaves the whole number in its low bits.
			mean := func(sum simd.Vec) simd.Vec {
				return sum.As(simd.I32).ToFloat().MulAdd(scale, b.ConstOf(simd.F32, 1<<23)).As(simd.U32)
			}
			pairs, low := sums.As(simd.U32), b.Bits(simd.U32, 0xffff)
			return mean(pairs.And(low)).And(low).Or(mean(pairs.Shr(16)).Shl(16)).As(simd.I16)
		})
	},
}

func means(b *simd.Builder, sum simd.Elem, mean func(sum, scale simd.Vec) simd.Vec) {
	dst, sums := b.Slice("dst"), b.SliceOf("sums", sum)
	ends, scale, next := sums.Index(b.Int("gap")).Copy(), b.ScalarOf("scale", simd.F32), dst.Index(b.Int("ahead")).Copy()
	lanes := b.LanesOf(sum)
	step := min(cacheLine/b.T.Size(), 8*lanes)
	overlapping(b, dst.Len(), step, func(x simd.Int) {
		next.Index(x).Prefetch()
		for i := 0; i < step; i += lanes {
			dst.Index(x).At(i).StoreNarrowed(mean(ends.Index(x).At(i).Load().Sub(sums.Index(x).At(i).Load()), scale))
		}
	})
}

var accumulate = simd.Kernel{
	Name:  "Accumulate",
	Doc:   "adds scale·row to sums, and sets dst to sums + other. It prefetches as many elements of ahead.",
	Types: []simd.Elem{simd.F32},
	Body: func(b *simd.Builder) {
		dst, sums, row, other, ahead := b.Slice("dst"), b.Slice("sums"), b.Slice("row"), b.Slice("other"), b.Slice("ahead")
		scale := b.Scalar("scale")
		b.Sweep(dst.Len(), 4, simd.Along(dst, sums, row, other, ahead), func(at simd.Cursor) {
			if at.Slot*b.Target.Bytes()%cacheLine == 0 {
				ahead.AtVector(at.Slot).Prefetch()
			}
			sum := at.Load(row).MulAdd(scale, at.Load(sums))
			at.Store(sums, sum)
			at.Store(dst, sum.Add(at.Load(other)))
		})
	},
}

var smallMeans = simd.Kernel{
	Name: "SmallMeans",
	Doc: "sets dst, which has at least MinConvert elements, to the rounded means of squares of a radius up to\n" +
		"MaxSmallRadius, given the sums of their columns, step apart. It prefetches what lies ahead elements after them.",
	Types: []simd.Elem{simd.U8},
	Body: func(b *simd.Builder) {
		dst, columns, step, radius := b.Slice("dst"), b.SliceOf("columns", simd.I16), b.Int("step"), b.Int("radius")
		n, next, lanes := dst.Len(), dst.Index(b.Int("ahead")).Copy(), b.LanesOf(simd.I16)
		stepBytes := columns.Bytes(step)
		b.Switch(radius, 0, 3, func(radius int) {
			size := 2*radius + 1
			overlapping(b, n, cacheLine, func(x simd.Int) {
				next.Index(x).Prefetch()
				taps := columns.Index(x).Copy().Rows(size, stepBytes)
				for i := 0; i < cacheLine; i += lanes {
					sum := simd.Fold(times(size, func(k int) simd.Vec { return taps.At(k).At(i).Load() }), simd.Vec.Add)
					// For these areas, a reciprocal of 15 bits gives every quotient exactly.
					if area, shift := size*size, bits.Len(uint(size*size))-1; area > 1 {
						sum = sum.Add(b.Bits(simd.I16, uint64(area/2))).MulFraction(b.Bits(simd.I16, uint64(1<<(15+shift)/area))).Shr(shift)
					}
					dst.Index(x).At(i).StoreNarrowed(sum)
				}
			})
		})
	},
}

var addScaled = simd.Kernel{
	Name:  "AddScaled",
	Doc:   "sets dst to sums + scale·row. It prefetches as many elements of ahead, into the L2 cache.",
	Types: []simd.Elem{simd.F32},
	Body: func(b *simd.Builder) {
		dst, sums, row, ahead, scale := b.Slice("dst"), b.Slice("sums"), b.Slice("row"), b.Slice("ahead"), b.Scalar("scale")
		b.Sweep(dst.Len(), 4, simd.Along(dst, sums, row, ahead), func(at simd.Cursor) {
			if at.Slot*b.Target.Bytes()%cacheLine == 0 {
				ahead.AtVector(at.Slot).PrefetchFar()
			}
			at.Store(dst, at.Load(row).MulAdd(scale, at.Load(sums)))
		})
	},
}
