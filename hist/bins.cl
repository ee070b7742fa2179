// These kernels bin numbers by typedEdges (edges.go): ascending cuts and a top, all in the data's type. The host defines:
//   KEY        an integer type as wide as the data
//   FLOATING   1 if the data is floats
//   FRACTION, EXPONENT  the bits in a weight's fields, if there are weights

// Comparisons are made on keys, since a device may flush subnormal floats to zero. A NaN's key lies
// beyond that of an infinity.
INLINE KEY key_of(const elem x) {
#if FLOATING
	const KEY bits = PASTE(as_, KEY)(x);
	const KEY magnitude = bits & ~((KEY)1 << (8 * sizeof(KEY) - 1));
	return bits < 0 ? -magnitude : magnitude;
#else
	return x;
#endif
}

// bin_of returns the bin of x, or -1. The top follows the n cuts in memory. For even cuts, scale is the number of
// bins in a unit, and gives a guess that is nearly always right; a binary search handles the rest.
INLINE int bin_of(const elem x, __global const elem *cuts, const int n, const float origin, const float scale) {
	const KEY key = key_of(x);
	if (key < key_of(cuts[0]) || key > key_of(cuts[n])) {
		return -1;
	}
	int bin = 0, left = n;
	if (scale > 0) {
		const int guess = min(convert_uint_sat(((float)x - origin) * scale), (uint)n - 1);
		const int near = key < key_of(cuts[guess]) ? guess - 1 : guess;
		if (key_of(cuts[near]) <= key && (near == n - 1 || key < key_of(cuts[near + 1]))) {
			return near;
		}
	}
	for (; left > 1; left -= left / 2) {
		bin += key_of(cuts[bin + left / 2]) <= key ? left / 2 : 0;
	}
	return bin;
}

#define BINNING_PARAMETERS \
	BUFFER(uint2, totals), __local uint *memory, const uint entries, const uint shift, \
	RESTRICT(const elem, data), const int length, RESTRICT(const elem, cuts), const int n, const float origin, const float scale

#if !WIDE

__kernel void count_bins(BINNING_PARAMETERS) {
	SEEK(totals);
	SEEK(data);
	SEEK(cuts);
	const table t = open_table((__global uint *)totals, memory, entries, shift);
	for (int i = get_global_id(0); i < length; i += get_global_size(0)) {
		const int bin = bin_of(data[i], cuts, n, origin, scale);
		if (bin >= 0) {
			count(&t, bin);
		}
	}
	close_table(&t);
}

#else

// The digits of an exact sum, as exact.go describes them.
#define DIGIT_BITS 24
#define DIGIT_MASK 0xffffffu
#define PLUS_INF 0
#define MINUS_INF 1
#define FIRST_DIGIT 2

// A weight is read as words, so that a float64 needs no support from the device.
#if FRACTION > 32
typedef uint2 weight;
#define HIGH_WORD(w) (w).y
#define LOW_WORD(w) (w).x
#else
typedef uint weight;
#define HIGH_WORD(w) (w)
#define LOW_WORD(w) 0
#endif
#define HIGH_FRACTION (FRACTION % 32)

INLINE void add_weight(const table *t, const uint bins, const uint bin, const weight w) {
	const bool negative = HIGH_WORD(w) >> 31;
	const uint magnitude = HIGH_WORD(w) & 0x7fffffffu;
	uint exponent = magnitude >> HIGH_FRACTION;
	uint high = magnitude & ((1 << HIGH_FRACTION) - 1);
	// Two tests of the exponent would compile to a switch on 11 bits, in which Oclgrind keeps the sign.
	if (magnitude >= ((1u << EXPONENT) - 1) << HIGH_FRACTION) {
		count(t, (negative ? MINUS_INF : PLUS_INF) * bins + bin);
		if (high | LOW_WORD(w)) { // a NaN counts as both
			count(t, (negative ? PLUS_INF : MINUS_INF) * bins + bin);
		}
		return;
	}
	if (exponent > 0) {
		high |= 1 << HIGH_FRACTION;
		exponent--;
	}

	uint2 mantissa = FRACTION > 32 ? (uint2)(LOW_WORD(w), high) : (uint2)(high, 0);
	uint shift = exponent % DIGIT_BITS;
	for (uint d = FIRST_DIGIT + exponent / DIGIT_BITS; mantissa.x | mantissa.y; d++) {
		const uint digit = mantissa.x << shift & DIGIT_MASK;
		if (digit) {
			add(t, d * bins + bin, negative ? (uint2)(-digit, ~0u) : (uint2)(digit, 0));
		}
		const uint used = DIGIT_BITS - shift;
		mantissa = (uint2)(mantissa.x >> used | mantissa.y << (32 - used), mantissa.y >> used);
		shift = 0;
	}
}

__kernel void weigh_bins(BINNING_PARAMETERS, RESTRICT(const weight, weights), const uint bins) {
	SEEK(totals);
	SEEK(data);
	SEEK(cuts);
	SEEK(weights);
	const table t = open_table((__global uint *)totals, memory, entries, shift);
	for (int i = get_global_id(0); i < length; i += get_global_size(0)) {
		const int bin = bin_of(data[i], cuts, n, origin, scale);
		if (bin >= 0) {
			add_weight(&t, bins, bin, weights[i]);
		}
	}
	close_table(&t);
}

#endif
