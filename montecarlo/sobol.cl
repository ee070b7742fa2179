// sobol fills the table of normals.cl, with a work-item for each slot.

uint reverse_bits(uint x) {
	x = bitselect(x << 1, x >> 1, 0x55555555u);
	x = bitselect(x << 2, x >> 2, 0x33333333u);
	x = bitselect(x << 4, x >> 4, 0x0f0f0f0fu);
	x = bitselect(x << 8, x >> 8, 0x00ff00ffu);
	return bitselect(x << 16, x >> 16, 0x0000ffffu);
}

// scrambled is kernel.Scrambled.
real scrambled(uint x, const uint key, const uint4 hash) {
	x ^= x * hash.x;
	x = (x + key) * (key >> 16 | 1);
	x ^= x * hash.y;
	x = reverse_bits(x ^ x * hash.z);
#if FLOAT64
	return (x + 0.5) * 0x1p-32;
#else
	return ((x >> 9) + 0.5f) * 0x1p-23f;
#endif
}

// quantile evaluates the fit that package walk describes.
real quantile(const real u, __global const real *fit, const real2 range) {
	const real root = sqrt(range.x * range.x - log(4 * u * (1 - u)));
	return (2 * u - 1) * horner(fit, FIT_TERMS, (2 * root - range.x - range.y) / (range.y - range.x));
}

__kernel void sobol(const uint2 seed, const uint2 first_path, const int paths, const int slots, const int run, const int moves,
                    const int factors, const uint4 hash, const real2 range, RESTRICT(const uint, directions), RESTRICT(const uint, keys),
                    RESTRICT(const real, fit), RESTRICT(const int2, places), RESTRICT(const real2, weights), RESTRICT(real, table)) {
	SEEK(directions);
	SEEK(keys);
	SEEK(fit);
	SEEK(places);
	SEEK(weights);
	SEEK(table);
	const int slot = get_global_id(0);
	if (slot >= slots || path_of_slot(slot, run) >= paths) {
		return;
	}
	const uint2 path = advance(first_path, path_of_slot(slot, run));
	const uint share = 0x80000000u / SCRAMBLINGS * 2; // a shift across both words would be one that Oclgrind lacks
	const uint point = mul_hi(path.x, share) + path.y * share, gray = point ^ point >> 1;
	const source from = {seed, path, 0, 0};
	reader random = {(real4)0, 1, SOBOL_DIMENSIONS};
	table += slot;
	for (int k = 0, d = 0; k < moves; k++) {
		for (int f = 0; f < factors; f++, d++) {
			real z;
			if (d < SOBOL_DIMENSIONS) {
				uint x = 0;
				for (uint bit = 0, rest = gray; rest != 0; bit++, rest >>= 1) {
					x ^= (rest & 1) * directions[bit * SOBOL_DIMENSIONS + d];
				}
				z = quantile(scrambled(x, keys[d * SCRAMBLINGS + path.x % SCRAMBLINGS], hash), fit, range);
			} else {
				z = next_normal(&random, &from);
			}
			if (k == 0) {
				table[(idx)f * slots] = z;
			} else {
				const int2 place = places[k - 1] + f;
				const real2 weight = weights[k - 1];
				const real whole = table[(idx)place.x * slots];
				table[(idx)place.x * slots] = weight.x * whole + weight.y * z;
				table[(idx)place.y * slots] = weight.y * whole - weight.x * z;
			}
		}
	}
}
