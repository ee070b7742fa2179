// A pass whose radix is a product of two to five small ones, compiled for that radix. As in pass_power.cl,
// work-items keep their points in registers and exchange them through local memory. A stage of radix r has RADIX / r
// butterflies, of which item t takes t, t + ITEMS, …. An item that runs out of them repeats the last, and stores
// nothing.
//
// The host defines RADIX, TILE, LINES_IN, LINES_OUT, TWIDDLED and CONVOLVES as for pass_power.cl, and:
//   STAGES  the stages' radices as hexadecimal digits, the first lowest
//   ITEMS   the work-items of a column
//   POINTS  the most points that one holds

#define STAGE(i) ((STAGES >> 4 * (i)) & 15)
#define LAST_STAGE (STAGE(4) ? STAGE(4) : STAGE(3) ? STAGE(3) : STAGE(2) ? STAGE(2) : STAGE(1))
#define PITCH (RADIX | 1)

// In a stage of radix r, an item's point p is number p % r of this butterfly, if the item holds so many.
#define BUTTERFLY(item, p, r) ((item) + (p) / (r) * ITEMS)
#define HOLDS(p, r) (BUTTERFLY(0, p, r) < RADIX / (r))

#define COS_7TH NUMBER(0.62348980185873353053)
#define SIN_7TH NUMBER(0.78183148246802980871)
#define COS_2_7THS NUMBER(-0.22252093395631440429)
#define SIN_2_7THS NUMBER(0.97492791218182360702)
#define COS_3_7THS NUMBER(-0.90096886790241912624)
#define SIN_3_7THS NUMBER(0.43388373911755812048)

void butterfly7(real2 *v) {
	const real2 s1 = v[1] + v[6], d1 = mul_neg_i(v[1] - v[6]);
	const real2 s2 = v[2] + v[5], d2 = mul_neg_i(v[2] - v[5]);
	const real2 s3 = v[3] + v[4], d3 = mul_neg_i(v[3] - v[4]);
	const real2 even1 = v[0] + COS_7TH * s1 + COS_2_7THS * s2 + COS_3_7THS * s3;
	const real2 even2 = v[0] + COS_2_7THS * s1 + COS_3_7THS * s2 + COS_7TH * s3;
	const real2 even3 = v[0] + COS_3_7THS * s1 + COS_7TH * s2 + COS_2_7THS * s3;
	const real2 odd1 = SIN_7TH * d1 + SIN_2_7THS * d2 + SIN_3_7THS * d3;
	const real2 odd2 = SIN_2_7THS * d1 - SIN_3_7THS * d2 - SIN_7TH * d3;
	const real2 odd3 = SIN_3_7THS * d1 - SIN_7TH * d2 + SIN_2_7THS * d3;
	v[0] += s1 + s2 + s3;
	v[1] = even1 + odd1;
	v[2] = even2 + odd2;
	v[3] = even3 + odd3;
	v[4] = even3 - odd3;
	v[5] = even2 - odd2;
	v[6] = even1 - odd1;
}

// Radices 6 and 10 have coprime factors, so Good and Thomas's order of the points needs no twiddles.

void butterfly6(real2 *v) {
	real2 even[3] = {v[0], v[2], v[4]}, odd[3] = {v[3], v[5], v[1]};
	butterfly3(even, 1);
	butterfly3(odd, 1);
#pragma unroll
	for (int k = 0; k < 6; k++) {
		v[k] = k % 2 == 0 ? even[k % 3] + odd[k % 3] : even[k % 3] - odd[k % 3];
	}
}

void butterfly10(real2 *v) {
	real2 even[5] = {v[0], v[2], v[4], v[6], v[8]}, odd[5] = {v[5], v[7], v[9], v[1], v[3]};
	butterfly5(even, 1);
	butterfly5(odd, 1);
#pragma unroll
	for (int k = 0; k < 10; k++) {
		v[k] = k % 2 == 0 ? even[k % 5] + odd[k % 5] : even[k % 5] - odd[k % 5];
	}
}

__attribute__((always_inline))
void butterflies(real2 *v, const int r) {
#pragma unroll
	for (int p = 0; p < POINTS; p++) {
		if (p % r == 0 && HOLDS(p, r)) {
			switch (r) {
			case 2: butterfly2(v + p, 1); break;
			case 3: butterfly3(v + p, 1); break;
			case 4: butterfly4(v + p, 1); break;
			case 5: butterfly5(v + p, 1); break;
			case 6: butterfly6(v + p); break;
			case 7: butterfly7(v + p); break;
			case 8: butterfly8(v + p, 1); break;
			default: butterfly10(v + p);
			}
		}
	}
}

// put writes the results of a stage that has merged r transforms of span points.
__attribute__((always_inline))
void put(__local real2 *column, const real2 *v, const uint item, const int r, const int span) {
#pragma unroll
	for (int p = 0; p < POINTS; p++) {
		const uint b = BUTTERFLY(item, p, r), k = b % span;
		if (HOLDS(p, r) && b < RADIX / r) {
			column[(b - k) * r + k + p % r * span] = v[p];
		}
	}
}

