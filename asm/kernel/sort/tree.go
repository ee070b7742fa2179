package main

import (
	"github.com/throughput/throughput/asm/simd"
)

const (
	nodeKeys  = 16 // the kernel package's NodeKeys
	lineBytes = 64
)

func node(b *simd.Builder, layer simd.Ptr, number simd.Int) simd.Ptr {
	return layer.Skip(number.Shl(log2(nodeKeys * b.T.Size())))
}

// rank returns how many words of a node are below the query, comparing them with a sign.
func rank(b *simd.Builder, node simd.Ptr, query simd.Vec) simd.Int {
	signed := b.T.Signed()
	below := make([]simd.Mask, nodeKeys/b.Lanes())
	for i := range below {
		below[i] = node.As(signed).AtVector(i).Load().Less(query.As(signed))
	}
	return simd.CountTrue(below...)
}

// descendBatch is the number of queries that go down together. Each keeps its node's number in an integer register.
const descendBatch = 6

var descend = simd.Kernel{
	Name: "Descend",
	Doc: `takes each query from its node down through the layers of tree that start at the given nodes, and
prefetches its node in the layer that starts at next. If next is 0, the last of the layers holds the
leaves, and each result is the number of their words that are less than the query, with a sign.`,
	Types: words,
	Body: func(b *simd.Builder) {
		b.AllowSpills() // the arguments
		nodes, queries, tree := b.SliceOf("nodes", simd.I32), b.Slice("queries"), b.Slice("tree")
		starts, next := b.SliceOf("starts", simd.I32), b.Int("next")
		n, layers := queries.Len(), starts.Len()
		pass := func(toLeaves bool) func() {
			return func() {
				upper := layers
				if toLeaves {
					upper = layers.Plus(-1)
				}
				batches(b, n, descendBatch, []simd.Ptr{nodes, queries}, func(n int) {
					numbers, sought := stage(n, func(i int) simd.Int { return nodes.At(i).LoadInt() }), make([]simd.Vec, n)
					for i := range sought {
						sought[i] = queries.At(i).Broadcast().Copy()
					}
					start := starts.Copy()
					step := func(leaves bool) {
						layer := node(b, tree, start.LoadInt()).Copy()
						for i, number := range numbers {
							position := number.Shl(log2(nodeKeys)).Add(rank(b, node(b, layer, number), sought[i]))
							if !leaves {
								position = position.Add(number)
							}
							number.Set(position)
						}
						start.Advance(1)
					}
					b.Repeat(upper, func() { step(false) })
					if toLeaves {
						step(true)
					}
					for i, number := range numbers {
						nodes.At(i).StoreInt(number)
						for line := 0; !toLeaves && line < nodeKeys; line += lineBytes / b.T.Size() {
							node(b, tree, number.Add(next)).At(line).Prefetch()
						}
					}
				})
			}
		}
		b.IfElse(next.Is(0), pass(true), pass(false))
	},
}

var locate = simd.Kernel{
	Name:  "Locate",
	Doc:   "returns the number of words below query in a tree whose layers start at the given nodes, root first.",
	Types: words,
	Body: func(b *simd.Builder) {
		tree, starts, query := b.Slice("tree"), b.SliceOf("starts", simd.I32), b.Scalar("query")
		number, position := b.Number(0).Copy(), b.Number(0).Copy()
		b.Repeat(starts.Len(), func() {
			position.Set(number.Shl(log2(nodeKeys)).Add(rank(b, node(b, tree, starts.LoadInt().Add(number)), query)))
			number.Set(position.Add(number))
			starts.Advance(1)
		})
		b.ReturnInt(position)
	},
}
