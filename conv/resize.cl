// Resize, in two passes through an image of floats whose rows are a whole number of float4s. A table gives each output's
// window, as its first source pixel and their number, and its weights, which lie `pitch` after the last output's.

#define ROWS 4 // that a work-item resamples horizontally, with each weight that it loads
#define RUN 64 // taps that are summed apart

// accumulate adds a run's sum to a total, by Kahan's method, so that a window of any length keeps 16 bits.
INLINE void accumulate(float4 *total, float4 *lost, const float4 run) {
	const float4 term = run - *lost, sum = *total + term;
	*lost = select((float4)0.0f, (sum - *total) - term, isfinite(sum));
	*total = sum;
}

// resize_across resamples `rows` rows of src into rows of n elements. A positive top limits the results.
__kernel void resize_across(RESTRICT(float, dst), const int dst_stride, const int n, const int rows, RESTRICT(const elem, src),
                            const shape s, RESTRICT(const int, windows), RESTRICT(const float, weights), const int pitch,
                            const float top) {
	const int i = get_global_id(0), y = get_global_id(1) * ROWS;
	if (i >= dst_stride || y >= rows) {
		return;
	}
	const int x = min(i, n - 1) / s.channels, c = min(i, n - 1) - x * s.channels; // the padding repeats the last element
	const int first = windows[windows_offset + 2 * x], count = windows[windows_offset + 2 * x + 1];
	weights += weights_offset + (idx)x * pitch;
	src += src_offset + (idx)y * s.stride + first * s.channels + c;
	const int last = rows - 1 - y;
	__global const elem *second = src + (idx)min(1, last) * s.stride, *third = src + (idx)min(2, last) * s.stride,
	                    *fourth = src + (idx)min(3, last) * s.stride;

	float4 total = 0.0f, lost = 0.0f;
	for (int start = 0; start < count; start += RUN) {
		float4 run = 0.0f;
		for (int k = start, end = min(start + RUN, count); k < end; k++) {
			const int at = k * s.channels;
			run = MAD((float4)weights[k], (float4)((float)src[at], (float)second[at], (float)third[at], (float)fourth[at]), run);
		}
		accumulate(&total, &lost, run);
	}
	if (top > 0.0f) {
		total = clamp(total, 0.0f, top);
	}
	dst += dst_offset + (idx)y * dst_stride + i;
	const float results[ROWS] = {total.x, total.y, total.z, total.w};
#pragma unroll
	for (int r = 0; r < ROWS; r++) {
		if (r <= last) {
			dst[(idx)r * dst_stride] = results[r];
		}
	}
}

// resize_down makes `rows` rows of n elements, four to a work-item. src starts at row `origin` of the source.
__kernel void resize_down(RESTRICT(OUT, dst), const int dst_stride, const int n, const int rows, RESTRICT(const float4, src),
                          const int origin, RESTRICT(const int, windows), RESTRICT(const float, weights), const int pitch) {
	const int i = get_global_id(0), y = get_global_id(1), quads = (n + 3) / 4;
	if (i >= quads || y >= rows) {
		return;
	}
	const int first = windows[windows_offset + 2 * y], count = windows[windows_offset + 2 * y + 1];
	weights += weights_offset + (idx)y * pitch;
	src += src_offset + (idx)(first - origin) * quads + i;

	float4 total = 0.0f, lost = 0.0f;
	for (int start = 0; start < count; start += RUN) {
		float4 run = 0.0f;
		for (int k = start, end = min(start + RUN, count); k < end; k++) {
			run = MAD((float4)weights[k], src[(idx)k * quads], run);
		}
		accumulate(&total, &lost, run);
	}
	dst += dst_offset + (idx)y * dst_stride + 4 * i;
	const float results[4] = {total.x, total.y, total.z, total.w};
#pragma unroll
	for (int k = 0; k < 4; k++) {
		if (4 * i + k < n) {
			dst[k] = TO_OUT(results[k]);
		}
	}
}

// resize_nearest copies a pixel from the listed column and row.
__kernel void resize_nearest(RESTRICT(elem, dst), const shape d, const int rows, RESTRICT(const elem, src), const shape s,
                             RESTRICT(const int, xs), RESTRICT(const int, ys)) {
	const int x = get_global_id(0), y = get_global_id(1);
	if (x >= d.width || y >= rows) {
		return;
	}
	src += src_offset + (idx)ys[ys_offset + y] * s.stride + xs[xs_offset + x] * s.channels;
	dst += dst_offset + (idx)y * d.stride + x * d.channels;
	for (int c = 0; c < d.channels; c++) {
		dst[c] = src[c];
	}
}
