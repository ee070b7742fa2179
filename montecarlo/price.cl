// price values one option. A work-item walks a few paths in registers, and keeps the moments of their values. Its
// group joins those in local memory, and writes one record for the host. For a payoff of the user's, record_prices
// writes the paths themselves.
//
// The moments are those of moments.go. Besides the constants of package walk, the host defines:
//   MIRRORS    2 for antithetic paths, and otherwise 1
//   TILTED     1 for importance sampling
//   SOBOL      1 to read the normal numbers from a table
//   MODEL      the contract's, with STOCKS and COMBINATION for a basket
//   EXERCISE   1 if the option has a rule of early exercise
//   RECORD     1 for record_prices in place of price
//   PLAIN      1 for even steps at a constant volatility, without those two
//   GROUP      the most work-items in a group

// A job is what all the paths of a launch share.
typedef struct {
	int paths, slots, run, scenarios, steps, mode, style, lead_moves, later_moves, model_len, local_bridge;
} job;

#if PLAIN

// path_payoff returns the sum of the payoffs of a path and, if there is one, its antithetic path.
real2 path_payoff(const source *from, const job j, const contract c, const scenario s, const mixture *mix) {
	walk w[MIRRORS];
#if TILTED
	const shift own = choose_shift(mix, from->seed, from->path, j.steps);
	tilt t[MIRRORS];
	for (int m = 0; m < MIRRORS; m++) {
		t[m] = start_tilt();
	}
#endif
	for (int m = 0; m < MIRRORS; m++) {
		w[m] = start_walk(j.mode);
	}
	real discount = s.discount;
	for (int block = 0; block * PER_BLOCK < j.steps; block++) {
		const real4 v = block_of_normals(from, block);
		const real z[4] = {v.x, v.y, v.z, v.w};
#pragma unroll
		for (int i = 0; i < PER_BLOCK; i++) {
			if (block * PER_BLOCK + i < j.steps) {
#pragma unroll
				for (int m = 0; m < MIRRORS; m++) {
					real normal = m == 0 ? z[i] : -z[i];
#if TILTED
					normal = shift_normal(&t[m], mix, own, block * PER_BLOCK + i, normal);
#endif
					take_step(&w[m], MAD(s.diffusion, normal, s.drift), discount, j.mode, s);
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
		const real weight = likelihood_ratio(t[m], mix, j.steps);
		weighted_c.strike *= weight;
		weighted_c.rebate *= weight;
		weighted_s.spot *= weight;
#endif
		sum += payoff(w[m], j.style, weighted_c, weighted_s);
	}
	return sum;
}

#else

#if RECORD
// record_step writes a path's prices after so many steps, in the layout of own_payoff.go.
void record_step(__global real *prices, const int step, const int steps, const real price, const market *state, __global const real *p) {
	prices[step * WIDTH] = price;
#if MODEL == BASKET_MODEL
	for (int k = 0; k < STOCKS; k++) {
		prices[((k + 1) * (steps + 1) + step) * WIDTH] = STOCK(p, k)[STOCK_SPOT] * exp(state->stocks[k]);
	}
#endif
}
#endif

// follow walks a path or its mirror image under any model. With RECORD it writes the prices, and then the weight.
// It returns no struct, which Oclgrind cannot inline here.
void follow(walk *w, const source *from, const real mirror, const job j, scenario s, const mixture *mix, __global const real *model,
            __global const real *rule, __global real *prices) {
	reader r = {(real4)0, mirror, 0};
	*w = start_walk(j.mode);
	market state = {0};
#if MODEL == HESTON_MODEL
	state.extra = model[HESTON_VARIANCE];
#endif
#if TILTED
	const shift own = choose_shift(mix, from->seed, from->path, j.steps);
	tilt t = start_tilt();
#endif
#if RECORD
	record_step(prices, 0, j.steps, s.spot, &state, model);
#endif
	real discount = s.discount;
	const real sharpness = s.sharpness;
	for (int step = 0; step < j.steps; step++) {
#if MODEL == CONSTANT_MODEL
		real z = next_normal(&r, from);
#if TILTED
		z = shift_normal(&t, mix, own, step, z);
#endif
		const real move = step == 0 ? MAD(s.first_diffusion, z, s.first_drift) : MAD(s.diffusion, z, s.drift);
#else
		const real before = state.extra;
		real move = 0;
		for (int left = step == 0 ? j.lead_moves : j.later_moves; left > 0; left--) {
			move += move_market(&state, step == 0 ? model : model + j.model_len, &r, from);
		}
		if (j.local_bridge) {
			const real distances = s.side * (2 * (w->x - s.level) + move);
			s.sharpness = fmax(sharpness / fmax(before + state.extra + s.leverage * distances, (real)1e-20f), (real)-1e30f);
		}
#endif
		take_step(w, move, discount, j.mode, s);
		discount *= s.decay;
#if RECORD
		record_step(prices, step + 1, j.steps, s.spot * exp(w->x), &state, model);
#elif EXERCISE
		if (w->second == 0 && stops(rule + step * RULE_FIELDS, w->x - s.level, state.extra)) {
			w->first = w->x;
			w->second = step + 1;
		}
#endif
	}
#if RECORD && TILTED
	prices[(j.steps + 1) * WIDTH] = likelihood_ratio(t, mix, j.steps);
#endif
}

#endif

typedef struct {
	real4 means, squares; // of the value, its control, delta and vega
	real count, cross, gamma, gamma_squares;
} moments;

#define PARAMETERS(output) const uint2 seed, const uint2 first_path, const job j, const contract c, RESTRICT(const scenario, scenario_list), \
	RESTRICT(const mixture, mixtures), RESTRICT(const real, models), RESTRICT(const real, rule), RESTRICT(const real, table), RESTRICT(output, records)

#define SEEK_ALL SEEK(scenario_list); SEEK(mixtures); SEEK(models); SEEK(rule); SEEK(table); SEEK(records)

#if RECORD

// Each block of WIDTH paths has a record for each scenario and mirror image in turn.
__kernel void record_prices(PARAMETERS(real)) {
	SEEK_ALL;
	const int i = get_global_id(0);
	if (i >= j.paths) {
		return;
	}
	mixture mix;
#if TILTED
	mix = *mixtures;
#endif
	const source from = {seed, advance(first_path, i), table + (SOBOL ? i : 0), j.slots};
	const int walks = j.scenarios * MIRRORS, record_len = ((1 + STOCKS) * (j.steps + 1) + 1) * WIDTH;
	for (int k = 0; k < walks; k++) {
		walk w;
		follow(&w, &from, k % MIRRORS == 0 ? 1 : -1, j, scenario_list[k / MIRRORS], &mix, models + k / MIRRORS * 2 * j.model_len, rule,
			records + ((idx)(i / WIDTH * walks + k) * record_len + i % WIDTH));
	}
}

#else

moments join(moments a, const moments b) {
	const real share = b.count / fmax(a.count + b.count, (real)1), weight = a.count * share, gamma_gap = b.gamma - a.gamma;
	const real4 gap = b.means - a.means;
	a.means += share * gap;
	a.squares += b.squares + weight * gap * gap;
	a.cross += b.cross + weight * gap.x * gap.y;
	a.gamma += share * gamma_gap;
	a.gamma_squares += b.gamma_squares + weight * gamma_gap * gamma_gap;
	a.count += b.count;
	return a;
}

__kernel void price(PARAMETERS(moments)) {
	SEEK_ALL;
	mixture mix;
#if TILTED
	mix = *mixtures;
#endif
	const moments none = {(real4)0, (real4)0, 0, 0, 0, 0};
	moments mine = none;
	for (int slot = get_global_id(0); slot < j.slots; slot += get_global_size(0)) {
		const int i = SOBOL ? path_of_slot(slot, j.run) : slot;
		if (i >= j.paths) {
			continue;
		}
		const source from = {seed, advance(first_path, i), table + (SOBOL ? slot : 0), j.slots};
		moments one = none;
		one.count = 1;
		real unmoved = 0;
		for (int which = 0; which < j.scenarios; which++) {
			const scenario s = scenario_list[which];
#if PLAIN
			const real2 sum = path_payoff(&from, j, c, s, &mix);
#else
			real2 sum = 0;
#pragma unroll 1
			for (int m = 0; m < MIRRORS; m++) {
				walk w;
				follow(&w, &from, 1 - 2 * m, j, s, &mix, models + which * 2 * j.model_len, rule, 0);
#if EXERCISE
				sum += exercised(w, rule, c, s, which == 0 && c.control != 0);
#else
				sum += payoff(w, j.style, c, s);
#endif
			}
#endif
			const real2 worth = s.factor * sum;
			if (which == 0) {
				one.means.xy = (real2)(worth.x, c.control * worth.y);
				unmoved = sum.x;
			} else if (which <= 2) {
				one.means.z += worth.x;
				one.gamma += s.curvature * (sum.x - unmoved);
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
		records[get_group_id(0)] = mine;
	}
}

#endif
