// filter_small is built for one size of weights, and keeps a tile and its halo in registers. A work-item
// computes a vector of four adjacent elements in each of ROWS rows. It loads each row of the source
// once, as whole vectors, and adds it to every output row that it reaches. The host defines:
//   WIDTH, HEIGHT  the size of the weights
//   SEPARABLE      1 if the weights are a row and then a column, rather than a rectangle
//   CHANNELS, ROWS
//   ALIGNED        1 if every row of both images starts at a whole vector

#define LEFT (WIDTH / 2 * CHANNELS)
#define RIGHT ((WIDTH - 1) / 2 * CHANNELS)
#define LEAD ((LEFT + 3) / 4 * 4)             // elements loaded before the item's own
#define SPAN (LEAD + 4 + (RIGHT + 3) / 4 * 4) // and in all

typedef PASTE(ELEM, 4) elem4;
typedef PASTE(OUT, 4) out4;

INLINE float4 load4(__global const elem *p) {
	return convert_float4(ALIGNED ? *(__global const elem4 *)p : vload4(0, p));
}

INLINE void store4(__global OUT *p, const float *v) {
	const out4 four = (out4)(TO_OUT(v[0]), TO_OUT(v[1]), TO_OUT(v[2]), TO_OUT(v[3]));
	if (ALIGNED) {
		*(__global out4 *)p = four;
	} else {
		vstore4(four, 0, p);
	}
}

// across adds one row of weights times line to four sums.
INLINE void across(float *sums, const float *line, __global const float *weights) {
	#pragma unroll
	for (int j = 0; j < WIDTH; j++) {
		#pragma unroll
		for (int k = 0; k < 4; k++) {
			sums[k] = MAD(weights[j], line[LEAD - LEFT + j * CHANNELS + k], sums[k]);
		}
	}
}

// add_line adds row i of the tile and its halo to the sums of each output row that it reaches.
INLINE void add_line(float sums[ROWS][4], const float *line, const int i, __global const float *weights) {
	float filtered[4] = {0};
	if (SEPARABLE) {
		across(filtered, line, weights);
	}
	#pragma unroll
	for (int r = 0; r < ROWS; r++) {
		if (i < r || i >= r + HEIGHT) {
			continue;
		}
		if (SEPARABLE) {
			#pragma unroll
			for (int k = 0; k < 4; k++) {
				sums[r][k] = MAD(weights[WIDTH + i - r], filtered[k], sums[r][k]);
			}
		} else {
			across(sums[r], line, weights + (i - r) * WIDTH);
		}
	}
}

// The first of the rows of dst is row first of the image.
__kernel void filter_small(RESTRICT(OUT, dst), const int dst_stride, const int rows, RESTRICT(const elem, src),
		const shape s, const int first, RESTRICT(const float, weights)) {
	SEEK(dst);
	SEEK(src);
	SEEK(weights);
	const int e = get_global_id(0) * 4;
	const int y = get_global_id(1) * ROWS;
	const int length = s.width * CHANNELS;
	if (e >= length || y >= rows) {
		return;
	}
	const int left = e - LEAD;
	const int top = first + y - HEIGHT / 2;
	dst += (idx)y * dst_stride + e;

	float sums[ROWS][4] = {{0}}, line[SPAN];
	if (left >= 0 && left + SPAN <= length && top >= 0 && top + ROWS + HEIGHT - 1 <= s.height) {
		src += (idx)top * s.stride + left;
		#pragma unroll
		for (int i = 0; i < ROWS + HEIGHT - 1; i++) {
			#pragma unroll
			for (int k = 0; k < SPAN; k += 4) {
				const float4 four = load4(src + k);
				line[k] = four.x;
				line[k + 1] = four.y;
				line[k + 2] = four.z;
				line[k + 3] = four.w;
			}
			add_line(sums, line, i, weights);
			src += s.stride;
		}
	} else {
		int columns[SPAN];
		#pragma unroll
		for (int k = 0; k < SPAN; k++) {
			const int shifted = left + k + LEAD * CHANNELS; // not negative, so that division rounds down
			columns[k] = column_of(s, shifted / CHANNELS - LEAD, shifted % CHANNELS);
		}
		#pragma unroll 1
		for (int i = 0; i < ROWS + HEIGHT - 1; i++) {
			const int row = locate(top + i, s.height, s.border);
			#pragma unroll
			for (int k = 0; k < SPAN; k++) {
				line[k] = fetch(src, s, row, columns[k]);
			}
			add_line(sums, line, i, weights);
		}
	}

	#pragma unroll
	for (int r = 0; r < ROWS; r++) {
		if (y + r < rows && e + 4 <= length) {
			store4(dst, sums[r]);
		} else if (y + r < rows) {
			#pragma unroll
			for (int k = 0; k < 3; k++) {
				if (e + k < length) {
					dst[k] = TO_OUT(sums[r][k]);
				}
			}
		}
		dst += dst_stride;
	}
}
