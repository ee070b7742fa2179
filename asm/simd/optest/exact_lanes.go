package optest

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/throughput/throughput/asm/simd"
)

// The rows here move or count lanes.

func permute[T integer](name string, source func(lane, lanes int) int) ExactOp {
	return exact("Permute "+name,
		func(b *simd.Builder, out, in simd.Ptr) {
			out.Store(in.Load().Permute(func(lane int) int { return source(lane, b.LanesOf(in.Elem)) }))
		},
		func(out []T, in [][]T) {
			for l := range in[0] {
				out[l] = in[0][source(l, len(in[0]))]
			}
		})
}

func shuffles[T integer]() []ExactOp {
	perBlock := 8 * simd.BlockBytes / bitsOf[T]()
	ops := []ExactOp{
		permute[T]("in place", func(l, _ int) int { return l }),
		permute[T]("with neighbours", func(l, _ int) int { return l ^ 1 }),
		permute[T]("with halves", func(l, n int) int { return l ^ n/2 }),
		permute[T]("with repeats", func(l, _ int) int { return l / 2 }),
		permute[T]("as a rotation", func(l, n int) int { return (l + 1) % n }),
		exact("Reverse",
			func(_ *simd.Builder, out, in simd.Ptr) { out.Store(in.Load().Reverse()) },
			func(out []T, in [][]T) { slices.Reverse(out[:copy(out, in[0])]) }),
		exact("Rotate",
			func(b *simd.Builder, out, in simd.Ptr) {
				out.Store(in.Load().Rotate(in.AtVector(1).LoadInt().Masked(b.LanesOf(in.Elem) - 1)))
			},
			func(out []T, in [][]T) {
				copy(out, slices.Concat(in[0], in[0])[int(in[1][0])&(len(in[0])-1):][:len(in[0])])
			}),
		exact("InterleaveInBlocks and back",
			func(_ *simd.Builder, out, in simd.Ptr) {
				lo, hi := simd.InterleaveInBlocks(in.Load(), in.AtVector(1).Load())
				even, odd := simd.DeinterleaveInBlocks(lo, hi)
				storeAll(out, even, odd, lo, hi)
			},
			func(out []T, in [][]T) {
				zipped := out[copy(out, slices.Concat(in[:2]...)):]
				for i := range zipped {
					half, l := i/len(in[0]), i%len(in[0])
					zipped[i] = in[l%2][l/perBlock*perBlock+(half*perBlock+l%perBlock)/2]
				}
			}),
		exact("Gatherer",
			func(b *simd.Builder, out, in simd.Ptr) {
				out.AtVector(1).Store(in.As(simd.I32).Load().And(b.ConstOf(simd.I32, 7)))
				out.Store(b.Gatherer(in.Elem)(in, out.AtVector(1).As(simd.I32)))
			},
			func(out []T, in [][]T) {
				indices := view[int32](out[len(in[0]):])
				for l, x := range view[int32](in[0]) {
					indices[l] = x & 7
				}
				for l := range in[0] {
					out[l] = slices.Concat(in...)[indices[l]]
				}
			}),
	}
	for bit := range 4 {
		ops = append(ops, unzip[T](bit))
	}
	return ops
}

// unzip puts the lanes of Unzip's results in one order on every target, by what it says of them.
func unzip[T integer](bit int) ExactOp {
	return exact(fmt.Sprint("Unzip on bit ", bit),
		func(b *simd.Builder, out, in simd.Ptr) {
			lanes := b.LanesOf(in.Elem)
			if 1<<bit >= lanes {
				return
			}
			unset, set, to := simd.Unzip(in.Load(), in.AtVector(1).Load(), bit)
			source := func(l int) int {
				vector, rest := l/(lanes/2), l%(lanes/2)
				return rest>>to<<(to+1) | vector<<to | rest&(1<<to-1)
			}
			storeAll(out, unset.Permute(source), set.Permute(source))
		},
		func(out []T, in [][]T) {
			if 1<<bit >= len(in[0]) {
				return
			}
			var sides [2][]T
			for l, x := range slices.Concat(in[:2]...) {
				sides[l>>bit&1] = append(sides[l>>bit&1], x)
			}
			copy(out, slices.Concat(sides[:]...))
		})
}

