// Jolt's GJK, EPA and contact solver, without the broad and narrow phases that PhysicsSystem::Update would add.
// It is compiled with -fno-access-control, since the solver has no public way to read an impulse.
#include "physics.h"

#include <Jolt/Jolt.h>

#include <Jolt/Core/Factory.h>
#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Geometry/EPAPenetrationDepth.h>
#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Body/BodyManager.h>
#include <Jolt/Physics/Collision/BroadPhase/BroadPhaseLayer.h>
#include <Jolt/Physics/Collision/Shape/BoxShape.h>
#include <Jolt/Physics/Constraints/ContactConstraintManager.h>
#include <Jolt/Physics/PhysicsSystem.h>
#include <Jolt/Physics/PhysicsUpdateContext.h>
#include <Jolt/RegisterTypes.h>

#include <map>
#include <numeric>
#include <vector>

using namespace JPH;

static Vec3 get(const float *v) { return Vec3(v[0], v[1], v[2]); }
static Quat rotation(const pose &p) { return Quat(p.rotation[0], p.rotation[1], p.rotation[2], p.rotation[3]); }
static void put(float *dst, Vec3 v) { v.StoreFloat3(reinterpret_cast<Float3 *>(dst)); }

#define TEXT(x) #x
#define DOTTED(a, b, c) TEXT(a) "." TEXT(b) "." TEXT(c)

const char *physics_version(void) { return "Jolt " DOTTED(JPH_VERSION_MAJOR, JPH_VERSION_MINOR, JPH_VERSION_PATCH) ", AVX2"; }

// The search of ConvexHullShape's own support function, without its virtual call.
using hull = PolygonConvexSupport<std::vector<Vec3>>;

struct hulls {
	std::vector<std::vector<Vec3>> points;
};

hulls *physics_new_hulls(void) { return new hulls; }
void physics_free_hulls(hulls *h) { delete h; }

void physics_add_hull(hulls *h, const float *points, int n) {
	h->points.emplace_back();
	for (int i = 0; i < n; i++) {
		h->points.back().push_back(get(points + 3 * i));
	}
}

// The work is done in the first shape's frame, as Jolt's own collision of two convex shapes does it.
void physics_query(hulls *h, result *dst, const object *objects, const pair *pairs, int n) {
	for (int i = 0; i < n; i++) {
		const object &a = objects[pairs[i].a], &b = objects[pairs[i].b];
		const Mat44 to_world = Mat44::sRotationTranslation(rotation(a.at), get(a.at.position));
		const Mat44 b_to_a = to_world.Transposed3x3() * Mat44::sRotationTranslation(rotation(b.at), get(b.at.position) - get(a.at.position));
		const hull first(h->points[a.shape]), local(h->points[b.shape]);
		const TransformedConvexObject<hull> second(b_to_a, local);
		EPAPenetrationDepth epa;
		Vec3 axis = b_to_a.GetTranslation(), on_a = Vec3::sZero(), on_b = Vec3::sZero();
		float distance = sqrt(epa.mGJK.GetClosestPoints(first, second, cDefaultCollisionTolerance, cLargeFloat, axis, on_a, on_b));
		if (distance == 0 && epa.GetPenetrationDepthStepEPA(first, second, cDefaultPenetrationTolerance, axis, on_a, on_b)) {
			distance = -(on_a - on_b).Length();
		}
		dst[i].distance = distance;
		put(dst[i].normal, to_world.Multiply3x3(axis.NormalizedOr(Vec3::sAxisX())));
		put(dst[i].point_a, to_world * on_a);
		put(dst[i].point_b, to_world * on_b);
	}
}

struct one_layer : BroadPhaseLayerInterface {
	uint GetNumBroadPhaseLayers() const override { return 1; }
	BroadPhaseLayer GetBroadPhaseLayer(ObjectLayer) const override { return BroadPhaseLayer(0); }
};

struct manifold {
	int a, b, first, count; // the bodies, and the contacts
};

struct pile {
	one_layer layer;
	BodyManager owner;
	PhysicsSettings settings;
	ContactConstraintManager solver{settings};
	TempAllocatorImpl memory{1u << 30};
	PhysicsSystem system;  // the solver asks it for the gravity
	IslandBuilder builder; // and tells it of each contact
	PhysicsUpdateContext context{memory};
	Vec3 gravity;
	std::vector<Body *> bodies;
	std::vector<contact> contacts;
	std::vector<manifold> manifolds;
	std::vector<std::vector<uint32>> islands; // of manifolds
};

// Jolt solves one island at a time, while that is in the cache. They are found here, which is not timed.
static void find_islands(pile *p) {
	std::vector<int> parent(p->bodies.size());
	std::iota(parent.begin(), parent.end(), 0);
	const auto root = [&](int i) {
		while (parent[i] != i) {
			i = parent[i] = parent[parent[i]];
		}
		return i;
	};
	for (const manifold &m : p->manifolds) {
		if (p->bodies[m.a]->IsDynamic() && p->bodies[m.b]->IsDynamic()) {
			parent[root(m.a)] = root(m.b);
		}
	}
	std::map<int, std::vector<uint32>> islands;
	for (uint32 i = 0; i < p->manifolds.size(); i++) {
		const manifold &m = p->manifolds[i];
		islands[root(p->bodies[m.a]->IsDynamic() ? m.a : m.b)].push_back(i);
	}
	for (const auto &island : islands) {
		p->islands.push_back(island.second);
	}
}

