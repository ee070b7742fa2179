// What every kernel knows of the lattice, whose layout layout.go describes. This text comes before the other .cl files.
//
// The host defines HALF as 1 if the populations are stored in 16 bits. They are then multiplied by a unit, which
// changes with each step, and which full storage ignores.

#define Q 19
#define PAIRS 9

// A cell's word is NON_FLUID, or has bit i set if population i bounces back, and above those its depth in the absorbing layer.
#define NON_FLUID 1u
#define DEPTH(word) ((word) >> Q)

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

#if HALF
typedef ushort stored;

real load(const __global stored *lattice, const idx at, const real unit) {
	return vload_half(0, (const __global half *)(lattice + at)) * (1 / unit);
}

void store(__global stored *lattice, const idx at, const real f, const real unit) {
	vstore_half_rte((float)(f * unit), 0, (__global half *)(lattice + at));
}
#else
typedef real stored;

real load(const __global stored *lattice, const idx at, const real unit) {
	return lattice[at];
}

void store(__global stored *lattice, const idx at, const real f, const real unit) {
	lattice[at] = f;
}
#endif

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

// equilibrium returns moving population i of a fluid at density 1.
real equilibrium(const int i, const real4 u) {
	const real cu = along(i, u);
	return WEIGHT(i) * (3 * cu + 4.5f * cu * cu - 1.5f * dot3(u, u));
}