// masked lists the rows that take a mask. It holds where the first vector is less than the second.
func masked[T integer]() []ExactOp {
	row := func(name string, build func(b *simd.Builder, out, in simd.Ptr, m simd.Mask), want func(out []T, in [][]T, m uint)) ExactOp {
		return exact(name,
			func(b *simd.Builder, out, in simd.Ptr) { build(b, out, in, in.Load().Less(in.AtVector(1).Load())) },
			func(out []T, in [][]T) {
				var m uint
				for l, x := range in[0] {
					m |= uint(either[uint32](x < in[1][l], 1<<l, 0))
				}
				want(out, in, m)
			})
	}
	return []ExactOp{
		row("LoadWhere",
			func(_ *simd.Builder, out, in simd.Ptr, m simd.Mask) {
				out.Store(in.AtVector(2).LoadWhere(m, in.Load()))
			},
			func(out []T, in [][]T, m uint) {
				for l, x := range in[0] {
					out[l] = either(m>>l&1 == 1, in[2][l], x)
				}
			}),
		row("StoreWhere",
			func(_ *simd.Builder, out, in simd.Ptr, m simd.Mask) { out.StoreWhere(m, in.Load()) },
			func(out []T, in [][]T, m uint) {
				for l, x := range in[0] {
					out[l] = either(m>>l&1 == 1, x, out[l])
				}
			}),
		row("CountTrueLast",
			func(_ *simd.Builder, out, _ simd.Ptr, m simd.Mask) {
				out.StoreInt(simd.CountTrue(m, m, m.Not()))
				out.At(1).StoreInt(m.Last())
			},
			func(out []T, in [][]T, m uint) { out[0], out[1] = T(bits.OnesCount(m)+len(in[0])), T(bits.Len(m|1)-1) }),
		row("CountTrueInPairs",
			func(_ *simd.Builder, out, _ simd.Ptr, m simd.Mask) {
				out.StoreInt(simd.CountTrue(m, m))
				out.At(1).StoreInt(simd.CountTrue(m, m.Not(), m, m))
			},
			func(out []T, in [][]T, m uint) {
				out[0], out[1] = T(2*bits.OnesCount(m)), T(2*bits.OnesCount(m)+len(in[0]))
			}),
		row("MulAddCount",
			func(b *simd.Builder, out, _ simd.Ptr, m simd.Mask) {
				out.StoreInt(b.Number(3).MulAddCount(17, 4, m, m))
				out.At(1).StoreInt(b.Number(5).MulAddCount(1, 16, m))
				out.At(2).StoreInt(b.Number(5).MulAddCount(0, 8, m))
			},
			func(out []T, _ [][]T, m uint) {
				n := T(bits.OnesCount(m))
				copy(out, []T{51 + 8*n, 5 + 16*n, 8 * n})
			}),
		row("Compress",
			func(b *simd.Builder, out, in simd.Ptr, m simd.Mask) {
				z, count := b.Compressor(in.Elem)(in.AtVector(2).Load(), m)
				signed := in.Elem.Signed()
				chosen := b.Iota(signed).Less(count.Splat(signed))
				storeAll(out, chosen.Keep(z), chosen.Not().Keep(z).Reduce(vec.Add)) // the others are in no fixed order
				out.AtVector(2).StoreInt(count)
			},
			func(out []T, in [][]T, m uint) {
				lanes, count, others := len(in[0]), 0, T(0)
				clear(out[:lanes])
				for l, x := range in[2] {
					if m>>l&1 == 1 {
						out[count] = x
						count++
					} else {
						others += x
					}
				}
				copy(out[lanes:], append(slices.Repeat([]T{others}, lanes), T(count)))
			}),
	}
}

var blockwise = []ExactOp{
	exact("LoadBlocksBroadcastBlock",
		func(_ *simd.Builder, out, in simd.Ptr) {
			storeAll(out, simd.LoadBlocks(func(block int) simd.Ptr { return in.At(7*block + 1) }), in.At(3).BroadcastBlock())
		},
		func(out []uint32, in [][]uint32) {
			all := slices.Concat(in...)
			for l := range in[0] {
				out[l], out[len(in[0])+l] = all[7*(l/4)+1+l%4], all[3+l%4]
			}
		}),
	exact("StoreBlock",
		func(b *simd.Builder, out, in simd.Ptr) {
			for block := range b.LanesOf(in.Elem) / 4 {
				out.At(5*block+1).StoreBlock(in.Load(), block)
			}
		},
		func(out []uint32, in [][]uint32) {
			for l, x := range in[0] {
				out[5*(l/4)+1+l%4] = x
			}
		}),
	exact("TransposeWholeBlocks",
		func(b *simd.Builder, out, in simd.Ptr) {
			storeAll(out, simd.TransposeWholeBlocks(load(in, b.LanesOf(in.Elem)/4))...)
		},
		func(out []uint32, in [][]uint32) {
			for row := range len(in[0]) / 4 {
				for l := range in[0] {
					out[row*len(in[0])+l] = in[l/4][4*row+l%4]
				}
			}
		}),
}
