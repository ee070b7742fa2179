// The solver, with one work-item for each body or constraint. The functions follow their namesakes in this package
// and in internal/kernel/rigid/impulse, which explain them.
//
// The n constraints are stored as ten planes of n float4, so that neighbours read neighbouring memory. Plane 0 holds
// the bodies and limits, and each row has three. A static body's motion is read but never written.

#define BALL 0
#define DISTANCE 1
#define MIN_MASS 1e-12f
#define MAX_MASS 1e15f
#define MIN_INERTIA 1e-30f

typedef struct { Pose pose; Vec3 velocity, spin; float mass; Vec3 inertia; } Body;
typedef struct { int a, b; Vec3 point, normal; float depth, friction, restitution; Vec3 impulse; } Contact;
typedef struct { int kind, a, b; Vec3 anchor_a, anchor_b; float length; Vec3 impulse; } Joint;
typedef struct { float rate, recovery, max_recovery_speed, slop, bounce_speed; Vec3 fall; float travel; } Step;
typedef struct { Vec3 position; float inverse_mass; Vec3 velocity, spin, axes[3]; float unused; } Frame;
typedef struct { float4 linear, angular; } Motion; // linear.w is the inverse mass

typedef struct {
	float3 direction, turn_a, turn_b;
	float mass, target, impulse;
} Row;

Row load_row(__global const float4 *at, const idx n, const int row) {
	const float4 p = at[(3 * row + 1) * n], q = at[(3 * row + 2) * n], r = at[(3 * row + 3) * n];
	const Row loaded = {p.xyz, q.xyz, r.xyz, p.w, q.w, r.w};
	return loaded;
}

void store_impulse(__global float4 *at, const idx n, const int row, const Row r) {
	at[(3 * row + 3) * n] = (float4)(r.turn_b, r.impulse);
}

void store_row(__global float4 *at, const idx n, const int row, const Row r) {
	at[(3 * row + 1) * n] = (float4)(r.direction, r.mass);
	at[(3 * row + 2) * n] = (float4)(r.turn_a, r.target);
	store_impulse(at, n, row, r);
}

// Checking. The kernels lower faults[0], [1] and [2] to the first bad body, contact and joint.

bool non_negative(const float x) { return x >= 0 && x <= MAXFLOAT; }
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
	return valid_pair(bodies, j.a, j.b) && (j.kind == BALL || j.kind == DISTANCE) && is_finite(j.anchor_a) &&
	       is_finite(j.anchor_b) && is_finite(j.impulse) && non_negative(j.length);
}

__kernel void begin_bodies(const int n, const Step rules, RESTRICT(const Body, bodies), RESTRICT(Frame, frames),
                           RESTRICT(Motion, motions), RESTRICT(int, faults)) {
	const int i = get_global_id(0);
	if (i >= n) {
		return;
	}
	const Body b = bodies[bodies_offset + i];
	if (!valid_body(b)) {
		atomic_min(faults + faults_offset, i);
	}
	const bool moves = b.mass > 0;
	const float3 ease = moves ? rsqrt(get3(b.inertia)) : (float3)(0);
	Frame f;
	f.position = b.pose.position;
	f.inverse_mass = moves ? 1 / b.mass : 0;
	f.velocity = moves ? put3(get3(b.velocity) + get3(rules.fall)) : b.velocity;
	f.spin = b.spin;
	f.axes[0] = put3(turn(get4(b.pose.rotation), (float3)(ease.x, 0, 0)));
	f.axes[1] = put3(turn(get4(b.pose.rotation), (float3)(0, ease.y, 0)));
	f.axes[2] = put3(turn(get4(b.pose.rotation), (float3)(0, 0, ease.z)));
	f.unused = 0;
	frames[frames_offset + i] = f;
	motions[motions_offset + i].linear = (float4)(0, 0, 0, f.inverse_mass);
	motions[motions_offset + i].angular = 0;
}

