package main

import "github.com/throughput/throughput/asm/simd"

var halve = simd.Kernel{
	Name: "Halve",
	Doc: `makes a row of an image of half the size, with the weights 1, 3, 3, 1 in both directions. upper and lower
are the last two of its four source rows, from the pixel before the first window's middle. carried has 8 sums for each
block, which are the first two rows' share, and takes these rows' share in the next.

It makes n blocks of step bytes, a multiple of 4, and stores 16 bytes for each. Their sources start 2·step apart, and
pixels have so many channels. The first 16 bytes of order pick a block's even pixels, as 16-bit numbers, and the next 16 its
odd ones.`,
	Types: []simd.Elem{simd.U8},
	Body: func(b *simd.Builder) {
		dst, upper, lower := b.Slice("dst"), b.Slice("upper"), b.Slice("lower")
		carried, order := b.SliceOf("carried", simd.U16), b.Slice("order")
		even, odd := order.BroadcastBlock(), order.At(simd.BlockBytes).BroadcastBlock()
		n, step, twoPixels := b.Int("n"), b.Int("step"), b.Int("channels").Shl(1)
		blocks, srcStep := b.Lanes()/simd.BlockBytes, step.Shl(1)
		three, half := b.Bits(simd.U16, 3), b.Bits(simd.U16, 32)
		lowBytes := b.Pattern(simd.U8, func(lane int) uint64 { return uint64(2 * lane % simd.BlockBytes) })

		// loop is given a function that loads a row's next blocks, and moves past them.
		loop := func(load func(p simd.Ptr) simd.Vec) func() {
			across := func(row simd.Ptr) simd.Vec {
				row.At(halveLead).Prefetch()
				right := load(row.Skip(twoPixels).Copy())
				left := load(row)
				tap := func(v, which simd.Vec) simd.Vec { return v.LookupBytes(which).As(simd.U16) }
				return tap(left, odd).Add(tap(right, even)).Mul(three).Add(tap(left, even).Add(tap(right, odd)))
			}
			return func() {
				b.Blocks(n, blocks, func() {
					x, y := across(upper), across(lower)
					mean := carried.Load().Add(half).Add(y).Add(x.Mul(three)).Shr(6).As(simd.U8).LookupBytes(lowBytes)
					carried.Store(y.Mul(three).Add(x))
					carried.Advance(b.LanesOf(simd.U16))
					for block := range blocks {
						dst.StoreBlock(mean, block)
						dst.AdvanceBytes(step)
					}
				})
			}
		}
		b.IfElse(srcStep.Above(simd.BlockBytes-1), loop(func(p simd.Ptr) simd.Vec {
			defer p.Advance(b.Lanes())
			return p.Load()
		}), loop(func(p simd.Ptr) simd.Vec {
			defer p.AdvanceBytes(srcStep)
			return simd.LoadBlocks(func(block int) simd.Ptr {
				if block > 0 {
					p.AdvanceBytes(srcStep)
				}
				return p
			})
		}))
	},
}

// halveLead is the bytes by which prefetches lead along each row.
const halveLead = 1024
