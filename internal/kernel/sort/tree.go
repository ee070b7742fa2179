package sort

const (
	// NodeKeys is the number of words in a node of a tree: a cache line of 32-bit words.
	NodeKeys = 16

	// SearchBatch is the number of queries that LocateAll takes at a time.
	SearchBatch = 8
)

// Slot returns where a node keeps its word of the given rank. Ranks 0, 5, 10 and 15 come first, and
// then the three runs of four between them, so code without wide vectors reads half the node.
func Slot(rank int) int {
	return int("\x00\x04\x05\x06\x07\x01\x08\x09\x0a\x0b\x02\x0c\x0d\x0e\x0f\x03"[rank&(NodeKeys-1)])
}

// SignBit returns the top bit of a W. A tree's words have it inverted, since AVX2 compares only with a sign.
func SignBit[W Word]() W { return ^(^W(0) >> 1) }

func rank[W Word](layer []W, node int, query W) int {
	words := (*[NodeKeys]W)(layer[node*NodeKeys:])
	sign := SignBit[W]()
	below := func(slot int) int {
		if words[slot&(NodeKeys-1)]^sign < query^sign {
			return 1
		}
		return 0
	}
	run := below(1) + below(2)
	first := 4 + 4*run
	return below(0) + 5*run + below(first) + below(first+1) + below(first+2) + below(first+3) + below(3)
}

// locateAllGo takes a group of queries through one layer at a time, so that their cache misses overlap.
func locateAllGo[W Word](dst []uint32, queries, tree []W, starts []int32, _ int) {
	const groupLen = 128
	for at := 0; at < len(queries); at += groupLen {
		group := queries[at:min(at+groupLen, len(queries))]
		nodes := dst[at:][:len(group)]
		clear(nodes)
		for i, start := range starts {
			layer, fan := tree[int(start)*NodeKeys:], uint32(NodeKeys+1)
			if i == len(starts)-1 {
				fan = NodeKeys
			}
			for i, query := range group {
				nodes[i] = nodes[i]*fan + uint32(rank(layer, int(nodes[i]), query))
			}
		}

	}
}

func locateGo[W Word](tree []W, starts []int32, query W) int {
	node, position := 0, 0
	for _, start := range starts {
		position = node*NodeKeys + rank(tree, int(start)+node, query)
		node += position
	}
	return position
}