__kernel void list_pairs(const int n, const int n_contacts, const int n_bodies, RESTRICT(const Contact, contacts),
                        RESTRICT(const Joint, joints), RESTRICT(const Body, bodies), RESTRICT(int2, ends),
                        RESTRICT(int, faults)) {
	const int i = get_global_id(0);
	if (i >= n) {
		return;
	}
	int2 e;
	if (i < n_contacts) {
		const Contact c = contacts[contacts_offset + i];
		if (!valid_contact(c, n_bodies)) {
			atomic_min(faults + faults_offset + 1, i);
			return;
		}
		e = (int2)(c.a, c.b);
	} else {
		const Joint j = joints[joints_offset + i - n_contacts];
		if (!valid_joint(j, n_bodies)) {
			atomic_min(faults + faults_offset + 2, i - n_contacts);
			return;
		}
		e = (int2)(j.a, j.b);
	}
	SEEK(bodies);
	ends[ends_offset + i] = (int2)(bodies[e.x].mass > 0 ? e.x : n_bodies, bodies[e.y].mass > 0 ? e.y : n_bodies);
}

// Preparing.

typedef struct {
	Frame a, b;
	float3 arm_a, arm_b;
} Link;

float3 turn_of(const Frame *f, const float3 torque) {
	return (float3)(dot(get3(f->axes[0]), torque), dot(get3(f->axes[1]), torque), dot(get3(f->axes[2]), torque));
}

float3 velocity_at(const Frame *f, const float3 arm) { return get3(f->velocity) + cross(get3(f->spin), arm); }

float coupling(const Link *l, const Row r, const Row s) {
	return (l->a.inverse_mass + l->b.inverse_mass) * dot(r.direction, s.direction) + dot(r.turn_a, s.turn_a) +
	       dot(r.turn_b, s.turn_b);
}

// make_row returns the row for direction d, warm-started with the component of warm along d.
Row make_row(const Link *l, const float3 d, const float3 warm) {
	const bool movable = l->a.inverse_mass + l->b.inverse_mass > 0;
	Row r;
	r.direction = d;
	r.turn_a = turn_of(&l->a, cross(l->arm_a, d));
	r.turn_b = turn_of(&l->b, cross(l->arm_b, d));
	r.target = dot(velocity_at(&l->a, l->arm_a) - velocity_at(&l->b, l->arm_b), d);
	r.mass = movable ? 1 / coupling(l, r, r) : 0;
	r.impulse = movable ? dot(warm, d) : 0;
	return r;
}

void set_contact(Row *rows, const Link *l, const Contact c, const Step rules) {
	const float3 normal = get3(c.normal), sideways = square_to(normal), warm = get3(c.impulse);
	rows[0] = make_row(l, normal, warm);
	rows[1] = make_row(l, sideways, warm);
	rows[2] = make_row(l, cross(normal, sideways), warm);
	rows[1].mass = rows[2].mass = fmin(rows[1].mass, rows[2].mass);

	const float closing = rows[0].target;
	float parting = fmin(c.depth + rules.slop, 0.0f) * rules.rate + clamp((c.depth - rules.slop) * rules.recovery, 0.0f, rules.max_recovery_speed);
	const float fall = dot(get3(rules.fall), normal);
	const float impact = closing - (l->a.inverse_mass > 0 ? fall : 0.0f) + (l->b.inverse_mass > 0 ? fall : 0.0f);
	if (c.restitution > 0 && impact > rules.bounce_speed && closing > -parting) {
		parting = fmax(parting, c.restitution * impact);
	}
	rows[0].target += parting;
}

