package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/x86"
	"github.com/throughput/throughput/asm/simd"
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

func weighDisc(b *simd.Builder, e exponential) {
	dst, src, taps := b.Slice("dst"), b.Slice("src"), b.SliceOf("taps", simd.I64)
	count, space, scale := taps.Len(), b.Slice("space"), b.Scalar("scale")
	n, centre, plane, channels := b.Int("n"), b.Int("centre"), b.Int("plane"), b.Int("channels")
	planeBytes := src.Bytes(plane)
	b.AllowSpills() // AVX2 is a few registers short

	b.Switch(channels, 1, 4, func(channels int) {
		// A weight is a long chain of operations, so several are worked on side by side.
		together := 2
		if channels == 1 || b.Target != simd.AVX2 {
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
				weights := e.exp2(b, powers)
				for k, weight := range weights {
					for c, d := range differences[k] {
						pull[c].AddProduct(weight, d)
					}
				}
				total.Set(total.Add(simd.Fold(weights, simd.Vec.Add)))
				i.Set(i.Plus(together))
			})
			to := dst.Rows(channels, planeBytes)
			means := times(channels, func(c int) simd.Vec { return own[c].Add(pull[c].Div(total)) })
			poison := simd.Fold(times(channels, func(c int) simd.Vec { return means[c].Sub(means[c]) }), simd.Vec.Add)
			for c, mean := range means {
				to.At(c).Store(mean.Sub(poison)) // that is 0, or a NaN if any channel is not finite
			}
			dst.Advance(b.Lanes())
			src.Advance(b.Lanes())
		})
	})
}

// distance returns the sum of the magnitudes, up to its sign.
func distance(differences []simd.Vec) simd.Vec {
	if len(differences) == 1 {
		return differences[0]
	}
	return simd.Fold(times(len(differences), func(c int) simd.Vec { return differences[c].Abs() }), simd.Vec.Add)
}

// An exponential computes 2^t for t ≤ 0, as a power of two times a polynomial of what is left.
type exponential struct {
	terms []float64 // minimax for 2^f on [-½, ½], highest power first
	flush bool      // below 2^least the result is 0, which a huge difference cannot outweigh
}

// least is the lowest power that is computed. It keeps slow subnormals out of the sums.
const least = -60

// The relative errors are below 3e-6 and 8e-5.
var (
	fine   = exponential{[]float64{0.00957010, 0.05591786, 0.24024745, 0.69312181, 0.99999926}, true}
	coarse = exponential{[]float64{0.05517167, 0.24261112, 0.69326098, 0.99992807}, false}
)

func (e exponential) exp2(b *simd.Builder, t []simd.Vec) []simd.Vec {
	each := func(f func(k int) simd.Vec) []simd.Vec { return times(len(t), f) }
	polynomial := func(f []simd.Vec) []simd.Vec {
		p := each(func(int) simd.Vec { return b.Const(e.terms[0]) })
		for _, term := range e.terms[1:] {
			p = each(func(k int) simd.Vec { return p[k].MulAdd(f[k], b.Const(term)) })
		}
		return p
	}
	if b.Target == simd.AVX512 {
		f := each(func(k int) simd.Vec {
			const nearest = operand.U8(8) // and raise no inexact flag
			rest := b.NewVec(b.T)
			b.X86(x86.VREDUCEPS(nearest, t[k].Reg(), rest.Reg()))
			return rest
		})
		p := polynomial(f)
		return each(func(k int) simd.Vec {
			z, matters := b.NewVec(b.T), b.Const(least).Less(t[k])
			b.X86(x86.VSCALEFPS_Z(t[k].Sub(f[k]).Reg(), p[k].Reg(), matters.Reg(), z.Reg()))
			return z
		})
	}

	// Adding 1.5·2²³ leaves the nearest whole number in the low bits, whence it goes to the exponent.
	shifter := b.Const(0x1.8p23)
	if !e.flush {
		t = each(func(k int) simd.Vec { return t[k].Max(b.Const(least)) })
	}
	whole := each(func(k int) simd.Vec { return t[k].Add(shifter) })
	p := polynomial(each(func(k int) simd.Vec { return t[k].Sub(whole[k].Sub(shifter)) }))
	return each(func(k int) simd.Vec {
		z := p[k].As(simd.I32).Add(whole[k].As(simd.I32).Shl(23)).As(b.T)
		if e.flush {
			return b.Const(least).Less(t[k]).Keep(z)
		}
		return z
	})
}
