// The experiments' kernels. They are compiled without the library's prelude.

// touch makes the device need a buffer, which a driver may otherwise not move until later.
__kernel void touch(__global uchar *data) {
	data[0] = data[0] + 1;
}

__kernel void axpy(__global const float *x, __global float *y) {
	const int i = get_global_id(0);
	y[i] += x[i];
}

// blur is a 3×3 binomial filter that repeats the edges.
__kernel void blur(__global const uchar *src, __global uchar *dst, const uint width, const uint height) {
	if (get_global_id(0) >= width * height) {
		return;
	}
	const int x = get_global_id(0) % width;
	const int y = get_global_id(0) / width;
	int sum = 0;
	for (int dy = -1; dy <= 1; dy++) {
		for (int dx = -1; dx <= 1; dx++) {
			const int at = clamp(y + dy, 0, (int)height - 1) * width + clamp(x + dx, 0, (int)width - 1);
			sum += src[at] * (2 - dx * dx) * (2 - dy * dy);
		}
	}
	dst[y * width + x] = (sum + 8) / 16;
}

// A maze has a power of two of rows, each as wide as a wavefront. A row holds the places of the next one, on a tour of
// them all in an order that no prefetcher foresees: that of a linear congruential generator of full period.
__kernel void build_maze(__global uint *maze, const uint rows, const uint width) {
	const uint i = get_global_id(0);
	const uint next = (i / width * 1664525u + 1013904223u) & (rows - 1);
	maze[i] = next * width + i % width;
}

#define TIMES_4(step) step; step; step; step

// In each step a wavefront loads its next row, or does 128 multiply-adds, or both. Each waits for the other, so only
// other wavefronts can hide the load.
void walk(__global uint *maze, const uint rows, const uint width, const uint steps, const uint seed,
	const bool loads, const bool works)
{
	const uint i = get_global_id(0);
	uint at = (((i / width + seed) * 2654435761u >> 7) & (rows - 1)) * width + i % width;
	float4 x = (float4)(1, 2, 3, 4);
	for (uint n = 0; n < steps; n++) {
		if (loads) {
			at = maze[at];
		}
		if (works) {
			x += (float)at;
			TIMES_4(TIMES_4(x = x * 0.5f + 0.25f; x = x * 0.5f + 0.25f));
			at += x.x + x.y + x.z + x.w < 0; // never, which the compiler cannot know
		}
	}
	if (at == UINT_MAX) {
		maze[0] = 0;
	}
}

#define WALK(name, loads, works) \
	__kernel void name(__global uint *maze, const uint rows, const uint width, const uint steps, const uint seed) { \
		walk(maze, rows, width, steps, seed, loads, works); \
	}

WALK(only_load, true, false)
WALK(only_work, false, true)
WALK(load_and_work, true, true)
