// An axis is transformed in a few passes of Stockham's algorithm, each with a radix of up to
// thousands. A pass sees each block of the array as a matrix of `radix` rows and `columns` columns. It
// multiplies by twiddles, transforms the columns in local memory, and writes a matrix whose rows are
// `run` long. A work-group takes a tile of neighbouring columns, so that it touches whole cache lines.
//
// This file holds what the three kernels for a pass share.

#define PASS_PARAMETERS                                                                              \
	PAIRS(real2, dst), PAIRS(const real2, src),                                                      \
	const idx lines,   /* columns in all the blocks */                                               \
	const idx columns, /* columns in one block */                                                    \
	const idx run,     /* the length that earlier passes have transformed, times inner */            \
	const idx inner,   /* the distance between neighbours along the axis */                          \
	const real sign, const real2 gain, /* factors for the input's imaginary parts, and the output */ \
	RESTRICT(const real2, twiddles),   /* those within a column */                                   \
	RESTRICT(const real2, coarse), RESTRICT(const real2, fine), const int shift /* those between passes */

#define SEEK_PASS_PARAMETERS \
	SEEK_PAIRS(dst);         \
	SEEK_PAIRS(src);         \
	SEEK(twiddles);          \
	SEEK(coarse);            \
	SEEK(fine)

// In a kernel compiled for its radix, a group has TILE columns of ITEMS items. Neighbouring items go to
// neighbouring addresses: along a contiguous column, else across the tile.
#define COLUMN(contiguous) ((contiguous) ? id / ITEMS : id % TILE)
#define ITEM(contiguous) ((contiguous) ? id % ITEMS : id / TILE)

// quotient divides in 32 bits where it can, which is several times faster.
idx quotient(const idx a, const idx b) { return (a | b) <= INT_MAX ? (idx)((uint)a / (uint)b) : a / b; }

// start_of returns where a column starts in a stack of matrices whose rows have the given width.
idx start_of(const idx line, const idx width, const int rows) {
	return line + quotient(line, width) * width * (rows - 1);
}

// bin_of returns the k for which row r of a column has the twiddle root k·r.
int bin_of(const idx line, const idx run, const idx inner) {
	return (int)quotient(line - quotient(line, run) * run, inner);
}
