// Ray casting with one work-item for each pixel. Every TILE×TILE items in a row make a square of the image, so that
// the rays of a wavefront read the same few voxels. internal/kernel/volume/raycast explains the planes, the lens and the constants.
//
// The host defines:
//   MAXIMUM     1 for a projection, or a slice, which is one of a single plane
//   ISOSURFACE  1 for an isosurface; with neither, it composites
//   CONFINED    as in raycast.Clipping; without it there are no clipping planes
//   BYTES       1 if a channel of the output is a byte; 0 if it is a float
//   TILE        pixels along a square
//   CELL        voxels along a cell of the grid of clearances

#define OPAQUE (1.0f / 512)
#define PARALLEL 1e-20f
#define AMBIENT 0.25f
#define DIFFUSE 0.75f
#define SPECULAR 0.25f
#define STEEPEST 1e30f

// The number of planes that a ray samples between two lookups in the grid. Their reads are in flight together.
#define BATCH 4

// differences returns the central differences at p.
float3 differences(VOXELS, const float3 last, const float texel, const float3 p) {
	const float3 x = (float3)(1.0f, 0.0f, 0.0f), y = (float3)(0.0f, 1.0f, 0.0f), z = (float3)(0.0f, 0.0f, 1.0f);
	return (float3)(VALUE(p + x) - VALUE(p - x), VALUE(p + y) - VALUE(p - y), VALUE(p + z) - VALUE(p - z));
}

// lit returns a colour as the light at the eye shows it.
float3 lit(const float3 color, const float3 gradient, const float3 heading) {
	const float steepness = dot(gradient, gradient);
	if (!(steepness < STEEPEST)) {
		return color;
	}
	const float along = dot(gradient, heading), flatness = 1.0f / (steepness + 1.0f);
	const float facing = fmin(along * along * flatness, 1.0f);
	const float second = facing * facing, fourth = second * second, eighth = fourth * fourth;
	return color * (AMBIENT + DIFFUSE * sqrt(facing + flatness)) + SPECULAR * eighth * eighth;
}

// opacity returns 1 - exp(-depth) by the CPU's series. native_exp may be too coarse near 0, where errors add up.
float opacity(const float depth) {
	const float x = fmin(depth, 32.0f) * 0.125f;
	float excess = x * (1.0f + x * (0.5f + x * (1.0f / 6 + x * (1.0f / 24))));
	for (int i = 0; i < 3; i++) {
		excess *= excess + 2.0f;
	}
	return excess / (excess + 1.0f);
}

// clear_planes returns how many planes on from p a ray stays in cells with nothing to see, or 0 if p's has something.
float clear_planes(__global const uchar *clearance, const int2 cells, const float3 p, const float3 planes_per_voxel) {
	const float3 corner = floor(p * (1.0f / CELL));
	const int3 cell = convert_int3(corner);
	const float around = clearance[cell.x + cells.x * (cell.y + (idx)cells.y * cell.z)];
	const float3 into = p - corner * CELL;
	const float3 ahead = (around - 1.0f) * CELL + select(CELL - into, into, isless(planes_per_voxel, (float3)(0.0f)));
	const float3 planes = ahead * fabs(planes_per_voxel);
	return around > 0.0f ? fmax(1.0f, ceil(fmin(fmin(planes.x, planes.y), fmin(planes.z, 1e7f)) - 0.01f)) : 0.0f;
}

// CONFINE returns where a plane's sample is taken, and POINT is there.
#define CONFINE(plane) (CONFINED ? fmin(fmax(plane, enter), leave) : (plane))
#define POINT(plane) (origin + CONFINE(plane) * direction)
#define POSITION(plane) clamp(POINT(plane), (float3)(0.0f), last)
#define ENTRY(value) table[(int)(clamp(((value) - zero) * per_value, 0.0f, last_entry) + 0.5f)]
#define ENCLOSES(value) (level <= (value) && (value) <= FLT_MAX)

// A ray is sampled on the planes within this reach of its ends.
#define REACH (CONFINED && (MAXIMUM || ISOSURFACE) ? 1.0f : 0.5f)

// The step before an isosurface is cut into so many parts, whose ends are read together.
#define PARTS 7

#if BYTES
#define channel uchar
#else
#define channel float
#endif

