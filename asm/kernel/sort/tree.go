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

var descend = simd.Kernel{
	Name: "Descend",
	Doc: `takes each query from its node in layer to node·fan + rank, and prefetches that node of
below. The rank is the number of the node's words that are less than the query, with a sign.`,
	Types: words,
	Body: func(b *simd.Builder) {
		nodes, queries := b.SliceOf("nodes", simd.I32), b.Slice("queries")
		layer, below, fan := b.Slice("layer"), b.Slice("below"), b.Int("fan")
		n := queries.Len()
		pass := func(prefetch bool) func() {
			return func() {
				batches(b, n, moveBatch, []simd.Ptr{nodes, queries}, func(n int) {
					children := stage(n, func(i int) simd.Int {
						number := nodes.At(i).LoadInt()
						return number.Mul(fan).Add(rank(b, node(b, layer, number), queries.At(i).Broadcast()))
					})
					for i, child := range children {
						nodes.At(i).StoreInt(child)
						for line := 0; prefetch && line < nodeKeys; line += lineBytes / b.T.Size() {
							node(b, below, child).At(line).Prefetch()
						}
					}
				})
			}
		}
		b.IfElse(below.Len().Is(0), pass(false), pass(true))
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
