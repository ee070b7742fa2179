// Convert and Lookup. A work-item takes one pixel in each of ROWS rows, so that it has several loads in flight.

#define ROWS 4

// convert_pixels scales src into the type and channels of dst. A new alpha is `opaque`.
__kernel void convert_pixels(RESTRICT(OUT, dst), const shape d, const int rows, RESTRICT(const elem, src), const shape s,
                             const float scale, const float opaque) {
	const int x = get_global_id(0), top = get_global_id(1) * ROWS;
	if (x >= d.width) {
		return;
	}
#pragma unroll
	for (int y = top; y < top + ROWS; y++) {
		if (y < rows) {
			__global const elem *in = src + src_offset + (idx)y * s.stride + x * s.channels;
			__global OUT *out = dst + dst_offset + (idx)y * d.stride + x * d.channels;
			const bool colour = s.channels >= 3;
			const float red = in[0], green = colour ? in[1] : red, blue = colour ? in[2] : red;
			const float alpha = s.channels & 1 ? opaque : scale * in[s.channels - 1];
			if (d.channels >= 3) {
				out[0] = TO_OUT(scale * red);
				out[1] = TO_OUT(scale * green);
				out[2] = TO_OUT(scale * blue);
			} else {
				out[0] = TO_OUT(scale * (colour ? 0.299f * red + 0.587f * green + 0.114f * blue : red));
			}
			if (!(d.channels & 1)) {
				out[d.channels - 1] = TO_OUT(alpha);
			}
		}
	}
}

// look_up takes one element, not one pixel, of each row. The channels' tables lie `apart` entries apart.
__kernel void look_up(RESTRICT(OUT, dst), const shape d, const int rows, RESTRICT(const elem, src), const shape s,
                      RESTRICT(const OUT, table), const int apart) {
	const int i = get_global_id(0), top = get_global_id(1) * ROWS;
	if (i >= s.width * s.channels) {
		return;
	}
	table += table_offset + i % s.channels * apart;
#pragma unroll
	for (int y = top; y < top + ROWS; y++) {
		if (y < rows) {
			dst[dst_offset + (idx)y * d.stride + i] = table[(int)src[src_offset + (idx)y * s.stride + i]];
		}
	}
}
