// Sparse products. layout.go describes slices, and pieces.go the pieces of very long rows.
// The host defines HEIGHT, the lanes of a slice, and PIECE_LEN.

enum { DIRECT, LISTED, WIDE, PARTIAL };

typedef struct {
	int run, gather, kind, where;
} slice;

typedef struct {
	slice s, next;
} extent;

typedef struct {
	int row, lo, hi;
} piece;

// The steps whose loads are all issued before any is used, to hide the latency of memory.
#define BATCH 4

// The matrix is read once, and x many times.
real value_at(__global const real *p) {
#if FLOAT64
	return as_double(load_once64((__global const ulong *)p));
#else
	return as_float(load_once((__global const uint *)p));
#endif
}

int column_at(__global const int *p) { return load_once((__global const uint *)p); }

void update(__global real *out, const real sum, const real beta) {
	*out = beta == 0 ? sum : MAD(beta, *out, sum);
}

// operand is the element of x that a gathered value multiplies. Padding, which is -0, gets none.
real operand(const real value, __global const real *x, const int column) {
#if FLOAT64
	const bool padding = value == 0 && signbit(value);
#else
	const bool padding = as_uint(value) == 0x80000000u;
#endif
	return padding ? 0 : x[column];
}

// mul_slices gives each slice HEIGHT items, one for each lane.
GROUP_KERNEL void mul_slices(const idx count, RESTRICT(const extent, slices), RESTRICT(const int, starts),
		RESTRICT(const int, columns), RESTRICT(const real, values), RESTRICT(const int, order),
		const real alpha, RESTRICT(const real, x), const real beta, RESTRICT(real, y), RESTRICT(real, partials)) {
	SEEK(slices);
	SEEK(starts);
	SEEK(columns);
	SEEK(values);
	SEEK(order);
	SEEK(x);
	SEEK(y);
	SEEK(partials);
	__local real sums[GROUP];
	const idx i = get_global_id(0) / HEIGHT;
	const int item = get_local_id(0), lane = item % HEIGHT;

	// Items past the end get the empty slice that closes the list.
	const slice s = slices[min(i, count)].s, next = slices[min(i, count)].next;
	values += ((idx)s.run + s.gather) * HEIGHT + lane;
	columns += (idx)s.gather * HEIGHT + lane;
	real sum = 0;
	for (int step = s.run; step < next.run; step += BATCH) {
		real value[BATCH], factor[BATCH];
		const int steps = min(BATCH, next.run - step);
#pragma unroll
		for (int k = 0; k < BATCH; k++) {
			value[k] = k < steps ? values[k * HEIGHT] : 0;
			factor[k] = k < steps ? x[starts[step + k] + lane] : 0;
		}
#pragma unroll
		for (int k = 0; k < BATCH; k++) {
			sum = MAD(value[k], factor[k], sum);
		}
		values += steps * HEIGHT;
	}
	for (int left = next.gather - s.gather; left > 0; left -= BATCH) {
		real value[BATCH];
		int column[BATCH];
#pragma unroll
		for (int k = 0; k < BATCH; k++) {
			value[k] = k < left ? value_at(values + k * HEIGHT) : 0;
			column[k] = k < left ? column_at(columns + k * HEIGHT) : 0;
		}
#pragma unroll
		for (int k = 0; k < BATCH; k++) {
			sum = MAD(value[k], k < left ? operand(value[k], x, column[k]) : 0, sum);
		}
		values += BATCH * HEIGHT;
		columns += BATCH * HEIGHT;
	}

	if (i < count && s.kind < WIDE) {
		const int row = s.kind == DIRECT ? s.where + lane : order[s.where + lane];
		if (row >= 0) {
			update(y + row, alpha * sum, beta);
		}
	}
	sums[item] = sum;
	barrier(CLK_LOCAL_MEM_FENCE);
	if (s.kind >= WIDE && lane == 0) {
		for (int k = 1; k < HEIGHT; k++) {
			sum += sums[item + k];
		}
		if (s.kind == WIDE) {
			update(y + s.where, alpha * sum, beta);
		} else {
			partials[s.where] = alpha * sum;
		}
	}
}

// mul_rows gives an item to each of n columns of each row, and then of each piece.
GROUP_KERNEL void mul_rows(const idx rows, const idx count, const idx n, RESTRICT(const int, rowPtr),
		RESTRICT(const int, colIdx), RESTRICT(const real, values), RESTRICT(const piece, pieces),
		const real alpha, RESTRICT(const real, b), const idx ldb, const real beta, RESTRICT(real, c), const idx ldc,
		RESTRICT(real, partials)) {
	SEEK(rowPtr);
	SEEK(colIdx);
	SEEK(values);
	SEEK(pieces);
	SEEK(b);
	SEEK(c);
	SEEK(partials);
	const idx i = get_global_id(0) / n, j = get_global_id(0) - i * n;
	if (i >= rows + count) {
		return;
	}
	const int lo = i < rows ? rowPtr[i] : pieces[i - rows].lo;
	const int hi = i < rows ? lo + min(rowPtr[i + 1] - lo, PIECE_LEN) : pieces[i - rows].hi;
	real sum = 0;
	if (alpha != 0) {
		for (int k = lo; k < hi; k++) {
			sum = MAD(values[k], b[colIdx[k] * ldb + j], sum);
		}
	}
	if (i < rows) {
		update(c + i * ldc + j, alpha * sum, beta);
	} else {
		partials[(i - rows) * n + j] = alpha * sum;
	}
}

// add_pieces has an item for each column of each piece. Those of a row's first piece add up all of the row's.
GROUP_KERNEL void add_pieces(const idx count, const idx n, RESTRICT(const piece, pieces), RESTRICT(const int, rowPtr),
		RESTRICT(const real, partials), RESTRICT(real, c), const idx ldc) {
	SEEK(pieces);
	SEEK(rowPtr);
	SEEK(partials);
	SEEK(c);
	const idx i = get_global_id(0) / n, j = get_global_id(0) - i * n;
	if (i >= count) {
		return;
	}
	const piece p = pieces[i];
	if (p.lo - rowPtr[p.row] != PIECE_LEN) {
		return;
	}
	const int parts = (rowPtr[p.row + 1] - p.lo - 1) / PIECE_LEN + 1;
	real sum = 0;
	for (int first = 0; first < parts; first += PIECE_LEN) { // in blocks, which bounds the rounding error
		real block = 0;
#pragma unroll 16
		for (int k = first; k < min(first + PIECE_LEN, parts); k++) {
			block += partials[(i + k) * n + j];
		}
		sum += block;
	}
	c[p.row * ldc + j] += sum;
}
