// An axis is transformed in a few passes of Stockham's algorithm, each with a radix of up to
// thousands. A pass sees each block of the array as a matrix of `radix` rows and `columns` columns. It
// multiplies by twiddles, transforms the columns in local memory, and writes a matrix whose rows are
// `run` long. A work-group takes a tile of neighbouring columns, so that it touches whole cache lines.
//
// This file holds what the three kernels for a pass share. The first pass of an axis may do more as it reads, and the
// last as it writes, which saves a trip through global memory. The host defines IN_STEP and OUT_STEP as one of these:
#define PLAIN 0
#define CHIRP 1    // the array's axis has only `length` points: pad it, or cut and conjugate it, and multiply it by the weights
#define FILTER 2   // multiply the output by the filter
#define UNTANGLE 3 // the array holds the bins of real lines, whose pairs the one pass transforms

#define PASS_PARAMETERS                                                                              \
	PAIRS(real2, dst), PAIRS(const real2, src),                                                      \
	const idx lines,   /* columns in all the blocks */                                               \
	const idx columns, /* columns in one block */                                                    \
	const idx run,     /* the length that earlier passes have transformed, times inner */            \
	const idx inner,   /* the distance between neighbours along the axis */                          \
	const real sign, const real2 gain, /* factors for the input's imaginary parts, and the output */ \
	RESTRICT(const real2, twiddles),   /* those within a column */                                   \
	RESTRICT(const real2, coarse), RESTRICT(const real2, fine), const int shift, /* those between passes */ \
	RESTRICT(const real2, weights), RESTRICT(const real2, filter), const int length

#define SEEK_PASS_PARAMETERS \
	SEEK_PAIRS(dst);         \
	SEEK_PAIRS(src);         \
	SEEK(twiddles);          \
	SEEK(coarse);            \
	SEEK(fine);              \
	SEEK(weights);           \
	SEEK(filter)

// GROUP is defined if a group has more work-items than a kernel is otherwise allowed.
#ifdef GROUP
#define PASS_KERNEL __kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
#else
#define PASS_KERNEL __kernel
#endif

// A second transform loads its twiddles again. A compiler that saw the same address would keep them all in registers.
// The length is never negative.
#define AGAIN(twiddles) ((twiddles) + (length < 0))

// In a kernel compiled for its radix, a group has TILE columns of ITEMS items. Neighbouring items go to
// neighbouring addresses: along a contiguous column, else across the tile.
#define COLUMN(contiguous) ((contiguous) ? id / ITEMS : id % TILE)
#define ITEM(contiguous) ((contiguous) ? id % ITEMS : id / TILE)

// quotient divides in 32 bits where it can, which is several times faster.
idx quotient(const idx a, const idx b) { return (a | b) <= INT_MAX ? (idx)((uint)a / (uint)b) : a / b; }

// A column_place is where the rows of a column are: in the array, and along the axis.
typedef struct {
	idx start, width;
	int position, spacing, rows;
} column_place;

// place_of finds a column in a stack of matrices whose rows have the given width. The step is IN_STEP or OUT_STEP.
__attribute__((always_inline))
column_place place_of(const idx line, const idx width, const int rows, const idx inner, const int length, const int step) {
	const idx block = width == 1 ? line : quotient(line, width), column = line - block * width;
	const idx block_size = step == CHIRP ? length * inner : step == UNTANGLE ? rows + 1 : width * rows;
	const column_place p = {
		block * block_size + column, width,
		width == 1 ? 0 : (int)quotient(column, inner), width == 1 ? 1 : (int)quotient(width, inner), rows,
	};
	return p;
}

// POINT_IN returns a row of a column of src, and POINT_OUT writes one of dst.
#define POINT_IN(place, row) point_in(src + (place).start, place, row, sign, weights, length)
#define POINT_OUT(place, row, x) point_out(dst + (place).start, place, row, x, gain, OUT_STEP == FILTER ? filter : weights, length)

__attribute__((always_inline))
real2 point_in(__global const real2 *column, const column_place p, const int row, const real sign, __global const real2 *weights, const int length) {
#if IN_STEP == CHIRP
	const int position = p.position + row * p.spacing;
	return position < length ? mul(column[row * p.width] * (real2)(1, sign), weights[position]) : (real2)(0);
#elif IN_STEP == UNTANGLE
	const real2 a = column[row], b = column[p.rows - row];
	const real2 twiddle = weights[min(row, p.rows - row)] * (real2)(1, 2 * row > p.rows ? 1 : -1);
	return (row == 0 ? (real2)(a.x + b.x, a.x - b.x) : a + conjugate(b) + mul(a - conjugate(b), twiddle)) * (real2)(1, sign);
#else
	return column[row * p.width] * (real2)(1, sign);
#endif
}

__attribute__((always_inline))
void point_out(__global real2 *column, const column_place p, const int row, const real2 x, const real2 gain,
               __global const real2 *weights, const int length) {
#if OUT_STEP == CHIRP || OUT_STEP == FILTER
	const int position = p.position + row * p.spacing;
	if (OUT_STEP == FILTER || position < length) {
		column[row * p.width] = mul(OUT_STEP == CHIRP ? conjugate(x) : x, weights[position]) * gain;
	}
#else
	column[row * p.width] = x * gain;
#endif
}

// BINS_OUT takes the place of POINT_OUT in the UNTANGLE step. It writes the bin of a row up to the middle one, and the bin
// of its mirror image.
#define BINS_OUT(place, row, point, mirror, twiddle) bins_out(dst + (place).start, (place).rows, row, point, mirror, twiddle, gain.x)

__attribute__((always_inline))
void bins_out(__global real2 *line, const int pairs, const int k, const real2 x, const real2 mirror, const real2 twiddle, const real gain) {
	const real2 even = x + conjugate(mirror), odd = mul(x - conjugate(mirror), twiddle);
	line[k] = k == 0 ? (real2)(gain * (x.x + x.y), 0) : NUMBER(0.5) * gain * (even + odd);
	line[pairs - k] = k == 0 ? (real2)(gain * (x.x - x.y), 0) : NUMBER(0.5) * gain * conjugate(even - odd);
}

// bin_of returns the k for which row r of a column has the twiddle root k·r.
int bin_of(const idx line, const idx run, const idx inner) {
	return (int)quotient(line - quotient(line, run) * run, inner);
}
