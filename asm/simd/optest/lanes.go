package optest

import (
	"math"
	"slices"

	"github.com/throughput/throughput/asm/simd"
)

func load(in simd.Ptr, n int) []vec {
	vs := make([]vec, n)
	for i := range vs {
		vs[i] = in.AtVector(i).Load()
	}
	return vs
}

// gatherRecords tests records at the first vector's offsets from two bases.
func gatherRecords(words int) Op {
	bases := []int{8, 20}
	return Op{"GatherRecords", int32s,
		func(b *simd.Builder, in simd.Ptr) vec {
			sum := b.Zero()
			for _, word := range slices.Concat(simd.GatherRecords(in, words, in.AtVector(bases[0]), in.AtVector(bases[1]))...) {
				sum = sum.Shl(3).Add(word.As(simd.I32))
			}
			return sum
		},
		func(in [][]float64, l int) (sum float64) {
			for _, base := range bases {
				for _, word := range slices.Concat(in...)[base*len(in[0])+int(in[0][l]):][:words] {
					sum = 8*sum + word
				}
			}
			return sum
		},
	}
}

// digest mixes vectors so that a swap of any two shows, as digestOf does for one lane.
func digest(b *simd.Builder, vs ...vec) vec {
	sum := b.Zero()
	for i, v := range vs {
		sum = v.MulAdd(b.Const(float64(i+1)), sum)
	}
	return sum
}

func digestOf(xs ...float64) (sum float64) {
	for i, x := range xs {
		sum += x * float64(i+1)
	}
	return sum
}

func total(xs []float64) (sum float64) {
	for _, x := range xs {
		sum += x
	}
	return sum
}

