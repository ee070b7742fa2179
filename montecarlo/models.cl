// The moves of Heston's model and of a basket, as package walk describes them and internal/kernel/montecarlo takes them.

// A market is a model's state on one path.
typedef struct {
	real extra;
#if MODEL == BASKET_MODEL
	real logarithm, stocks[STOCKS];
#endif
} market;

#if MODEL == HESTON_MODEL

// move_market returns how far the price's logarithm moves.
real move_market(market *state, __global const real *p, reader *r, const source *from) {
	const real v = state->extra, z = next_normal(r, from), xi = p[HESTON_XI], loading = p[HESTON_LOADING];
	const real m = v + (p[HESTON_LONG] - v) * p[HESTON_PULL], s = v * p[HESTON_SPREAD_PER_VARIANCE] + p[HESTON_SPREAD];
	real next = 0, correlated = 0;
	if (10 * xi * xi * s > CRITICAL_TENTHS * m * m) {
		const real mean = (m + xi * xi * s / m) / 2;
		next = mean * fmax(log(m / (mean * fmax(normal_below(-z), (real)FLT_MIN))), (real)0);
		const real a = loading * p[HESTON_PER_XI], y = a * mean, x = a * m * (1 + y * (1 + y * (1 + y * (1 + y))));
		correlated = a * next - x * (1 - x * ((real)1 / 2 - x * ((real)1 / 3 - x / 4)));
	} else if (m > 0) {
		const real a = xi * s / (2 * (m + sqrt(m * m - xi * xi * s / 2))), t = fmax(s - 2 * a * a, (real)0), y = 2 * loading * a;
		const real d = a * (z * z - 1) + z * sqrt(t);
		const real inverse = 1 + y * (1 + y * (1 + y));
		const real logarithm = y * y * ((real)1 / 2 + y * ((real)1 / 3 + y * ((real)1 / 4)));
		next = fmax(m + xi * d, (real)0);
		correlated = loading * d - (loading * loading * t * inverse + logarithm) / 2;
	}
	const real own = p[HESTON_INDEPENDENT] * (v + next);
	state->extra = next;
	return p[HESTON_CARRY] + correlated - own / 2 + sqrt(own) * next_normal(r, from);
}

#elif MODEL == BASKET_MODEL

#define STOCK(p, k) ((p) + (k) * (STOCK_LOADINGS + STOCKS))

real move_market(market *state, __global const real *p, reader *r, const source *from) {
#pragma unroll 1
	for (int f = 0; f < STOCKS; f++) {
		const real z = next_normal(r, from);
		for (int k = 0; k < STOCKS; k++) {
			state->stocks[k] = MAD(STOCK(p, k)[STOCK_LOADINGS + f], z, state->stocks[k]);
		}
	}
	real level = COMBINATION == WORST_OF ? INFINITY : 0, other = level, sign = 0;
	for (int k = 0; k < STOCKS; k++) {
		state->stocks[k] += STOCK(p, k)[STOCK_DRIFT];
		const real price = STOCK(p, k)[STOCK_SHARE] * exp(state->stocks[k]), spread = price * STOCK(p, k)[STOCK_VOLATILITY];
		if (COMBINATION == SUM_OF) {
			sign += spread * (STOCK(p, k)[STOCK_VOLATILITY] * STOCK(p, k)[STOCK_SIGN]);
		} else if (COMBINATION == BEST_OF ? price > level : price < level) {
			sign = STOCK(p, k)[STOCK_SIGN];
		}
		other = COMBINATION == BEST_OF ? fmax(other, fmin(level, price)) : COMBINATION == WORST_OF ? fmin(other, fmax(level, price)) : other + spread * spread;
		level = COMBINATION == BEST_OF ? fmax(level, price) : COMBINATION == WORST_OF ? fmin(level, price) : level + price;
	}
	const real size = COMBINATION == BEST_OF ? other / level : COMBINATION == WORST_OF ? level / other : other / (level * level);
	state->extra = sign < 0 ? -size : size;
	const real before = state->logarithm;
	state->logarithm = log(level);
	return state->logarithm - before;
}

#endif
