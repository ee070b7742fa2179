// price values one option. A work-item walks a few paths in registers, making its normal numbers as it goes, and
// keeps the moments of their values. Its group joins those in local memory, and writes one record for the host.
//
// The walk, the payoffs and the moments are those of contract.go and result.go, and the importance sampling
// is that of mixture.go. The host defines the modes and styles by their Go names, MIRRORS as 2 for antithetic paths and
// otherwise 1, TILTED as 1 for importance sampling, and GROUP.

typedef struct {
	real drift, diffusion, side, level, sharpness, discount, decay;
	real spot;
	real factor; // of the value, in its quantity
} scenario;

typedef struct {
	real sign; // 1 for a call, -1 for a put, and 0 for a capped European payoff
	real strike, rebate, discount, first_weight, last_weight, total_weight;
	real control; // 1 to keep the control variate, or 0
} contract;

typedef struct {
	real x, first, second;
} walk;

typedef struct {
	real4 means, squares; // of the value, its control, delta and vega
	real count, cross;
} moments;

// Each lane of a mixture's vectors is one fixed shift.
typedef struct {
	real4 first, slope, turn, level, later;
	real fixed, components, diffusion, carry, direction, unused[3];
} mixture;

typedef struct {
	real first, slope, turn, level, later;
} shift;

// A tilt holds the sums that a path's likelihood ratio needs.
typedef struct {
	real4 logarithms; // of each fixed shift's density over the plain one
	real x, extreme, sum_exp;
} tilt;

real lane_of(const real4 v, const int k) {
	return k == 0 ? v.x : k == 1 ? v.y : k == 2 ? v.z : v.w;
}

// choose_shift returns the shift of a path, from the last block of its stream.
shift choose_shift(const mixture *m, const uint2 seed, const uint2 path, const int steps) {
	const uint4 words = philox((uint4)(UINT_MAX, UINT_MAX, path), seed);
	const int k = mul_hi(words.x, (uint)m->components);
	shift own = {0, 0, 0, MAXFLOAT, 0};
	if (k < m->fixed) {
		own.first = lane_of(m->first, k);
		own.slope = lane_of(m->slope, k);
		own.turn = lane_of(m->turn, k);
		own.level = lane_of(m->level, k);
		own.later = lane_of(m->later, k);
	} else if (k > m->fixed) {
		own.first = m->diffusion;
		own.turn = mul_hi(words.y, (uint)steps) + 1;
	}
	return own;
}

// shift_normal returns the shifted normal number of a step, and adds it to the sums.
real shift_normal(tilt *t, const mixture *m, const shift own, const real j, real z) {
	z += j < own.turn && t->extreme < own.level ? MAD(own.slope, j, own.first) : own.later;
	const real4 shifts = select(m->later, m->first + j * m->slope, isless((real4)j, m->turn) & isless((real4)t->extreme, m->level));
	t->logarithms += shifts * (z - shifts / 2);
	t->x += m->diffusion * (z - m->diffusion / 2);
	t->extreme = fmax(t->extreme, m->direction * (t->x + m->carry * (j + 1)));
	if (m->components > m->fixed + 1) {
		t->sum_exp += exp(t->x);
	}
	return z;
}

real likelihood_ratio(const tilt t, const mixture *m, const int steps) {
	const real4 d = select((real4)0, exp(t.logarithms), isless((real4)(0, 1, 2, 3), (real4)m->fixed));
	return m->components / (1 + t.sum_exp / steps + d.x + d.y + d.z + d.w);
}

void take_step(walk *w, const real z, const real discount, const int mode, const scenario s) {
	const real before = w->x;
	w->x += MAD(s.diffusion, z, s.drift);
	if (mode == SUM || mode == SUM_EXP) {
		w->first += w->x;
		if (mode == SUM_EXP) {
			w->second += exp(w->x);
		}
	} else if (mode == EXTREME) {
		w->first = fmax(w->first, s.side * w->x);
	} else {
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
		return c.discount * (style == GEOMETRIC_ASIAN ? (real2)(geometric, last) : (real2)(vanilla(c, s.spot * mean), geometric));
	}
	if (style == FIXED_LOOKBACK || style == FLOATING_LOOKBACK) {
		const real extreme = s.spot * exp(s.side * w.first);
		return c.discount * (real2)(style == FIXED_LOOKBACK ? vanilla(c, extreme) : c.sign * (last - extreme), last);
	}
	const real european = c.discount * vanilla(c, last);
	if (style == DOWN_AND_IN || style == UP_AND_IN) {
		return (real2)((1 - w.first) * european + w.first * c.rebate * c.discount, european);
	}
	return (real2)(w.first * european + w.second * c.rebate, european);
}

