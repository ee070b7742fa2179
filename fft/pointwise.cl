// The passes that take one work-item for each element: products, and the steps on either side of a real
// transform. Each kernel runs count items.

#define ITEM_OR_RETURN(i)           \
	const idx i = get_global_id(0); \
	if (i >= count) {               \
		return;                     \
	}

// multiply sets dst to x·y, repeating y.
__kernel void multiply(const idx count, BUFFER(real2, dst), BUFFER(const real2, x), BUFFER(const real2, y), const idx period) {
	ITEM_OR_RETURN(i);
	dst[dst_offset + i] = mul(x[x_offset + i], y[y_offset + (i < period ? i : i % period)]);
}

__kernel void scale(const idx count, PAIRS(real2, dst), PAIRS(const real2, src), const real factor) {
	ITEM_OR_RETURN(i);
	SEEK_PAIRS(dst);
	SEEK_PAIRS(src);
	dst[i] = factor * src[i];
}

// An element_index is an element's position in an array of blocks, each of n rows of inner elements.
typedef struct {
	idx block, column;
	int row;
} element_index;

element_index element_index_of(const idx i, const int n, const idx inner) {
	const idx row = quotient(i, inner), block = quotient(row, n);
	const element_index s = {block, i - row * inner, (int)(row - block * n)};
	return s;
}

idx index_of(const element_index s, const int n, const idx inner) { return (s.block * n + s.row) * inner + s.column; }

// untangle turns the transform of a real line's `pairs` pairs into its pairs + 1 bins if sign is 1, and
// back if it is -1. An item takes one bin and its mirror image.
__kernel void untangle(const idx count, RESTRICT(real2, dst), RESTRICT(const real2, src), RESTRICT(const real2, twiddles),
                       const int pairs, const real sign) {
	ITEM_OR_RETURN(i);
	const element_index s = element_index_of(i, pairs / 2 + 1, 1);
	const int k = s.row, forward = sign > 0;
	src += src_offset + s.block * (pairs + !forward);
	dst += dst_offset + s.block * (pairs + forward);

	if (k == 0 && forward) {
		dst[0] = (real2)(src[0].x + src[0].y, 0);
		dst[pairs] = (real2)(src[0].x - src[0].y, 0);
	} else if (k == 0) {
		dst[0] = (real2)(src[0].x + src[pairs].x, src[0].x - src[pairs].x);
	} else {
		const real factor = forward ? NUMBER(0.5) : 1;
		const real2 a = src[k], b = conjugate(src[pairs - k]);
		const real2 d = mul(a - b, twiddles[twiddles_offset + k] * (real2)(1, sign));
		dst[k] = factor * (a + b + d);
		dst[pairs - k] = factor * conjugate(a + b - d);
	}
}

__kernel void widen(const idx count, RESTRICT(real2, full), RESTRICT(const real, signal)) {
	ITEM_OR_RETURN(i);
	full[full_offset + i] = (real2)(signal[signal_offset + i], 0);
}

__kernel void narrow(const idx count, RESTRICT(real, signal), RESTRICT(const real2, full)) {
	ITEM_OR_RETURN(i);
	signal[signal_offset + i] = full[full_offset + i].x;
}

// real_bin drops the imaginary part of a bin that is its own mirror image.
real2 real_bin(const real2 z, const int k, const int n) { return k == 0 || 2 * k == n ? (real2)(z.x, 0) : z; }

// keep_half drops the redundant bins of an axis of n.
__kernel void keep_half(const idx count, RESTRICT(real2, bins), RESTRICT(const real2, full), const int n, const idx inner) {
	ITEM_OR_RETURN(i);
	const element_index s = element_index_of(i, n / 2 + 1, inner);
	bins[bins_offset + i] = real_bin(full[full_offset + index_of(s, n, inner)], s.row, n);
}

// mirror restores them.
__kernel void mirror(const idx count, RESTRICT(real2, full), RESTRICT(const real2, bins), const int n, const idx inner) {
	ITEM_OR_RETURN(i);
	element_index s = element_index_of(i, n, inner);
	const int k = s.row;
	s.row = min(k, n - k);
	const real2 z = real_bin(bins[bins_offset + index_of(s, n / 2 + 1, inner)], k, n);
	full[full_offset + i] = k == s.row ? z : conjugate(z);
}
