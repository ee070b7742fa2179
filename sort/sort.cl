// A least-significant-digit radix sort, a byte at a pass. Each work-group owns a run of consecutive tiles, and a
// pass is three launches, so no group ever waits for another:
//
//   count    each group's histogram of the digit
//   scan     for each digit, the keys that the earlier groups have, and the total
//   scatter  each group sorts a tile by the digit in local memory, and writes out each digit's keys side by side
//
// A tile is sorted as tags, a digit above an index, by half the digit at a time. Each work-item counts its own
// ITEMS consecutive tags in its own counters, and one scan of all the counters then ranks every tag stably. That
// needs neither atomics nor sub-groups (Merrill and Grimshaw, 2011).
//
// GROUP is a power of two, and ITEMS is odd, so that work-items read different banks.

#define TILE (GROUP * ITEMS)
#define INDEX_BITS 16
#define INDEX_MASK 0xffff

// A work-item has 16 counters of 16 bits. Half-digits d and d+LANES share a uint, so one addition scans both.
#define LANES 8
#define COUNTERS (LANES * GROUP)
#define PADDED(i) ((i) + (i) / 32)
#define SHARED (TILE > PADDED(COUNTERS) ? TILE : PADDED(COUNTERS))

// A scan over the group runs along rows of work-items, and then over the rows.
#define ROW (GROUP < 16 ? GROUP : 16)
#define ROWS (GROUP / ROW)
#define SCAN_SCRATCH (ROWS * (ROW + 2))

#define KERNEL __kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
#define EACH_DIGIT(d) for (uint d = get_local_id(0); d < DIGITS; d += GROUP)

// sum_before is an exclusive prefix sum: it returns the sum of x over the earlier work-items, and sets total to the
// sum over all. A barrier must pass before scratch is used again.
uint sum_before(const uint x, uint *total, __local uint *scratch) {
	const uint me = get_local_id(0);
	__local uint *row_sums = scratch + ROWS * (ROW + 1);
	scratch[me + me / ROW] = x;
	SYNC();
	if (me < ROWS) {
		uint sum = 0;
#pragma unroll
		for (uint i = 0; i < ROW; i++) {
			const uint term = scratch[me * (ROW + 1) + i];
			scratch[me * (ROW + 1) + i] = sum;
			sum += term;
		}
		row_sums[me] = sum;
	}
	SYNC();
	uint before = scratch[me + me / ROW], sum = 0;
#pragma unroll
	for (uint row = 0; row < ROWS; row++) {
		before += row < me / ROW ? row_sums[row] : 0;
		sum += row_sums[row];
	}
	*total = sum;
	return before;
}

KERNEL count(CODEC, const uint n, const uint run, const uint groups, const uint shift,
             RESTRICT(const elem, keys), RESTRICT(uint, counts)) {
	SEEK(keys);
	SEEK(counts);
	__local uint histogram[DIGITS];
	const uint me = get_local_id(0), group = GROUP_ID(0);
	EACH_DIGIT(d) {
		histogram[d] = 0;
	}
	SYNC();
	const uint end = min(n, (group + 1) * run);
	for (uint first = group * run + me; first < end; first += TILE) {
		elem mine[ITEMS]; // all the loads are under way before the first is needed
		EACH_ITEM(k) {
			mine[k] = keys[min(first + k * GROUP, end - 1)];
		}
		EACH_ITEM(k) {
			if (first + k * GROUP < end) {
				atomic_inc(&histogram[DIGIT_OF(mine[k])]);
			}
		}
	}
	SYNC();
	EACH_DIGIT(d) {
		counts[d * groups + group] = histogram[d];
	}
}

// One group scans each digit's counts. The totals follow the last digit's.
KERNEL scan(const uint groups, RESTRICT(uint, counts)) {
	SEEK(counts);
	__local uint scratch[SCAN_SCRATCH];
	const uint d = GROUP_ID(0), share = (groups + GROUP - 1) / GROUP;
	const uint first = get_local_id(0) * share, end = min(first + share, groups);
	__global uint *row = counts + d * groups;
	uint sum = 0, total;
	for (uint i = first; i < end; i++) {
		sum += row[i];
	}
	sum = sum_before(sum, &total, scratch);
	for (uint i = first; i < end; i++) {
		const uint term = row[i];
		row[i] = sum;
		sum += term;
	}
	if (first == 0) {
		counts[DIGITS * groups + d] = total;
	}
}

