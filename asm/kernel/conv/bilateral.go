package main

import (
	"github.com/throughput/throughput/asm/simd"
	"github.com/throughput/throughput/asm/vmath"
)

var bilateral = simd.Kernel{
	Name: "Bilateral",
	Doc: "filters n pixels, a multiple of BilateralBlock, whose channels lie plane apart in dst and src.\n" +
		"Pixel x is at src[centre+x]. Its neighbour at src[taps[i]+x] has the weight 2^(space[i] - (scale·d)²),\n" +
		"where d is their distance in range. The number of taps is a multiple of 4, as a disc's is.",
	Types: []simd.Elem{simd.F32},
	Body:  func(b *simd.Builder) { weighDisc(b, fine) },
}

var bilateralBytes = simd.Kernel{
	Name:  "BilateralBytes",
	Doc:   "is Bilateral for levels from 0 to 255, which need fewer digits in their weights.",
	Types: []simd.Elem{simd.F32},
	Body:  func(b *simd.Builder) { weighDisc(b, coarse) },
}

func weighDisc(b *simd.Builder, exp2 func(b *simd.Builder, t simd.Vec) simd.Vec) {
	dst, src, taps := b.Slice("dst"), b.Slice("src"), b.SliceOf("taps", simd.I64)
	count, space, scale := taps.Len(), b.Slice("space"), b.Scalar("scale")
	n, centre, plane, channels := b.Int("n"), b.Int("centre"), b.Int("plane"), b.Int("channels")
	planeBytes := src.Bytes(plane)
	b.AllowSpills() // AVX2 is a few registers short

	b.Switch(channels, 1, 4, func(channels int) {
		// A weight is a long chain of operations, so several are worked on side by side.
		together := 2
		if channels == 1 || b.Target.Registers() > 16 {
			together = 4
		}
		load := func(p simd.Ptr) []simd.Vec {
			planes := p.Rows(channels, planeBytes)
			return times(channels, func(c int) simd.Vec { return planes.At(c).Load() })
		}
		b.Blocks(n, b.Lanes(), func() {
			// The sums are of differences from the centre, so that a flat region stays exactly as it is.
			own, total := load(src.Index(centre)), b.Const(1).Copy()
			pull := times(channels, func(int) simd.Vec { return b.Zero().Copy() })
			i := b.Number(0).Copy()
			b.While(i.Less(count), func() {
				differences := make([][]simd.Vec, together)
				powers := times(together, func(k int) simd.Vec {
					pixel := load(src.Index(taps.Index(i).At(k).LoadInt()))
					differences[k] = times(channels, func(c int) simd.Vec { return pixel[c].Sub(own[c]) })
					d := distance(differences[k]).Mul(scale)
					return d.NegMulAdd(d, space.Index(i).At(k).Broadcast())
				})
				weights := make([]simd.Vec, together)
				b.Together(together, func(k int) { weights[k] = exp2(b, powers[k]) })
				for k, weight := range weights {
					for c, d := range differences[k] {
						pull[c].AddProduct(weight, d)
					}
				}
				total.Set(total.Add(simd.Fold(weights, simd.Vec.Add)))
				i.Set(i.Plus(together))
			})
			storeMeans(dst.Rows(channels, planeBytes), own, pull, total)
			dst.Advance(b.Lanes())
			src.Advance(b.Lanes())
		})
	})
}

// storeMeans moves each channel of the centre by its weighted differences. All are NaNs if one is not finite.
func storeMeans(planes simd.Rows, own, pull []simd.Vec, total simd.Vec) {
	means := times(len(own), func(c int) simd.Vec { return own[c].Add(pull[c].Div(total)) })
	zeroOrNaN := simd.Fold(times(len(own), func(c int) simd.Vec { return means[c].Sub(means[c]) }), simd.Vec.Add)
	for c, mean := range means {
		planes.At(c).Store(mean.Sub(zeroOrNaN))
	}
}

// distance returns the sum of the magnitudes, up to its sign.
func distance(differences []simd.Vec) simd.Vec {
	if len(differences) == 1 {
		return differences[0]
	}
	return simd.Fold(times(len(differences), func(c int) simd.Vec { return differences[c].Abs() }), simd.Vec.Add)
}

// least is the lowest power of two that a weight has. It keeps slow subnormals out of the sums.
const least = -60

// fine returns 2^t, or 0 below 2^least: a difference of floats may be huge, and would outweigh a tiny weight.
func fine(b *simd.Builder, t simd.Vec) simd.Vec {
	return vmath.Exp2Above(b, t, least, vmath.FiveDigits)
}

// coarse returns 2^t, or 2^least if that is more.
func coarse(b *simd.Builder, t simd.Vec) simd.Vec {
	return vmath.Exp2Normal(b, t.Max(b.Const(least)), vmath.FourDigits)
}