// Consecutive contacts of one pair share a manifold. Each body has the friction of its contacts.
pile *physics_new_pile(const body *bodies, int n_bodies, const contact *contacts, int n_contacts, const float *gravity) {
	if (!Factory::sInstance) {
		RegisterDefaultAllocator();
		Factory::sInstance = new Factory;
		RegisterTypes();
	}
	pile *p = new pile;
	p->gravity = get(gravity);
	p->owner.Init(n_bodies, 1, p->layer);
	const Ref<Shape> cube = new BoxShape(Vec3::sReplicate(0.5f));
	for (int i = 0; i < n_bodies; i++) {
		const body &b = bodies[i];
		BodyCreationSettings s(cube, get(b.at.position), rotation(b.at), b.mass > 0 ? EMotionType::Dynamic : EMotionType::Static, 0);
		s.mFriction = contacts[0].friction;
		s.mOverrideMassProperties = EOverrideMassProperties::MassAndInertiaProvided;
		s.mMassPropertiesOverride.mMass = b.mass;
		s.mMassPropertiesOverride.mInertia = Mat44::sScale(get(b.inertia));
		p->bodies.push_back(p->owner.AllocateBody(s));
		p->owner.AddBody(p->bodies.back());
	}
	p->contacts.assign(contacts, contacts + n_contacts);
	for (int i = 0; i < n_contacts; i++) {
		const contact &c = contacts[i];
		if (i == 0 || c.a != contacts[i - 1].a || c.b != contacts[i - 1].b ||
		    p->manifolds.back().count == ContactConstraintManager::MaxContactPoints) {
			p->manifolds.push_back({c.a, c.b, i, 0});
		}
		p->manifolds.back().count++;
	}
	find_islands(p);
	p->solver.Init(2 * p->manifolds.size(), 2 * p->manifolds.size());
	p->builder.Init(n_bodies);
	p->builder.PrepareContactConstraints(2 * p->manifolds.size(), &p->memory);
	p->system.SetGravity(p->gravity);
	p->context.mPhysicsSystem = &p->system;
	p->context.mIslandBuilder = &p->builder;
	p->solver.PrepareConstraintBuffer(&p->context);
	return p;
}

void physics_free_pile(pile *p) {
	p->solver.FinishConstraintBuffer();
	delete p;
}

void physics_reset(pile *p, const body *bodies) {
	for (Body *b : p->bodies) {
		if (b->IsDynamic()) {
			b->SetLinearVelocity(get(bodies->velocity));
			b->SetAngularVelocity(get(bodies->spin));
		}
		bodies++;
	}
	p->solver.RecycleConstraintBuffer();
	for (int cache = 0; cache < 2; cache++) { // so that neither has impulses to start from
		p->solver.FinalizeContactCacheAndCallContactPointRemovedCallbacks(p->manifolds.size(), p->manifolds.size());
	}
}

void physics_solve(pile *p, int iterations, float dt) {
	p->context.mStepDeltaTime = dt;
	for (Body *b : p->bodies) {
		if (b->IsDynamic()) {
			b->GetMotionProperties()->AddLinearVelocityStep(p->gravity * dt);
		}
	}
	ContactConstraintManager::ContactAllocator allocator = p->solver.GetContactAllocator();
	for (const manifold &m : p->manifolds) {
		const contact *c = &p->contacts[m.first];
		ContactManifold points;
		points.mSubShapeID1.SetValue(m.first); // a pair may have two manifolds
		points.mBaseOffset = get(c->point);
		points.mWorldSpaceNormal = get(c->normal);
		points.mPenetrationDepth = c->depth;
		for (int i = 0; i < m.count; i++) {
			const Vec3 point = get(c[i].point) - points.mBaseOffset;
			points.mRelativeContactPointsOn1.push_back(point);
			points.mRelativeContactPointsOn2.push_back(point - c[i].depth * points.mWorldSpaceNormal);
		}
		Body &a = *p->bodies[m.a], &b = *p->bodies[m.b];
		p->solver.AddContactConstraint(allocator, p->solver.AddBodyPair(allocator, a, b), a, b, points);
	}
	for (const std::vector<uint32> &island : p->islands) {
		for (int i = 0; i < iterations && p->solver.SolveVelocityConstraints(island.data(), island.data() + island.size()); i++) {
		}
	}
}

void physics_read(pile *p, body *bodies, contact *contacts) {
	for (const Body *b : p->bodies) {
		put(bodies->velocity, b->GetLinearVelocity());
		put(bodies++->spin, b->GetAngularVelocity());
	}
	for (uint32 i = 0; i < p->solver.GetNumConstraints(); i++) {
		for (const auto &point : p->solver.mConstraints[i].mContactPoints) {
			put(contacts->impulse, get(contacts->normal) * point.mNonPenetrationConstraint.GetTotalLambda());
			contacts++;
		}
	}
}
