// The values of Unary.
enum { ABS, SQRT, EXP, LOG, SIN, COS, TANH, SIGMOID, ERF, RELU, GELU };

PRIMITIVE real sigmoid(const real x) {
	const real e = exp(-fabs(x));
	return (x < 0 ? e : 1) / (1 + e);
}

// PoCL's tanh stops an ulp short of 1.
PRIMITIVE real saturating_tanh(const real x) { return fabs(x) > 20 ? copysign((real)1, x) : tanh(x); }

PRIMITIVE real gelu(const real x) {
#if FLOAT64
	const real y = erf(x * M_SQRT1_2);
#else
	const real y = erf(x * M_SQRT1_2_F);
#endif
	const real vanishes = -40; // any x at which erf has reached -1, so that -Inf gives 0
	return (1 + y) / 2 * (x < vanishes ? vanishes : x);
}

#define CASE(constant, function) \
	case constant: \
		EACH_HELD(i) held[i] = function(held[i]); \
		break

#define RECTIFY(x) ((x) <= 0 ? 0 : (x))

GROUP_KERNEL void map(const int f, const idx n, BUFFER(real, dst), BUFFER(const real, x)) {
	SEEK(dst);
	SEEK(x);
	const Segment s = group_segment(n);
	real held[HELD];
	load(held, x + s.column, s, 1);
	switch (f) {
		CASE(ABS, fabs);
		CASE(SQRT, sqrt);
		CASE(EXP, exp);
		CASE(LOG, log);
		CASE(SIN, sin);
		CASE(COS, cos);
		CASE(TANH, saturating_tanh);
		CASE(SIGMOID, sigmoid);
		CASE(ERF, erf);
		CASE(RELU, RECTIFY);
		CASE(GELU, gelu);
	}
	store(dst + s.column, held, s);
}
