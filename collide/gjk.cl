// GJK with one work-item for each pair. The functions follow their namesakes in Go, which explain them.
// Pairs that overlap are only listed here: epa.cl measures them in a launch of their own, so that the other
// pairs neither wait for them nor carry their memory.

#define TOLERANCE 1e-6f
#define SLIVER 1e-12f
#define MAX_STEPS 64
#define EDGE_END (1 + 5e-7f)
#define HALF_FACE 0.49999f
#define TINY 1e-30f
#define MIN_SIZE 1e-18f
#define MAX_COORDINATE 1e15f

typedef struct { Vec3 centre; float reach, radius, resolution; int first_cell; } Record;
typedef struct { int shape; Pose pose; } Object;
typedef struct { int a, b; } Pair;
typedef struct { float distance; Vec3 normal, point_a, point_b; } Result;

typedef struct { float3 at, on_a; } Point;

typedef struct {
	__global const int *cells;
	Record a, b;
	Pose pose;
	float3 x, y, z, shift;
	float size;
} Difference;

// QUERY declares the arguments that both measuring kernels begin with, and PLACE makes a pair's difference of them.
#define QUERY \
	VERTEX_ARGUMENTS, RESTRICT(const Record, records), RESTRICT(const int, cells), \
	RESTRICT(const Object, objects), RESTRICT(const Pair, pairs), RESTRICT(Result, dst)
#define PLACE(i) place(records + records_offset, cells + cells_offset, objects + objects_offset, pairs[pairs_offset + i])

Difference place(__global const Record *records, __global const int *cells, __global const Object *objects, const Pair pair) {
	const Object first = objects[pair.a], second = objects[pair.b];
	const float4 back = conjugate(get4(first.pose.rotation)), relative = compose(back, get4(second.pose.rotation));
	Difference d;
	d.cells = cells;
	d.a = records[first.shape];
	d.b = records[second.shape];
	d.pose = first.pose;
	d.x = turn(relative, (float3)(1, 0, 0));
	d.y = turn(relative, (float3)(0, 1, 0));
	d.z = turn(relative, (float3)(0, 0, 1));
	d.shift = turn(back, get3(second.pose.position) - get3(first.pose.position)) - get3(d.a.centre) +
	          turn(relative, get3(d.b.centre));
	d.size = fmax(fmax(d.a.reach + d.b.reach, len(d.shift)), MIN_SIZE);
	return d;
}

int cell_of(const float3 d, const float resolution) {
	int face = 0;
	float3 permuted = d;
	if (fabs(d.y) > fabs(permuted.x)) {
		face = 1;
		permuted = d.yzx;
	}
	if (fabs(d.z) > fabs(permuted.x)) {
		face = 2;
		permuted = d.zxy;
	}
	face += permuted.x < 0 ? 3 : 0;
	const int n = (int)resolution;
	const int2 at = convert_int2_sat((permuted.yz * (HALF_FACE / (fabs(permuted.x) + TINY)) + 0.5f) * resolution);
	return (face * n + at.y) * n + at.x;
}

// A block is four vertices: a float4 of x, one of y and one of z.
float3 farthest(const Difference *d, VERTICES, const Record shape, const float3 along) {
	const int cell = shape.first_cell + (shape.resolution > 0 ? cell_of(along, shape.resolution) : 0);
	const int end = d->cells[cell + 1] / 4;
	int winner = d->cells[cell];
	float best = -MAXFLOAT;
	for (int block = winner / 4; block + 3 <= end; block += 3) {
		const float4 reach = fetch(vertices, block) * along.x + fetch(vertices, block + 1) * along.y + fetch(vertices, block + 2) * along.z;
		const float most = fmax(fmax(reach.x, reach.y), fmax(reach.z, reach.w));
		if (most > best) {
			best = most;
			winner = 4 * block + (most == reach.x ? 0 : most == reach.y ? 1 : most == reach.z ? 2 : 3);
		}
	}
	return (float3)(coordinate(vertices, winner), coordinate(vertices, winner + 4), coordinate(vertices, winner + 8));
}

Point support(const Difference *d, VERTICES, const float3 v) {
	const float3 on_b = farthest(d, vertices, d->b, -(float3)(dot(d->x, v), dot(d->y, v), dot(d->z, v)));
	Point w;
	w.on_a = farthest(d, vertices, d->a, v);
	w.at = (d->x * on_b.x + d->y * on_b.y + d->z * on_b.z + d->shift - w.on_a) * (1 / d->size);
	return w;
}

typedef struct {
	Point nearest;
	float excess;
	bool faces_away;
} Side;

