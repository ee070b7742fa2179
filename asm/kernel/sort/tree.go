package main

import (
	"github.com/throughput/throughput/asm/simd"
)

const (
	nodeKeys = 16 // the kernel package's NodeKeys

	// searchBatch is the queries that go through a layer together. Their nodes fill the integer registers.
	searchBatch = 8

	// searchLag is the queries between the prefetch of a node and its use, enough to cover the latency of memory.
	searchLag = 4 * searchBatch
)

// A searcher keeps a node as its offset in its layer, in units of eight bytes, by which an address can scale an index.
type searcher struct {
	*simd.Builder
	tree, starts simd.Ptr
	layers       simd.Int
}

func newSearcher(b *simd.Builder) searcher {
	s := searcher{Builder: b, tree: b.Slice("tree"), starts: b.SliceOf("starts", simd.I32)}
	s.layers = s.starts.Len()
	return s
}

func (s searcher) nodeUnits() int { return nodeKeys * s.T.Size() / 8 }

// layer returns the layer whose first node is the number at start.
func (s searcher) layer(start simd.Ptr) simd.Ptr {
	return s.tree.Skip(start.LoadInt().Shl(log2(8 * s.nodeUnits()))).Copy().As(simd.U64)
}

// below returns the words of a node that are less than the query, with a sign.
func (s searcher) below(node simd.Ptr, query simd.Vec) []simd.Mask {
	signed := s.T.Signed()
	masks := make([]simd.Mask, nodeKeys/s.Lanes())
	for i := range masks {
		masks[i] = node.As(signed).AtVector(i).Load().Less(query.As(signed))
	}
	return masks
}

// child returns the node of the next layer in which the search goes on.
func (s searcher) child(layer simd.Ptr, node simd.Int, query simd.Vec) simd.Int {
	return node.MulAddCount(nodeKeys+1, s.nodeUnits(), s.below(layer.Index(node), query)...)
}

// descend takes queries through so many layers from the root, and returns their nodes and the start of the next layer.
func (s searcher) descend(layers simd.Int, queries ...simd.Vec) (nodes []simd.Int, start simd.Ptr) {
	nodes, start = stage(len(queries), func(int) simd.Int { return s.NewInt() }), s.starts.Index(layers).Copy()
	s.IfElse(layers.Is(0), func() {
		for _, node := range nodes {
			node.Set(s.Number(0))
		}
	}, func() {
		for i, node := range nodes {
			node.Set(s.Number(0).MulAddCount(0, s.nodeUnits(), s.below(s.tree, queries[i])...))
		}
		next := s.starts.At(1).Copy()
		s.While(next.Less(start), func() {
			layer := s.layer(next)
			for i, node := range nodes {
				node.Set(s.child(layer, node, queries[i]))
			}
			next.Advance(1)
		})
	})
	return nodes, start
}

// position returns the number of keys below the query, given its leaf.
func (s searcher) position(leaves simd.Ptr, node simd.Int, query simd.Vec) simd.Int {
	rank := simd.CountTrue(s.below(leaves.Index(node), query)...)
	if s.nodeUnits() < nodeKeys {
		return rank.Ptr(simd.U16).Index(node).Address()
	}
	return rank.Add(node)
}

var locate = simd.Kernel{
	Name: "Locate",
	Doc: `returns the number of words below query, with a sign, in a tree whose layers start at the given nodes,
root first. It has at least one node.`,
	Types: words,
	Body: func(b *simd.Builder) {
		s := newSearcher(b)
		query := b.Scalar("query")
		nodes, start := s.descend(s.layers.Plus(-1), query)
		b.ReturnInt(s.position(s.layer(start), nodes[0], query))
	},
}

var locateAll = simd.Kernel{
	Name: "LocateAll",
	Doc: `sets dst to what Locate returns for each of the queries, whose number is a multiple of SearchBatch. It
prefetches the nodes of all but the first cached layers.`,
	Types: words,
	Body: func(b *simd.Builder) {
		b.AllowSpills()
		p := pipeline{dst: b.SliceOf("dst", simd.U32), queries: b.Slice("queries")}
		p.searcher = newSearcher(b)
		cached, n := b.Int("cached"), p.queries.Len()
		b.IfElse(cached.Less(p.layers), func() { p.run(n, cached) }, func() { p.runInCache(n) })
	},
}

// A pipeline lets the upper layers' arithmetic hide the lower layers' cache misses. Its first stage takes a batch through
// the cached layers in registers. Each further layer is a stage that works searchLag queries behind the one before it, on
// nodes which that one has prefetched and left in dst.
type pipeline struct {
	searcher
	dst, queries simd.Ptr
}

func (p pipeline) run(n, cached simd.Int) {
	end := p.layers.Sub(cached).Times(searchLag).Add(n)
	leaves, front := p.starts.Index(p.layers).At(-1).Copy(), p.Number(0).Copy()
	p.While(front.Less(end), func() {
		p.If(front.Less(n), func() {
			nodes, start := p.descend(cached, p.batch(front)...)
			p.store(front, nodes)
			p.prefetch(start, nodes)
		})
		at, start := front.Copy(), p.starts.Index(cached).Copy()
		nextStage := func(body func()) {
			at.Set(at.Plus(-searchLag))
			p.If(at.AtLeast(0), func() { p.If(at.Less(n), body) })
		}
		p.While(start.Less(leaves), func() {
			nextStage(func() { p.lowerLayer(at, start) })
			start.Advance(1)
		})
		nextStage(func() { p.store(at, p.resume(at, start, p.position)) })
		front.Set(front.Plus(searchBatch))
	})
}

// runInCache is run with one stage.
func (p pipeline) runInCache(n simd.Int) {
	at := p.Number(0).Copy()
	p.While(at.Less(n), func() {
		queries := p.batch(at)
		nodes, start := p.descend(p.layers.Plus(-1), queries...)
		leaves := p.layer(start)
		p.store(at, stage(searchBatch, func(i int) simd.Int { return p.position(leaves, nodes[i], queries[i]) }))
		at.Set(at.Plus(searchBatch))
	})
}

func (p pipeline) batch(at simd.Int) []simd.Vec {
	queries := make([]simd.Vec, searchBatch)
	for i := range queries {
		queries[i] = p.queries.Index(at).At(i).Broadcast()
	}
	return queries
}

func (p pipeline) lowerLayer(at simd.Int, start simd.Ptr) {
	nodes := p.resume(at, start, p.child)
	p.store(at, nodes)
	p.prefetch(start.At(1), nodes)
}

// resume applies step to a batch in the nodes that the stage before has left.
func (p pipeline) resume(at simd.Int, start simd.Ptr, step func(simd.Ptr, simd.Int, simd.Vec) simd.Int) []simd.Int {
	layer := p.layer(start)
	return stage(searchBatch, func(i int) simd.Int {
		return step(layer, p.dst.Index(at).At(i).LoadInt(), p.queries.Index(at).At(i).Broadcast())
	})
}

func (p pipeline) store(at simd.Int, results []simd.Int) {
	for i, result := range results {
		p.dst.Index(at).At(i).StoreInt(result)
	}
}

func (p pipeline) prefetch(start simd.Ptr, nodes []simd.Int) {
	layer := p.layer(start)
	for _, node := range nodes {
		for unit := 0; unit < p.nodeUnits(); unit += simd.CacheLine / 8 {
			layer.Index(node).At(unit).Prefetch()
		}
	}
}
