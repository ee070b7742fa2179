// How kernels read the voxels. The host defines:
//   SAMPLER  1 if the voxels are an image, which the hardware interpolates; 0 if they are a buffer
//   NEAREST  1 to take the nearest voxel of a buffer; 0 to interpolate

#if SAMPLER

#define VOXELS __read_only image3d_t voxels
#define VOXELS_ARGUMENT VOXELS

__constant sampler_t trilinear = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;

// value_at returns the stored value at p. A sampler has its texels' centres at halves, and reads texel as 1.
float value_at(VOXELS, const float3 last, const float texel, const float3 p) {
	return texel * read_imagef(voxels, trilinear, (float4)(p + 0.5f, 0.0f)).x;
}

#else

#define VOXELS __global const uchar *voxels
#define VOXELS_ARGUMENT BUFFER(const uchar, voxels)

float along_x(__global const elem *row, const int next, const float fraction) {
	const float before = row[0];
	return before + fraction * (row[next] - before);
}

float between(const float a, const float b, const float t) { return a + t * (b - a); }

float value_at(VOXELS, const float3 last, const float texel, const float3 p) {
	const float3 inside = clamp(NEAREST ? floor(p + 0.5f) : p, (float3)(0.0f), last);
	const float3 whole = floor(inside), f = inside - whole;
	const int3 at = convert_int3(whole), size = convert_int3(last) + 1;
	__global const elem *front = (__global const elem *)voxels + (at.x + size.x * (at.y + (idx)size.y * at.z));
	__global const elem *back = front + (at.z + 1 < size.z ? (idx)size.x * size.y : 0);
	const int next = at.x + 1 < size.x, row = at.y + 1 < size.y ? size.x : 0;
	return between(between(along_x(front, next, f.x), along_x(front + row, next, f.x), f.y),
		between(along_x(back, next, f.x), along_x(back + row, next, f.x), f.y), f.z);
}

#endif

#define VALUE(p) value_at(voxels, last, texel, p)
