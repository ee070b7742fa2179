// The importance sampling of mixture.go.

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

tilt start_tilt(void) {
	const tilt t = {(real4)0, 0, 0, 0};
	return t;
}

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
