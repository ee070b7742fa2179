// An element is WORDS words, and a word is WORD_LANES of elem: the widest load that divides the element's size.
#if WORD_LANES == 1
typedef elem word;
#else
typedef PASTE(ELEM, WORD_LANES) word;
#endif

// In gather, a work-item moves LOADS words, a group's size apart.
__kernel void gather(const idx words, BUFFER(word, dst), BUFFER(const word, src), BUFFER(const int, index)) {
	dst += dst_offset * WORDS;
	src += src_offset * WORDS;
	SEEK(index);
	const idx group = get_local_size(0), first = GROUP_ID(0) * group * LOADS + get_local_id(0);
	word held[LOADS];
#pragma unroll
	for (int i = 0; i < LOADS; i++) {
		const idx at = min(first + i * group, words - 1);
		held[i] = src[index[at / WORDS] * (idx)WORDS + at % WORDS];
	}
#pragma unroll
	for (int i = 0; i < LOADS; i++) {
		if (first + i * group < words) {
			dst[first + i * group] = held[i];
		}
	}
}

// first_outside lowers *position to that of any index that is not below limit. Without its sign, a negative index is a huge one.
__kernel void first_outside(const int n, const uint limit, BUFFER(const uint, index), BUFFER(int, position)) {
	SEEK(index);
	SEEK(position);
	const int group = get_local_size(0), first = GROUP_ID(0) * group * LOADS + get_local_id(0);
	int found = n;
#pragma unroll
	for (int i = LOADS - 1; i >= 0; i--) {
		const int at = min(first + i * group, n - 1);
		found = index[at] >= limit ? at : found;
	}
	if (found < n) {
		atomic_min(position, found);
	}
}
