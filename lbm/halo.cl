#define CROSSING 5

// copy_faces copies the outermost planes' slots to the two messages after a step, or with incoming set, the messages to
// the ghosts' slots. halo.go explains them. There is a work-item for each cell of both planes.
__kernel void copy_faces(const uint4 size, const idx stride, RESTRICT(stored, lattice), const int odd, const real unit,
                         const idx count, RESTRICT(const uint, words), const int incoming, RESTRICT(uchar, messages)) {
	SEEK(lattice);
	SEEK(words);
	SEEK(messages);
	const idx n = get_global_id(0);
	if (n >= count) {
		return;
	}
	const uint cells = size.x * size.y;
	const int next = n >= cells;
	const uint place = n - next * cells;
	const uint inset = !incoming;
	const site p = locate((next ? size.z - 1 - inset : inset) * cells + place, size);
	if (words[p.cell] == NON_FLUID) {
		return;
	}
	__global stored *value = (__global stored *)messages + (idx)next * CROSSING * cells + place;
#pragma unroll
	for (int i = 1; i < Q; i++) {
		if (CZ(i) == (next == incoming ? 1 : -1)) {
			const idx at = slot(p, i, odd, stride);
			if (incoming) {
				lattice[at] = *value;
			} else {
				*value = lattice[at];
			}
			value += cells;
		}
	}
}
