package simd

import (
	"slices"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/x86"
)

// Permute returns the vector that has lane source(i) of v in each lane i, for lanes of 32 or 64 bits.
func (v Vec) Permute(source func(lane int) int) Vec {
	b, size := v.b, byWidth(v.Elem, 4, 8)
	// from returns the source of each part of the vector, in parts of so many bytes.
	from := func(bytes int) []int {
		parts := make([]int, b.Target.Bytes()/bytes)
		for i := range parts {
			parts[i] = (source(i*bytes/size)*size + i*bytes%size) / bytes
		}
		return parts
	}
	indices := func(e Elem) Vec {
		parts := from(e.Size())
		return b.Pattern(e, func(i int) uint64 { return uint64(parts[i]) })
	}
	immediate := func(p []int) operand.U8 { return operand.U8(p[0] | p[1]<<2 | p[2]<<4 | p[3]<<6) }
	words, sameInEveryBlock := from(4), true
	for i, word := range words {
		sameInEveryBlock = sameInEveryBlock && word == i&^3+words[i&3]%4
	}
	z := b.NewVec(v.Elem)
	switch {
	case slices.Equal(words, span(0, len(words)-1)):
		return v
	case b.Target == NEON && slices.Equal(words, []int{1, 0, 3, 2}):
		return v.Swap(1)
	case b.Target == NEON && slices.Equal(words, []int{2, 3, 0, 1}):
		return v.Swap(8 / size)
	case b.Target == NEON:
		return v.lookup(indices(U8))
	case sameInEveryBlock:
		b.x86(x86.VPSHUFD(immediate(words), v.Reg(), z.Reg()))
	case b.Target == AVX2 && size == 8:
		b.x86(byKind(v.Elem, x86.VPERMPD, x86.VPERMQ, x86.VPERMQ)(immediate(from(8)), v.Reg(), z.Reg()))
	default:
		b.x86(byKind(v.Elem, x86.VPERMPS, x86.VPERMD, x86.VPERMD)(v.Reg(), indices(U32).Reg(), z.Reg()))
	}
	return z
}

// Reverse returns the lanes of v in the opposite order.
func (v Vec) Reverse() Vec {
	return v.Permute(func(lane int) int { return v.b.LanesOf(v.Elem) - 1 - lane })
}

// Rotate returns the vector that starts at lane first of v and wraps around, for lanes of 32 or 64 bits.
func (v Vec) Rotate(first Int) Vec {
	b, part := v.b, U32
	if b.Target == NEON {
		part = U8
	}
	parts := b.LanesOf(part)
	sources := b.Table(part, 2*parts, func(i int) uint64 { return uint64(i % parts) }).As(v.Elem).Index(first).As(part).Load()
	if b.Target == NEON {
		return v.lookup(sources)
	}
	z := b.NewVec(v.Elem)
	b.x86(x86.VPERMD(v.Reg(), sources.Reg(), z.Reg()))
	return z
}

// Unzip returns the lanes of x and y whose numbers lack the given bit, and those that have it. It takes one
// shuffle for each, so their order depends on the target: in the new numbers, bit to tells y's lanes from
// x's, and the other bits keep their order.
func Unzip(x, y Vec, bit int) (unset, set Vec, to int) {
	b := x.b
	switch bytes := x.Elem.Size() << bit; {
	case bytes == 4:
		unset, set = DeinterleaveInBlocks(x, y)
		return unset, set, bit + 1
	case bytes == 8:
		unset, set = DeinterleaveInBlocks(x.As(U64), y.As(U64))
		return unset.As(x.Elem), set.As(x.Elem), bit
	case bytes == BlockBytes && b.Target != NEON:
		unset, set = unzipBlocks(x, y)
		return unset, set, bit + b.blocks()/4
	case bytes != 2*BlockBytes || b.Target != AVX512:
		fail("Unzip over %d bytes", bytes)
	}
	unset, set = b.NewVec(x.Elem), b.NewVec(x.Elem)
	b.x86(x86.VSHUFF32X4(lowerParts, y.Reg(), x.Reg(), unset.Reg()))
	b.x86(x86.VSHUFF32X4(upperParts, y.Reg(), x.Reg(), set.Reg()))
	return unset, set, bit
}