// lens and box are a raycast.Lens and a raycast.Box. castOpenCL packs the next two vectors. confinement has the
// eye's plane and the distance between planes for an isosurface, and otherwise FaceLayer.
__kernel void cast_rays(const float16 lens, const float16 box, const float8 values, const int8 sizes, const float2 confinement,
	VOXELS_ARGUMENT, RESTRICT(const float4, table), RESTRICT(const uchar, clearance), RESTRICT(const float4, clips),
	RESTRICT(float, depth), RESTRICT(channel, pix), const idx stride) {
	SEEK(pix); // the voxels, the table and the clearance are whole buffers
	const int width = sizes.s0, rows = sizes.s1, columns = sizes.s2, first_tile = sizes.s3, end_tile = sizes.s4;
	const bool skip = sizes.s7 & 1, shaded = sizes.s7 & 2;
	const int2 cells = sizes.s56;
	const float zero = values.s0, per_value = values.s1, last_entry = values.s2, lowest = values.s3, highest = values.s4;
	const float texel = values.s5, spread = lens.s3, widening = lens.s7, gap = lens.sb, slant = lens.sf;
	const float3 last = box.s012, gain = box.s456, stretch = box.s89a;

	const int item = get_global_id(0), tile = first_tile + item / (TILE * TILE);
	const int x = tile % columns * TILE + item % TILE, y = tile / columns * TILE + item / TILE % TILE;
	if (tile >= end_tile || x >= width || y >= rows) {
		return;
	}

	const float u = values.s6 + x, v = values.s7 + y;
	const float3 aside = u * lens.s89a + v * lens.scde;
	const float3 direction = lens.s456 + aside * widening;
	float3 origin = lens.s012 + aside * spread;
	const float pitch = sqrt((u * slant) * (u * slant) + (v * slant) * (v * slant) + gap * gap);
	const float3 heading = direction * stretch / pitch;
	const float3 planes_per_voxel = 1.0f / select(direction, (float3)(PARALLEL), isless(fabs(direction), (float3)(PARALLEL)));
	const float3 low = (-0.5f - origin) * planes_per_voxel, high = (last + 0.5f - origin) * planes_per_voxel;
	const float3 entries = fmin(low, high), exits = fmax(low, high);
	float enter = fmax(fmax(entries.x, entries.y), fmax(entries.z, box.s3));
	float leave = fmin(fmin(exits.x, exits.y), fmin(exits.z, box.s7));
	float facing = 1.0f, face_end = -FLT_MAX;
#if CONFINED
	facing = fabs(enter == entries.z ? heading.z : enter == entries.y ? heading.y : enter == entries.x ? heading.x : 1.0f);
	const float uncut = enter;
	for (int i = 0; i < sizes.s7 >> 2; i++) {
		const float4 clip = clips[clips_offset + i];
		const float toward = dot(clip.xyz, direction), speed = fabs(toward) < PARALLEL ? PARALLEL : toward;
		const float crossing = (clip.w - dot(clip.xyz, origin)) / speed;
		if (speed > 0.0f) {
			leave = fmin(leave, crossing);
		} else if (crossing > enter) {
			enter = crossing;
			facing = -speed / pitch;
		}
	}
	if (!ISOSURFACE && confinement.x > 0.0f && uncut < enter && enter < leave) {
		const float aligned = floor(enter) + 0.5f;
		origin += (enter - aligned) * direction;
		leave -= enter - aligned;
		enter = aligned;
		face_end = aligned + confinement.x;
	}
#endif
	const float face_light = AMBIENT + DIFFUSE * fmin(facing, 1.0f);

	float3 color = (float3)(0.0f);
	const float level = box.sb;
	float transmitted = 1.0f, peak = lowest, hit = INFINITY;
	float plane = floor(enter + (1.0f - REACH));
	while (enter < leave && plane - REACH < leave && transmitted > OPAQUE) {
		if (skip) {
			const float planes = clear_planes(clearance, cells, POSITION(plane), planes_per_voxel);
			if (planes > 0.0f) {
				plane += planes;
				continue;
			}
		}
		float found[BATCH];
#pragma unroll
		for (int i = 0; i < BATCH; i++) {
			found[i] = VALUE(POINT(plane + i));
		}
#pragma unroll
		for (int i = 0; i < BATCH; i++, plane++) {
			const float value = found[i], inside = fmin(plane + 0.5f, leave) - fmax(plane - 0.5f, enter);
#if MAXIMUM
			if (inside > 0.5f - REACH && value > peak && isfinite(value)) {
				peak = value;
			}
#elif ISOSURFACE
			if (ENCLOSES(value)) {
				hit = fmin(hit, CONFINE(plane));
				transmitted = 0.0f;
			}
#else
			if (inside > 0.0f && value > lowest && value < highest && transmitted > OPAQUE) {
				const float4 entry = ENTRY(value);
				const float share = transmitted * opacity(entry.w * inside * pitch);
				float3 own = entry.xyz;
				if (CONFINED && shaded && plane < face_end) {
					own *= face_light;
				} else if (shaded) {
					own = lit(own, gain * differences(voxels, last, texel, POSITION(plane)), heading);
				}
				color += share * own;
				transmitted -= share;
			}
#endif
		}
	}
#if MAXIMUM
	if (peak > lowest) {
		const float place = clamp((peak - zero) * per_value, 0.0f, last_entry), before = fmin(floor(place), last_entry - 1.0f);
		const float4 entry = mix(table[(int)before], table[(int)before + 1], place - before);
		color = entry.xyz;
		transmitted = 1.0f - entry.w;
	}
#elif ISOSURFACE
	if (transmitted == 0.0f) {
		const float from = fmax(ceil(hit) - 1.0f, enter), part = (hit - from) / PARTS;
		float before = INFINITY;
#pragma unroll
		for (int i = 0; i <= PARTS; i++) {
			const float at = from + i * part, value = VALUE(POINT(at)), overshoot = (value - level) / (value - before);
			if (ENCLOSES(value)) {
				hit = fmin(hit, !NEAREST && overshoot > 0.0f && overshoot <= 1.0f ? at - overshoot * part : at);
			}
			before = value;
		}
		color = ENTRY(NEAREST || hit <= enter ? VALUE(POINT(hit)) : level).xyz;
		color = hit <= enter ? color * face_light : lit(color, gain * differences(voxels, last, texel, POSITION(hit)), heading);
	}
	if (depth) {
		depth[depth_offset + (idx)y * width + x] = fmax((hit - confinement.x) * confinement.y, 0.0f);
	}
#endif

	const float alpha = 1.0f - transmitted;
	const float4 pixel = (float4)(fmin(color, (float3)(alpha)), alpha) + transmitted * box.scdef;
#if BYTES
	vstore4(convert_uchar4_sat(255.0f * pixel + 0.5f), x, pix + y * stride);
#else
	vstore4(pixel, x, pix + y * stride);
#endif
}
