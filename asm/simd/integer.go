package simd

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/x86"
)

// The operations here are for integer lanes.

var (
	opAddSaturated = op{
		name:   "AddSaturated",
		signed: [4]form{x86.VPADDSB, x86.VPADDSW}, unsigned: [4]form{x86.VPADDUSB, x86.VPADDUSW},
		neon: [3]string{"", "sqadd", "uqadd"},
	}
	opSubSaturated = op{
		name:   "SubSaturated",
		signed: [4]form{x86.VPSUBSB, x86.VPSUBSW}, unsigned: [4]form{x86.VPSUBUSB, x86.VPSUBUSW},
		neon: [3]string{"", "sqsub", "uqsub"},
	}
	opShlBy = op{name: "ShlBy", signed: [4]form{2: x86.VPSLLVD, 3: x86.VPSLLVQ}, neon: [3]string{"", "sshl", "ushl"}}
	opShrBy = op{
		name:   "ShrBy",
		signed: [4]form{2: x86.VPSRAVD, 3: x86.VPSRAVQ}, unsigned: [4]form{2: x86.VPSRLVD, 3: x86.VPSRLVQ},
	}
)

// AddSaturated returns x + y, limited to the range of their type, for lanes of 8 or 16 bits.
func (x Vec) AddSaturated(y Vec) Vec { return opAddSaturated.binary(x, y) }

// SubSaturated returns x - y, limited to the range of their type, for lanes of 8 or 16 bits.
func (x Vec) SubSaturated(y Vec) Vec { return opSubSaturated.binary(x, y) }

// ShlBy returns x << n, for lanes of 32 or 64 bits. Each n is less than that width.
func (x Vec) ShlBy(n Vec) Vec { return opShlBy.binary(x, n) }

// ShrBy returns x >> n, for lanes of 32 or 64 bits. Each n is less than that width. AVX2 lacks it for I64.
func (x Vec) ShrBy(n Vec) Vec { return RightShifter(n)(x) }

// RightShifter returns [Vec.ShrBy] for one n. Call it outside a loop, as NEON must first negate n.
func RightShifter(n Vec) func(x Vec) Vec {
	if n.b.Target != NEON {
		return func(x Vec) Vec { return opShrBy.binary(x, n) }
	}
	left := op{name: "ShrBy", neon: [3]string{"", "neg", "neg"}}.unary(n)
	return func(x Vec) Vec { return x.ShlBy(left) }
}

// MulFraction returns x·y/2¹⁵ for I16 lanes, with halves rounded up. Targets differ if both are -2¹⁵.
func (x Vec) MulFraction(y Vec) Vec {
	x.need("MulFraction", I16)
	return op{name: "MulFraction", signed: [4]form{1: x86.VPMULHRSW}, neon: [3]string{1: "sqrdmulh"}}.binary(x, y)
}

// MulWide returns the two halves of the 64-bit products of U32 lanes and m.
func (x Vec) MulWide(m uint32) (high, low Vec) {
	x.need("MulWide", U32)
	b, factor := x.b, x.b.Bits(U32, uint64(m))
	first, second := b.NewVec(U32), b.NewVec(U32) // the products of each half of a block
	if b.Target == NEON {
		b.arm("umull v%w.2d, v%r.2s, v%r.2s", first, x, factor)
		b.arm("umull2 v%w.2d, v%r.4s, v%r.4s", second, x, factor)
	} else {
		b.x86(x86.VPUNPCKLDQ(x.Reg(), x.Reg(), first.Reg()))
		b.x86(x86.VPUNPCKHDQ(x.Reg(), x.Reg(), second.Reg()))
		b.x86(x86.VPMULUDQ(factor.Reg(), first.Reg(), first.Reg()))
		b.x86(x86.VPMULUDQ(factor.Reg(), second.Reg(), second.Reg()))
	}
	high = unzipHalf(first, second, 1)
	return high, unzipHalf(first, second, 0)
}

// MulAddPairs is a widening multiply-add. Lane i of the result is x[2i]·y[2i] + x[2i+1]·y[2i+1] + sum[i],
// where x and y are I16 and sum is I32. It wraps on overflow.
func (x Vec) MulAddPairs(y, sum Vec) Vec {
	x.need("MulAddPairs", I16)
	y.need("MulAddPairs", I16)
	b := x.b
	if b.Target != NEON {
		return op{signed: [4]form{1: x86.VPMADDWD}, commutative: true}.binary(x, y).As(I32).Add(sum)
	}
	first, second := b.NewVec(I32), b.NewVec(I32)
	b.arm("smull v%w.4s, v%r.4h, v%r.4h", first, x, y)
	b.arm("smull2 v%w.4s, v%r.8h, v%r.8h", second, x, y)
	return op{neon: [3]string{1: "addp"}}.binary(first, second).Add(sum)
}

// SumBytes returns the sum of each eight unsigned bytes of x, as a U64.
func (x Vec) SumBytes() Vec {
	b, z := x.b, x.b.NewVec(U64)
	if b.Target != NEON {
		b.x86(x86.VPSADBW(b.ZeroOf(U8).Reg(), x.Reg(), z.Reg()))
		return z
	}
	b.arm("uaddlp v%w.8h, v%r.16b", z, x)
	b.arm("uaddlp v%w.4s, v%r.8h", z, z)
	b.arm("uaddlp v%w.2d, v%r.4s", z, z)
	return z
}

// Truth tables for AVX-512's three-input logic.
const (
	parity = operand.U8(0x96)

	// carryGivenSum is the carry of a full adder, from two inputs and the sum. Where the inputs agree they are
	// the carry; elsewhere it is the opposite of the sum.
	carryGivenSum = operand.U8(0xd4)
)

// Xor3 returns the bits of x ^ y ^ z.
func (x Vec) Xor3(y, z Vec) Vec {
	if x.b.Target != AVX512 {
		return x.Xor(y.Xor(z))
	}
	result := x.Copy()
	x.b.x86(x86.VPTERNLOGD(parity, z.Reg(), y.Reg(), result.Reg()))
	return result
}

// AddCarrySave is a full adder on each bit. It changes sum to sum ^ x ^ y, and returns the carries.
func (sum Vec) AddCarrySave(x, y Vec) (carry Vec) {
	if b := sum.b; b.Target == AVX512 {
		b.x86(x86.VPTERNLOGD(parity, y.Reg(), x.Reg(), sum.Reg()))
		carry = x.Copy()
		b.x86(x86.VPTERNLOGD(carryGivenSum, sum.Reg(), y.Reg(), carry.Reg()))
		return carry
	}
	odd := x.Xor(y)
	carry = x.And(y).Or(odd.And(sum))
	sum.Set(sum.Xor(odd))
	return carry
}
