package simd

import (
	"slices"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/x86"
)

// The operations here are for lanes of 32 or 64 bits.

// First returns the bits of the first lane, zero-extended.
func (v Vec) First() Int {
	x := v.b.NewInt()
	switch {
	case v.b.Target == NEON:
		v.b.arm(byWidth(v.Elem, "umov w%w, v%r.s[0]", "umov x%w, v%r.d[0]"), x, v)
	default:
		v.b.x86(byWidth(v.Elem, x86.VMOVD, x86.VMOVQ)(v.X(), x.Low(v.Elem)))
	}
	return x
}

// Swap exchanges lane i with lane i^distance, for a power of two.
func (v Vec) Swap(distance int) Vec {
	b, z := v.b, v.b.NewVec(v.Elem)
	const neighbours, halves = operand.U8(0xb1), operand.U8(0x4e) // orders of four parts
	switch bytes := distance * v.Elem.Size(); {
	case bytes < 4 || bytes >= b.Target.Bytes():
		fail("Swap over %d bytes", bytes)
	case b.Target == NEON && bytes == 4:
		b.arm("rev64 v%w.4s, v%r.4s", z, v)
	case b.Target == NEON:
		b.arm("ext v%w.16b, v%r.16b, v%r.16b, #8", z, v, v)
	case bytes == 4:
		b.x86(x86.VSHUFPS(neighbours, v.Reg(), v.Reg(), z.Reg()))
	case bytes == 8:
		b.x86(x86.VSHUFPS(halves, v.Reg(), v.Reg(), z.Reg()))
	case b.Target == AVX2:
		b.x86(x86.VPERM2F128(operand.U8(1), v.Reg(), v.Reg(), z.Reg()))
	case bytes == 16:
		b.x86(x86.VSHUFF32X4(neighbours, v.Reg(), v.Reg(), z.Reg()))
	default:
		b.x86(x86.VSHUFF32X4(halves, v.Reg(), v.Reg(), z.Reg()))
	}
	return z
}

// Reduce combines all lanes by an operation such as Vec.Add, and returns the result in every lane.
func (v Vec) Reduce(combine func(x, y Vec) Vec) Vec {
	for distance := v.b.LanesOf(v.Elem) / 2; distance > 0; distance /= 2 {
		v = combine(v, v.Swap(distance))
	}
	return v
}

// Fold combines vectors by an operation such as Vec.Add, as a balanced tree.
func Fold(vs []Vec, combine func(x, y Vec) Vec) Vec {
	if len(vs) == 1 {
		return vs[0]
	}
	return combine(Fold(vs[:len(vs)/2], combine), Fold(vs[len(vs)/2:], combine))
}

// pick returns the lanes of x and then y that source names. It needs AVX-512.
func pick(x, y Vec, source func(lane int) int) Vec {
	z := x.Copy()
	index := x.b.Pattern(x.Elem.Signed(), func(lane int) uint64 { return uint64(source(lane)) })
	x.b.x86(byWidth(x.Elem, x86.VPERMT2PS, x86.VPERMT2PD)(y.Reg(), index.Reg(), z.Reg()))
	return z
}

// Interleave returns x0 y0 x1 y1 …, in two vectors.
func Interleave(x, y Vec) (lo, hi Vec) {
	switch lanes := x.b.LanesOf(x.Elem); x.b.Target {
	case AVX2:
		return unzipBlocks(InterleaveInBlocks(x, y))
	case AVX512:
		return pick(x, y, func(i int) int { return i/2 + i%2*lanes }),
			pick(x, y, func(i int) int { return (lanes+i)/2 + i%2*lanes })
	}
	return InterleaveInBlocks(x, y)
}

// Deinterleave returns the even lanes of lo and then hi, and the odd ones.
func Deinterleave(lo, hi Vec) (even, odd Vec) {
	b := lo.b
	if b.Target == AVX512 {
		return pick(lo, hi, func(i int) int { return 2 * i }), pick(lo, hi, func(i int) int { return 2*i + 1 })
	}
	if b.Target == AVX2 {
		lo, hi = unzipBlocks(lo, hi)
	}
	return DeinterleaveInBlocks(lo, hi)
}

// Transpose returns the columns of a square matrix, given its rows.
func Transpose(rows []Vec) []Vec {
	perBlock := BlockBytes / rows[0].Elem.Size()
	var columns []Vec
	for group := range slices.Chunk(rows, perBlock) {
		columns = append(columns, TransposeInBlocks(group)...)
	}
	// Unzipping n vectors of n blocks log2(n) times transposes the blocks.
	blocks := len(rows) / perBlock
	for round := 1; round < blocks; round *= 2 {
		next := make([]Vec, len(rows))
		for i := range len(rows) / 2 {
			first := i/perBlock*2*perBlock + i%perBlock
			next[i], next[i+len(rows)/2] = unzipBlocks(columns[first], columns[first+perBlock])
		}
		columns = next
	}
	return columns
}
