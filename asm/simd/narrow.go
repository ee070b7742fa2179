package simd

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
	"github.com/mmcloughlin/avo/x86"
)

// The operations here are for elements that are smaller in memory than in a vector.

// StoreNarrowed writes each I16 or I32 lane of v as one of p's smaller unsigned elements, which can hold it.
func (p Ptr) StoreNarrowed(v Vec) {
	b := p.b
	fromWords, toBytes := v.Elem == I32, p.Elem == U8
	if !(fromWords && p.Elem == U16 || (fromWords || v.Elem == I16) && toBytes) {
		fail("no narrowing store of %v as %v", v.Elem, p.Elem)
	}
	// AVX2 and NEON saturate, which StoreSaturated relies on.
	z := b.NewVec(p.Elem)
	switch {
	case b.Target == AVX512 && !fromWords:
		b.x86(x86.VPMOVWB(v.Reg(), p.Mem()))
	case b.Target == AVX512:
		b.x86(bySize(p.Elem, x86.VPMOVDB, x86.VPMOVDW, nil, nil)(v.Reg(), p.Mem()))
	case b.Target == AVX2 && fromWords && toBytes:
		b.x86(x86.VEXTRACTI128(operand.U8(1), v.Reg(), z.X()))
		b.x86(x86.VPACKSSDW(z.X(), v.X(), z.X()))
		b.x86(x86.VPACKUSWB(z.X(), z.X(), z.X()))
		p.As(U64).StoreFirst(z)
	case b.Target == AVX2:
		b.x86(x86.VEXTRACTI128(operand.U8(1), v.Reg(), z.X()))
		b.x86(bySize(p.Elem, x86.VPACKUSWB, x86.VPACKUSDW, nil, nil)(z.X(), v.X(), z.X()))
		p.StoreBlock(z, 0)
	case fromWords && toBytes:
		b.arm("sqxtn v%w.4h, v%r.4s", z, v)
		b.arm("sqxtun v%w.8b, v%r.8h", z, z)
		p.As(U32).StoreFirst(z)
	default:
		b.arm(bySize(p.Elem, "sqxtun v%w.8b, v%r.8h", "sqxtun v%w.4h, v%r.4s", "", ""), z, v)
		p.As(U64).StoreFirst(z)
	}
}

// StoreSaturated is [Ptr.StoreNarrowed] for any lanes: it limits them to the range of p's elements.
func (p Ptr) StoreSaturated(v Vec) {
	if b := p.b; b.Target == AVX512 {
		v = v.Max(b.ZeroOf(v.Elem)).Min(b.Bits(v.Elem, 1<<(8*p.Elem.Size())-1))
	}
	p.StoreNarrowed(v)
}

// LoadFloat16 reads one IEEE 754 binary16 number for each lane of an F32 vector. p's elements are U16.
func (p Ptr) LoadFloat16() Vec {
	p.needHalves()
	b, v := p.b, p.b.NewVec(F32)
	if b.Target == NEON {
		b.arm("fcvtl v%w.4s, v%r.4h", v, p.loadLow(8))
	} else {
		b.x86(x86.VCVTPH2PS(p.Mem(), v.Reg()))
	}
	return v
}

// LoadFloat16As is [Ptr.LoadFloat16] for the lanes of either float type.
func (p Ptr) LoadFloat16As(e Elem) Vec {
	if e == F32 {
		return p.LoadFloat16()
	}
	p.needHalves()
	b, single, v := p.b, p.b.NewVec(F32), p.b.NewVec(F64)
	if b.Target == NEON {
		b.arm("fcvtl v%w.4s, v%r.4h", single, p.loadLow(4))
		b.arm("fcvtl v%w.2d, v%r.2s", v, single)
	} else {
		b.x86(x86.VCVTPH2PS(p.Mem(), single.lowerHalf()))
		b.x86(x86.VCVTPS2PD(single.lowerHalf(), v.Reg()))
	}
	return v
}

func (v Vec) lowerHalf() reg.Register { return v.Part(v.b.Target.Bytes() / 2) }

