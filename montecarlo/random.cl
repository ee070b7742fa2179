// Philox4x32-10 and the numbers made from it, as the package's documentation defines them.

#if FLOAT64
#define PER_BLOCK 2
#define TWO_PI 6.283185307179586
#define ROOT_HALF 0.7071067811865476
#else
#define PER_BLOCK 4
#define TWO_PI 6.2831855f
#define ROOT_HALF 0.70710678f
#endif

uint4 philox(uint4 c, uint2 key) {
	const uint m0 = 0xd2511f53u, m1 = 0xcd9e8d57u;
#pragma unroll
	for (int round = 0; round < 10; round++) {
		c = (uint4)(mul_hi(c.z, m1) ^ c.y ^ key.x, c.z * m1, mul_hi(c.x, m0) ^ c.w ^ key.y, c.x * m0);
		key += (uint2)(0x9e3779b9u, 0xbb67ae85u);
	}
	return c;
}

// advance adds to a 64-bit number held as two words, the low one first: not every device has long.
uint2 advance(const uint2 start, const uint by) {
	const uint low = start.x + by;
	return (uint2)(low, start.y + (low < by ? 1u : 0u));
}

// uniforms returns the PER_BLOCK numbers of a block. Every operation here is exact.
real4 uniforms(const uint4 w) {
#if FLOAT64
	const double2 high = convert_double2(w.xz), low = convert_double2(w.yw >> 12);
	return (double4)(high * 0x1p-32 + (low + 0.5) * 0x1p-52, 0.5, 0.5);
#else
	return (convert_float4(w >> 9) + 0.5f) * 0x1p-23f;
#endif
}

real2 normal_pair(const real2 u) {
	const real radius = sqrt(-2 * log(u.x));
	real cosine;
	const real sine = sincos(TWO_PI * (u.y - 0.5f), &cosine); // half a turn back, where the angle rounds least
	return -radius * (real2)(cosine, sine);
}

real4 normals(const uint4 w) {
	const real4 u = uniforms(w);
#if FLOAT64
	return (real4)(normal_pair(u.xy), 0, 0);
#else
	return (real4)(normal_pair(u.xy), normal_pair(u.zw));
#endif
}

