// Where a path's normal numbers come from. Random ones are made as they are needed. With SOBOL, the kernel sobol
// writes them to a table first, since a Brownian bridge does not make them in their order. sobol.go has the method.
//
// A work-item takes a slot at a time. Runs of so many slots take every 16th path, so that with a run as long as a
// group, all of a group's paths have the same scrambling.

int path_of_slot(const int slot, const int run) {
	const int group = slot / run;
	return (group / SCRAMBLINGS * run + slot % run) * SCRAMBLINGS + group % SCRAMBLINGS;
}

real horner(__global const real *coefficients, const int terms, const real x) {
	real sum = coefficients[terms - 1];
	for (int i = terms - 2; i >= 0; i--) {
		sum = MAD(sum, x, coefficients[i]);
	}
	return sum;
}

real normal_below(const real x) { return erfc(-x * ROOT_HALF) / 2; }

typedef struct {
	uint2 seed, path;
	__global const real *column; // of the table, which has a row of slots for each dimension
	int slots;
} source;

// block_of_normals returns PER_BLOCK of a path's numbers. The table has rows for whole blocks.
real4 block_of_normals(const source *from, const int block) {
#if SOBOL
	__global const real *z = from->column + (idx)block * PER_BLOCK * from->slots;
	return (real4)(z[0], z[from->slots], PER_BLOCK > 2 ? z[2 * from->slots] : 0, PER_BLOCK > 2 ? z[3 * from->slots] : 0);
#else
	return normals(philox((uint4)((uint)block, 0u, from->path), from->seed));
#endif
}

// A reader takes a path's numbers one by one.
typedef struct {
	real4 held;
	real mirror;
	int next;
} reader;

real next_normal(reader *r, const source *from) {
#if SOBOL
	return r->mirror * from->column[(idx)r->next++ * from->slots];
#else
	r->held = r->next % PER_BLOCK == 0 ? block_of_normals(from, r->next / PER_BLOCK) : r->held.yzwx;
	r->next++;
	return r->mirror * r->held.x;
#endif
}
