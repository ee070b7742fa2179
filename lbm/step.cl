// One work-item updates CELLS neighbouring cells, in place, by the AA pattern. Neighbouring items touch neighbouring
// elements of each of the nineteen arrays, and every loop over directions unrolls, so that the populations stay in
// registers. The algebra of the collision is explained in asm/kernel/lbm.
//
// The host defines ODD as the parity of the step, TURBULENT as 1 for Smagorinsky's model, and ABSORBING as 1 if there is
// an absorbing layer. CELLS is 2 for 16-bit populations in rows of even length, and otherwise 1: with two bytes in each
// load, too few would be in flight to keep the memory busy.

// eddy_tau returns the relaxation time with Smagorinsky's eddy viscosity.
real eddy_tau(const real *f, const real4 m, const real4 u, const parameters k) {
	real s[PAIRS];
#pragma unroll
	for (int pair = 0; pair < PAIRS; pair++) {
		s[pair] = f[2 * pair + 1] + f[2 * pair + 2];
	}
	const real xx = s[0] + s[3] + s[4] + s[6] + s[7] - m.x * u.x - m.w * THIRD;
	const real yy = s[1] + s[3] + s[5] + s[6] + s[8] - m.y * u.y - m.w * THIRD;
	const real zz = s[2] + s[4] + s[5] + s[7] + s[8] - m.z * u.z - m.w * THIRD;
	const real xy = s[3] - s[6] - m.x * u.y;
	const real xz = s[4] - s[7] - m.x * u.z;
	const real yz = s[5] - s[8] - m.y * u.z;
	const real stress = sqrt(xx * xx + yy * yy + zz * zz + 2 * (xy * xy + xz * xz + yz * yz));
	return (k.tau + sqrt(k.tau * k.tau + k.eddy * stress / (1 + m.w))) / 2;
}

// collide leaves each new population in the place of its opposite, and returns whether the cell is stable.
bool collide(real *f, const parameters k, const real2 laminar) {
	const real4 force = force_of(k);
	const real4 m = moments(f, force);
	const real4 u = m * (1 / (1 + m.w));
#if TURBULENT
	const real tau = eddy_tau(f, m, u, k);
	const real even = 1 / tau;
	const real odd = 1 / (0.5f + k.odd_share * (tau - 0.5f) + k.magic / (tau - 0.5f));
#else
	const real even = laminar.x;
	const real odd = laminar.y;
#endif
	const real4 p = REAL_OF(4.5f) * (even * m + (2 - even) * force);
	const real4 r = REAL_OF(3) * (odd * m + (1 - odd / 2) * force);
	const real isotropic = even * m.w - dot3(p, u) * THIRD;

	real moving = 0;
#pragma unroll
	for (int i = 1; i < Q; i += 2) {
		const real symmetric = (1 - even) / 2 * (f[i] + f[i + 1]) + WEIGHT(i) * (isotropic + along(i, p) * along(i, u));
		const real skew = (1 - odd) / 2 * (f[i] - f[i + 1]) + WEIGHT(i) * along(i, r);
		f[i] = symmetric - skew;
		f[i + 1] = symmetric + skew;
		moving += symmetric;
	}
	f[0] = m.w - 2 * moving;
	return dot3(u, u) < THIRD && m.w > -1;
}

// absorb moves a cell toward the far field. The layer holds its velocity, and in w the damping.
void absorb(real *f, const real depth, const real4 layer) {
	const real share = depth * depth * layer.w;
	f[0] += share * (-dot3(layer, layer) / 2 - f[0]);
#pragma unroll
	for (int i = 1; i < Q; i++) {
		f[i] += share * (equilibrium(i, layer) - f[i]);
	}
}

#if CELLS == 2
// PAIRED says whether the slots of two cells lie in one aligned word.
#define PAIRED(i) (!ODD || CX(i) == 0)