// toSingle rounds F64 lanes to F32, into the lower half of a vector.
func (v Vec) toSingle() Vec {
	z := v.b.NewVec(F32)
	switch b := v.b; b.Target {
	case AVX2:
		b.x86(x86.VCVTPD2PSY(v.Reg(), z.lowerHalf()))
	case AVX512:
		b.x86(x86.VCVTPD2PS(v.Reg(), z.lowerHalf()))
	case NEON:
		b.arm("fcvtn v%w.2s, v%r.2d", z, v)
	}
	return z
}

// toNearest is x86's code for rounding to nearest with ties to even.
const toNearest = operand.U8(0)

// StoreFloat16Where is [Ptr.StoreFloat16] of the lanes where m holds. Without [Target.HasMaskedMemory] it reads the
// others and writes them back, which makes a NaN quiet.
func (p Ptr) StoreFloat16Where(m Mask, v Vec) {
	p.needHalves()
	switch b := p.b; {
	case !b.Target.HasMaskedMemory():
		p.StoreFloat16(m.Select(v, p.LoadFloat16As(v.Elem)))
	case v.Elem == F64:
		b.x86(x86.VCVTPS2PH(toNearest, v.toSingle().lowerHalf(), m.Reg(), p.Mem()))
	default:
		b.x86(x86.VCVTPS2PH(toNearest, v.Reg(), m.Reg(), p.Mem()))
	}
}

// StoreFloat16 writes the lanes of v as binary16 numbers, rounded to nearest with ties to even; F64 lanes are first
// rounded to F32. Subnormal numbers, infinities and NaNs are as IEEE 754 has them.
func (p Ptr) StoreFloat16(v Vec) {
	p.needHalves()
	if b := p.b; v.Elem == F64 && b.Target == NEON {
		z := b.NewVec(U16)
		b.arm("fcvtn v%w.4h, v%r.4s", z, v.toSingle())
		p.As(U32).StoreFirst(z.As(U32))
		return
	} else if v.Elem == F64 {
		b.x86(x86.VCVTPS2PH(toNearest, v.toSingle().lowerHalf(), p.Mem()))
		return
	}
	v.need("StoreFloat16", F32)
	if b := p.b; b.Target == NEON {
		z := b.NewVec(U16)
		b.arm("fcvtn v%w.4h, v%r.4s", z, v)
		p.As(U64).StoreFirst(z)
	} else {
		b.x86(x86.VCVTPS2PH(toNearest, v.Reg(), p.Mem()))
	}
}

// LoadBFloat16 reads one bfloat16, the upper half of a float32, for each lane of an F32 vector. p's elements are U16.
func (p Ptr) LoadBFloat16() Vec {
	p.needHalves()
	if b := p.b; b.Target == NEON {
		v := b.NewVec(F32)
		b.arm("shll v%w.4s, v%r.4h, #16", v, p.loadLow(8))
		return v
	}
	return p.LoadWidened(U32).Shl(16).As(F32)
}

// StoreBFloat16 writes the F32 lanes of v as bfloat16 numbers, rounded to nearest with ties to even.
// A NaN becomes a quiet one.
func (p Ptr) StoreBFloat16(v Vec) {
	p.needHalves()
	v.need("StoreBFloat16", F32)
	b, bits := p.b, v.As(U32)
	odd := bits.Shr(16).And(b.Bits(U32, 1))
	rounded, quiet := bits.Add(b.Bits(U32, 0x7fff)).Add(odd), bits.Or(b.Bits(U32, 1<<22))
	p.StoreNarrowed(v.Equal(v).Select(rounded, quiet).Shr(16).As(I32))
}

func (p Ptr) needHalves() {
	if p.Elem != U16 {
		fail("16-bit floats are kept as uint16, not %v", p.Elem)
	}
}

// loadLow loads the first 4, 8 or 16 bytes of a vector, on NEON.
func (p Ptr) loadLow(bytes int) Vec {
	v := p.b.NewVec(p.Elem)
	p.armLoad(map[int]string{4: "FMOVS", 8: "FMOVD", 16: "FMOVQ"}[bytes], "F", v)
	return v
}
