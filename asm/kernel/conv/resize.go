package main

import "github.com/throughput/throughput/asm/simd"

var allPixels = []simd.Elem{simd.U8, simd.U16, simd.F32}

var toColumns = simd.Kernel{
	Name: "ToColumns",
	Doc: "transposes ColumnRows rows of n elements, which start at src[rows[i]] and fill at least MinRowBytes, into\n" +
		"floats: dst[x·ColumnRows+i] is element x of row i. It prefetches the rows ahead bytes further on.",
	Types: allPixels,
	Body: func(b *simd.Builder) {
		dst, src, rows := b.SliceOf("dst", simd.F32), b.Slice("src"), b.SliceOf("rows", simd.I64)
		n, ahead := b.Int("n"), b.Int("ahead")
		lanes, perWord := b.LanesOf(simd.F32), 4/b.T.Size()
		b.Export("ColumnRows", "is the number of rows that are resampled side by side, one in each lane.", lanes)

		// Whole 32-bit words are transposed, and only then split into their elements.
		overlapping(b, n, b.Lanes(), func(x simd.Int) {
			from, to := src.Index(x).Copy(), dst.Index(x.Times(lanes)).Copy()
			next := from.Skip(ahead).Copy()
			words := times(lanes, func(i int) simd.Vec {
				row := rows.At(i).LoadInt()
				next.Index(row).Prefetch()
				return from.Index(row).Load().As(simd.F32)
			})
			for i, word := range simd.Transpose(words) {
				for k := range perWord {
					to.AtVector(i*perWord + k).Store(elementOf(b, word, k))
				}
			}
		})
	},
}

// elementOf returns element k of each 32-bit word, as a float.
func elementOf(b *simd.Builder, word simd.Vec, k int) simd.Vec {
	bits, width := word.As(simd.U32), 8*b.T.Size()
	switch {
	case b.T == simd.F32:
		return word
	case k == 0:
		bits = bits.And(b.Bits(simd.U32, 1<<width-1))
	case (k+1)*width == 32:
		bits = bits.Shr(k * width)
	default:
		bits = bits.Byte(k)
	}
	return bits.As(simd.I32).ToFloat()
}

var fromColumns = simd.Kernel{
	Name:  "FromColumns",
	Doc:   "undoes ToColumns of floats. It rounds n up to a multiple of ColumnRows.",
	Types: []simd.Elem{simd.F32},
	Body: func(b *simd.Builder) {
		dst, src, rows, n := b.Slice("dst"), b.Slice("src"), b.SliceOf("rows", simd.I64), b.Int("n")
		lanes := b.Lanes()
		b.Blocks(n.Plus(lanes-1), lanes, func() {
			for i, row := range simd.Transpose(times(lanes, func(x int) simd.Vec { return src.AtVector(x).Load() })) {
				dst.Index(rows.At(i).LoadInt()).Store(row)
			}
			dst.Advance(lanes)
			src.Advance(lanes * lanes)
		})
	},
}

