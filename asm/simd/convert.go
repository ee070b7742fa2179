package simd

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/x86"
)

// ToFloat converts I32 lanes to F32.
func (v Vec) ToFloat() Vec {
	return op{name: "ToFloat", signed: [4]form{2: x86.VCVTDQ2PS}, neon: [3]string{1: "scvtf"}}.unary(v).As(F32)
}

// RoundToInt converts F32 lanes to the nearest I32, ties to even. Targets differ out of range.
func (v Vec) RoundToInt() Vec {
	return op{name: "RoundToInt", f32: x86.VCVTPS2DQ, neon: [3]string{"fcvtns"}}.unary(v).As(I32)
}

// TruncateToInt converts F32 lanes to I32, toward zero. Targets differ out of range.
func (v Vec) TruncateToInt() Vec {
	return op{name: "TruncateToInt", f32: x86.VCVTTPS2DQ, neon: [3]string{"fcvtzs"}}.unary(v).As(I32)
}

// Floor returns the largest whole number that is not above v.
func (v Vec) Floor() Vec {
	const down, quiet operand.U8 = 1, 8 // quiet raises no inexact flag
	z := v.b.NewVec(v.Elem)
	switch v.b.Target {
	case AVX2:
		v.b.x86(byWidth(v.Elem, x86.VROUNDPS, x86.VROUNDPD)(down|quiet, v.Reg(), z.Reg()))
	case AVX512:
		v.b.x86(byWidth(v.Elem, x86.VRNDSCALEPS, x86.VRNDSCALEPD)(down|quiet, v.Reg(), z.Reg()))
	case NEON:
		v.b.arm("frintm v%w.T, v%r.T", z, v)
	}
	return z
}

// LoadAsFloat64 reads one float of either type for each lane of an F64 vector.
func (p Ptr) LoadAsFloat64() Vec {
	if p.Elem == F64 {
		return p.Load()
	}
	v := p.b.NewVec(F64)
	if p.b.Target == NEON {
		p.b.arm("fcvtl v%w.2d, v%r.2s", v, p.loadLow(8))
	} else {
		p.b.x86(x86.VCVTPS2PD(p.Mem(), v.Reg()))
	}
	return v
}

// LoadWidened reads one integer for each lane of the wider integer type e.
func (p Ptr) LoadWidened(e Elem) Vec {
	b, from := p.b, p.Elem
	if from.Size() == e.Size() {
		return p.Load().As(e)
	}
	v := b.NewVec(e)
	if b.Target != NEON {
		zeros := [][3]form{{x86.VPMOVZXBW, x86.VPMOVZXBD, x86.VPMOVZXBQ}, {1: x86.VPMOVZXWD, x86.VPMOVZXWQ}, {2: x86.VPMOVZXDQ}}
		signs := [][3]form{{x86.VPMOVSXBW, x86.VPMOVSXBD, x86.VPMOVSXBQ}, {1: x86.VPMOVSXWD, x86.VPMOVSXWQ}, {2: x86.VPMOVSXDQ}}
		b.x86(byKind(from, nil, signs, zeros)[from.log2Size()][e.log2Size()-1](p.Mem(), v.Reg()))
		return v
	}
	if bytes := b.LanesOf(e) * from.Size(); bytes == 2 {
		v = p.As(U16).Broadcast().As(e)
	} else {
		v = p.loadLow(bytes).As(e)
	}
	for size := from.log2Size(); size < e.log2Size(); size++ {
		operands := []string{" v%w.8h, v%r.8b", " v%w.4s, v%r.4h", " v%w.2d, v%r.2s"}[size]
		b.arm(byKind(from, "", "sxtl", "uxtl")+operands, v, v)
	}
	return v
}
