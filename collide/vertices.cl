// Where the vertices are read from: a buffer, or with IMAGE an image. Neighbouring work-items scan different hulls, so
// these scattered reads limit the speed of GJK.
//
// A kernel takes VERTEX_ARGUMENTS and begins with OPEN_VERTICES. A function takes VERTICES. fetch gives vector i of the
// table, and coordinate gives number i.

#if !IMAGE

#define VERTICES __global const float4 *vertices
#define VERTEX_ARGUMENTS RESTRICT(const float, table)
#define OPEN_VERTICES VERTICES = (__global const float4 *)(table + table_offset)

float4 fetch(VERTICES, const int i) { return vertices[i]; }
float coordinate(VERTICES, const int i) { return ((__global const float *)vertices)[i]; }

#else

#define VERTICES __read_only image2d_t vertices
#define VERTEX_ARGUMENTS VERTICES
#define OPEN_VERTICES

__constant sampler_t exact = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;

float4 fetch(VERTICES, const uint i) { return read_imagef(vertices, exact, (int2)(i % IMAGE_WIDTH, i / IMAGE_WIDTH)); }

float coordinate(VERTICES, const int i) {
	const float4 v = fetch(vertices, i >> 2);
	return i & 2 ? (i & 1 ? v.w : v.z) : (i & 1 ? v.y : v.x);
}

#endif