var resampleColumns = simd.Kernel{
	Name: "ResampleColumns",
	Doc: "makes a pixel of dst, in the layout of ToColumns, for each pair in windows: the first pixel and the\n" +
		"number of pixels to weigh, at least 1. src starts at pixel origin, and each window's weights lie pitch\n" +
		"after the last one's. If top is 1 or more, the results are limited to the range from 0 to top.",
	Types: []simd.Elem{simd.F32},
	Body: func(b *simd.Builder) {
		dst, src, windows := b.Slice("dst"), b.Slice("src"), b.SliceOf("windows", simd.I64)
		left, weights := windows.Len(), b.Slice("weights")
		pitch, origin, channels, top := b.Int("pitch"), b.Int("origin"), b.Int("channels"), b.Int("top")
		limit := top.Splat(simd.I32).ToFloat()
		b.AllowSpills() // AVX2 may be a register short in the longest runs

		b.Switch(channels, 1, 4, func(channels int) {
			pixel := channels * b.Lanes()
			b.Blocks(left, 2, func() {
				from := src.Index(windows.LoadInt().Sub(origin).Times(pixel)).Copy()
				count, weight := windows.At(1).LoadInt().Plus(-1), weights.Copy()

				// weigh returns the sums over the next taps, which it spreads over independent chains.
				weigh := func(taps, chains int, sums []simd.Vec) []simd.Vec {
					for k := range taps {
						w := weight.At(k).Factor()
						for c := range channels {
							if v, at := from.AtVector(k*channels+c).Load(), k%chains*channels+c; at < len(sums) {
								sums[at].AddScaled(v, w)
							} else {
								sums = append(sums, w.Mul(v))
							}
						}
					}
					from.Advance(taps * pixel)
					weight.Advance(taps)
					return sums
				}
				sums := weigh(1, 1, nil)
				b.If(count.AtLeast(4), func() {
					// Summing each run apart shortens the chain of additions, for speed and for accuracy.
					for _, run := range []int{16, 4} {
						b.Blocks(count, run, func() {
							parts := weigh(run, 1+run/16, nil)
							for c, sum := range sums {
								if len(parts) > channels {
									parts[c] = parts[c].Add(parts[channels+c])
								}
								sum.Set(sum.Add(parts[c]))
							}
						})
					}
				})
				b.Blocks(count, 1, func() { weigh(1, 1, sums) })
				b.If(top.Above(0), func() {
					for _, sum := range sums {
						sum.Set(sum.Max(b.Zero()).Min(limit))
					}
				})
				for c, sum := range sums {
					dst.AtVector(c).Store(sum)
				}
				dst.Advance(pixel)
				windows.Advance(2)
				weights.Set(weights.Index(pitch))
			})
		})
	},
}

var resampleRows = simd.Kernel{
	Name: "ResampleRows",
	Doc: "sets dst[x] to the sum of weights[i]·src[rows[i]+x], which for integers is finite, and is rounded and\n" +
		"saturated. dst has at least MinConvert elements. It prefetches what lies ahead bytes after them.",
	Types: allPixels,
	Body: func(b *simd.Builder) {
		dst, src, rows := b.Slice("dst"), b.SliceOf("src", simd.F32), b.SliceOf("rows", simd.I64)
		count, weights, ahead := rows.Len(), b.SliceOf("weights", simd.F32), b.Int("ahead")
		lanes := b.LanesOf(simd.F32)
		vectors := min(8, 64/lanes)
		overlapping(b, dst.Len(), vectors*lanes, func(x simd.Int) {
			from, to := src.Index(x).Copy(), dst.Index(x).Copy()
			for line := 0; line < vectors*lanes*b.T.Size(); line += cacheLine {
				to.Skip(ahead).As(simd.U8).At(line).Prefetch()
			}
			row, w := from.Index(rows.LoadInt()).Copy(), weights.Factor()
			sums := times(vectors, func(v int) simd.Vec { return w.Mul(row.AtVector(v).Load()) })
			i := b.Number(1).Copy()
			b.While(i.Less(count), func() {
				row, w := from.Index(rows.Index(i).LoadInt()).Copy(), weights.Index(i).Factor()
				for v, sum := range sums {
					sum.AddScaled(row.AtVector(v).Load(), w)
				}
				i.Set(i.Plus(1))
			})
			for v, sum := range sums {
				if b.T == simd.F32 {
					to.AtVector(v).Store(sum)
				} else {
					to.At(v * lanes).StoreSaturated(sum.RoundToInt())
				}
			}
		})
	},
}

// overlapping runs body at every multiple of step below n, which is at least step. The last run goes back over part
// of the one before it, so that it ends at n.
func overlapping(b *simd.Builder, n simd.Int, step int, body func(at simd.Int)) {
	i, last := b.Number(0).Copy(), n.Plus(-step)
	b.DoWhile(func() simd.Cond {
		body(i.Min(last))
		i.Set(i.Plus(step))
		return i.Less(n)
	})
}
