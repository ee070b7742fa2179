// A box is two passes of means along lines, first down the columns and then along the rows.
//
// A work-item owns a run of outputs on one line, as many as the window is long. Each of their windows
// is a suffix of the run's first window and a prefix of what follows it (van Herk, 1992). So an output
// costs three additions at any radius, and since nothing is subtracted, a NaN or a huge value affects
// only the windows that hold it.

#if OUT_IS_FLOAT
// Terms are shrunk by a power of two, so that a sum of the largest floats stays finite.
typedef float total;
#define SHRINK(size) ldexp(1.0f, clz(size) - 32)
#define COLUMN_MEAN mean_of
#define ROW_MEAN mean_of

// A GPU's division may be off by 2.5 ulp, which would take a mean of the largest floats to infinity.
INLINE float mean_of(const float sum, const float size) {
	return isfinite(sum) ? fmin(fmax(sum / size, -MAXFLOAT), MAXFLOAT) : sum;
}
#else
// Integer sums are exact. Between the passes a mean is held in quarters of a level.
typedef uint total;
#define SHRINK(size) 1
#define COLUMN_MEAN(sum, size) ((4 * (sum) + (size) / 2) / (size))
#define ROW_MEAN(sum, size) (((sum) + 2 * (size)) / (4 * (size)))
#endif

INLINE total down_at(__global const elem *column, const shape s, const int y) {
	const int row = locate(y, s.height, s.border);
	return row < 0 ? 0 : column[(idx)row * s.stride];
}

// box_down writes the columns' means for some rows, from row first of the image on.
__kernel void box_down(RESTRICT(total, means), const int rows, RESTRICT(const elem, src), const shape s,
		const int first, const int radius) {
	SEEK(means);
	SEEK(src);
	const int size = 2 * radius + 1;
	const int length = s.width * s.channels;
	const int e = get_global_id(0);
	const int y = get_global_id(1) * size;
	if (e >= length || y >= rows) {
		return;
	}
	const int run = min(size, rows - y);
	means += (idx)y * length + e;

	const total shrink = SHRINK(size);
	total suffix = 0, prefix = 0;
	for (int i = size - 1; i >= 0; i--) {
		suffix += shrink * down_at(src + e, s, first + y + i - radius);
		if (i < run) {
			means[(idx)i * length] = suffix;
		}
	}
	for (int i = 0; i < run; i++) {
		means[(idx)i * length] = COLUMN_MEAN(means[(idx)i * length] + prefix, shrink * size);
		prefix += shrink * down_at(src + e, s, first + y + i + radius + 1);
	}
}

INLINE total across_at(__global const total *row, const shape s, const int x, const int c) {
	const int column = column_of(s, x, c);
	return column < 0 ? 0 : row[column];
}

// box_across finishes those rows. It keeps the suffixes in temp, which is as large as means.
__kernel void box_across(RESTRICT(OUT, dst), const int dst_stride, const int rows, RESTRICT(const total, means),
		RESTRICT(total, temp), const shape s, const int radius) {
	SEEK(dst);
	SEEK(means);
	SEEK(temp);
	const int size = 2 * radius + 1;
	const int x = (int)get_global_id(0) / s.channels * size;
	const int c = (int)get_global_id(0) % s.channels;
	const int y = get_global_id(1);
	if (x >= s.width || y >= rows) {
		return;
	}
	const int run = min(size, s.width - x);
	means += (idx)y * s.width * s.channels;
	temp += ((idx)y * s.width + x) * s.channels + c;
	dst += (idx)y * dst_stride + x * s.channels + c;

	const total shrink = SHRINK(size);
	total suffix = 0, prefix = 0;
	for (int i = size - 1; i >= 0; i--) {
		suffix += shrink * across_at(means, s, x + i - radius, c);
		if (i < run) {
			temp[i * s.channels] = suffix;
		}
	}
	for (int i = 0; i < run; i++) {
		dst[i * s.channels] = ROW_MEAN(temp[i * s.channels] + prefix, shrink * size);
		prefix += shrink * across_at(means, s, x + i + radius + 1, c);
	}
}
