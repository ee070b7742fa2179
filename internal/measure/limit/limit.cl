// Kernels that do nothing but press on one limit. WIDTH is the number of reals in a work-item's
// vector, and ROUNDS the length of its loop.
//
// Where a result is not wanted, it is stored only if it is negative. It never is, but the compiler
// cannot know that and must compute it.

typedef PASTE(real, WIDTH) lanes;

// Eight chains that do not wait for one another.
#define STEP(x) x = MAD(x, scale, shift)
#define STEPS_8 STEP(x0); STEP(x1); STEP(x2); STEP(x3); STEP(x4); STEP(x5); STEP(x6); STEP(x7)
#define STEPS_64 STEPS_8; STEPS_8; STEPS_8; STEPS_8; STEPS_8; STEPS_8; STEPS_8; STEPS_8

// A round is 256 steps in each lane, beside which the loop's own instructions do not count.
__kernel void multiply_add(RESTRICT(real, sink)) {
	__global lanes *vectors = (__global lanes *)(sink + sink_offset);
	const lanes scale = (lanes)((real)0.5f);
	const lanes shift = vectors[0] + (real)0.25f; // loaded, so that the lanes cannot be merged
	lanes x0 = shift + (real)(int)get_global_id(0);
	lanes x1 = x0 + shift;
	lanes x2 = x1 + shift;
	lanes x3 = x2 + shift;
	lanes x4 = x3 + shift;
	lanes x5 = x4 + shift;
	lanes x6 = x5 + shift;
	lanes x7 = x6 + shift;
	for (int i = 0; i < ROUNDS; i++) {
		STEPS_64;
		STEPS_64;
		STEPS_64;
		STEPS_64;
	}
	const lanes sum = x0 + x1 + x2 + x3 + x4 + x5 + x6 + x7;
	if (any(sum < (real)0)) {
		vectors[1] = sum;
	}
}

// In these three, each work-item takes one vector from each half of x. Their grids are exact.

__kernel void read_halves(RESTRICT(real, x)) {
	__global lanes *at = (__global lanes *)(x + x_offset) + get_global_id(0);
	const lanes sum = at[0] + at[get_global_size(0)];
	if (any(sum < (real)0)) {
		at[0] = sum;
	}
}

__kernel void copy_half(RESTRICT(real, x)) {
	__global lanes *at = (__global lanes *)(x + x_offset) + get_global_id(0);
	at[get_global_size(0)] = at[0];
}

__kernel void update_halves(RESTRICT(real, x)) {
	__global lanes *at = (__global lanes *)(x + x_offset) + get_global_id(0);
	const lanes low = at[0];
	const lanes high = at[get_global_size(0)];
	at[0] = low + (real)1;
	at[get_global_size(0)] = high + (real)1;
}
