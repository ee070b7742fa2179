package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/x86"

	"github.com/throughput/throughput/asm/simd"
)

// gatherer returns a function that loads the elements of x at a vector's worth of columns. It
// blends broadcasts, as the gather instruction is slow on AMD's cores and on patched ones of Intel's.
func gatherer(b *simd.Builder) func(x, columns simd.Ptr) simd.Vec {
	if b.Target == simd.NEON {
		return func(x, columns simd.Ptr) simd.Vec { return x.Gather(columns.LoadWidened(b.T.Signed())) }
	}
	blend := blender(b)
	var tree func(x, columns simd.Ptr, lanes int) simd.Vec
	tree = func(x, columns simd.Ptr, lanes int) simd.Vec {
		if half := lanes / 2; half > 1 {
			return blend(tree(x, columns, half), tree(x, columns.At(half), half), half)
		}
		// Loads are what is scarce, so one brings two columns.
		both, first := columns.As(simd.U64).LoadInt(), b.NewInt()
		b.X86(x86.MOVL(both.Low(simd.U32), first.Low(simd.U32)))
		return blend(x.Index(first).Broadcast(), x.Index(both.Shr(32)).Broadcast(), 1)
	}
	return func(x, columns simd.Ptr) simd.Vec { return tree(x, columns, b.Lanes()) }
}

// blender returns a function that takes span lanes from even and span from odd, in turn.
func blender(b *simd.Builder) func(even, odd simd.Vec, span int) simd.Vec {
	oddLanes := func(span int) (bits int) {
		for lane := range b.Lanes() {
			bits |= lane / span % 2 << lane
		}
		return bits
	}
	if b.Target == simd.AVX2 {
		blend := x86.VBLENDPS
		if b.T == simd.F64 {
			blend = x86.VBLENDPD
		}
		return func(even, odd simd.Vec, span int) simd.Vec {
			v := b.NewVec(b.T)
			b.X86(blend(operand.U8(oddLanes(span)), odd.Reg(), even.Reg(), v.Reg()))
			return v
		}
	}
	masks := map[int]simd.Mask{}
	for span := 1; span < b.Lanes(); span *= 2 {
		masks[span] = b.NewMask(b.T)
		b.X86(x86.KMOVQ(b.Number(oddLanes(span)).Reg(), masks[span].Reg()))
	}
	return func(even, odd simd.Vec, span int) simd.Vec { return masks[span].Select(odd, even) }
}

// scatter stores the first lanes of v at those rows of y, from the last to the first.
func scatter(y, rows simd.Ptr, v simd.Vec, lanes int) {
	if lanes == 1 {
		y.Index(rows.LoadInt()).StoreFirst(v)
		return
	}
	half := lanes / 2
	scatter(y, rows.At(half), v.Swap(half), half)
	scatter(y, rows, v, half)
}
