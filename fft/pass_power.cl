// A pass whose radix is a power of two up to 16384, compiled for that radix. Each work-item keeps
// 16 points in registers through up to four stages, and exchanges them through local memory in between.
// In every stage item t holds points t, t + ITEMS, … of its column.
//
// The host defines:
//   RADIX     the points in a column
//   TILE      the columns of a work-group
//   LINES_IN  1 if a column is contiguous in src
//   LINES_OUT 1 if it is in dst
//   TWIDDLED  1 if earlier passes have run
//   IN_PARTS  1 if local memory holds only the real or the imaginary parts at a time
//   CONVOLVES 1 if the pass is a whole axis, and goes on to multiply by the filter and transform back

#define POINTS (RADIX < 16 ? RADIX : 16)
#define ITEMS (RADIX / POINTS)
#define SECOND (ITEMS < 16 ? ITEMS : 16) // the radices of the later stages
#define THIRD (ITEMS < 256 ? ITEMS / SECOND : 16)
#define FOURTH (ITEMS / SECOND / THIRD)

// The few items of a short contiguous column would use small parts of cache lines. So the group moves its whole tile
// in the order of memory, through local memory.
#define SHORT_IN (ITEMS < 8 && LINES_IN)
#define SHORT_OUT (ITEMS < 8 && LINES_OUT)

// Padding after every 16 points, and an odd pitch, avoid bank conflicts in strided accesses.
#define PLACE(i) ((i) + ((i) >> 4))
#define PITCH (PLACE(RADIX) | 1)

void butterfly16(real2 *v) {
	const real2 root1 = (real2)(COS_16TH, -SIN_16TH), root3 = (real2)(SIN_16TH, -COS_16TH);
#pragma unroll
	for (int j = 0; j < 4; j++) {
		butterfly4(v + j, 4);
	}
	real2 t[16] = {
		v[0],  v[1],              v[2],                        v[3],
		v[4],  mul(v[5], root1),  mul_root8(v[6]),             mul(v[7], root3),
		v[8],  mul_root8(v[9]),   mul_neg_i(v[10]),            mul_neg_i(mul_root8(v[11])),
		v[12], mul(v[13], root3), mul_neg_i(mul_root8(v[14])), mul(v[15], -root1),
	};
#pragma unroll
	for (int k = 0; k < 4; k++) {
		butterfly4(t + 4 * k, 1);
#pragma unroll
		for (int j = 0; j < 4; j++) {
			v[k + 4 * j] = t[4 * k + j];
		}
	}
}

#if IN_PARTS
typedef real exchanged;
#define FIRST_PART(z) (z).x
#else
typedef real2 exchanged;
#define FIRST_PART(z) (z)
#endif

// exchange writes an item's points to to[0], to[step], …, and reads those of its next stage from column.
__attribute__((always_inline))
void exchange(real2 *v, __local exchanged *to, const int step, __local const exchanged *column, const int item) {
#pragma unroll
	for (int p = 0; p < POINTS; p++) {
		to[p * step] = FIRST_PART(v[p]);
	}
	barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE); // dst may be src
#pragma unroll
	for (int p = 0; p < POINTS; p++) {
		FIRST_PART(v[p]) = column[PLACE(item + p * ITEMS)];
	}
#if IN_PARTS
	barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
	for (int p = 0; p < POINTS; p++) {
		to[p * step] = v[p].y;
	}
	barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
	for (int p = 0; p < POINTS; p++) {
		v[p].y = column[PLACE(item + p * ITEMS)];
	}
#endif
}

// stage merges r transforms of span points. Twiddle j of bin k is at (j-1)·span + k.
__attribute__((always_inline))
void stage(real2 *v, __global const real2 *twiddles, const int item, const int r, const int span) {
	const int butterflies = POINTS / r;
#pragma unroll
	for (int p = 0; p < POINTS; p++) {
		const int j = p / butterflies, k = (item + p % butterflies * ITEMS) & (span - 1);
		if (j > 0 && span > 1) {
			v[p] = mul(v[p], twiddles[(j - 1) * span + k]);
		}
	}
#pragma unroll
	for (int b = 0; b < POINTS / 2; b++) {
		if (b < butterflies) {
			switch (r) {
			case 2: butterfly2(v + b, butterflies); break;
			case 4: butterfly4(v + b, butterflies); break;
			case 8: butterfly8(v + b, butterflies); break;
			default: butterfly16(v);
			}
		}
	}
}

// transform takes an item's points through all the stages. Its first exchange may move it to another column and place.
__attribute__((always_inline))
void transform(real2 *v, __local exchanged *in_column, const int in_item, __local exchanged *column, const int item, __global const real2 *twiddles) {
	stage(v, twiddles, item, POINTS, 1);
#if SECOND > 1 // with one item for a column there is no other
	exchange(v, in_column + PLACE(in_item * POINTS), 1, column, item);
	stage(v, twiddles, item, SECOND, 16);
#endif
#if THIRD > 1
	barrier(CLK_LOCAL_MEM_FENCE);
	exchange(v, column + PLACE((item >> 4) * 256) + (item & 15), PLACE(16), column, item);
	stage(v, twiddles + 15 * 16, item, THIRD, 256);
#endif
#if FOURTH > 1
	barrier(CLK_LOCAL_MEM_FENCE);
	exchange(v, column + PLACE((item >> 8) * 4096 + (item & 255)), PLACE(256), column, item);
	stage(v, twiddles + 15 * (16 + 256), item, FOURTH, 4096);
#endif
}

