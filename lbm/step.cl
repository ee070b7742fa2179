// One work-item updates one cell, in place, by the AA pattern that layout.go describes. Neighbouring items touch
// neighbouring elements of each of the nineteen arrays, and every loop over directions unrolls, so that a cell's
// populations stay in registers. The algebra of the collision is explained in asm/kernel/lbm.
//
// The host defines ODD as the parity of the step, and TURBULENT as 1 for Smagorinsky's model.

#define Q 19
#define PAIRS 9
#define NON_FLUID 1u
#define REAL_OF(x) ((real)(x))
#define THIRD (REAL_OF(1) / 3)

// The components of the directions, as bit sets of those that are +1 and -1, so that they fold at compile time.
#define COMPONENT(plus, minus, i) ((((plus) >> (i)) & 1) - (((minus) >> (i)) & 1))
#define CX(i) COMPONENT(0x0a282, 0x14504, i)
#define CY(i) COMPONENT(0x24888, 0x43110, i)
#define CZ(i) COMPONENT(0x50a20, 0x29440, i)
#define OPPOSITE(i) ((i) == 0 ? 0 : (((i) - 1) ^ 1) + 1)
#define WEIGHT(i) ((i) <= 6 ? REAL_OF(1) / 18 : REAL_OF(1) / 36)

typedef struct {
	real tau, odd_share, magic, eddy;
	real force_x, force_y, force_z;
} parameters;

typedef struct {
	uint cell, outlets;
	real wall_term[Q];
} driven;

// A site is a cell and the distances to its neighbours along each axis, with periodic wrap-around.
typedef struct {
	uint cell;
	int4 back, ahead;
} site;

site locate(const uint cell, const uint4 size) {
	const uint row = cell / size.x;
	const uint z = row / size.y;
	const uint4 at = (uint4)(cell - row * size.x, row - z * size.y, z, 0);
	const int4 step = (int4)(1, (int)size.x, (int)(size.x * size.y), 0);
	const int4 span = step * convert_int4(size - 1u);
	site p;
	p.cell = cell;
	p.back = select(-step, span, at == 0u);
	p.ahead = select(step, -span, at == size - 1u);
	return p;
}

#define AGAINST(c, p, axis) ((c) > 0 ? (p).back.axis : (c) < 0 ? (p).ahead.axis : 0)

// slot returns where population i of a cell is in a step of the given parity.
idx slot(const site p, const int i, const int odd, const idx stride) {
	if (!odd) {
		return i * stride + p.cell;
	}
	const uint sender = p.cell + AGAINST(CX(i), p, x) + AGAINST(CY(i), p, y) + AGAINST(CZ(i), p, z);
	return OPPOSITE(i) * stride + sender;
}

// source is slot, unless the population bounces back.
idx source(const site p, const int i, const uint links, const idx stride) {
	return links >> i & 1 ? slot(p, i, !ODD, stride) : slot(p, i, ODD, stride);
}

// along returns the dot product of v and direction i, with no multiplication by 0.
real along(const int i, const real4 v) {
	const real x = CX(i) > 0 ? v.x : -v.x;
	const real y = CY(i) > 0 ? v.y : -v.y;
	const real z = CZ(i) > 0 ? v.z : -v.z;
	if (CX(i) == 0) {
		return CY(i) == 0 ? z : CZ(i) == 0 ? y : y + z;
	}
	return CY(i) != 0 ? x + y : CZ(i) != 0 ? x + z : x;
}

real dot3(const real4 a, const real4 b) {
	return a.x * b.x + a.y * b.y + a.z * b.z;
}

real4 force_of(const parameters k) {
	return (real4)(k.force_x, k.force_y, k.force_z, 0);
}

// moments returns the momentum with half of the step's force applied, and in w the density less 1.
real4 moments(const real *f, const real4 force) {
	real4 m = force / 2;
	m.w = f[0];
#pragma unroll
	for (int i = 1; i < Q; i += 2) {
		const real difference = f[i] - f[i + 1];
		m.x = CX(i) == 0 ? m.x : m.x + CX(i) * difference;
		m.y = CY(i) == 0 ? m.y : m.y + CY(i) * difference;
		m.z = CZ(i) == 0 ? m.z : m.z + CZ(i) * difference;
		m.w += f[i] + f[i + 1];
	}
	return m;
}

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