// following returns the site of the cell after one at an even place in its row.
site following(site p, const uint4 size) {
	p.cell++;
	p.back.x = -1;
	p.ahead.x = (p.cell + 1) % size.x == 0 ? 1 - (int)size.x : 1;
	return p;
}
#endif

void load_cells(real f[CELLS][Q], const __global stored *lattice, const site *p, const idx stride, const real unit) {
#pragma unroll
	for (int i = 0; i < Q; i++) {
#if CELLS == 2
		if (PAIRED(i)) {
			const float2 both = vloada_half2(0, (const __global half *)(lattice + slot(p[0], i, ODD, stride)));
			f[0][i] = both.x * (1 / unit);
			f[1][i] = both.y * (1 / unit);
			continue;
		}
		f[1][i] = load(lattice, slot(p[1], i, ODD, stride), unit);
#endif
		f[0][i] = load(lattice, slot(p[0], i, ODD, stride), unit);
	}
}

void store_cell(__global stored *lattice, const site p, const idx stride, const real *f, const real unit) {
#pragma unroll
	for (int i = 0; i < Q; i++) {
		store(lattice, slot(p, i, ODD, stride), f[i], unit);
	}
}

// store_cells leaves the slots of a cell without fluid alone, as they hold what its neighbours have sent to it.
void store_cells(__global stored *lattice, const site *p, const uint *word, const idx stride, real f[CELLS][Q], const real unit) {
#if CELLS == 2
	if (word[0] != NON_FLUID && word[1] != NON_FLUID) {
#pragma unroll
		for (int i = 0; i < Q; i++) {
			if (PAIRED(i)) {
				const float2 both = (float2)((float)(f[0][i] * unit), (float)(f[1][i] * unit));
				vstorea_half2_rte(both, 0, (__global half *)(lattice + slot(p[0], i, ODD, stride)));
			} else {
				store(lattice, slot(p[0], i, ODD, stride), f[0][i], unit);
				store(lattice, slot(p[1], i, ODD, stride), f[1][i], unit);
			}
		}
		return;
	}
	if (word[1] != NON_FLUID) {
		store_cell(lattice, p[1], stride, f[1], unit);
		return;
	}
#endif
	store_cell(lattice, p[0], stride, f[0], unit);
}

// update takes a range of cells through one step, given the units before and after it.
// A cell that has diverged lowers first_unstable to the step's number.
__kernel void update(const uint4 size, const idx stride, RESTRICT(stored, lattice), RESTRICT(const uint, words),
                     const parameters k, const real2 laminar, const real4 layer, const real2 units, const uint2 range,
                     const int number, RESTRICT(int, first_unstable)) {
	SEEK(lattice);
	SEEK(words);
	SEEK(first_unstable);
	const uint cell = range.x + CELLS * get_global_id(0);
	if (cell >= range.y) {
		return;
	}
	site p[CELLS];
	uint word[CELLS];
	p[0] = locate(cell, size);
	word[0] = words[cell];
#if CELLS == 2
	p[1] = following(p[0], size);
	word[1] = words[cell + 1];
#endif

	// The usual slots are read without waiting for the words, which would halve the loads in flight.
	real f[CELLS][Q];
	load_cells(f, lattice, p, stride, units.x);
	if (word[0] == NON_FLUID && word[CELLS - 1] == NON_FLUID) {
		return;
	}

#pragma unroll
	for (int c = 0; c < CELLS; c++) {
		if (word[c] > NON_FLUID) {
#pragma unroll
			for (int i = 1; i < Q; i++) {
				if (word[c] >> i & 1) {
					f[c][i] = load(lattice, slot(p[c], i, !ODD, stride), units.x);
				}
			}
			if (ABSORBING && DEPTH(word[c]) != 0) {
				absorb(f[c], DEPTH(word[c]), layer);
			}
		}
		if (!collide(f[c], k, laminar) && word[c] != NON_FLUID) {
			atomic_min(first_unstable, number);
		}
	}
	store_cells(lattice, p, word, stride, f, units.y);
}
