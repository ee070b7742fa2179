// A neighbour's weight is 2^(falloff·r² - (scale·d)²). The host defines:
//   CHANNELS
//   SHRINK_BITS                     pixels are divided by 2 to this power meanwhile, so that nothing overflows
//   NATIVE_EXP                      1 if native_exp2 is known to be accurate
//   RADIUS, GROUP_X, GROUP_Y, ROWS  for bilateral_tiled alone

#if NATIVE_EXP
#define EXP2 native_exp2
#else
#define EXP2 exp2
#endif

#define GROW ((float)(1 << SHRINK_BITS))
#define SHRINK (1.0f / GROW)

// A mean accumulates a weighted mean. It sums differences from the centre, so that a flat region stays exactly as it
// is.
typedef struct {
	float centre[CHANNELS], pull[CHANNELS], weight;
} mean;

INLINE void begin_mean(mean *m, const float *centre) {
	#pragma unroll
	for (int c = 0; c < CHANNELS; c++) {
		m->centre[c] = centre[c];
		m->pull[c] = 0;
	}
	m->weight = 1;
}

INLINE void add_neighbour(mean *m, const float *pixel, const float nearness, const float scale) {
	float distance = fabs(pixel[0] - m->centre[0]);
	#pragma unroll
	for (int c = 1; c < CHANNELS; c++) {
		distance += fabs(pixel[c] - m->centre[c]);
	}
	distance *= scale;
	const float weight = EXP2(MAD(-distance, distance, nearness));
	m->weight += weight;
	#pragma unroll
	for (int c = 0; c < CHANNELS; c++) {
		m->pull[c] = MAD(weight, pixel[c] - m->centre[c], m->pull[c]);
	}
}

INLINE void store_mean(__global OUT *dst, const mean *m) {
	const float share = 1 / m->weight;
	float means[CHANNELS];
	bool finite = true;
	#pragma unroll
	for (int c = 0; c < CHANNELS; c++) {
		means[c] = MAD(m->pull[c], share, m->centre[c]);
		finite &= !OUT_IS_FLOAT || isfinite(means[c]);
	}
	#pragma unroll
	for (int c = 0; c < CHANNELS; c++) {
		dst[c] = TO_OUT(finite ? GROW * means[c] : NAN);
	}
}

INLINE void fetch_pixel(float *pixel, __global const elem *src, const shape s, const int x, const int y) {
	const int row = locate(y, s.height, s.border);
	const int column = column_of(s, x, 0);
	#pragma unroll
	for (int c = 0; c < CHANNELS; c++) {
		pixel[c] = column < 0 ? 0.0f : SHRINK * fetch(src, s, row, column + c);
	}
}

#ifndef RADIUS

// bilateral takes any radius, with a work-item for each pixel. The first of the rows of dst is row first of the image.
__kernel void bilateral(RESTRICT(OUT, dst), const int dst_stride, const int rows, RESTRICT(const elem, src),
		const shape s, const int first, const float falloff, const float scale, const int radius) {
	SEEK(dst);
	SEEK(src);
	const int x = get_global_id(0);
	const int y = get_global_id(1);
	if (x >= s.width || y >= rows) {
		return;
	}
	float pixel[CHANNELS];
	mean m;
	fetch_pixel(pixel, src, s, x, first + y);
	begin_mean(&m, pixel);
	for (int dy = -radius; dy <= radius; dy++) {
		for (int dx = -radius; dx <= radius; dx++) {
			const int r2 = dx * dx + dy * dy;
			if (r2 > 0 && r2 <= radius * radius) {
				fetch_pixel(pixel, src, s, x + dx, first + y + dy);
				add_neighbour(&m, pixel, falloff * r2, scale);
			}
		}
	}
	store_mean(dst + (idx)y * dst_stride + x * CHANNELS, &m);
}

#else

#define TILE_X (GROUP_X + 2 * RADIUS)
#define TILE_Y (GROUP_Y * ROWS + 2 * RADIUS)

// When the loop is unrolled, the disc's shape and its spatial weights are constants. A large disc would not fit the
// instruction cache.
#if RADIUS <= 5
#define UNROLL_DISC _Pragma("unroll")
#else
#define UNROLL_DISC _Pragma("unroll 1")
#endif

INLINE void tile_pixel(float *pixel, __local const float *tile, const int x, const int y) {
	#pragma unroll
	for (int c = 0; c < CHANNELS; c++) {
		pixel[c] = tile[(y * TILE_X + x) * CHANNELS + c];
	}
}

// bilateral_tiled loads a group's tile and its halo into local memory, as floats. A work-item then
// computes ROWS pixels of a column, so that each pixel that it reads serves several discs.
__kernel __attribute__((reqd_work_group_size(GROUP_X, GROUP_Y, 1)))
void bilateral_tiled(RESTRICT(OUT, dst), const int dst_stride, const int rows, RESTRICT(const elem, src),
		const shape s, const int first, const float falloff, const float scale) {
	SEEK(dst);
	SEEK(src);
	__local float tile[TILE_Y * TILE_X * CHANNELS];
	const int left = (int)GROUP_ID(0) * GROUP_X - RADIUS;
	const int top = first + (int)GROUP_ID(1) * GROUP_Y * ROWS - RADIUS;
	const uint item = get_local_id(1) * GROUP_X + get_local_id(0);
	if (left >= 0 && left + TILE_X <= s.width && top >= 0 && top + TILE_Y <= s.height) {
		__global const elem *corner = src + (idx)top * s.stride + left * CHANNELS;
		#pragma unroll 8
		for (uint i = item; i < TILE_Y * TILE_X * CHANNELS; i += GROUP_X * GROUP_Y) {
			tile[i] = SHRINK * corner[(idx)(i / (TILE_X * CHANNELS)) * s.stride + i % (TILE_X * CHANNELS)];
		}
	} else {
		for (uint i = item; i < TILE_Y * TILE_X * CHANNELS; i += GROUP_X * GROUP_Y) {
			const int row = locate(top + (int)(i / (TILE_X * CHANNELS)), s.height, s.border);
			tile[i] = SHRINK * fetch(src, s, row, column_of(s, left + (int)(i / CHANNELS % TILE_X), i % CHANNELS));
		}
	}
	barrier(CLK_LOCAL_MEM_FENCE);

	__local const float *own = tile + ((get_local_id(1) * ROWS + RADIUS) * TILE_X + get_local_id(0) + RADIUS) * CHANNELS;
	float pixel[CHANNELS];
	mean means[ROWS];
	#pragma unroll
	for (int r = 0; r < ROWS; r++) {
		tile_pixel(pixel, own, 0, r);
		begin_mean(&means[r], pixel);
	}
	UNROLL_DISC
	for (int i = -RADIUS; i < ROWS + RADIUS; i++) {
		UNROLL_DISC
		for (int dx = -RADIUS; dx <= RADIUS; dx++) {
			tile_pixel(pixel, own, dx, i);
			#pragma unroll
			for (int r = 0; r < ROWS; r++) {
				const int r2 = dx * dx + (i - r) * (i - r);
				if (r2 > 0 && r2 <= RADIUS * RADIUS) {
					add_neighbour(&means[r], pixel, falloff * r2, scale);
				}
			}
		}
	}

	const int x = get_global_id(0);
	const int y = get_global_id(1) * ROWS;
	#pragma unroll
	for (int r = 0; r < ROWS; r++) {
		if (x < s.width && y + r < rows) {
			store_mean(dst + (idx)(y + r) * dst_stride + x * CHANNELS, &means[r]);
		}
	}
}

#endif
