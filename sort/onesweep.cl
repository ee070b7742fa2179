// A least-significant-digit radix sort that reads and writes the keys once for each byte (Adinets and Merrill,
// Onesweep, 2022). It is for devices whose groups may wait for one another.
//
//   count_all  the histograms of all the digits, in one reading
//   sweep      one pass: a group sorts a tile by the digit in local memory, and writes each digit's keys side by side
//
// A group learns where those go by decoupled look-back. It publishes its tile's count of each digit, adds up those of
// the earlier tiles until it meets one that has published its end, and then publishes its own end. Groups draw their
// tiles in the order in which they start, so each waits only for groups that are running.
//
// ITEMS is the number of keys of a work-item.

#define PASSES sizeof(elem)
#define TILE (GROUP * ITEMS)

// The totals are the histograms, and then for each pass the number of tiles that have been drawn.
#define DRAWN (PASSES * DIGITS)

// A tile's status for a digit is 0 at first, then its count plus one, and then ENDED plus the end of its keys in dst.
#define ENDED 0x80000000u

// LOOK_BACK statuses are read at once, since a group must typically go back several tiles.
#define LOOK_BACK 8

// Each of the first work-items counts and scans SHARE neighbouring digits.
#define SHARE ((DIGITS + GROUP - 1) / GROUP)
#define OWN_DIGIT(i) (item_id() * SHARE + (i))
#define EACH_OWN_DIGIT(i) _Pragma("unroll") for (uint i = 0; i < SHARE; i++) if (OWN_DIGIT(i) < DIGITS)

// A small value goes through local memory with its key. For a large one its index does.
#define CARRIES_VALUES (VALUE_BYTES <= 8)
#if CARRIES_VALUES
typedef value carried;
#else
typedef uint carried;
#endif

typedef struct {
	uint next[WARPS][DIGITS]; // each warp's count of a digit, and then where in the tile its next key of that digit goes
	uint moves[DIGITS];       // what takes a digit's keys from their places in the tile to those in dst
	union {
		elem keys[TILE];
#if VALUE_BYTES
		carried values[TILE];
#endif
	} sorted;
} Shared;

// count_all also clears the statuses for the first pass.
GROUP_KERNEL void count_all(CODEC, const uint n, const uint run, RESTRICT(const elem, keys), RESTRICT(uint, totals),
                            RESTRICT(uint, statuses)) {
	SEEK(keys);
	SEEK(totals);
	SEEK(statuses);
	__local uint histograms[PASSES * DIGITS];
	for (uint i = item_id(); i < PASSES * DIGITS; i += GROUP) {
		histograms[i] = 0;
	}
	SYNC();
	const uint end = min(n, (uint)(GROUP_ID(0) + 1) * run);
	for (uint tile = GROUP_ID(0) * run / TILE; tile * TILE < end; tile++) {
		const uint first = tile * TILE + item_id();
		elem mine[ITEMS]; // all the loads are under way before the first is needed
		EACH_ITEM(k) {
			mine[k] = keys[min(first + k * GROUP, end - 1)];
		}
		EACH_OWN_DIGIT(i) {
			statuses[(idx)tile * DIGITS + OWN_DIGIT(i)] = 0;
		}
		EACH_ITEM(k) {
			if (first + k * GROUP < end) {
#pragma unroll
				for (uint pass = 0; pass < PASSES; pass++) {
					atomic_inc(&histograms[pass * DIGITS + (uint)(WORD_OF(mine[k]) >> 8 * pass) % DIGITS]);
				}
			}
		}
	}
	SYNC();
	for (uint i = item_id(); i < PASSES * DIGITS; i += GROUP) {
		if (histograms[i] > 0) {
			atomic_add(&totals[i], histograms[i]);
		}
	}
}

// look_back returns where the earlier tiles' keys of a digit end, given that digit's status in the first tile.
uint look_back(__global uint *statuses, int tile) {
	for (uint sum = 0;;) {
		uint seen[LOOK_BACK];
#pragma unroll
		for (int i = 0; i < LOOK_BACK; i++) {
			seen[i] = observe(statuses + (idx)max(tile - 1 - i, 0) * DIGITS);
		}
#pragma unroll
		for (int i = 0; i < LOOK_BACK; i++) {
			if (seen[i] >= ENDED) {
				return sum + (seen[i] - ENDED);
			}
			if (seen[i] == 0) {
				break;
			}
			sum += seen[i] - 1;
			tile--;
		}
	}
}

// scan_digits sets before to the exclusive prefix sums of the counts of the work-items' digits.
PRIMITIVE void scan_digits(Scratch scratch, uint *before, const uint *counts) {
	uint sum = 0, total;
	EACH_OWN_DIGIT(i) {
		sum += counts[i];
	}
	sum = group_scan(scratch, sum, &total);
	EACH_OWN_DIGIT(i) {
		before[i] = sum;
		sum += counts[i];
	}
}

// place_of returns where in the tile a key goes. The lanes that have the same digit take neighbouring places.
PRIMITIVE uint place_of(Scratch scratch, __local uint *next, const uint digit) {
	const uint peers = warp_match(scratch, digit, 8), last = 31 - clz(peers);
	const uint up_to_me = count_lanes(peers << (31 - lane_id()));
	uint first = 0;
	if (lane_id() == last) {
		first = atomic_add(next + digit, up_to_me);
	}
	return warp_shuffle(scratch, first, last) + up_to_me - 1;
}

// ARRAY is RESTRICT for the kernel. Oclgrind cannot run an inlined function that has such parameters.
#define SWEEP_PARAMETERS(ARRAY) \
	CODEC, const uint n, const uint pass, BUFFER(uint, totals), BUFFER(uint, statuses), BUFFER(uint, next_statuses), \
	ARRAY(elem, dst), ARRAY(const elem, src), const int moves_keys, \
	ARRAY(value, dst_values), ARRAY(const value, src_values), const int numbers_values