var acrossLanes = []Op{
	{"Reduce", wide,
		func(_ *simd.Builder, in simd.Ptr) vec { return in.Load().Reduce(vec.Add) },
		func(in [][]float64, _ int) float64 { return total(in[0]) }},
	{"BroadcastIota", Types,
		func(b *simd.Builder, in simd.Ptr) vec {
			return in.Index(b.Number(1)).At(2).Broadcast().Add(b.Iota(b.T))
		},
		func(in [][]float64, l int) float64 { return slices.Concat(in...)[3] + float64(l) }},
	{"AddScaledBy", floats,
		func(_ *simd.Builder, in simd.Ptr) vec {
			x := in.AtVector(2).Load()
			x.AddScaledBy(in.AtVector(3).Load(), in.At(1))
			return x
		},
		func(in [][]float64, l int) float64 { return in[2][l] + in[3][l]*in[0][1] }},
	{"SubAdd", floats,
		func(_ *simd.Builder, in simd.Ptr) vec { return in.Load().SubAdd(in.AtVector(1).Load()) },
		func(in [][]float64, l int) float64 { return in[0][l] + choose(l%2 == 0, -in[1][l], in[1][l]) }},
	{"Interleave", floats,
		func(b *simd.Builder, in simd.Ptr) vec {
			lo, hi := simd.Interleave(in.Load(), in.AtVector(1).Load())
			return digest(b, lo, hi)
		},
		func(in [][]float64, l int) float64 { return digestOf(in[l%2][l/2], in[l%2][(len(in[0])+l)/2]) }},
	{"Deinterleave", floats,
		func(b *simd.Builder, in simd.Ptr) vec {
			even, odd := simd.Deinterleave(in.Load(), in.AtVector(1).Load())
			return digest(b, even, odd)
		},
		func(in [][]float64, l int) float64 { return digestOf(slices.Concat(in...)[2*l:][:2]...) }},
	{"Transpose", floats,
		func(b *simd.Builder, in simd.Ptr) vec { return digest(b, simd.Transpose(load(in, b.Lanes()))...) },
		func(in [][]float64, l int) float64 { return digestOf(in[l]...) }},
	{"Gather", wide,
		func(b *simd.Builder, in simd.Ptr) vec {
			return in.AtVector(8).Gather(b.Pattern(b.T.Signed(), func(l int) uint64 { return uint64(3*l - 5) }))
		},
		func(in [][]float64, l int) float64 { return slices.Concat(in...)[8*len(in[0])+3*l-5] }},
	gatherRecords(1), gatherRecords(2), gatherRecords(4),
	{"Byte", int32s,
		func(b *simd.Builder, in simd.Ptr) vec {
			v := in.Load().Mul(b.Const(0x01020305))
			return v.Byte(3).Shl(8).Add(v.Byte(0)).Shl(4).Add(v.Byte(2)).Shl(4).Add(v.Byte(1))
		},
		func(in [][]float64, l int) float64 {
			w := int(in[0][l]) * 0x01020305
			return float64((w>>24&255)<<16 + (w&255)<<8 + (w>>16&255)<<4 + w>>8&255)
		}},
	{"Address", int32s,
		func(_ *simd.Builder, in simd.Ptr) vec { return in.AtVector(2).Address().Ptr(simd.I32).Load() },
		func(in [][]float64, l int) float64 { return in[2][l] }},
	{"LoadTail", wide,
		func(b *simd.Builder, in simd.Ptr) vec { return in.At(1).LoadTail(b.Tail(b.T, b.Number(b.Lanes()-1))) },
		func(in [][]float64, l int) float64 { return choose(l+1 < len(in[0]), slices.Concat(in...)[l+1], 0) }},
	{"LoadWidened", int32s,
		func(_ *simd.Builder, in simd.Ptr) vec {
			return in.As(simd.U8).LoadWidened(simd.I32).Add(in.As(simd.I16).LoadWidened(simd.I32))
		},
		func(in [][]float64, l int) float64 {
			return float64(uint8(int(in[0][l/4])>>(l%4*8))) + float64(int16(int(in[0][l/2])>>(l%2*16)))
		}},
	{"Bits", []simd.Elem{simd.I32, simd.I64},
		func(b *simd.Builder, in simd.Ptr) vec { return in.Load().Less(b.Zero()).Bits().Splat(b.T) },
		func(in [][]float64, _ int) (bits float64) {
			for l, x := range in[0] {
				bits += choose(x < 0, math.Ldexp(1, l), 0)
			}
			return bits
		}},
	{"WhileAny", wide,
		func(b *simd.Builder, in simd.Ptr) vec {
			x := in.Load()
			b.DoWhile(func() simd.Cond {
				x.Set(x.Add(b.Const(1)))
				return b.Const(99).Less(x).Not().Any()
			})
			return x
		},
		func(in [][]float64, l int) float64 { return in[0][l] + 100 - slices.Min(in[0]) }},
	{"Ints", int32s,
		func(b *simd.Builder, in simd.Ptr) vec {
			x, y := in.LoadInt(), in.At(1).LoadInt()
			return x.Mul(y).Sub(x.Shl(2)).Add(y.Shr(1)).Add(x.Min(y).Masked(14)).Times(-3).Plus(7).Splat(b.T)
		},
		func(in [][]float64, _ int) float64 {
			x, y := int(in[0][0]), int(in[0][1])
			return float64((x*y-x<<2+y>>1+min(x, y)&14)*-3 + 7)
		}},
	{"SpillsInALoop", floats,
		func(b *simd.Builder, in simd.Ptr) vec {
			b.AllowSpills()
			vs := load(in, Inputs)
			b.Repeat(b.Number(2), func() {
				old := make([]vec, Inputs)
				for i, v := range vs {
					old[i] = v.Neg()
				}
				for i, v := range vs {
					v.Set(v.Sub(old[Inputs-1-i]))
				}
			})
			return digest(b, vs...)
		},
		func(in [][]float64, l int) float64 {
			xs := make([]float64, Inputs)
			for i := range xs {
				xs[i] = 2 * (in[i][l] + in[Inputs-1-i][l])
			}
			return digestOf(xs...)
		}},
}
