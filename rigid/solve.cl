// The contacts of a Solver, with one work-item for each. The arithmetic is package impulse's, which comes before this
// text. The constraints lie in transposed bundles.

#define BALL 0
#define DISTANCE 1
#define MIN_MASS 1e-12f
#define MAX_MASS 1e15f
#define MIN_INERTIA 1e-30f

typedef struct { Pose pose; Vec3 velocity, spin; float mass; Vec3 inertia; } Body;
typedef struct { int a, b; Vec3 point, normal; float depth, friction, restitution; Vec3 impulse; } Contact;
typedef struct { int kind, a, b; geom_Vec3 anchor_a, anchor_b; float length; geom_Vec3 impulse; } Joint;

// Checking. The kernel lowers the numbers that follow the list to the first bad body, contact and joint.

bool non_negative(const float x) { return x >= 0 && x <= MAXFLOAT; }
bool finite_vector(const geom_Vec3 v) { return isfinite(v.X) && isfinite(v.Y) && isfinite(v.Z); }
bool valid_pair(const uint bodies, const uint a, const uint b) { return a != b && a < bodies && b < bodies; }

bool valid_body(const Body b) {
	return is_finite(b.pose.position) && is_unit(b.pose.rotation) && is_finite(b.velocity) && is_finite(b.spin) &&
	       (b.mass == 0 || (b.mass >= MIN_MASS && b.mass <= MAX_MASS && all(get3(b.inertia) >= MIN_INERTIA)));
}

bool valid_contact(const Contact c, const int bodies) {
	const float norm = dot(get3(c.normal), get3(c.normal));
	return valid_pair(bodies, c.a, c.b) && norm > 0.998f && norm < 1.002f && is_finite(c.point) && is_finite(c.impulse) &&
	       isfinite(c.depth) && non_negative(c.friction) && c.restitution >= 0 && c.restitution <= 1;
}

bool valid_joint(const Joint j, const int bodies) {
	return valid_pair(bodies, j.a, j.b) && (j.kind == BALL || j.kind == DISTANCE) && finite_vector(j.anchor_a) &&
	       finite_vector(j.anchor_b) && finite_vector(j.impulse) && non_negative(j.length);
}

__kernel void list_pairs(const int n, const int n_bodies, const int n_contacts, const int n_joints, RESTRICT(const Body, bodies),
                         RESTRICT(const Contact, contacts), RESTRICT(const Joint, joints), RESTRICT(int2, list)) {
	SEEK(bodies);
	SEEK(list);
	__global int *faults = (__global int *)(list + n_contacts + n_joints);
	const int i = get_global_id(0);
	if (i < n_bodies && !valid_body(bodies[i])) {
		atomic_min(faults, i);
	}
	int2 e;
	if (i < n_contacts) {
		const Contact c = contacts[contacts_offset + i];
		if (!valid_contact(c, n_bodies)) {
			atomic_min(faults + 1, i);
			return;
		}
		e = (int2)(c.a, c.b);
	} else if (i - n_contacts < n_joints) {
		const Joint j = joints[joints_offset + i - n_contacts];
		if (!valid_joint(j, n_bodies)) {
			atomic_min(faults + 2, i - n_contacts);
			return;
		}
		e = (int2)(j.a, j.b);
	} else {
		return;
	}
	list[i] = (int2)(bodies[e.x].mass > 0 ? e.x : n_bodies, bodies[e.y].mass > 0 ? e.y : n_bodies);
}

// The joints. Each link already has its joint's index.

__kernel void load_joints(const int n, RESTRICT(const Joint, joints), RESTRICT(impulse_Link, links)) {
	if ((int)get_global_id(0) < n) {
		__global impulse_Tie *t = &links[links_offset + get_global_id(0)].Tie;
		const Joint j = joints[joints_offset + t->ID];
		t->Kind = j.kind;
		t->Bodies.at[0] = j.a;
		t->Bodies.at[1] = j.b;
		t->Anchors.at[0] = j.anchor_a;
		t->Anchors.at[1] = j.anchor_b;
		t->Length = j.length;
		t->Impulse = j.impulse;
	}
}

__kernel void store_joints(const int n, RESTRICT(const impulse_Link, links), RESTRICT(Joint, joints)) {
	if ((int)get_global_id(0) < n) {
		__global const impulse_Tie *t = &links[links_offset + get_global_id(0)].Tie;
		joints[joints_offset + t->ID].impulse = t->Impulse;
	}
}

// Solving.

#define RECORD Point
#define LOADS_AHEAD 1

__kernel void prepare(const int n, const impulse_Rules rules, const impulse_Batch batch, RESTRICT(const int, order),
                      RESTRICT(impulse_Contact, contacts), RESTRICT(impulse_Frame, frames), RESTRICT(int, bundles)) {
	const int place = get_global_id(0);
	if (place < n) {
		impulse_Rules r = rules;
		impulse_Batch b = batch;
		impulse_Point p = {order[order_offset + place]};
		impulse_Point_Prepare(&p, contacts + contacts_offset, frames + frames_offset, &b, &r);
		store_Point(bundles + bundles_offset, place, p);
	}
}

__kernel void store_impulses(const int n, const int relaxed, RESTRICT(const int, bundles), RESTRICT(impulse_Contact, contacts)) {
	const int place = get_global_id(0);
	if (place < n) {
		impulse_Point p = load_Point(bundles + bundles_offset, place);
		if (!relaxed) {
			impulse_Point_Finish(&p, 0);
		}
		contacts[contacts_offset + p.ID].Impulse = p.Total;
	}
}