void set_joint(Row *rows, const Link *l, const Joint j, const Step rules) {
	const float3 gap = get3(l->b.position) - get3(l->a.position) + (l->arm_b - l->arm_a), warm = get3(j.impulse), none = 0;
	if (j.kind == DISTANCE) {
		const Row idle = {none, none, none, 0, 0, 0};
		rows[0] = make_row(l, len(gap) > 0 ? unit(gap) : (float3)(0, 1, 0), warm);
		rows[0].target -= rules.recovery * (len(gap) - j.length);
		rows[1] = rows[2] = idle;
		return;
	}
	const Row start = make_row(l, warm, none);
	for (int i = 0; i < 3; i++) {
		Row r = make_row(l, (float3)(i == 0 ? 1.0f : 0.0f, i == 1 ? 1.0f : 0.0f, i == 2 ? 1.0f : 0.0f), none);
		for (int k = 0; k < i; k++) {
			r = make_row(l, r.direction - rows[k].direction * (coupling(l, r, rows[k]) * rows[k].mass), none);
		}
		r.target -= rules.recovery * dot(gap, r.direction);
		r.impulse = coupling(l, r, start) * r.mass;
		rows[i] = r;
	}
}

__kernel void prepare(const int n, const int n_contacts, const Step rules, RESTRICT(const int, order),
                      RESTRICT(const Contact, contacts), RESTRICT(const Joint, joints), RESTRICT(const Body, bodies),
                      RESTRICT(const Frame, frames), RESTRICT(float4, planes)) {
	SEEK(bodies);
	SEEK(frames);
	const int place = get_global_id(0);
	if (place >= n) {
		return;
	}
	__global float4 *at = planes + planes_offset + place;
	const int id = order[order_offset + place];
	Link l;
	Row rows[3];
	if (id < n_contacts) {
		const Contact c = contacts[contacts_offset + id];
		l.a = frames[c.a];
		l.b = frames[c.b];
		l.arm_a = get3(c.point) - get3(l.a.position);
		l.arm_b = get3(c.point) - get3(l.b.position);
		set_contact(rows, &l, c, rules);
		*(__global int4 *)at = (int4)(c.a, c.b, as_int(c.friction), 0);
	} else {
		const Joint j = joints[joints_offset + id - n_contacts];
		l.a = frames[j.a];
		l.b = frames[j.b];
		l.arm_a = turn(get4(bodies[j.a].pose.rotation), get3(j.anchor_a));
		l.arm_b = turn(get4(bodies[j.b].pose.rotation), get3(j.anchor_b));
		set_joint(rows, &l, j, rules);
		*(__global int4 *)at = (int4)(j.a, j.b, 0, as_int(-MAXFLOAT));
	}
	for (int i = 0; i < 3; i++) {
		store_row(at, n, i, rows[i]);
	}
}

// Solving.

float wanted(const Row r, const Motion a, const Motion b) {
	const float speed = dot(r.direction, b.linear.xyz - a.linear.xyz) + dot(r.turn_b, b.angular.xyz) - dot(r.turn_a, a.angular.xyz);
	return r.impulse + r.mass * (r.target - speed);
}

void apply(const Row r, Motion *a, Motion *b, const float impulse) {
	a->linear.xyz -= r.direction * (impulse * a->linear.w);
	b->linear.xyz += r.direction * (impulse * b->linear.w);
	a->angular.xyz -= r.turn_a * impulse;
	b->angular.xyz += r.turn_b * impulse;
}

void change(Row *r, Motion *a, Motion *b, const float impulse) {
	apply(*r, a, b, impulse - r->impulse);
	r->impulse = impulse;
}