// sweep_tile is compiled twice, since all tiles but the last are whole and need no bounds.
PRIMITIVE void sweep_tile(SWEEP_PARAMETERS(BUFFER), Scratch scratch, __local Shared *shared, const uint tile, const bool whole) {
	const uint shift = 8 * pass, len = whole ? TILE : n - tile * TILE;

	// A warp takes consecutive keys. What lies beyond the last key sorts last.
	const uint mine = warp_id() * WARP * ITEMS + lane_id();
	const idx first = (idx)tile * TILE + mine;
	elem keys[ITEMS];
#define EXISTS(k) (whole || mine + (k) * WARP < len)
#define DIGIT(k) (EXISTS(k) ? DIGIT_OF(keys[k]) : DIGITS - 1)
	EACH_ITEM(k) {
		keys[k] = EXISTS(k) ? src[src_offset + first + k * WARP] : 0;
	}
	EACH_ITEM(k) {
		atomic_inc(&shared->next[warp_id()][DIGIT(k)]);
	}
	SYNC();

	statuses += statuses_offset;
	__global uint *own_statuses = statuses + (idx)tile * DIGITS;
	uint counts[SHARE], starts[SHARE], dst_starts[SHARE];
	EACH_OWN_DIGIT(i) {
		counts[i] = 0;
#pragma unroll
		for (uint warp = 0; warp < WARPS; warp++) {
			counts[i] += shared->next[warp][OWN_DIGIT(i)];
		}
		if (tile > 0) {
			publish(own_statuses + OWN_DIGIT(i), counts[i] + 1);
		}
		next_statuses[next_statuses_offset + (idx)tile * DIGITS + OWN_DIGIT(i)] = 0;
	}
	if (tile == 0) {
		uint histogram[SHARE];
		EACH_OWN_DIGIT(i) {
			histogram[i] = totals[totals_offset + pass * DIGITS + OWN_DIGIT(i)];
		}
		scan_digits(scratch, dst_starts, histogram);
	}
	scan_digits(scratch, starts, counts);
	EACH_OWN_DIGIT(i) {
		uint place = starts[i];
#pragma unroll
		for (uint warp = 0; warp < WARPS; warp++) {
			const uint count = shared->next[warp][OWN_DIGIT(i)];
			shared->next[warp][OWN_DIGIT(i)] = place;
			place += count;
		}
	}
	SYNC();

	uint places[ITEMS];
	EACH_ITEM(k) {
		places[k] = place_of(scratch, shared->next[warp_id()], DIGIT(k));
		shared->sorted.keys[places[k]] = keys[k];
	}
#if VALUE_BYTES
	carried values[ITEMS];
	EACH_ITEM(k) {
#if !CARRIES_VALUES
		values[k] = first + k * WARP;
#else
		if (numbers_values) {
			values[k].units[0] = first + k * WARP;
		} else if (EXISTS(k)) {
			values[k] = src_values[src_values_offset + first + k * WARP];
		}
#endif
	}
#endif
	EACH_OWN_DIGIT(i) {
		if (tile > 0) {
			dst_starts[i] = look_back(statuses + OWN_DIGIT(i), tile);
		}
		publish(own_statuses + OWN_DIGIT(i), ENDED | (dst_starts[i] + counts[i]));
		shared->moves[OWN_DIGIT(i)] = dst_starts[i] - starts[i];
	}
	SYNC();

	uint to[ITEMS];
	SEEK(dst);
	EACH_ITEM(k) {
		const uint place = k * GROUP + item_id();
		const elem key = shared->sorted.keys[place];
		to[k] = shared->moves[DIGIT_OF(key)] + place;
		if ((whole || place < len) && (moves_keys || !VALUE_BYTES)) {
			dst[to[k]] = key;
		}
	}
#if VALUE_BYTES
	SYNC();
	EACH_ITEM(k) {
		shared->sorted.values[places[k]] = values[k];
	}
	SYNC();
	SEEK(dst_values);
	EACH_ITEM(k) {
		const uint place = k * GROUP + item_id();
		if (whole || place < len) {
#if CARRIES_VALUES
			dst_values[to[k]] = shared->sorted.values[place];
#else
			dst_values[to[k]] = src_values[src_values_offset + shared->sorted.values[place]];
#endif
		}
	}
#endif
}

#define VIEW(name) name, name##_offset
#define SWEEP_ARGUMENTS \
	magnitude, bias, last_nan, minus_zero, zero, flip, n, pass, VIEW(totals), VIEW(statuses), VIEW(next_statuses), \
	VIEW(dst), VIEW(src), moves_keys, VIEW(dst_values), VIEW(src_values), numbers_values

// sweep also clears the statuses for the next pass. For a permutation, the first pass numbers the values and the last
// need not move the keys.
GROUP_KERNEL void sweep(SWEEP_PARAMETERS(RESTRICT)) {
	DECLARE_SCRATCH(scratch);
	__local Shared shared;
	__local uint tile;
	if (item_id() == 0) {
		tile = atomic_inc(&totals[totals_offset + DRAWN + pass]);
	}
#pragma unroll
	for (uint digit = 0; digit < DIGITS; digit += WARP) {
		shared.next[warp_id()][digit + lane_id()] = 0;
	}
	SYNC();
	if (tile < n / TILE) {
		sweep_tile(SWEEP_ARGUMENTS, scratch, &shared, tile, true);
	} else {
		sweep_tile(SWEEP_ARGUMENTS, scratch, &shared, tile, false);
	}
}
