package optest

import (
	"math"

	"github.com/throughput/throughput/asm/simd"
)

// A half is a 16-bit floating-point format, defined by arithmetic and not by moving bits.
type half struct{ fraction, bias int }

var float16, bfloat16 = half{10, 15}, half{7, 127}

func (h half) infinity() uint16 { return 0x7fff >> h.fraction << h.fraction }

// decode returns the float32 of some bits. A NaN keeps its payload, and is left as quiet as it was.
func (h half) decode(bits uint16) float32 {
	exponent, fraction := int(bits&0x7fff>>h.fraction), uint32(bits)&(1<<h.fraction-1)
	if bits&h.infinity() == h.infinity() {
		return math.Float32frombits(uint32(bits>>15)<<31 | 0xff<<23 | fraction<<(23-h.fraction))
	}
	magnitude := math.Ldexp(float64(fraction|uint32(min(exponent, 1))<<h.fraction), max(exponent, 1)-h.bias-h.fraction)
	return float32(math.Copysign(magnitude, float64(int16(bits))))
}

// encode returns the bits of the number nearest to x, or of the even one in a tie. A NaN becomes quiet.
func (h half) encode(x float32) uint16 {
	bits, magnitude := math.Float32bits(x), math.Abs(float64(x))
	sign := uint16(bits>>31) << 15
	if math.IsNaN(magnitude) {
		return sign | h.infinity() | uint16((bits&(1<<23-1)|1<<22)>>(23-h.fraction))
	}
	exponent := min(max(math.Logb(magnitude), float64(1-h.bias)), float64(h.bias))
	steps := math.RoundToEven(math.Ldexp(magnitude, h.fraction-int(exponent)))
	return sign | uint16(min(math.Ldexp(exponent+float64(h.bias-1), h.fraction)+steps, float64(h.infinity())))
}

func loadsHalves(name string, build func(simd.Ptr) vec, want func(uint16) uint32) ExactOp {
	return exact(name,
		func(_ *simd.Builder, out, in simd.Ptr) { out.Store(build(in)) },
		func(out []uint32, in [][]uint16) {
			for l, x := range in[0][:len(in[0])/2] {
				out[l] = want(x)
			}
		})
}

var halves = []ExactOp{
	loadsHalves("LoadFloat16", simd.Ptr.LoadFloat16, func(x uint16) uint32 {
		return math.Float32bits(float16.decode(x)) | either[uint32](x&0x7fff > float16.infinity(), 1<<22, 0) // quiet
	}),
	loadsHalves("LoadBFloat16", simd.Ptr.LoadBFloat16, func(x uint16) uint32 { return math.Float32bits(bfloat16.decode(x)) }),
	stores("StoreFloat16", simd.Ptr.StoreFloat16, float16.encode),
	stores("StoreBFloat16", simd.Ptr.StoreBFloat16, bfloat16.encode),
	exact("LoadFloat16As",
		func(_ *simd.Builder, out, in simd.Ptr) { out.Store(in.LoadFloat16As(simd.F64)) },
		func(out []float64, in [][]uint16) {
			for l, x := range in[0][:len(in[0])/4] {
				out[l] = float64(float16.decode(x))
			}
		}),
	stores("StoreFloat16", simd.Ptr.StoreFloat16, func(x float64) uint16 { return float16.encode(float32(x)) }),
	storesNegativeHalves[float32](),
	storesNegativeHalves[float64](),
}

// storesNegativeHalves stores ones, and then the negative lanes over them.
func storesNegativeHalves[T float32 | float64]() ExactOp {
	return exact("StoreFloat16Where",
		func(b *simd.Builder, out, in simd.Ptr) {
			v := in.Load()
			out.StoreFloat16(b.ConstOf(v.Elem, 1))
			out.StoreFloat16Where(v.Less(b.ZeroOf(v.Elem)), v)
		},
		func(out []uint16, in [][]T) {
			for l, x := range in[0] {
				out[l] = float16.encode(float32(either(x < 0, x, 1)))
			}
		})
}
