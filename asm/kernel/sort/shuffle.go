package main

import (
	"slices"

	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/x86"
	"github.com/throughput/throughput/asm/simd"
)

// unzip returns the lanes of x and y whose numbers lack the given bit, and those that have it. It
// takes one shuffle for each. In the new numbers, bit to tells y's lanes from x's, and the other
// bits keep their order.
func unzip(b *simd.Builder, x, y simd.Vec, bit int) (unset, set simd.Vec, to int) {
	shuffle := func(form func(...operand.Op) (*ir.Instruction, error), first, second operand.U8) {
		unset, set = b.NewVec(x.Elem), b.NewVec(x.Elem)
		b.X86(form(first, y.Reg(), x.Reg(), unset.Reg()))
		b.X86(form(second, y.Reg(), x.Reg(), set.Reg()))
	}
	const evens, odds, lowerHalves, upperHalves = 0x88, 0xdd, 0x44, 0xee
	switch bytes := x.Elem.Size() << bit; {
	case bytes == 8:
		columns := simd.TransposeBlocks([]simd.Vec{x.As(simd.U64), y.As(simd.U64)})
		return columns[0].As(x.Elem), columns[1].As(x.Elem), bit
	case b.Target == simd.NEON:
		unset, set = simd.Deinterleave(x, y)
		return unset, set, bit + 1
	case bytes == 4:
		shuffle(x86.VSHUFPS, evens, odds)
		return unset, set, bit + 1
	case b.Target == simd.AVX2:
		halves := simd.TransposeParts([]simd.Vec{x, y})
		return halves[0], halves[1], bit
	case bytes == 16:
		shuffle(x86.VSHUFF32X4, evens, odds)
		return unset, set, bit + 1
	}
	shuffle(x86.VSHUFF32X4, lowerHalves, upperHalves)
	return unset, set, bit
}

// permute returns the vector that has lane source(i) of v in each lane i. The source may only
// reorder and invert the bits of i.
func permute(b *simd.Builder, v simd.Vec, source func(lane int) int) simd.Vec {
	// from returns the source of each part of the vector, in parts of the given size.
	from := func(size int) []int {
		parts := make([]int, b.Target.Bytes()/size)
		for i := range parts {
			parts[i] = (source(i*size/v.Elem.Size())*v.Elem.Size() + i*size%v.Elem.Size()) / size
		}
		return parts
	}
	immediate := func(p []int) operand.U8 { return operand.U8(p[0] | p[1]<<2 | p[2]<<4 | p[3]<<6) }
	z, parts := b.NewVec(v.Elem), from(4)
	sameInEveryBlock := true
	for i, part := range parts {
		sameInEveryBlock = sameInEveryBlock && part == i&^3+parts[i&3]%4
	}
	switch {
	case slices.IsSorted(parts):
		return v
	case b.Target == simd.NEON:
		b.ARM("VTBL V%r.B16, [V%r.B16], V%w.B16", b.Pattern(simd.U8, func(i int) uint64 { return uint64(from(1)[i]) }), v, z)
	case sameInEveryBlock:
		b.X86(x86.VPSHUFD(immediate(parts), v.Reg(), z.Reg()))
	case b.Target == simd.AVX2 && v.Elem.Size() == 8:
		b.X86(x86.VPERMQ(immediate(from(8)), v.Reg(), z.Reg()))
	default:
		b.X86(x86.VPERMD(v.Reg(), b.Pattern(simd.U32, func(i int) uint64 { return uint64(parts[i]) }).Reg(), z.Reg()))
	}
	return z
}
