// What every filter shares. The source's type is elem, and the host defines:
//   OUT           the output's type
//   OUT_IS_FLOAT  1 if that is float

#define MIRROR 0
#define REFLECT 1
#define CLAMP 2
#define WRAP 3
#define ZERO 4

#define INLINE __attribute__((always_inline))

#if OUT_IS_FLOAT
#define TO_OUT(v) (v)
#else
#define TO_OUT(v) PASTE(PASTE(convert_, OUT), _sat_rte)(v)
#endif

// A shape is the layout of the source, with what lies beyond its edges.
typedef struct {
	int width, height, channels, stride, border;
} shape;

// locate returns which of n pixels appears at position i, or -1 for a zero.
int locate(int i, const int n, const int border) {
	if (i >= 0 && i < n) {
		return i;
	}
	if (border == ZERO) {
		return -1;
	}
	if (border == CLAMP) {
		return i < 0 ? 0 : n - 1;
	}
	// Both reflections alternate forward and backward runs. MIRROR's runs share their end pixels.
	const int shared = border == MIRROR && n > 1;
	const int run = n - shared;
	const int away = i < 0 ? shared - 1 - i : i;
	const int runs = away / run;
	const bool backward = border == WRAP ? i < 0 : runs & 1;
	const int rest = away - runs * run;
	return backward ? n - 1 - rest : rest;
}

// column_of returns where channel c of the pixel at x lies in a row, or -1 for a zero.
INLINE int column_of(const shape s, const int x, const int c) {
	const int at = locate(x, s.width, s.border);
	return at < 0 ? -1 : at * s.channels + c;
}

// fetch returns the element at a located row and column.
INLINE float fetch(__global const elem *src, const shape s, const int row, const int column) {
	return (row | column) < 0 ? 0.0f : (float)src[(idx)row * s.stride + column];
}

