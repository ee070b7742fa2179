// The S+ tree that tree_shape.go describes. Here its words compare without a sign.
//
// A work-item answers one query, and reads a node with two vector loads. The first has the words of rank 0, 5, 10
// and 15, and tells which of the three runs of four between them to read next.

#define NODE_KEYS 16
#define MAX_LAYERS 8

#define LOWER_BOUND 0
#define UPPER_BOUND 1
#define FIND 2
#define COUNT_RANGE 3

typedef PASTE(ELEM, 4) elem4;

typedef struct {
	uint starts[MAX_LAYERS + 1]; // each layer's first node
} shape;

uint slot_of(const uint rank) {
	return rank % 5 == 0 ? rank / 5 : 3 + rank - rank / 5;
}

__kernel void first_descent(CODEC, const uint n, RESTRICT(const elem, keys), BUFFER(int, first)) {
	SEEK(keys);
	SEEK(first);
	const uint i = get_global_id(0) + 1;
	if (i < n && (int)i < *first && WORD_OF(keys[i]) < WORD_OF(keys[i - 1])) {
		atomic_min(first, (int)i);
	}
}

__kernel void build_layer(CODEC, const uint words, const uint per_node, const uint skip, const uint stride,
                          const uint sources, RESTRICT(const elem, keys), RESTRICT(elem, layer)) {
	SEEK(keys);
	SEEK(layer);
	const uint i = get_global_id(0), node = i / NODE_KEYS, rank = i % NODE_KEYS;
	const uint source = node * per_node + skip + rank;
	if (i < words) {
		layer[node * NODE_KEYS + slot_of(rank)] = source < sources ? WORD_OF(keys[source * stride]) : GREATEST;
	}
}

uint rank_in(__global const elem4 *node, const elem word) {
	const elem4 marks = node[0];
	const uint run = (marks.s1 < word) + (marks.s2 < word);
	const elem4 between = node[1 + run];
	return (marks.s0 < word) + 5 * run + (marks.s3 < word) +
	       (between.s0 < word) + (between.s1 < word) + (between.s2 < word) + (between.s3 < word);
}

// count_below returns the number of keys below a word.
uint count_below(__global const elem *tree, const shape s, const uint layers, const elem word) {
	uint node = 0, position = 0;
#pragma unroll
	for (uint layer = 0; layer < MAX_LAYERS; layer++) {
		if (layer < layers) {
			position = node * NODE_KEYS + rank_in((__global const elem4 *)tree + (s.starts[layer] + node) * (NODE_KEYS / 4), word);
			node += position;
		}
	}
	return position;
}

__kernel void search(CODEC, const uint queries, const int question, const uint n, const shape s, const uint layers,
                     const uint leaves, RESTRICT(const elem, tree), BUFFER(const elem, lo), BUFFER(const elem, hi),
                     RESTRICT(int, dst)) {
	SEEK(tree);
	SEEK(lo);
	SEEK(hi);
	SEEK(dst);
	const uint i = get_global_id(0);
	if (i >= queries) {
		return;
	}
	const elem word = WORD_OF(lo[i]);
	const uint below = question == UPPER_BOUND ? 0 : count_below(tree, s, layers, word);
	if (question == LOWER_BOUND) {
		dst[i] = below;
	} else if (question == FIND) {
		const uint node = leaves + below / NODE_KEYS;
		dst[i] = below < n && tree[node * NODE_KEYS + slot_of(below % NODE_KEYS)] == word ? (int)below : -1;
	} else {
		const elem top = WORD_OF(hi[i]);
		const uint up_to = top == GREATEST ? n : count_below(tree, s, layers, top + 1);
		dst[i] = max(up_to, below) - below;
	}
}
