package main

import "github.com/throughput/throughput/asm/simd"

// unroll is the vectors in one step: enough to hide a gather's latency.
const unroll = 4

var locate = simd.Kernel{
	Name:  "Locate",
	Doc:   "is Search for even cuts: (x - origin)·scale must round to the index of a cut next to x.",
	Types: simd.Floats,
	Body: func(b *simd.Builder) {
		s := newBinning(b)
		origin, scale := b.Scalar("origin"), b.Scalar("scale")
		last := s.count.Plus(-1).Splat(s.index)

		// Adding this leaves the nearest whole number in the low bits.
		shifter := b.Const(0x1p23)
		if b.T == simd.F64 {
			shifter = b.Const(0x1p52)
		}
		s.sweep(func(xs []simd.Vec) (bins []simd.Vec) {
			for _, x := range xs {
				near := x.Sub(origin).MulAdd(scale, shifter).As(s.index).Sub(shifter.As(s.index))
				// An outlier's guess may be anything. A true one lies in the low 32 bits, so a 32-bit minimum serves.
				near = near.As(simd.U32).Min(last.As(simd.U32)).As(s.index)
				bins = append(bins, near.Sub(x.Less(s.cuts.Gather(near)).Keep(b.Bits(s.index, 1))))
			}
			return bins
		})
	},
}

var search = simd.Kernel{
	Name: "Search",
	Doc: "sets bins[i] to the index of the last of the ascending cuts that is at most data[i], or to\n" +
		"len(cuts) unless cuts[0] ≤ data[i] ≤ top. The length of data is a multiple of Block.",
	Types: simd.Floats,
	Body: func(b *simd.Builder) {
		s := newBinning(b)
		s.sweep(func(xs []simd.Vec) (bins []simd.Vec) {
			for range xs {
				bins = append(bins, b.ZeroOf(s.index).Copy())
			}
			left := s.count.Copy()
			b.While(left.Above(1), func() {
				half := left.Shr(1)
				step := half.Splat(s.index)
				for i, bin := range bins {
					middle := bin.Add(step)
					bin.Set(s.cuts.Gather(middle).LessEqual(xs[i]).Select(middle, bin))
				}
				left.Set(left.Sub(half))
			})
			return bins
		})
	},
}

// A binning holds the parameters that both kernels begin with.
type binning struct {
	b                *simd.Builder
	index            simd.Elem // the integer as wide as the data
	bins, data, cuts simd.Ptr
	count            simd.Int
	top              simd.Vec
}

func newBinning(b *simd.Builder) binning {
	s := binning{b: b, index: b.T.Signed(), bins: b.SliceOf("bins", simd.I32), data: b.Slice("data"), cuts: b.Slice("cuts")}
	s.count, s.top = s.cuts.Len(), b.Scalar("top")
	return s
}

// sweep stores the bins that find gives for values in range, and the number of cuts for the others.
func (s binning) sweep(find func(xs []simd.Vec) []simd.Vec) {
	b := s.b
	bottom, outside := s.cuts.Broadcast(), s.count.Splat(s.index)
	b.Blocks(s.data.Len(), unroll*b.Lanes(), func() {
		var xs []simd.Vec
		for v := range unroll {
			xs = append(xs, s.data.AtVector(v).Load())
		}
		bins := find(xs)
		for v, x := range xs {
			bins[v] = bottom.LessEqual(x).And(x.LessEqual(s.top)).Select(bins[v], outside).As(simd.I32)
		}
		if b.T == simd.F64 {
			for v := range unroll / 2 {
				bins[v], _ = simd.Deinterleave(bins[2*v], bins[2*v+1])
			}
			bins = bins[:unroll/2]
		}
		for v, bin := range bins {
			s.bins.AtVector(v).Store(bin)
		}
		s.data.Advance(unroll * b.Lanes())
		s.bins.Advance(unroll * b.Lanes())
	})
}
