// Frames, power and the convolver's steps. They follow pointwise.cl.

__kernel void power(const idx count, RESTRICT(real, dst), RESTRICT(const real2, spectrum)) {
	ITEM_OR_RETURN(i);
	const real2 z = spectrum[spectrum_offset + i];
	dst[dst_offset + i] = MAD(z.x, z.x, z.y * z.y);
}

// window_frames makes frames of `length`, whose first `weights` samples come from the signal.
__kernel void window_frames(const idx count, RESTRICT(real, frames), BUFFER(const real, signal), BUFFER(const real, window),
                            const int length, const int weights, const idx hop) {
	ITEM_OR_RETURN(i);
	const idx frame = quotient(i, length), k = i - frame * length;
	frames[frames_offset + i] = k < weights ? window[window_offset + k] * signal[signal_offset + frame * hop + k] : 0;
}

// gather_frames cuts frames from a stream, from `start` on. The stream is `overlap` samples of past, n of src, and zeros.
__kernel void gather_frames(const idx count, RESTRICT(real, frames), RESTRICT(const real, past), const int overlap,
                            RESTRICT(const real, src), const idx n, const idx start, const idx length, const int hop) {
	ITEM_OR_RETURN(i);
	const idx frame = quotient(i, length), at = start + frame * hop + (i - frame * length);
	frames[frames_offset + i] = at < overlap ? past[past_offset + at] : at - overlap < n ? src[src_offset + at - overlap] : 0;
}

// join_frames drops the overlap at the start of each frame.
__kernel void join_frames(const idx count, RESTRICT(real, dst), RESTRICT(const real, frames), const int overlap, const int hop) {
	ITEM_OR_RETURN(i);
	dst[dst_offset + i] = frames[frames_offset + i + (quotient(i, hop) + 1) * overlap];
}

#define RUN 128 // products that are summed apart, so that the rounding error grows slowly

// convolve_directly gives each of n outputs to 2^shift neighbouring work-items, which take the taps in turn.
__kernel void convolve_directly(const idx n, RESTRICT(real, dst), RESTRICT(const real, samples), RESTRICT(const real, taps),
                                const int count, const int shift, __local real *sums) {
	const idx i = get_global_id(0) >> shift;
	const int share = 1 << shift, item = get_local_id(0), part = item & (share - 1);
	real sum = 0;
	for (int k = part; k < count && i < n;) {
		real run = 0;
		for (const int end = min(k + RUN * share, count); k < end; k += share) {
			run = MAD(taps[taps_offset + k], samples[samples_offset + i - k], run);
		}
		sum += run;
	}
	for (int distance = share / 2; distance > 0; distance /= 2) {
		if (part < 2 * distance) {
			sums[item] = sum;
		}
		barrier(CLK_LOCAL_MEM_FENCE);
		if (part < distance) {
			sum += sums[item + distance];
		}
		barrier(CLK_LOCAL_MEM_FENCE);
	}
	if (part == 0 && i < n) {
		dst[dst_offset + i] = sum;
	}
}