// place_of_line is place_of for a contiguous column, counted in 32 bits from the first of its tile.
__attribute__((always_inline))
column_place place_of_line(const idx first, const uint column, const int length, const int step) {
	column_place p = place_of(first, 1, RADIX, 1, length, step);
	p.start += column * (uint)place_of(1, 1, RADIX, 1, length, step).start;
	return p;
}

PASS_KERNEL void pass_power(PASS_PARAMETERS) {
	SEEK_PASS_PARAMETERS;
	__local real2 memory[IN_PARTS ? (TILE * PITCH + 1) / 2 : TILE * PITCH];
	__local exchanged *shared = (__local exchanged *)memory;
	const uint id = get_local_id(0);
	const idx first = (idx)GROUP_ID(0) * TILE;
	real2 v[POINTS];

	// Items beyond the last column repeat it, and store nothing.
	const int in_column = COLUMN(LINES_IN), in_item = ITEM(LINES_IN);
	const idx in_line = min(first + in_column, lines - 1);
	const uint in_tile = min(lines - first, (idx)TILE);
#if SHORT_IN
#pragma unroll
	for (int p = 0; p < POINTS; p++) {
		const uint i = id + p * TILE * ITEMS;
		const column_place from = place_of_line(first, min(i / RADIX, in_tile - 1), length, IN_STEP);
		memory[i / RADIX * PITCH + PLACE(i % RADIX)] = POINT_IN(from, i % RADIX);
	}
	barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE); // dst may be src
#pragma unroll
	for (int p = 0; p < POINTS; p++) {
		v[p] = memory[in_column * PITCH + PLACE(in_item + p * ITEMS)];
	}
	barrier(CLK_LOCAL_MEM_FENCE);
#else
	const column_place from = place_of(in_line, LINES_IN ? 1 : columns, RADIX, inner, length, IN_STEP);
#pragma unroll
	for (int p = 0; p < POINTS; p++) {
		v[p] = POINT_IN(from, in_item + p * ITEMS);
	}
#if ITEMS == 1 // no exchange follows, and dst may be src
	barrier(CLK_GLOBAL_MEM_FENCE);
#endif
#endif

#if TWIDDLED
	// The twiddle of a point is the item's own root times one that the whole column shares.
	__local real2 steps[POINTS * TILE];
	const int bin = bin_of(in_line, run, inner);
	for (int p = in_item; p < POINTS; p += ITEMS) {
		steps[p * TILE + in_column] = root_of(coarse, fine, shift, bin * p * ITEMS);
	}
	const real2 own = root_of(coarse, fine, shift, bin * in_item);
	barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
	for (int p = 0; p < POINTS; p++) {
		v[p] = mul(v[p], mul(own, steps[p * TILE + in_column]));
	}
#endif

	const int item = ITEM(LINES_OUT);
	__local exchanged *column = shared + COLUMN(LINES_OUT) * PITCH;
	transform(v, shared + in_column * PITCH, in_item, column, item, twiddles);

#if CONVOLVES // the inverse transform is the conjugate of that of the conjugate, and the CHIRP step conjugates
#pragma unroll
	for (int p = 0; p < POINTS; p++) {
		v[p] = conjugate(mul(v[p], filter[item + p * ITEMS]));
	}
	barrier(CLK_LOCAL_MEM_FENCE);
	transform(v, column, item, column, item, AGAIN(twiddles));
#elif OUT_STEP == UNTANGLE && !SHORT_OUT // an item keeps its points of the first half, and fetches their mirror images
	__local real2 *second_half = memory + COLUMN(LINES_OUT) * (RADIX / 2 | 1);
	barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
	for (int p = 0; p < POINTS / 2; p++) {
		second_half[item + p * ITEMS] = v[POINTS / 2 + p];
	}
	real2 untangling[POINTS / 2];
#pragma unroll
	for (int p = 0; p < POINTS / 2; p++) {
		untangling[p] = weights[item + p * ITEMS];
	}
	barrier(CLK_LOCAL_MEM_FENCE);
#endif

#if SHORT_OUT
	barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
	for (int p = 0; p < POINTS; p++) {
		column[PLACE(item + p * ITEMS)] = v[p];
	}
	barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
	for (int p = 0; p < POINTS; p++) {
		const uint i = id + p * TILE * ITEMS, row = i % RADIX;
		const column_place to = place_of_line(first, i / RADIX, length, OUT_STEP);
		column = memory + i / RADIX * PITCH;
		const real2 point = column[PLACE(row)], mirror = column[PLACE((RADIX - row) % RADIX)];
		if (i / RADIX < in_tile) {
			if (OUT_STEP != UNTANGLE) {
				POINT_OUT(to, row, point);
			} else if (row <= RADIX / 2) {
				BINS_OUT(to, row, point, mirror, weights[row]);
			}
		}
	}
#else
	const idx line = first + COLUMN(LINES_OUT);
	if (line < lines) {
		const column_place to = place_of(line, LINES_OUT ? 1 : run, RADIX, inner, length, OUT_STEP);
#pragma unroll
		for (int p = 0; p < POINTS; p++) {
			const int row = item + p * ITEMS;
#if OUT_STEP == UNTANGLE
			if (p < POINTS / 2) {
				BINS_OUT(to, row, v[p], second_half[(RADIX / 2 - row) % (RADIX / 2)], untangling[p]);
			} else if (p == POINTS / 2 && item == 0) {
				BINS_OUT(to, row, v[p], v[p], weights[row]);
			}
#else
			POINT_OUT(to, row, v[p]);
#endif
		}
	}
#endif
}