// path_payoff returns the sum of the payoffs of a path and, if there is one, its antithetic path.
real2 path_payoff(const uint2 seed, const uint2 path, const int steps, const int mode, const int style, const contract c,
             const scenario s, const mixture *mix) {
	walk w[MIRRORS];
#if TILTED
	const shift own = choose_shift(mix, seed, path, steps);
	tilt t[MIRRORS];
	for (int m = 0; m < MIRRORS; m++) {
		t[m].logarithms = 0;
		t[m].x = t[m].extreme = t[m].sum_exp = 0;
	}
#endif
	for (int m = 0; m < MIRRORS; m++) {
		w[m].x = 0;
		w[m].first = mode == WATCH || mode == BRIDGE ? 1 : 0;
		w[m].second = 0;
	}
	real discount = s.discount;
	for (int block = 0; block * PER_BLOCK < steps; block++) {
		const real4 v = normals(philox((uint4)((uint)block, 0u, path), seed));
		const real z[4] = {v.x, v.y, v.z, v.w};
#pragma unroll
		for (int i = 0; i < PER_BLOCK; i++) {
			if (block * PER_BLOCK + i < steps) {
#pragma unroll
				for (int m = 0; m < MIRRORS; m++) {
					real normal = m == 0 ? z[i] : -z[i];
#if TILTED
					normal = shift_normal(&t[m], mix, own, block * PER_BLOCK + i, normal);
#endif
					take_step(&w[m], normal, discount, mode, s);
				}
				discount *= s.decay;
			}
		}
	}
	real2 sum = 0;
	for (int m = 0; m < MIRRORS; m++) {
		contract weighted_c = c;
		scenario weighted_s = s;
#if TILTED
		// A payoff scales with its amounts. Weighting those keeps the price of a far path within float32.
		const real weight = likelihood_ratio(t[m], mix, steps);
		weighted_c.strike *= weight;
		weighted_c.rebate *= weight;
		weighted_s.spot *= weight;
#endif
		sum += payoff(w[m], style, weighted_c, weighted_s);
	}
	return sum;
}

moments join(moments a, const moments b) {
	const real share = b.count / fmax(a.count + b.count, (real)1), weight = a.count * share;
	const real4 gap = b.means - a.means;
	a.means += share * gap;
	a.squares += b.squares + weight * gap * gap;
	a.cross += b.cross + weight * gap.x * gap.y;
	a.count += b.count;
	return a;
}

__kernel void price(const uint2 seed, const uint2 first_path, const int paths, const int steps, const int mode, const int style,
                    const contract c, const int scenarios, RESTRICT(const scenario, scenario_list),
                    RESTRICT(const mixture, mixtures), RESTRICT(real, records)) {
	SEEK(scenario_list);
	SEEK(mixtures);
	SEEK(records);
	mixture mix;
#if TILTED
	mix = *mixtures;
#endif
	const moments none = {(real4)0, (real4)0, 0, 0};
	moments mine = none;
	for (int i = get_global_id(0); i < paths; i += get_global_size(0)) {
		moments one = none;
		one.count = 1;
		for (int which = 0; which < scenarios; which++) {
			const scenario s = scenario_list[which];
			const real2 worth = s.factor * path_payoff(seed, advance(first_path, i), steps, mode, style, c, s, &mix);
			if (which == 0) {
				one.means.xy = (real2)(worth.x, c.control * worth.y);
			} else if (which <= 2) {
				one.means.z += worth.x;
			} else {
				one.means.w += worth.x;
			}
		}
		mine = join(mine, one);
	}

	__local moments shared[GROUP];
	const int me = get_local_id(0);
	shared[me] = mine;
	for (int span = get_local_size(0) / 2; span > 0; span /= 2) {
		barrier(CLK_LOCAL_MEM_FENCE);
		if (me < span) {
			mine = join(mine, shared[me + span]);
			shared[me] = mine;
		}
	}
	if (me == 0) {
		records += RECORD * get_group_id(0);
		vstore4(mine.means, 0, records);
		vstore4(mine.squares, 1, records);
		records[8] = mine.count;
		records[9] = mine.cross;
	}
}
