// EPA with one work-item for each overlapping pair, as in epa.go. The polytope is in private memory.

#define MAX_CORNERS 128
#define MAX_FACES (2 * MAX_CORNERS - 4)
#define DEPTH_TOLERANCE (8 * TOLERANCE)
#define CLEARANCE 1e-3f

typedef struct {
	float4 planes[MAX_FACES]; // the normal and the distance
	uchar4 faces[MAX_FACES];
	Vec3 corners[MAX_CORNERS];
	uchar2 horizon[MAX_FACES];
	int n_faces, n_edges;
} Polytope;

float3 normal_of(const float3 a, const float3 b, const float3 c) {
	const float3 e = b - a, f = c - a;
	return unit(cross(e, f - e * (dot(e, f) / dot(e, e))));
}

bool add_face(Polytope *p, const uchar a, const uchar b, const uchar c) {
	const float3 normal = normal_of(get3(p->corners[a]), get3(p->corners[b]), get3(p->corners[c]));
	p->planes[p->n_faces] = (float4)(normal, dot(normal, get3(p->corners[a])));
	p->faces[p->n_faces++] = (uchar4)(a, b, c, (uchar)0);
	return dot(normal, normal) > 0.5f;
}

void toggle(Polytope *p, const uchar2 edge) {
	for (int i = 0; i < p->n_edges; i++) {
		if (p->horizon[i].x == edge.y && p->horizon[i].y == edge.x) {
			p->horizon[i] = p->horizon[--p->n_edges];
			return;
		}
	}
	p->horizon[p->n_edges++] = edge;
}

bool expand(Polytope *p, const uchar corner) {
	const float3 w = get3(p->corners[corner]);
	p->n_edges = 0;
	for (int i = p->n_faces - 1; i >= 0; i--) {
		if (dot(p->planes[i].xyz, w) - p->planes[i].w > TOLERANCE) {
			if (p->n_edges + 3 > MAX_FACES) {
				return false;
			}
			const uchar4 face = p->faces[i];
			toggle(p, face.xy);
			toggle(p, face.yz);
			toggle(p, face.zx);
			p->n_faces--;
			p->planes[i] = p->planes[p->n_faces];
			p->faces[i] = p->faces[p->n_faces];
		}
	}
	for (int i = 0; i < p->n_edges; i++) {
		if (p->n_faces == MAX_FACES || !add_face(p, p->horizon[i].x, p->horizon[i].y, corner)) {
			return false;
		}
	}
	return p->n_edges > 0;
}

// probe returns the support point along a unit vector, and updates the least penetration so far: a normal and a
// depth.
float3 probe(const Difference *d, VERTICES, const float3 along, float4 *penetration) {
	const float3 w = support(d, vertices, -along).at;
	if (dot(w, along) < penetration->w) {
		*penetration = (float4)(-along, dot(w, along));
	}
	return w;
}

float4 epa(const Difference *d, VERTICES) {
	float4 penetration = (float4)(0, 1, 0, MAXFLOAT);
	Polytope p;
	float3 along = (float3)(0, -1, 0), base = 0;
	for (int n = 1; n < 4; n++) {
		const float3 front = probe(d, vertices, along, &penetration), back = probe(d, vertices, -along, &penetration);
		if (dot(front - back, along) <= DEPTH_TOLERANCE) {
			return penetration;
		}
		base = n == 1 ? back : base;
		p.corners[n] = put3(dot(front - base, along) < dot(base - back, along) ? back : front);
		along = n == 1 ? square_to(unit(front - base)) : normal_of(base, get3(p.corners[1]), get3(p.corners[2]));
	}
	p.corners[0] = put3(base);
	const uchar left = dot(get3(p.corners[3]) - base, along) > 0 ? 2 : 1, right = 3 - left;
	p.n_faces = 0;
	add_face(&p, 0, left, right);
	add_face(&p, left, 0, 3);
	add_face(&p, right, left, 3);
	add_face(&p, 0, right, 3);

	for (int n = 4; n < MAX_CORNERS; n++) {
		float4 nearest = p.planes[0];
		for (int i = 1; i < p.n_faces; i++) {
			nearest = p.planes[i].w < nearest.w ? p.planes[i] : nearest;
		}
		p.corners[n] = put3(probe(d, vertices, nearest.xyz, &penetration));
		if (penetration.w - nearest.w <= DEPTH_TOLERANCE || !expand(&p, n)) {
			break;
		}
	}
	return penetration;
}

__kernel void measure_depths(QUERY, const int n, RESTRICT(const int, overlaps)) {
	SEEK(overlaps);
	OPEN_VERTICES;
	if ((int)get_global_id(0) >= n) {
		return;
	}
	const int i = overlaps[get_global_id(0)];
	Difference d = PLACE(i);
	const float4 penetration = epa(&d, vertices);
	d.shift += penetration.xyz * ((penetration.w + CLEARANCE) * d.size);
	dst[dst_offset + i] = world_result(&d, -fmax(penetration.w, 0.0f), penetration.xyz, gjk(&d, vertices).on_a);
}
