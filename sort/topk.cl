// Selection, after codec.cl. An entry is a word and its position, so no two are equal.

typedef struct {
	elem word;
	uint at;
} Entry;

bool precedes(const Entry a, const Entry b) { return (a.word < b.word) | ((a.word == b.word) & (a.at < b.at)); }

// rank_among returns how many of the n entries precede one.
uint rank_among(const Entry entry, __local const Entry *entries, const uint n) {
	uint rank = 0;
#pragma unroll 8
	for (uint i = 0; i < n; i++) {
		rank += precedes(entries[i], entry);
	}
	return rank;
}

// first_of_parts has a group for each part of each row's n candidates, and writes the positions of that part's first
// k, in order. The candidates are the row's keys, or if indirect is set, those at the positions in from.
//
// Each work-item finds the first of its own candidates. Only the k work-items whose firsts come first can have a
// result, and none comes after the last of those firsts. Their other candidates are read again, and the few that pass
// are ranked by counting. There are at least k candidates and k work-items, and entries has room for all that pass.
__kernel void first_of_parts(CODEC, const idx cols, const uint n, const uint parts, const uint k, const int indirect,
                             BUFFER(int, to), BUFFER(const int, from), BUFFER(const elem, keys),
                             __local Entry *entries, __local Entry *winners) {
	__local uint passed;
	const uint item = get_local_id(0), group = get_local_size(0);
	const idx row = GROUP_ID(0) / parts;
	const uint part = GROUP_ID(0) - row * parts;
	const uint start = part * (n / parts) + min(part, n % parts), length = n / parts + (part < n % parts);
	to += to_offset + (idx)GROUP_ID(0) * k;
	keys += keys_offset + row * cols;
	const idx first_from = from_offset + row * n + start;
#define POSITION(i) (indirect ? (uint)from[first_from + (i)] : start + (i))

	Entry first = {GREATEST, item}; // one that has no candidate comes after all that do
	for (uint i = item; i < length; i += LOADS * group) {
		elem loaded[LOADS];
#pragma unroll
		for (uint j = 0; j < LOADS; j++) {
			loaded[j] = keys[POSITION(min(i + j * group, length - 1))];
		}
#pragma unroll
		for (uint j = 0; j < LOADS; j++) {
			const elem word = WORD_OF(loaded[j]);
			if (word < first.word && i + j * group < length) {
				first.word = word;
				first.at = i + j * group;
			}
		}
	}
	entries[item] = first;
	if (item == 0) {
		passed = 0;
	}
	barrier(CLK_LOCAL_MEM_FENCE);

	const uint rank = rank_among(first, entries, group);
	if (rank < k) {
		winners[rank] = first;
	}
	barrier(CLK_LOCAL_MEM_FENCE);

	const Entry last = winners[k - 1];
	for (uint c = item; c < k * ((length - 1) / group + 1); c += group) {
		Entry entry;
		entry.at = (winners[c % k].at & (group - 1)) + c / k * group;
		if (entry.at < length) {
			entry.word = WORD_OF(keys[POSITION(entry.at)]);
			if (!precedes(last, entry)) {
				entries[atomic_inc(&passed)] = entry;
			}
		}
	}
	barrier(CLK_LOCAL_MEM_FENCE);

	for (uint i = item; i < passed; i += group) {
		const uint place = rank_among(entries[i], entries, passed);
		if (place < k) {
			to[place] = POSITION(entries[i].at);
		}
	}
}

// For a large k, all rows are sorted as one, and then stably by the numbers that row_numbers gives.
__kernel void row_numbers(const uint n, const uint cols, BUFFER(uint, rows), BUFFER(const uint, perm)) {
	const uint i = get_global_id(0);
	if (i < n) {
		rows[rows_offset + i] = perm[perm_offset + i] / cols;
	}
}

// first_of_rows then takes the first k of each row.
__kernel void first_of_rows(const uint n, const uint cols, const uint k, BUFFER(uint, index), BUFFER(const uint, perm)) {
	const uint i = get_global_id(0), start = i / k * cols;
	if (i < n) {
		index[index_offset + i] = perm[perm_offset + start + i % k] - start;
	}
}

// count_digit adds to counts the byte at shift of each word whose bits under mask are prefix. A group takes run keys.
__kernel void count_digit(CODEC, const uint n, const uint run, const uint shift, const elem mask, const elem prefix,
                          BUFFER(uint, counts), BUFFER(const elem, keys)) {
	__local uint of_group[256];
	const uint item = get_local_id(0), group = get_local_size(0), start = GROUP_ID(0) * run, length = min(run, n - start);
	keys += keys_offset + start;
	for (uint digit = item; digit < 256; digit += group) {
		of_group[digit] = 0;
	}
	barrier(CLK_LOCAL_MEM_FENCE);
	for (uint i = item; i < length; i += LOADS * group) {
		elem loaded[LOADS];
#pragma unroll
		for (uint j = 0; j < LOADS; j++) {
			loaded[j] = keys[min(i + j * group, length - 1)];
		}
#pragma unroll
		for (uint j = 0; j < LOADS; j++) {
			const elem word = WORD_OF(loaded[j]);
			if ((word & mask) == prefix && i + j * group < length) {
				atomic_inc(of_group + (word >> shift & 255));
			}
		}
	}
	barrier(CLK_LOCAL_MEM_FENCE);
	for (uint digit = item; digit < 256; digit += group) {
		if (of_group[digit] > 0) {
			atomic_add(counts + counts_offset + digit, of_group[digit]);
		}
	}
}
