package main

import (
	"github.com/throughput/throughput/asm/simd"
	"github.com/throughput/throughput/asm/vmath"
)

// Philox4x32-10, from Salmon, Moraes, Dror and Shaw (2011).
const (
	rounds      = 10
	multiplier0 = 0xd2511f53
	multiplier1 = 0xcd9e8d57

	together = 2 // vectors of counters whose rounds alternate, to hide the multiplier's latency
)

var philox = simd.Kernel{
	Name: "Philox",
	Doc: "encrypts groups of 64 counters, each group as four rows of words. Group g has\n" +
		"first + g·step added to its first row. keys holds the two keys of each round.",
	Types: []simd.Elem{simd.U32},
	Body: func(b *simd.Builder) {
		groups, dst, counters := b.Int("groups"), b.Slice("dst"), b.Slice("counters")
		added, step, keys := b.Scalar("first"), b.Scalar("step"), b.Slice("keys")
		b.AllowSpills()
		b.Repeat(groups, func() {
			acrossRow(b, together*b.Lanes(), []simd.Ptr{dst, counters}, func(at []simd.Ptr) {
				var c [together][4]simd.Vec
				for v := range c {
					for w := range 4 {
						c[v][w] = at[1].At(w * width).AtVector(v).Load()
					}
					c[v][0] = c[v][0].Add(added)
				}
				for round := range rounds {
					key0, key1 := keys.At(2*round).Broadcast(), keys.At(2*round+1).Broadcast()
					for v, x := range c {
						high0, low0 := x[0].MulWide(multiplier0)
						high1, low1 := x[2].MulWide(multiplier1)
						c[v] = [4]simd.Vec{high1.Xor3(x[1], key0), low1, high0.Xor3(x[3], key1), low0}
					}
				}
				for v := range c {
					for w, word := range c[v] {
						at[0].At(w * width).AtVector(v).Store(word)
					}
				}
			})
			dst.Advance(4 * width)
			added.Set(added.Add(step))
		})
	},
}

var convert = simd.Kernel{
	Name: "Convert",
	Doc: "turns rows of random words into as many rows of float32, or half as many of\n" +
		"float64, for the given number of pairs of rows: uniform numbers, or normal ones\n" +
		"if normal is 1.",
	Types: simd.Floats,
	Body: func(b *simd.Builder) {
		pairs, dst, words := b.Int("pairs"), b.Slice("dst"), b.SliceOf("words", simd.U32)
		b.AllowSpills()
		wordRows := b.T.Size() / 4 // for each row of numbers
		b.Switch(b.Int("normal"), 0, 1, func(normal int) {
			b.Repeat(pairs, func() {
				acrossRow(b, strands*b.Lanes(), []simd.Ptr{dst, words}, func(at []simd.Ptr) {
					var us, vs []simd.Vec
					for i := range strands / wordRows {
						us = append(us, uniforms(b, at[1].AtVector(i))...)
						vs = append(vs, uniforms(b, at[1].At(wordRows*width).AtVector(i))...)
					}
					b.Together(strands, func(i int) {
						u, v := us[i], vs[i]
						if normal == 1 {
							u, v = vmath.Normals(b, u, v)
						}
						at[0].AtVector(i).Store(u)
						at[0].At(width).AtVector(i).Store(v)
					})
				})
				dst.Advance(2 * width)
				words.Advance(2 * wordRows * width)
			})
		})
	},
}

// uniforms returns the numbers that one vector of words makes, with the next row's for float64. The top bits
// become the fraction of a number from 1 to 2, which then moves down to the middle of its step.
func uniforms(b *simd.Builder, words simd.Ptr) []simd.Vec {
	bits, spare, halfStep := []simd.Vec{words.Load()}, 9, 0x1p-24
	if b.T == simd.F64 {
		first, second := simd.Interleave(words.At(width).Load(), bits[0])
		bits, spare, halfStep = []simd.Vec{first.As(simd.U64), second.As(simd.U64)}, 12, 0x1p-53
	}
	for i, v := range bits {
		bits[i] = v.Shr(spare).As(b.T).Or(b.Const(1)).Sub(b.Const(1 - halfStep))
	}
	return bits
}

var zip = simd.Kernel{
	Name:  "Zip",
	Doc:   "puts groups of 16 bytes' worth of rows in the order of their stream: column by column.",
	Types: []simd.Elem{simd.U32, simd.F32, simd.F64},
	Body: func(b *simd.Builder) {
		groups, dst, src := b.Int("groups"), b.Slice("dst"), b.Slice("src")
		rows := 16 / b.T.Size()
		b.Repeat(groups, func() {
			acrossRow(b, b.Lanes(), []simd.Ptr{src}, func(at []simd.Ptr) {
				vs := make([]simd.Vec, rows)
				for i := range vs {
					vs[i] = at[0].At(i * width).Load()
				}
				for span := 1; span < rows; span *= 2 {
					next := make([]simd.Vec, rows)
					for i := range rows / 2 {
						next[2*i], next[2*i+1] = simd.Interleave(vs[i], vs[i+rows/2])
					}
					vs = next
				}
				for i, v := range vs {
					dst.AtVector(i).Store(v)
				}
				dst.Advance(rows * b.Lanes())
			})
			src.Advance(rows * width)
		})
	},
}