void relax(__global float4 *at, const idx n, __global Motion *motions, const bool warming) {
	const int4 head = *(__global const int4 *)at;
	const float friction = as_float(head.z), least = as_float(head.w);
	Motion a = motions[head.x], b = motions[head.y];
	Row normal = load_row(at, n, 0), s = load_row(at, n, 1), t = load_row(at, n, 2);
	if (warming) {
		apply(normal, &a, &b, normal.impulse);
		apply(s, &a, &b, s.impulse);
		apply(t, &a, &b, t.impulse);
	} else {
		change(&normal, &a, &b, fmax(wanted(normal, a, b), least));
		float2 grip = (float2)(wanted(s, a, b), wanted(t, a, b));
		const float limit = friction * normal.impulse - least, size = sqrt(dot(grip, grip));
		grip *= size > limit ? limit / size : 1;
		change(&s, &a, &b, grip.x);
		change(&t, &a, &b, grip.y);
		store_impulse(at, n, 0, normal);
		store_impulse(at, n, 1, s);
		store_impulse(at, n, 2, t);
	}
	if (a.linear.w > 0) {
		motions[head.x] = a;
	}
	if (b.linear.w > 0) {
		motions[head.y] = b;
	}
}

// sweep runs passes over one stage. Pass 0 is the warm start, and the passes after number `forward` run backward.
// Each group solves one sequence, since a barrier synchronises only a group. If split is set, all the groups share
// one batch instead.
__kernel void sweep(const int n, const int first_pass, const int end_pass, const int forward, const int split,
                    RESTRICT(const int, sequences), RESTRICT(const int, starts), BUFFER(float4, planes),
                    BUFFER(Motion, motions)) {
	SEEK(sequences);
	SEEK(starts);
	SEEK(motions);
	SEEK(planes);
	const int sequence = split ? 0 : get_group_id(0), first = sequences[sequence], end = sequences[sequence + 1];
	const int me = split ? get_global_id(0) : get_local_id(0), stride = split ? get_global_size(0) : get_local_size(0);
	for (int pass = first_pass; pass < end_pass; pass++) {
		for (int done = 0; done < end - first; done++) {
			const int batch = pass > forward ? end - 1 - done : first + done;
			// Every item makes the same number of iterations, because Mesa's compiler otherwise crashes on a loop
			// beside a barrier.
			const int stop = starts[batch + 1];
			for (int start = starts[batch]; start < stop; start += stride) {
				if (start + me < stop) {
					relax(planes + start + me, n, motions, pass == 0);
				}
			}
			barrier(CLK_GLOBAL_MEM_FENCE);
		}
	}
}

// Finishing.

__kernel void store_impulses(const int n, const int n_contacts, RESTRICT(const int, order), RESTRICT(const float4, planes),
                     RESTRICT(Contact, contacts), RESTRICT(Joint, joints)) {
	const int place = get_global_id(0);
	if (place >= n) {
		return;
	}
	float3 total = 0;
	for (int i = 0; i < 3; i++) {
		const Row r = load_row(planes + planes_offset + place, n, i);
		total += r.direction * r.impulse;
	}
	const int id = order[order_offset + place];
	if (id < n_contacts) {
		contacts[contacts_offset + id].impulse = put3(total);
	} else {
		joints[joints_offset + id - n_contacts].impulse = put3(total);
	}
}

__kernel void end_bodies(const int n, const Step rules, RESTRICT(const Frame, frames), RESTRICT(const Motion, motions),
                         RESTRICT(Body, bodies)) {
	const int i = get_global_id(0);
	if (i >= n) {
		return;
	}
	const Frame f = frames[frames_offset + i];
	const Motion m = motions[motions_offset + i];
	const float3 velocity = get3(f.velocity) + m.linear.xyz;
	const float3 spin = get3(f.spin) + get3(f.axes[0]) * m.angular.x + get3(f.axes[1]) * m.angular.y + get3(f.axes[2]) * m.angular.z;
	const float3 half_turn = spin * (rules.travel / 2);
	__global Body *b = bodies + bodies_offset + i;
	b->velocity = put3(velocity);
	b->spin = put3(spin);
	b->pose.position = put3(get3(f.position) + velocity * rules.travel);
	if (any(half_turn != 0.0f)) {
		const float4 q = compose((float4)(half_turn, 1), get4(b->pose.rotation));
		b->pose.rotation = put4(q * rsqrt(dot(q, q)));
	}
}
