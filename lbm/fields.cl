// These kernels read and set the state between steps. Each is given the parity of the next one.

// source is slot, unless the population has bounced back.
idx source(const site p, const int i, const int odd, const uint word, const idx stride) {
	return word >> i & 1 ? slot(p, i, !odd, stride) : slot(p, i, odd, stride);
}

// flow_at returns a cell's velocity, and in w its density less 1.
real4 flow_at(const __global stored *lattice, const site p, const int odd, const uint word, const idx stride,
              const real unit, const real4 force) {
	if (word == NON_FLUID) {
		return 0;
	}
	real f[Q];
#pragma unroll
	for (int i = 0; i < Q; i++) {
		f[i] = load(lattice, source(p, i, odd, word, stride), unit);
	}
	const real4 m = moments(f, force);
	return (real4)(m.xyz / (1 + m.w), m.w);
}

void store_field(const real4 flow, const int components, const idx n, __global real *dst) {
	if (components == 1) {
		dst[n] = 1 + flow.w;
	} else {
		vstore3(flow.xyz, n, dst);
	}
}

// read_field stores the density, or with three components the velocity, of count cells from first on.
__kernel void read_field(const uint4 size, const idx stride, RESTRICT(const stored, lattice), const int odd, const real unit,
                         const idx count, RESTRICT(const uint, words), const parameters k, const idx first,
                         const int components, RESTRICT(real, dst)) {
	SEEK(lattice);
	SEEK(words);
	SEEK(dst);
	const idx n = get_global_id(0);
	if (n < count) {
		store_field(flow_at(lattice, locate(first + n, size), odd, words[first + n], stride, unit, force_of(k)), components, n, dst);
	}
}

// add_sample mixes the flow into its running means.
__kernel void add_sample(const uint4 size, const idx stride, RESTRICT(const stored, lattice), const int odd, const real unit,
                         const idx count, RESTRICT(const uint, words), const parameters k, const real weight, RESTRICT(real4, means)) {
	SEEK(lattice);
	SEEK(words);
	SEEK(means);
	const idx n = get_global_id(0);
	if (n < count) {
		means[n] += weight * (flow_at(lattice, locate(n, size), odd, words[n], stride, unit, force_of(k)) - means[n]);
	}
}

// read_mean is read_field for those means.
__kernel void read_mean(const idx count, RESTRICT(const real4, means), const int components, RESTRICT(real, dst)) {
	SEEK(means);
	SEEK(dst);
	const idx n = get_global_id(0);
	if (n < count) {
		store_field(means[n], components, n, dst);
	}
}

// exchange copies the populations of the listed fluid cells to the array f or, with put set, from it.
__kernel void exchange(const uint4 size, const idx stride, RESTRICT(stored, lattice), const int odd, const real unit,
                       const idx count, RESTRICT(const uint, words), RESTRICT(const uint, cells), const int put, RESTRICT(real, f)) {
	SEEK(lattice);
	SEEK(words);
	SEEK(cells);
	SEEK(f);
	const idx n = get_global_id(0);
	if (n >= count) {
		return;
	}
	const site p = locate(cells[n], size);
	for (int i = 0; i < Q; i++) {
		const idx at = source(p, i, odd, words[p.cell], stride);
		if (put) {
			store(lattice, at, f[n * Q + i], unit);
		} else {
			f[n * Q + i] = load(lattice, at, unit);
		}
	}
}
