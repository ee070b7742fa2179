package main

import (
	"math/bits"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/x86"
	"github.com/throughput/throughput/asm/simd"
)

// Structs reach the lanes four words at a time. The loads and stores do the part of the transposition that crosses
// 16-byte blocks, which is cheaper than either gathers or whole-vector shuffles.

// gather returns the first n words of each lane's struct. It reads nothing beyond them.
func gather(b *simd.Builder, n int, record func(lane int) simd.Ptr) []simd.Vec {
	rows := make([][4]simd.Vec, (n+3)/4)
	start := func(quad int) int { return min(4*quad, n-4) }
	for lane := range b.Lanes() {
		p := record(lane)
		for quad := range rows {
			rows[quad][lane%4] = loadBlock(b, rows[quad][lane%4], lane/4, p.At(start(quad)))
		}
	}
	columns := make([]simd.Vec, n)
	for quad := range rows {
		copy(columns[start(quad):], simd.TransposeBlocks(rows[quad][:]))
	}
	return columns
}

// scatter undoes gather, for a multiple of four words.
func scatter(b *simd.Builder, columns []simd.Vec, record func(lane int) simd.Ptr) {
	var rows [][]simd.Vec
	for first := 0; first < len(columns); first += 4 {
		rows = append(rows, simd.TransposeBlocks(columns[first:first+4]))
	}
	for lane := range b.Lanes() {
		p := record(lane)
		for quad := range rows {
			storeBlock(b, rows[quad][lane%4], lane/4, p.At(4*quad))
		}
	}
}

// loadBlock returns v with one block taken from p. Block 0 starts a new vector.
func loadBlock(b *simd.Builder, v simd.Vec, block int, p simd.Ptr) simd.Vec {
	if b.Target == simd.NEON {
		return p.Load()
	}
	result := b.NewVec(simd.F32)
	switch {
	case block == 0 && b.Target == simd.AVX2:
		b.X86(x86.VBROADCASTF128(p.Mem(), result.Reg()))
	case block == 0:
		b.X86(x86.VBROADCASTF32X4(p.Mem(), result.Reg()))
	case b.Target == simd.AVX2:
		b.X86(x86.VINSERTF128(operand.U8(block), p.Mem(), v.Reg(), result.Reg()))
	default:
		b.X86(x86.VINSERTF32X4(operand.U8(block), p.Mem(), v.Reg(), result.Reg()))
	}
	return result
}

func storeBlock(b *simd.Builder, v simd.Vec, block int, p simd.Ptr) {
	switch {
	case b.Target == simd.NEON:
		p.Store(v)
	case block == 0:
		b.X86(x86.VMOVUPS(v.X(), p.Mem()))
	case b.Target == simd.AVX2:
		b.X86(x86.VEXTRACTF128(operand.U8(block), v.Reg(), p.Mem()))
	default:
		b.X86(x86.VEXTRACTF32X4(operand.U8(block), v.Reg(), p.Mem()))
	}
}

// indexed returns the structs of an array that a list of indices names.
func indexed(array simd.Ptr, size int, indices simd.Ptr) func(lane int) simd.Ptr {
	return func(lane int) simd.Ptr {
		index := indices.As(simd.I32).At(lane).LoadInt()
		if size&(size-1) == 0 {
			return array.Index(index.Shl(bits.TrailingZeros(uint(size))))
		}
		return array.Index(index.Times(size))
	}
}
