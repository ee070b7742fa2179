// probe sets the value of each of pick.go's samples, with a work-item for each.

typedef struct {
	float x, y, z, value, plane;
} sample;

// box holds the highest coordinates of a voxel, and then the texel.
__kernel void probe(const float4 box, VOXELS_ARGUMENT, RESTRICT(sample, samples), const int count) {
	SEEK(samples);
	const int i = get_global_id(0);
	if (i < count) {
		samples[i].value = value_at(voxels, box.xyz, box.w, (float3)(samples[i].x, samples[i].y, samples[i].z));
	}
}