// stage reads an item's points from its column and merges r transforms of span points. Twiddle j of
// bin k is at j·span + k - 1, after those of the earlier stages.
__attribute__((always_inline))
void stage(real2 *v, __local const real2 *column, __global const real2 *twiddles, const uint item, const int r, const int span) {
#pragma unroll
	for (int p = 0; p < POINTS; p++) {
		if (HOLDS(p, r)) {
			const int b = min(BUTTERFLY(item, p, r), (uint)(RADIX / r - 1)), k = (uint)b % span, j = p % r;
			const real2 x = column[b + j * (RADIX / r)];
			v[p] = j == 0 || span == 1 ? x : mul(x, (twiddles + k)[j * span - 1]);
		}
	}
	butterflies(v, r);
}

// next_stage exchanges the results of a stage of radix r and the given span, and runs the one after it. After the last
// comes the first of another transform.
__attribute__((always_inline))
void next_stage(real2 *v, __local real2 *column, __global const real2 *twiddles, const uint item, const int r, const int span, const int next) {
	barrier(CLK_LOCAL_MEM_FENCE);
	put(column, v, item, r, span);
	barrier(CLK_LOCAL_MEM_FENCE);
	stage(v, column, twiddles, item, next, span * r < RADIX ? span * r : 1);
}

// later_stages runs all the stages but the first, whose results are in the column.
__attribute__((always_inline))
void later_stages(real2 *v, __local real2 *column, __global const real2 *twiddles, const uint item) {
	stage(v, column, twiddles, item, STAGE(1), STAGE(0));
#if STAGE(2)
	next_stage(v, column, twiddles, item, STAGE(1), STAGE(0), STAGE(2));
#endif
#if STAGE(3)
	next_stage(v, column, twiddles, item, STAGE(2), STAGE(0) * STAGE(1), STAGE(3));
#endif
#if STAGE(4)
	next_stage(v, column, twiddles, item, STAGE(3), STAGE(0) * STAGE(1) * STAGE(2), STAGE(4));
#endif
}

PASS_KERNEL void pass_mixed(PASS_PARAMETERS) {
	SEEK_PASS_PARAMETERS;
	__local real2 shared[TILE * PITCH];
	const uint id = get_local_id(0);
	const idx first = (idx)GROUP_ID(0) * TILE;
	real2 v[POINTS];

	// Items beyond the last column repeat it, and store nothing.
	const int in_column = COLUMN(LINES_IN), in_item = ITEM(LINES_IN);
	const idx in_line = min(first + in_column, lines - 1);
	const int bin = TWIDDLED ? bin_of(in_line, run, inner) : 0;
	const column_place from = place_of(in_line, LINES_IN ? 1 : columns, RADIX, inner, length, IN_STEP);
#pragma unroll
	for (int p = 0; p < POINTS; p++) {
		if (HOLDS(p, STAGE(0))) {
			const int apart = RADIX / STAGE(0), row = min(BUTTERFLY(in_item, p, STAGE(0)), apart - 1) + p % STAGE(0) * apart;
			const real2 x = POINT_IN(from, row);
			v[p] = TWIDDLED ? mul(x, root_of(coarse, fine, shift, bin * row)) : x;
		}
	}
	butterflies(v, STAGE(0));
	put(shared + in_column * PITCH, v, in_item, STAGE(0), 1);
	barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE); // dst may be src

	const int item = ITEM(LINES_OUT);
	__local real2 *column = shared + COLUMN(LINES_OUT) * PITCH;
	later_stages(v, column, twiddles, item);

#if CONVOLVES
#pragma unroll
	for (int p = 0; p < POINTS; p++) {
		if (HOLDS(p, LAST_STAGE)) {
			const int apart = RADIX / LAST_STAGE;
			v[p] = conjugate(mul(v[p], filter[min(BUTTERFLY(item, p, LAST_STAGE), apart - 1) + p % LAST_STAGE * apart]));
		}
	}
	next_stage(v, column, twiddles, item, LAST_STAGE, RADIX / LAST_STAGE, STAGE(0));
	barrier(CLK_LOCAL_MEM_FENCE);
	put(column, v, item, STAGE(0), 1);
	barrier(CLK_LOCAL_MEM_FENCE);
	later_stages(v, column, AGAIN(twiddles), item);
#elif OUT_STEP == UNTANGLE
	barrier(CLK_LOCAL_MEM_FENCE);
	put(column, v, item, LAST_STAGE, RADIX / LAST_STAGE);
	barrier(CLK_LOCAL_MEM_FENCE);
#endif

	const idx line = first + COLUMN(LINES_OUT);
	if (line < lines) {
		const column_place to = place_of(line, LINES_OUT ? 1 : run, RADIX, inner, length, OUT_STEP);
#pragma unroll
		for (int p = 0; p < POINTS; p++) {
			const int apart = RADIX / LAST_STAGE, b = BUTTERFLY(item, p, LAST_STAGE), row = b + p % LAST_STAGE * apart;
			if (HOLDS(p, LAST_STAGE) && b < apart) {
				if (OUT_STEP != UNTANGLE) {
					POINT_OUT(to, row, v[p]);
				} else if (2 * row <= RADIX) {
					BINS_OUT(to, row, v[p], column[row == 0 ? 0 : RADIX - row], weights[row]);
				}
			}
		}
	}
}
