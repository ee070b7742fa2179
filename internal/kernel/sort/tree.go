package sort

// NodeKeys is the number of words in a node of a tree: a cache line of 32-bit words.
const NodeKeys = 16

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

func descendGo[W Word](nodes []int32, queries, layer, _ []W, fan int) {
	for i, query := range queries {
		nodes[i] = nodes[i]*int32(fan) + int32(rank(layer, int(nodes[i]), query))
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