// sort_tags writes the group's tags to shared, in the stable order of their four bits from the given one on. No
// work-item may still be reading shared.
void sort_tags(const uint *tags, const uint bit, __local uint *shared, __local uint *scratch) {
	const uint me = get_local_id(0);
	__local uint *counters = shared + PADDED(me);
	uint places[ITEMS];
#define COUNTER(tag) counters[((tag) >> bit) % LANES * PADDED(GROUP)]
#define HALF(tag) (((tag) >> bit & LANES) * 2)
#pragma unroll
	for (uint lane = 0; lane < LANES; lane++) {
		counters[lane * PADDED(GROUP)] = 0;
	}
	EACH_ITEM(k) {
		places[k] = COUNTER(tags[k]);
		COUNTER(tags[k]) = places[k] + (1u << HALF(tags[k]));
	}
	SYNC();

	__local uint *strip = shared + (GROUP < 32 ? me * LANES : PADDED(me * LANES));
	uint terms[LANES], sum = 0, total;
#pragma unroll
	for (uint i = 0; i < LANES; i++) {
		terms[i] = sum;
		sum += strip[i];
	}
	sum = sum_before(sum, &total, scratch);
	sum += total << 16; // the upper halves follow all the lower ones
#pragma unroll
	for (uint i = 0; i < LANES; i++) {
		strip[i] = sum + terms[i];
	}
	SYNC();

	EACH_ITEM(k) {
		places[k] = (places[k] + COUNTER(tags[k])) >> HALF(tags[k]) & INDEX_MASK;
	}
	SYNC();
	EACH_ITEM(k) {
		shared[places[k]] = tags[k];
	}
	SYNC();
}

// find_starts sets next to where the group's first key of each digit goes.
void find_starts(__local uint *next, __global const uint *counts, const uint groups, __local uint *scratch) {
	const uint share = DIGITS / GROUP, first = get_local_id(0) * share;
	__global const uint *totals = counts + DIGITS * groups;
	uint sum = 0, total;
	for (uint d = first; d < first + share; d++) {
		sum += totals[d];
	}
	sum = sum_before(sum, &total, scratch);
	for (uint d = first; d < first + share; d++) {
		next[d] = sum + counts[d * groups + GROUP_ID(0)];
		sum += totals[d];
	}
}

// For a permutation, the first pass numbers the values and the last need not move the keys.
KERNEL scatter(CODEC, const uint n, const uint run, const uint groups, const uint shift, RESTRICT(const uint, counts),
               RESTRICT(elem, dst), RESTRICT(const elem, src), const int moves_keys,
               RESTRICT(value, dst_values), RESTRICT(const value, src_values), const int numbers_values) {
	SEEK(counts);
	SEEK(dst);
	SEEK(src);
	SEEK(dst_values);
	SEEK(src_values);
	__local elem tile[TILE];
	__local uint shared[SHARED], scratch[SCAN_SCRATCH];
	__local uint next[DIGITS]; // where each digit's next key goes; while a tile is written, less its place in the tile
	const uint me = get_local_id(0), end = min(n, (uint)(GROUP_ID(0) + 1) * run);
	find_starts(next, counts, groups, scratch);

	for (uint first = GROUP_ID(0) * run; first < end; first += TILE) {
		const uint len = min(end - first, (uint)TILE);
		EACH_ITEM(k) {
			tile[k * GROUP + me] = src[first + min(k * GROUP + me, len - 1)];
		}
		SYNC();
		uint tags[ITEMS];
		EACH_ITEM(k) {
			const uint i = me * ITEMS + k; // beyond len, the tags sort last
			tags[k] = (i < len ? DIGIT_OF(tile[i]) : DIGITS - 1) << INDEX_BITS | i;
		}
		sort_tags(tags, INDEX_BITS, shared, scratch);
		EACH_ITEM(k) {
			tags[k] = shared[me * ITEMS + k];
		}
		SYNC();
		sort_tags(tags, INDEX_BITS + 4, shared, scratch);

		// Where the digit differs from the previous one, a run of equal digits ends and another begins.
		uint previous[ITEMS];
		EACH_ITEM(k) {
			const uint i = k * GROUP + me;
			tags[k] = shared[i];
			previous[k] = i > 0 ? shared[i - 1] >> INDEX_BITS : DIGITS;
			if (previous[k] != tags[k] >> INDEX_BITS) {
				next[tags[k] >> INDEX_BITS] -= i;
			}
		}
		SYNC();
		EACH_ITEM(k) {
			const uint i = k * GROUP + me, from = tags[k] & INDEX_MASK, to = next[tags[k] >> INDEX_BITS] + i;
			if (i < len && moves_keys) {
				dst[to] = tile[from];
			}
#if VALUE_BYTES
			if (i < len && numbers_values) {
				dst_values[to].units[0] = first + from;
			} else if (i < len) {
				dst_values[to] = src_values[first + from];
			}
#endif
		}
		SYNC();
		EACH_ITEM(k) {
			if (previous[k] != tags[k] >> INDEX_BITS && previous[k] != DIGITS) {
				next[previous[k]] += k * GROUP + me;
			}
		}
		if (me == GROUP - 1) {
			next[tags[ITEMS - 1] >> INDEX_BITS] += TILE;
		}
	}
}
