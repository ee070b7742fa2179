// A pass whose radix is a power of two from 32 to 4096, compiled for that radix. Each work-item keeps
// 16 points in registers through two or three stages, and exchanges them through local memory in between.
// In every stage item t holds points t, t + ITEMS, … of its column.
//
// The host defines:
//   RADIX     the points in a column
//   TILE      the columns of a work-group
//   LINES_IN  1 if a column is contiguous in src
//   LINES_OUT 1 if it is in dst
//   TWIDDLED  1 if earlier passes have run
//   IN_PARTS  1 if local memory holds only the real or the imaginary parts at a time

#define POINTS 16
#define ITEMS (RADIX / POINTS)
#define SECOND (RADIX < 256 ? RADIX / 16 : 16) // the radices of the later stages
#define THIRD (RADIX / 16 / SECOND)

// Padding after every 16 points, and an odd pitch, avoid bank conflicts in strided accesses.
#define PLACE(i) ((i) + ((i) >> 4))
#define PITCH (PLACE(RADIX) | 1)

void butterfly16(real2 *v) {
	const real2 root1 = (real2)(COS_16TH, -SIN_16TH), root3 = (real2)(SIN_16TH, -COS_16TH);
#pragma unroll
	for (int j = 0; j < 4; j++) {
		butterfly4(v + j, 4);
	}
	real2 t[POINTS] = {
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

// trade writes an item's points to to[0], to[step], …, and reads those of its next stage from column.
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
		if (j > 0) {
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

__kernel void pass_power(PASS_PARAMETERS) {
	SEEK_PASS_PARAMETERS;
	__local exchanged shared[TILE * PITCH];
	const uint id = get_local_id(0);
	const idx first = (idx)GROUP_ID(0) * TILE;
	real2 v[POINTS];

	// Items beyond the last column repeat it, and store nothing.
	const int in_column = COLUMN(LINES_IN), in_item = ITEM(LINES_IN);
	const idx in_line = min(first + in_column, lines - 1), in_step = LINES_IN ? 1 : columns;
	src += (LINES_IN ? in_line * RADIX : start_of(in_line, columns, RADIX)) + in_item * in_step;
#pragma unroll
	for (int p = 0; p < POINTS; p++) {
		v[p] = src[p * ITEMS * in_step] * (real2)(1, sign);
	}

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

	butterfly16(v);
	const int item = ITEM(LINES_OUT);
	__local exchanged *column = shared + COLUMN(LINES_OUT) * PITCH;
	exchange(v, shared + in_column * PITCH + PLACE(in_item * POINTS), 1, column, item);
	stage(v, twiddles, item, SECOND, 16);

#if THIRD > 1
	barrier(CLK_LOCAL_MEM_FENCE);
	exchange(v, column + PLACE((item >> 4) * 256) + (item & 15), PLACE(16), column, item);
	stage(v, twiddles + 15 * 16, item, THIRD, 256);
#endif

	const idx line = first + COLUMN(LINES_OUT), out_step = LINES_OUT ? 1 : run;
	if (line < lines) {
		dst += (LINES_OUT ? line * RADIX : start_of(line, run, RADIX)) + item * out_step;
#pragma unroll
		for (int p = 0; p < POINTS; p++) {
			dst[p * ITEMS * out_step] = v[p] * gain;
		}
	}
}
