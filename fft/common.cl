// Complex arithmetic and butterflies, which come before each of the package's programs.

// A complex view arrives as a buffer, an offset and a shift. The shift is 1 for a real array that is
// read or written in pairs, whose offset counts reals.
#define PAIRS(type, name) BUFFER(type, name), const int name##_shift
#define SEEK_PAIRS(name) name += name##_offset >> name##_shift

real2 mul(const real2 a, const real2 b) {
	return (real2)(MAD(a.x, b.x, -a.y * b.y), MAD(a.x, b.y, a.y * b.x));
}

real2 conjugate(const real2 a) { return (real2)(a.x, -a.y); }

// mul_neg_i returns -i·a.
real2 mul_neg_i(const real2 a) { return (real2)(a.y, -a.x); }

// A literal without a suffix is a double, which a device may lack.
#if FLOAT64
#define NUMBER(x) x
#else
#define NUMBER(x) x##f
#endif

#define COS_8TH NUMBER(0.70710678118654752440)
#define COS_16TH NUMBER(0.92387953251128675613)
#define SIN_16TH NUMBER(0.38268343236508977173)
#define SIN_3RD NUMBER(0.86602540378443864676)
#define COS_5TH NUMBER(0.30901699437494742410)
#define SIN_5TH NUMBER(0.95105651629515357212)
#define COS_2_5THS NUMBER(-0.80901699437494742410)
#define SIN_2_5THS NUMBER(0.58778525229247312917)

// A butterfly transforms v[0], v[step], … in place.

void butterfly2(real2 *v, const int step) {
	const real2 difference = v[0] - v[step];
	v[0] += v[step];
	v[step] = difference;
}

void butterfly4(real2 *v, const int step) {
	const real2 sum02 = v[0] + v[2 * step], diff02 = v[0] - v[2 * step];
	const real2 sum13 = v[step] + v[3 * step], diff13 = mul_neg_i(v[step] - v[3 * step]);
	v[0] = sum02 + sum13;
	v[step] = diff02 + diff13;
	v[2 * step] = sum02 - sum13;
	v[3 * step] = diff02 - diff13;
}

// mul_root8 returns a times exp(-2πi/8).
real2 mul_root8(const real2 a) { return COS_8TH * (a + mul_neg_i(a)); }

void butterfly8(real2 *v, const int step) {
	butterfly4(v, 2 * step);
	butterfly4(v + step, 2 * step);
	const real2 even[4] = {v[0], v[2 * step], v[4 * step], v[6 * step]};
	const real2 odd[4] = {v[step], mul_root8(v[3 * step]), mul_neg_i(v[5 * step]), mul_neg_i(mul_root8(v[7 * step]))};
#pragma unroll
	for (int k = 0; k < 4; k++) {
		v[k * step] = even[k] + odd[k];
		v[(k + 4) * step] = even[k] - odd[k];
	}
}

void butterfly3(real2 *v, const int step) {
	const real2 sum = v[step] + v[2 * step];
	const real2 even = v[0] - NUMBER(0.5) * sum, odd = SIN_3RD * mul_neg_i(v[step] - v[2 * step]);
	v[0] += sum;
	v[step] = even + odd;
	v[2 * step] = even - odd;
}

void butterfly5(real2 *v, const int step) {
	const real2 s1 = v[step] + v[4 * step], d1 = mul_neg_i(v[step] - v[4 * step]);
	const real2 s2 = v[2 * step] + v[3 * step], d2 = mul_neg_i(v[2 * step] - v[3 * step]);
	const real2 even1 = v[0] + COS_5TH * s1 + COS_2_5THS * s2, odd1 = SIN_5TH * d1 + SIN_2_5THS * d2;
	const real2 even2 = v[0] + COS_2_5THS * s1 + COS_5TH * s2, odd2 = SIN_2_5THS * d1 - SIN_5TH * d2;
	v[0] += s1 + s2;
	v[step] = even1 + odd1;
	v[2 * step] = even2 + odd2;
	v[3 * step] = even2 - odd2;
	v[4 * step] = even1 - odd1;
}

// root_of returns root e of the table's order, as the product of a coarse root and one plus a fine one.
real2 root_of(__global const real2 *coarse, __global const real2 *fine, const int shift, const int e) {
	const real2 near = coarse[e >> shift];
	return near + mul(near, fine[e & ((1 << shift) - 1)]);
}
