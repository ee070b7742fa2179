// The walk of package walk, and the payoffs of payoff.go and exercise.go. The host defines the modes, the styles and
// the fields of a rule by their Go names. LocalBridge is BRIDGE with a sharpness for each step.

typedef struct {
	real drift, diffusion, side, level, sharpness, leverage, discount, decay, first_drift, first_diffusion;
	real spot;
	real factor; // of the value, in its quantity
	real curvature; // the factor in gamma of the value less the unmoved one
} scenario;

typedef struct {
	real sign; // 1 for a call, -1 for a put, and 0 for a capped European payoff
	real strike, rebate, discount, first_weight, last_weight, total_weight;
	real control; // 1 to keep the control variate, or 0
} contract;

typedef struct {
	real x, first, second;
} walk;

walk start_walk(const int mode) {
	const walk w = {0, mode == WATCH || mode == BRIDGE ? 1 : 0, 0};
	return w;
}

// take_step moves a walk's logarithm, and updates its tallies.
void take_step(walk *w, const real move, const real discount, const int mode, const scenario s) {
	const real before = w->x;
	w->x += move;
	if (mode == SUM || mode == SUM_EXP) {
		w->first += w->x;
		if (mode == SUM_EXP) {
			w->second += exp(w->x);
		}
	} else if (mode == EXTREME) {
		w->first = fmax(w->first, s.side * w->x);
	} else if (mode == WATCH || mode == BRIDGE) {
		const real from = fmax(s.side * (before - s.level), (real)0), to = fmax(s.side * (w->x - s.level), (real)0);
		const real chance = mode == BRIDGE ? exp(from * to * s.sharpness) : to == 0 ? 1 : 0;
		const real hit = w->first * chance;
		w->first -= hit;
		w->second += hit * discount;
	}
}

real vanilla(const contract c, const real price) {
	const real gain = c.sign * (price - c.strike);
	return (gain + fabs(gain)) / 2;
}

// payoff returns the present value of a path, and of its control variate.
real2 payoff(const walk w, const int style, const contract c, const scenario s) {
	const real growth = exp(w.x), last = s.spot * growth;
	if (style == EUROPEAN) {
		return c.discount * (real2)(c.sign == 0 ? -fmin(last, c.strike) : vanilla(c, last), last);
	}
	if (style == ARITHMETIC_ASIAN || style == GEOMETRIC_ASIAN) {
		const real geometric = vanilla(c, s.spot * exp((w.first + c.last_weight * w.x) / c.total_weight));
		const real mean = (w.second + c.first_weight + c.last_weight * growth) / c.total_weight;
		const real control = MODEL == CONSTANT_MODEL ? geometric : s.spot * mean;
		return c.discount * (style == GEOMETRIC_ASIAN ? (real2)(geometric, last) : (real2)(vanilla(c, s.spot * mean), control));
	}
	if (style == FIXED_LOOKBACK || style == FLOATING_LOOKBACK) {
		const real extreme = s.spot * exp(s.side * w.first);
		return c.discount * (real2)(style == FIXED_LOOKBACK ? vanilla(c, extreme) : c.sign * (last - extreme), last);
	}
	const real european = c.discount * vanilla(c, last), control = MODEL == CONSTANT_MODEL ? european : c.discount * last;
	if (style == DOWN_AND_IN || style == UP_AND_IN) {
		return (real2)((1 - w.first) * european + w.first * c.rebate * c.discount, control);
	}
	return (real2)(w.first * european + w.second * c.rebate, control);
}

#if EXERCISE

real standardise(const real x, const real mean, const real scale) {
	const real reach = RULE_REACH_TENTHS / (real)10;
	return clamp((x - mean) * scale, -reach, reach);
}

// stops reports whether a date's rule exercises the option.
bool stops(__global const real *rule, const real x, const real extra) {
	if (!(rule[RULE_LOW] < x && x < rule[RULE_HIGH])) {
		return false;
	}
	if (MODEL == CONSTANT_MODEL) {
		return true;
	}
	const real u = standardise(x, rule[RULE_MEAN_U], rule[RULE_SCALE_U]), w = standardise(sqrt(fabs(extra)), rule[RULE_MEAN_W], rule[RULE_SCALE_W]);
	const int terms[4] = {RULE_TERMS_0, RULE_TERMS_1, RULE_TERMS_2, RULE_TERMS_3};
	real gain = 0;
	int end = extra < 0 ? RULE_FIELDS : RULE_FIELDS - RULE_COEFFICIENTS;
#pragma unroll
	for (int power = 3; power >= 0; power--) {
		end -= terms[power];
		gain = MAD(gain, w, horner(rule + end, terms[power], u));
	}
	return gain < 0;
}

// exercised is payoff for a walk that has its logarithm at exercise as its first tally, and the date as its second.
real2 exercised(const walk w, __global const real *rules, const contract c, const scenario s, const bool with_control) {
	__global const real *rule = rules + max((int)w.second - 1, 0) * RULE_FIELDS;
	const real price = w.second == 0 ? NAN : s.spot * exp(w.first), value = rule[RULE_DISCOUNT] * vanilla(c, price);
	if (MODEL != CONSTANT_MODEL || !with_control) {
		return (real2)(value, c.discount * s.spot * exp(w.x));
	}
	const real forward = price * rule[RULE_GROWTH], spread = rule[RULE_SPREAD];
	if (spread == 0 || c.strike == 0) {
		return (real2)(value, c.discount * vanilla(c, forward));
	}
	const real d = log(forward / c.strike) / spread + spread / 2;
	return (real2)(value, c.discount * c.sign * (forward * normal_below(c.sign * d) - c.strike * normal_below(c.sign * (d - spread))));
}

#endif
