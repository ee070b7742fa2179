// Softmax, for rows.cl. The statistics are the greatest element, and the sum of the exponentials less that.

#define BEYOND (-INFINITY)
#define GREATEST s0
#define SUM s1

// exp_less is exp(x - greatest), but 0 where everything is masked.
PRIMITIVE real exp_less(const real x, const real greatest) { return exp(x - (greatest == BEYOND ? 0 : greatest)); }

PRIMITIVE void prepare(real *held, const real4 of) { EACH_HELD(i) held[i] = exp_less(held[i], of.GREATEST); }

PRIMITIVE real4 measure(Scratch scratch, real *held, __global const real *x, const Segment s, const real eps) {
	real4 of = 0;
	of.GREATEST = BEYOND;
	EACH_HELD(i) of.GREATEST = fmax(of.GREATEST, held[i]);
	of.GREATEST = team_combine(scratch, BY_FMAX, of.GREATEST, s.team);
	prepare(held, of);
	EACH_HELD(i) of.SUM += held[i];
	of.SUM = team_combine(scratch, BY_ADDING, of.SUM, s.team);
	return of;
}

PRIMITIVE real4 merge(Scratch scratch, __global const real4 *part, const idx parts, const idx cols) {
	real4 of = 0;
	of.GREATEST = BEYOND;
	for (idx p = item_id(); p < parts; p += GROUP) {
		of.GREATEST = fmax(of.GREATEST, part[p].GREATEST);
	}
	of.GREATEST = team_combine(scratch, BY_FMAX, of.GREATEST, GROUP);
	for (idx p = item_id(); p < parts; p += GROUP) {
		of.SUM += part[p].SUM * exp_less(part[p].GREATEST, of.GREATEST);
	}
	of.SUM = team_combine(scratch, BY_ADDING, of.SUM, GROUP);
	return of;
}

PRIMITIVE void finish(real *held, const Segment s, const real4 of, const real eps, __global const real *gain, __global const real *bias) {
	const real factor = 1 / of.SUM;
	EACH_HELD(i) held[i] *= factor;
}