// update does one step. A cell that has diverged lowers first_unstable to the step's number.
__kernel void update(const uint4 size, const idx stride, RESTRICT(real, lattice), RESTRICT(const uint, links),
                     const parameters k, const real2 laminar, const int number, RESTRICT(int, first_unstable)) {
	SEEK(lattice);
	SEEK(links);
	SEEK(first_unstable);
	const uint cell = get_global_id(0);
	if (cell >= size.w) {
		return;
	}
	const site p = locate(cell, size);

	// The usual slots are read without waiting for the links, which would halve the loads in flight.
	const uint word = links[cell];
	real f[Q];
#pragma unroll
	for (int i = 0; i < Q; i++) {
		f[i] = lattice[slot(p, i, ODD, stride)];
	}
	if (word == NON_FLUID) {
		return;
	}
	if (word != 0) {
#pragma unroll
		for (int i = 1; i < Q; i++) {
			if (word >> i & 1) {
				f[i] = lattice[slot(p, i, !ODD, stride)];
			}
		}
	}

	if (!collide(f, k, laminar)) {
		atomic_min(first_unstable, number);
	}
#pragma unroll
	for (int i = 0; i < Q; i++) {
		lattice[slot(p, i, ODD, stride)] = f[i];
	}
}

// apply_boundaries runs after update. It corrects the populations that cells have sent into moving walls, inlets and
// outlets.
__kernel void apply_boundaries(const uint4 size, const idx stride, RESTRICT(real, lattice), const parameters k,
                    const idx count, RESTRICT(const driven, list)) {
	SEEK(lattice);
	SEEK(list);
	const idx n = get_global_id(0);
	if (n >= count) {
		return;
	}
	const site p = locate(list[n].cell, size);
	const uint outlets = list[n].outlets;
	real4 u = 0;
	if (outlets != 0) {
		// The populations are stored reversed, and include the whole step's force, so moments returns the negated
		// momentum.
		real sent[Q];
#pragma unroll
		for (int i = 0; i < Q; i++) {
			sent[i] = lattice[slot(p, i, ODD, stride)];
		}
		const real4 m = moments(sent, force_of(k));
		u = -m / (1 + m.w);
	}
#pragma unroll
	for (int i = 1; i < Q; i++) {
		const real wall_term = list[n].wall_term[i];
		const real cu = along(i, u);
		if (outlets >> i & 1) {
			lattice[slot(p, i, ODD, stride)] = WEIGHT(i) * (3 * cu + 4.5f * cu * cu - 1.5f * dot3(u, u));
		} else if (wall_term != 0) {
			lattice[slot(p, i, ODD, stride)] += wall_term;
		}
	}
}

// read_field stores the density, or with three components the velocity, of count cells from first on.
__kernel void read_field(const uint4 size, const idx stride, RESTRICT(const real, lattice), RESTRICT(const uint, links),
                         const parameters k, const idx first, const idx count, const int components, RESTRICT(real, dst)) {
	SEEK(lattice);
	SEEK(links);
	SEEK(dst);
	const idx n = get_global_id(0);
	if (n >= count) {
		return;
	}
	const site p = locate(first + n, size);
	const uint word = links[p.cell];
	real4 m = 0;
	if (word != NON_FLUID) {
		real f[Q];
#pragma unroll
		for (int i = 0; i < Q; i++) {
			f[i] = lattice[source(p, i, word, stride)];
		}
		m = moments(f, force_of(k));
	}
	if (components == 1) {
		dst[n] = 1 + m.w;
	} else {
		vstore3(m.xyz / (1 + m.w), n, dst);
	}
}

// exchange copies the populations of the listed fluid cells to the array f or, with put set, from it.
__kernel void exchange(const uint4 size, const idx stride, RESTRICT(real, lattice), RESTRICT(const uint, links),
                       const idx count, RESTRICT(const uint, cells), const int put, RESTRICT(real, f)) {
	SEEK(lattice);
	SEEK(links);
	SEEK(cells);
	SEEK(f);
	const idx n = get_global_id(0);
	if (n >= count) {
		return;
	}
	const site p = locate(cells[n], size);
	for (int i = 0; i < Q; i++) {
		const idx at = source(p, i, links[p.cell], stride);
		if (put) {
			lattice[at] = f[n * Q + i];
		} else {
			f[n * Q + i] = lattice[at];
		}
	}
}
