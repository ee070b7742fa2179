#include "physics.h"

#include <BulletCollision/NarrowPhaseCollision/btGjkEpaPenetrationDepthSolver.h>
#include <BulletCollision/NarrowPhaseCollision/btGjkPairDetector.h>
#include <BulletCollision/NarrowPhaseCollision/btPointCollector.h>
#include <btBulletDynamicsCommon.h>

#include <cstdio>
#include <deque>
#include <vector>

static btVector3 get(const float *v) { return btVector3(v[0], v[1], v[2]); }

static btTransform get(const pose &p) {
	return btTransform(btQuaternion(p.rotation[0], p.rotation[1], p.rotation[2], p.rotation[3]), get(p.position));
}

static void put(float *dst, const btVector3 &v) {
	for (int i = 0; i < 3; i++) {
		dst[i] = v[i];
	}
}

const char *physics_version(void) {
	static char text[80];
	snprintf(text, sizeof text, "Bullet %d.%02d", btGetVersion() / 100, btGetVersion() % 100);
	return text;
}

struct hulls {
	std::deque<btConvexHullShape> shapes;
};

hulls *physics_new_hulls(void) { return new hulls; }
void physics_free_hulls(hulls *h) { delete h; }

void physics_add_hull(hulls *h, const float *points, int n) {
	h->shapes.emplace_back(points, n, 3 * sizeof(float));
	h->shapes.back().setMargin(0);
}

void physics_query(hulls *h, result *dst, const object *objects, const pair *pairs, int n) {
	btVoronoiSimplexSolver simplex;
	btGjkEpaPenetrationDepthSolver epa;
	for (int i = 0; i < n; i++) {
		const object &a = objects[pairs[i].a], &b = objects[pairs[i].b];
		btGjkPairDetector detector(&h->shapes[a.shape], &h->shapes[b.shape], &simplex, &epa);
		btGjkPairDetector::ClosestPointInput input;
		input.m_transformA = get(a.at);
		input.m_transformB = get(b.at);
		btPointCollector out;
		detector.getClosestPoints(input, out, nullptr);
		dst[i].distance = out.m_distance;
		put(dst[i].normal, -out.m_normalOnBInWorld);
		put(dst[i].point_a, out.m_pointInWorld + out.m_normalOnBInWorld * out.m_distance);
		put(dst[i].point_b, out.m_pointInWorld);
	}
}

struct pile {
	btBoxShape shape{btVector3(0.5, 0.5, 0.5)};
	btVector3 gravity;
	std::deque<btRigidBody> bodies;
	std::vector<btPersistentManifold> manifolds;
	std::vector<btCollisionObject *> body_list;
	std::vector<btPersistentManifold *> manifold_list;
	btSequentialImpulseConstraintSolver solver;
};

// Consecutive contacts of one pair share a manifold, as they would after Bullet's own narrow phase. Its normals
// point at a manifold's first body, which is therefore B.
pile *physics_new_pile(const body *bodies, int n_bodies, const contact *contacts, int n_contacts, const float *gravity) {
	pile *p = new pile;
	p->gravity = get(gravity);
	for (int i = 0; i < n_bodies; i++) {
		p->bodies.emplace_back(bodies[i].mass, nullptr, &p->shape, get(bodies[i].inertia));
		p->bodies.back().setCenterOfMassTransform(get(bodies[i].at));
		p->bodies.back().setFlags(0); // no gyroscopic torque
		p->body_list.push_back(&p->bodies.back());
	}
	for (int i = 0; i < n_contacts; i++) {
		const contact &c = contacts[i];
		if (i == 0 || c.a != contacts[i - 1].a || c.b != contacts[i - 1].b || p->manifolds.back().getNumContacts() == MANIFOLD_CACHE_SIZE) {
			p->manifolds.emplace_back(&p->bodies[c.b], &p->bodies[c.a], 0, 0.02f, BT_LARGE_FLOAT);
		}
		btManifoldPoint point(get(c.point), get(c.point), get(c.normal), -c.depth);
		point.m_positionWorldOnA = point.m_positionWorldOnB = get(c.point);
		point.m_combinedFriction = c.friction;
		point.m_combinedRestitution = c.restitution;
		p->manifolds.back().addManifoldPoint(point, true);
	}
	for (btPersistentManifold &m : p->manifolds) {
		p->manifold_list.push_back(&m);
	}
	return p;
}

void physics_free_pile(pile *p) { delete p; }

void physics_reset(pile *p, const body *bodies) {
	for (btRigidBody &b : p->bodies) {
		b.setLinearVelocity(get(bodies->velocity));
		b.setAngularVelocity(get(bodies->spin));
		b.clearForces();
		b.applyCentralForce(p->gravity * bodies++->mass);
	}
	for (btPersistentManifold &m : p->manifolds) {
		for (int i = 0; i < m.getNumContacts(); i++) {
			btManifoldPoint &point = m.getContactPoint(i);
			point.m_appliedImpulse = point.m_appliedImpulseLateral1 = point.m_appliedImpulseLateral2 = 0;
		}
	}
}

void physics_solve(pile *p, int iterations, float dt) {
	btContactSolverInfo info;
	info.m_timeStep = dt;
	info.m_numIterations = iterations;
	info.m_splitImpulse = false;
	info.m_solverMode |= SOLVER_USE_2_FRICTION_DIRECTIONS | SOLVER_DISABLE_VELOCITY_DEPENDENT_FRICTION_DIRECTION;
	p->solver.solveGroup(p->body_list.data(), p->body_list.size(), p->manifold_list.data(), p->manifold_list.size(),
	                     nullptr, 0, info, nullptr, nullptr);
}

void physics_read(pile *p, body *bodies, contact *contacts) {
	for (const btRigidBody &b : p->bodies) {
		put(bodies->velocity, b.getLinearVelocity());
		put(bodies++->spin, b.getAngularVelocity());
	}
	for (const btPersistentManifold &m : p->manifolds) {
		for (int i = 0; i < m.getNumContacts(); i++) {
			put(contacts++->impulse, m.getContactPoint(i).m_normalWorldOnB * m.getContactPoint(i).m_appliedImpulse);
		}
	}
}
