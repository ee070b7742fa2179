package main

import (
	"math/bits"

	"github.com/throughput/throughput/asm/simd"
	"github.com/throughput/throughput/asm/vmath"
	mode "github.com/throughput/throughput/internal/kernel/montecarlo/walk"
)

var scramble = simd.Kernel{
	Name: "Scramble",
	Doc: "writes rows of uniform numbers. Each takes four coordinates, with their bits reversed,\n" +
		"and 16 keys, and holds each coordinate in turn under each key.",
	Types: simd.Floats,
	Body: func(b *simd.Builder) {
		rows, dst := b.Int("rows"), b.Slice("dst")
		coordinates, keys := b.SliceOf("coordinates", simd.U32), b.SliceOf("keys", simd.U32)
		b.AllowSpills()
		word, lanes := func(x uint64) simd.Vec { return b.Bits(simd.U32, x) }, b.LanesOf(simd.U32)
		b.Repeat(rows, func() {
			b.Repeat(b.Number(width/mode.Scramblings), func() {
				coordinate := coordinates.Broadcast()
				coordinate = coordinate.Xor(coordinate.Mul(word(mode.Hash1)))
				for i := range mode.Scramblings / lanes {
					key := keys.AtVector(i).Load()
					x := coordinate.Add(key).Mul(key.Shr(16).Or(word(1)))
					x = x.Xor(x.Mul(word(mode.Hash2)))
					for j, u := range midpoints(b, reverseBits(b, x.Xor(x.Mul(word(mode.Hash3))))) {
						dst.At(i * lanes).AtVector(j).Store(u)
					}
				}
				dst.Advance(mode.Scramblings)
				coordinates.Advance(1)
			})
			keys.Advance(mode.Scramblings)
		})
	},
}

// reverseBits reverses each 32-bit lane: its bytes by a shuffle, and the halves of each byte by two tables.
func reverseBits(b *simd.Builder, x simd.Vec) simd.Vec {
	table := func(entry func(i uint8) uint8) simd.Vec {
		return b.Pattern(simd.U8, func(lane int) uint64 { return uint64(entry(uint8(lane % simd.BlockBytes))) })
	}
	x = x.As(simd.U8).LookupBytes(table(func(i uint8) uint8 { return i ^ 3 })).As(simd.U32)
	halves := b.Bits(simd.U32, 0x0f0f0f0f)
	high := table(bits.Reverse8).LookupBytes(x.And(halves).As(simd.U8))
	low := table(func(i uint8) uint8 { return bits.Reverse8(i << 4) }).LookupBytes(x.Shr(4).And(halves).As(simd.U8))
	return high.As(simd.U32).Or(low.As(simd.U32))
}

// midpoints returns the middles of the intervals of [0, 1] that a vector of words stands for.
func midpoints(b *simd.Builder, words simd.Vec) []simd.Vec {
	if b.T == simd.F32 {
		return []simd.Vec{words.Shr(9).As(b.T).Or(b.Const(1)).Sub(b.Const(1 - 0x1p-24))}
	}
	var halves [2]simd.Vec
	halves[0], halves[1] = simd.Interleave(b.ZeroOf(simd.U32), words)
	for i, v := range halves {
		halves[i] = v.As(simd.U64).Shr(12).As(b.T).Or(b.Const(1)).Sub(b.Const(1 - 0x1p-33))
	}
	return halves[:]
}

var quantile = simd.Kernel{
	Name:  "Quantile",
	Doc:   "turns rows of Scramble's uniform numbers into normal ones, in the same order. It takes QuantileFit.",
	Types: simd.Floats,
	Body: func(b *simd.Builder) {
		rows, x, fit := b.Int("rows"), b.Slice("x"), b.Slice("fit")
		b.AllowSpills()
		b.Repeat(rows.Times(width/strands/b.Lanes()), func() {
			b.Together(strands, func(i int) {
				u := x.AtVector(i).Load()
				logarithm := vmath.LogNormal(b, u.Mul(u.NegMulAdd(b.Const(4), b.Const(4))))
				root := squareRoot(b, b.Const(mode.QuantileLo*mode.QuantileLo).Sub(logarithm))
				ratio := fitted(b, fit, root, mode.QuantileLo, mode.QuantileHi)
				x.AtVector(i).Store(ratio.Mul(x.AtVector(i).Load().MulAdd(b.Const(2), b.Const(-1))))
			})
			x.Advance(strands * b.Lanes())
		})
	},
}

var split = simd.Kernel{
	Name: "Split",
	Doc: "makes splits of a Brownian bridge, each with two places, two weights and so many rows of normals.\n" +
		"The rows of dst at the first place are an interval's normal numbers. They become its first part's,\n" +
		"and those at the second place its second part's. The weights are the roots of the parts' shares of it.",
	Types: simd.Floats,
	Body: func(b *simd.Builder) {
		splits, factors, dst, normals := b.Int("splits"), b.Int("factors"), b.Slice("dst"), b.Slice("normals")
		places, weights := b.SliceOf("places", simd.I32), b.Slice("weights")
		b.Repeat(splits, func() {
			left, right := dst.Index(places.LoadInt().Times(width)).Copy(), dst.Index(places.At(1).LoadInt().Times(width)).Copy()
			near, far := weights.Broadcast(), weights.At(1).Broadcast()
			b.Repeat(factors.Times(width/strands/b.Lanes()), func() {
				for i := range strands {
					whole, z := left.AtVector(i).Load(), normals.AtVector(i).Load()
					left.AtVector(i).Store(far.MulAdd(z, near.Mul(whole)))
					right.AtVector(i).Store(near.NegMulAdd(z, far.Mul(whole)))
				}
				for _, p := range simd.Along(left, right, normals) {
					p.Advance(strands * b.Lanes())
				}
			})
			places.Advance(2)
			weights.Advance(2)
		})
	},
}
