package main

import "github.com/throughput/throughput/asm/simd"

// unroll is the vectors in one step: enough to hide a gather's latency.
const unroll = 4

var locate = simd.Kernel{
	Name:  "Locate",
	Doc:   "sets bins[i] to e.Bin(data[i]). The length of data is a multiple of LocateBlock.",
	Types: simd.Floats,
	Body: func(b *simd.Builder) {
		bins, data, even := b.SliceOf("bins", simd.I32), b.Slice("data"), b.Pointer("e", "*Even", simd.F64)
		lo, hi, scale, step := even.Broadcast(), even.At(1).Broadcast(), even.At(2).Broadcast(), even.At(3).Broadcast()
		outside, rounder := even.At(4).As(simd.I64).Broadcast(), b.ConstOf(simd.F64, simd.F64.Rounder()).Copy()
		one := b.Bits(simd.I64, 1).Copy()
		last := rounder.As(simd.I64).Add(outside).Sub(one).As(simd.F64)
		bin := func(p simd.Ptr) simd.Vec {
			x := p.LoadAsFloat64()
			near := x.Sub(lo).MulAdd(scale, rounder).Min(last) // its low word is the number of the nearest edge
			edge := near.Sub(rounder).Mul(step).Add(lo)
			inside := near.As(simd.I64).Sub(x.Less(edge).Keep(one))
			return lo.LessEqual(x).And(x.LessEqual(hi)).Select(inside, outside).As(simd.I32)
		}
		lanes := b.LanesOf(simd.F64)
		b.Blocks(data.Len(), 2*lanes, func() {
			low, _ := simd.Deinterleave(bin(data), bin(data.At(lanes)))
			bins.Store(low)
			data.Advance(2 * lanes)
			bins.Advance(2 * lanes)
		})
	},
}

var search = simd.Kernel{
	Name: "Search",
	Doc: "sets bins[i] to the index of the last of the ascending cuts that is at most data[i], or to\n" +
		"len(cuts) unless cuts[0] ≤ data[i] ≤ top. The length of data is a multiple of Block.",
	Types: simd.Floats,
	Body: func(b *simd.Builder) {
		bins, data, cuts := b.SliceOf("bins", simd.I32), b.Slice("data"), b.Slice("cuts")
		count, top, index := cuts.Len(), b.Scalar("top"), b.T.Signed()
		bottom, outside := cuts.Broadcast(), count.Splat(index)
		b.Blocks(data.Len(), unroll*b.Lanes(), func() {
			var xs, found []simd.Vec
			for v := range unroll {
				xs, found = append(xs, data.AtVector(v).Load()), append(found, b.ZeroOf(index).Copy())
			}
			left := count.Copy()
			b.While(left.Above(1), func() {
				half := left.Shr(1)
				step := half.Splat(index)
				for v, bin := range found {
					middle := bin.Add(step)
					bin.Set(cuts.Gather(middle).LessEqual(xs[v]).Select(middle, bin))
				}
				left.Set(left.Sub(half))
			})
			for v, x := range xs {
				found[v] = bottom.LessEqual(x).And(x.LessEqual(top)).Select(found[v], outside).As(simd.I32)
			}
			if b.T == simd.F64 {
				for v := range unroll / 2 {
					found[v], _ = simd.Deinterleave(found[2*v], found[2*v+1])
				}
				found = found[:unroll/2]
			}
			for v, bin := range found {
				bins.AtVector(v).Store(bin)
			}
			data.Advance(unroll * b.Lanes())
			bins.Advance(unroll * b.Lanes())
		})
	},
}