Side nearest_on_side(const Point w, const Point p, const Point q, const Point r) {
	const float3 e = p.at - w.at, f = q.at - w.at, g = r.at - w.at;
	const float per_length = 1 / (dot(e, e) + TINY), along = -dot(w.at, e) * per_length, lean = dot(e, f) * per_length;
	const float3 foot = cross(e, cross(w.at, e)) * per_length, up = f - lean * e, normal = cross(e, up);
	const bool proper = dot(up, up) > SLIVER * dot(f, f);
	float3 v = normal * (dot(normal, foot) / dot(normal, normal));
	float t = -dot(foot, up) / dot(up, up), s = along - lean * t;
	Side side;
	side.excess = -dot(v, g);
	side.faces_away = proper && side.excess > dot(v, v) / 2;
	if (!(proper && isfinite(side.excess) && s >= 0 && t >= 0 && s + t <= 1)) {
		s = clamp(along, 0.0f, 1.0f);
		t = 0;
		v = along > 0 && along <= EDGE_END ? foot : w.at + s * e;
		side.excess = dot(v, e) * s - fmin(fmin(dot(v, e), 0.0f), fmin(dot(v, f), dot(v, g)));
	}
	side.nearest.at = v;
	side.nearest.on_a = w.on_a + s * (p.on_a - w.on_a) + t * (q.on_a - w.on_a);
	return side;
}

Point gjk(const Difference *d, VERTICES) {
	Point nearest = {d->shift * (1 / d->size), (float3)(0)};
	Point a = nearest, b = nearest, c = nearest, best = nearest;
	for (int steps = 0; len(nearest.at) > TOLERANCE; steps++) {
		if (dot(nearest.at, nearest.at) < dot(best.at, best.at)) {
			best = nearest;
		}
		if (steps == MAX_STEPS) {
			return best;
		}
		const float3 v = nearest.at;
		const Point w = support(d, vertices, v);
		if (dot(v, v - w.at) <= TOLERANCE * len(v)) {
			break;
		}
		const Side ab = nearest_on_side(w, a, b, c), bc = nearest_on_side(w, b, c, a), ca = nearest_on_side(w, c, a, b);
		const float least = fmin(ab.excess, fmin(bc.excess, ca.excess));
		if (ab.excess == least) {
			nearest = ab.nearest;
			c = a;
		} else if (bc.excess == least) {
			nearest = bc.nearest;
		} else {
			nearest = ca.nearest;
			b = a;
		}
		a = w;
		if (dot(v, w.at) < 0 && ab.faces_away && bc.faces_away && ca.faces_away && least > 0) {
			nearest.at = 0;
		}
	}
	return nearest;
}

Result world_result(const Difference *d, const float gap, const float3 normal, const float3 on_a) {
	const float4 rotation = get4(d->pose.rotation);
	const float3 outward = turn(rotation, normal);
	const float3 point = turn(rotation, on_a + get3(d->a.centre) + d->a.radius * normal) + get3(d->pose.position);
	Result r;
	r.distance = gap * d->size - d->a.radius - d->b.radius;
	r.normal = put3(outward);
	r.point_a = put3(point);
	r.point_b = put3(point + r.distance * outward);
	return r;
}

// check lowers faults[0] to the first bad object, and faults[1] to the first bad pair.
__kernel void check(const int n_shapes, const int n_objects, const int n_pairs, RESTRICT(const Object, objects),
                    RESTRICT(const Pair, pairs), RESTRICT(int, faults)) {
	SEEK(objects);
	SEEK(pairs);
	SEEK(faults);
	const uint i = get_global_id(0);
	if (i < (uint)n_objects) {
		const Object o = objects[i];
		const float3 at = get3(o.pose.position);
		if (!((uint)o.shape < (uint)n_shapes && dot(at, at) <= MAX_COORDINATE * MAX_COORDINATE && is_unit(o.pose.rotation))) {
			atomic_min(faults, (int)i);
		}
	}
	if (i < (uint)n_pairs && max((uint)pairs[i].a, (uint)pairs[i].b) >= (uint)n_objects) {
		atomic_min(faults + 1, (int)i);
	}
}

// measure_gaps leaves the number of pairs that overlap in overlaps[0], and their indices after it.
__kernel void measure_gaps(QUERY, const int n, RESTRICT(int, overlaps)) {
	SEEK(overlaps);
	OPEN_VERTICES;
	const int i = get_global_id(0);
	if (i >= n) {
		return;
	}
	const Difference d = PLACE(i);
	const Point nearest = gjk(&d, vertices);
	const float gap = len(nearest.at);
	if (gap > TOLERANCE) {
		dst[dst_offset + i] = world_result(&d, gap, nearest.at / gap, nearest.on_a);
	} else {
		overlaps[1 + atomic_inc(overlaps)] = i;
	}
}

