// Layer normalisation, for rows.cl, by the corrected two-pass method. The elements are first divided by 2^EXPONENT,
// so that no square overflows or underflows. Their mean is then CENTRE + OFFSET, which has twice the precision of one number.

#define BEYOND 0
#define EXPONENT s0
#define CENTRE s1
#define OFFSET s2
#define VARIANCE s3

// power returns 2^exponent, or 0 below the normal numbers.
PRIMITIVE real power(const real exponent) {
	const int biased = max((int)exponent + GREATEST_EXPONENT + 1, 0);
#if FLOAT64
	return as_double((ulong)biased << (DBL_MANT_DIG - 1));
#else
	return as_float(biased << (FLT_MANT_DIG - 1));
#endif
}

// exponent_of is ilogb, kept to the exponents whose negatives power takes. With ilogb itself, Intel's CPU runtime
// gives NaNs for short rows if eps is 0.
PRIMITIVE int exponent_of(const real x) {
#if FLOAT64
	const int biased = as_ulong(fabs(x)) >> (DBL_MANT_DIG - 1);
#else
	const int biased = as_uint(fabs(x)) >> (FLT_MANT_DIG - 1);
#endif
	return clamp(biased - GREATEST_EXPONENT - 1, -GREATEST_EXPONENT, GREATEST_EXPONENT);
}

PRIMITIVE void prepare(real *held, const real4 of) {
	const real unit = power(-of.EXPONENT);
	EACH_HELD(i) held[i] = held[i] * unit - of.CENTRE;
}

PRIMITIVE real4 measure(Scratch scratch, real *held, __global const real *x, const Segment s, const real eps) {
	const real first = s.length > 0 ? x[0] : 0, share = 1 / (real)s.length;
	real greatest = sqrt(eps), sum = 0, squares = 0;
	EACH_HELD(i) greatest = fmax(greatest, fabs(held[i]));
	real4 of;
	of.EXPONENT = exponent_of(team_combine(scratch, BY_FMAX, greatest, s.team));

	// Counting from the first element makes the centre of a constant row exact.
	const real unit = power(-of.EXPONENT);
	EACH_HELD(i) sum += holds(s, i) ? held[i] * unit - first * unit : 0;
	of.CENTRE = first * unit + team_combine(scratch, BY_ADDING, sum, s.team) * share;

	prepare(held, of);
	sum = 0;
	EACH_HELD(i) {
		const real deviation = holds(s, i) ? held[i] : 0;
		sum += deviation;
		squares = MAD(deviation, deviation, squares);
	}
	of.OFFSET = team_combine(scratch, BY_ADDING, sum, s.team) * share;
	of.VARIANCE = team_combine(scratch, BY_ADDING, squares, s.team) * share - of.OFFSET * of.OFFSET;
	return of;
}

// rescaled returns statistics for a greater exponent.
PRIMITIVE real4 rescaled(const real4 of, const real exponent) {
	const real ratio = power(of.EXPONENT - exponent);
	return (real4)(exponent, of.CENTRE * ratio, of.OFFSET * ratio, of.VARIANCE * ratio * ratio);
}

PRIMITIVE real share_of_part(const idx p, const idx cols) {
	return (real)min((idx)(GROUP * HELD), cols - p * (GROUP * HELD)) / (real)cols;
}

PRIMITIVE real4 merge(Scratch scratch, __global const real4 *part, const idx parts, const idx cols) {
	real4 of = 0;
	of.EXPONENT = -GREATEST_EXPONENT;
	for (idx p = item_id(); p < parts; p += GROUP) {
		of.EXPONENT = fmax(of.EXPONENT, part[p].EXPONENT);
	}
	of.EXPONENT = team_combine(scratch, BY_FMAX, of.EXPONENT, GROUP);

	const real first = rescaled(part[0], of.EXPONENT).CENTRE;
	for (idx p = item_id(); p < parts; p += GROUP) {
		of.CENTRE += share_of_part(p, cols) * (rescaled(part[p], of.EXPONENT).CENTRE - first);
	}
	of.CENTRE = first + team_combine(scratch, BY_ADDING, of.CENTRE, GROUP);

	for (idx p = item_id(); p < parts; p += GROUP) {
		const real4 q = rescaled(part[p], of.EXPONENT);
		const real deviation = q.CENTRE - of.CENTRE + q.OFFSET;
		of.OFFSET += share_of_part(p, cols) * deviation;
		of.VARIANCE += share_of_part(p, cols) * (q.VARIANCE + deviation * deviation);
	}
	of.OFFSET = team_combine(scratch, BY_ADDING, of.OFFSET, GROUP);
	of.VARIANCE = team_combine(scratch, BY_ADDING, of.VARIANCE, GROUP) - of.OFFSET * of.OFFSET;
	return of;
}

PRIMITIVE void finish(real *held, const Segment s, const real4 of, const real eps, __global const real *gain, __global const real *bias) {
	const real unit = power(-of.EXPONENT), scaled_eps = eps > 0 ? fmax(eps * unit * unit, LEAST_NORMAL) : 0;
	const real scale = rsqrt((of.VARIANCE < 0 ? 0 : of.VARIANCE) + scaled_eps);
	EACH_LOAD(i) {
		if (holds(s, i)) {
			const Lanes gains = load_lanes(gain + place(s, i)), biases = load_lanes(bias + place(s, i));
			EACH_LANE(l) held[i + l] = MAD((held[i + l] - of.OFFSET) * scale, gains.lane[l], biases.lane[l]);
		}
	}
}
