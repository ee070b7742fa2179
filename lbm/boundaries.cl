// These kernels run after update, in this order, and correct populations that have bounced back. Each is given the
// parity of that step, and the unit after it. The structs are those of the same names in Go.

typedef struct {
	uint cell, outlets, inlets, walls;
	real wall_term[Q];
} driven;

typedef struct {
	uint cell, code;
} link;

#define DIRECTION(l) ((int)((l).code & 31))

idx slot_of(const link l, const uint4 size, const int odd, const idx stride) {
	return slot(locate(l.cell, size), DIRECTION(l), odd, stride);
}

// drive corrects the populations that cells have sent into moving walls, inlets and outlets.
__kernel void drive(const uint4 size, const idx stride, RESTRICT(stored, lattice), const int odd, const real unit,
                    const idx count, RESTRICT(const driven, list), const parameters k, const real ramp) {
	SEEK(lattice);
	SEEK(list);
	const idx n = get_global_id(0);
	if (n >= count) {
		return;
	}
	const site p = locate(list[n].cell, size);
	const uint outlets = list[n].outlets;
	const uint inlets = list[n].inlets;
	const uint moving = inlets | list[n].walls;
	real4 u = 0;
	if (outlets != 0) {
		// The populations are stored reversed, and include the whole step's force, so moments returns the negated
		// momentum.
		real sent[Q];
#pragma unroll
		for (int i = 0; i < Q; i++) {
			sent[i] = load(lattice, slot(p, i, odd, stride), unit);
		}
		const real4 m = moments(sent, force_of(k));
		u = -m / (1 + m.w);
	}
#pragma unroll
	for (int i = 1; i < Q; i++) {
		const idx at = slot(p, i, odd, stride);
		if (outlets >> i & 1) {
			store(lattice, at, equilibrium(i, u), unit);
		} else if (moving >> i & 1) {
			store(lattice, at, load(lattice, at, unit) + (inlets >> i & 1 ? ramp : 1) * list[n].wall_term[i], unit);
		}
	}
}

// interpolate mixes each link's population with the opposite one: as it was sent, or with is_near set, as it has arrived.
__kernel void interpolate(const uint4 size, const idx stride, RESTRICT(stored, lattice), const int odd, const real unit,
                          const idx count, RESTRICT(const link, links), RESTRICT(const real, shares), const int is_near) {
	SEEK(lattice);
	SEEK(links);
	SEEK(shares);
	const idx n = get_global_id(0);
	if (n >= count) {
		return;
	}
	const site p = locate(links[n].cell, size);
	const int i = DIRECTION(links[n]);
	const idx at = slot(p, i, odd, stride);
	const real f = load(lattice, at, unit);
	store(lattice, at, f + shares[n] * (load(lattice, slot(p, OPPOSITE(i), odd ^ is_near, stride), unit) - f), unit);
}

// slip swaps the populations of each pair of links.
__kernel void slip(const uint4 size, const idx stride, RESTRICT(stored, lattice), const int odd, const real unit,
                   const idx count, RESTRICT(const link, links), RESTRICT(const uint, partners)) {
	SEEK(lattice);
	SEEK(links);
	SEEK(partners);
	const idx n = get_global_id(0);
	if (n >= count || partners[n] < n) {
		return;
	}
	const idx here = slot_of(links[n], size, odd, stride);
	const idx there = slot_of(links[partners[n]], size, odd, stride);
	const stored f = lattice[here];
	lattice[here] = lattice[there];
	lattice[there] = f;
}

// add_exchanged adds each link's population to its compensated sum. It runs both before the others and after them.
__kernel void add_exchanged(const uint4 size, const idx stride, RESTRICT(const stored, lattice), const int odd,
                            const real unit, const idx count, RESTRICT(const link, links), RESTRICT(real2, sums)) {
	SEEK(lattice);
	SEEK(links);
	SEEK(sums);
	const idx n = get_global_id(0);
	if (n >= count) {
		return;
	}
	const real2 before = sums[n];
	const real term = load(lattice, slot_of(links[n], size, odd, stride), unit) - before.y;
	const real sum = before.x + term;
	sums[n] = (real2)(sum, (sum - before.x) - term);
}
