// Jolt's whole step, PhysicsSystem::Update, with its default settings except that nothing sleeps and nothing is damped.
#include "physics.h"

#include <Jolt/Jolt.h>

#include <Jolt/Core/Factory.h>
#include <Jolt/Core/JobSystemThreadPool.h>
#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Collision/Shape/BoxShape.h>
#include <Jolt/Physics/Collision/Shape/CapsuleShape.h>
#include <Jolt/Physics/Collision/Shape/ConvexHullShape.h>
#include <Jolt/Physics/Collision/Shape/MeshShape.h>
#include <Jolt/Physics/Collision/Shape/SphereShape.h>
#include <Jolt/Physics/PhysicsSystem.h>
#include <Jolt/RegisterTypes.h>

#include <vector>

using namespace JPH;

// These follow rigid.Object and worlds.Kind.
typedef struct { int shape; pose at; float velocity[3], spin[3], mass, friction, restitution; int group; } solid;
enum { sphere, capsule, box, hull, mesh };

static Vec3 get(const float *v) { return Vec3(v[0], v[1], v[2]); }

// Layer 0 is static and layer 1 moves, each with a tree of its own, as Jolt's manual advises.
struct layers : BroadPhaseLayerInterface, ObjectVsBroadPhaseLayerFilter, ObjectLayerPairFilter {
	uint GetNumBroadPhaseLayers() const override { return 2; }
	BroadPhaseLayer GetBroadPhaseLayer(ObjectLayer layer) const override { return BroadPhaseLayer(layer); }
	bool ShouldCollide(ObjectLayer a, BroadPhaseLayer b) const override { return a + b.GetValue() > 0; }
	bool ShouldCollide(ObjectLayer a, ObjectLayer b) const override { return a + b > 0; }
};

struct world {
	world(int bodies, int threads) : memory(size_t(8192) * bodies + (16 << 20)), jobs(cMaxPhysicsJobs, cMaxPhysicsBarriers, threads - 1) {
		system.Init(bodies, 0, 12 * bodies + 1024, 6 * bodies + 1024, filter, filter, filter);
	}
	layers filter;
	TempAllocatorImpl memory;
	JobSystemThreadPool jobs;
	PhysicsSystem system;
	std::vector<Ref<Shape>> shapes;
	std::vector<BodyID> bodies;
};

extern "C" {

const char *world_version(void) {
	static const std::string text = "Jolt " + std::to_string(JPH_VERSION_MAJOR) + "." + std::to_string(JPH_VERSION_MINOR) +
	                                ", AVX2, 10 velocity and 2 position iterations";
	return text.c_str();
}

world *world_new(int bodies, int threads) {
	if (!Factory::sInstance) {
		RegisterDefaultAllocator();
		Factory::sInstance = new Factory;
		RegisterTypes();
	}
	return new world(bodies, threads);
}

void world_free(world *w) { delete w; }

void world_add_shape(world *w, int kind, const float *size, const float *points, int n_points, const int *triangles, int n_triangles) {
	Array<Vec3> vertices;
	for (int i = 0; i < n_points; i++) {
		vertices.push_back(get(points + 3 * i));
	}
	TriangleList list;
	for (const int *t = triangles; t < triangles + 3 * n_triangles; t += 3) {
		list.push_back(Triangle(vertices[t[0]], vertices[t[1]], vertices[t[2]]));
	}
	switch (kind) {
	case sphere: w->shapes.push_back(new SphereShape(size[0])); break;
	case capsule: w->shapes.push_back(new CapsuleShape(size[1], size[0])); break;
	case box: w->shapes.push_back(new BoxShape(get(size))); break;
	case hull: w->shapes.push_back(ConvexHullShapeSettings(vertices).Create().Get()); break;
	default: w->shapes.push_back(MeshShapeSettings(list).Create().Get());
	}
}

void world_add(world *w, const solid *solids, int n) {
	for (const solid *o = solids; o < solids + n; o++) {
		const float *q = o->at.rotation;
		const bool moves = o->mass > 0;
		BodyCreationSettings s(w->shapes[o->shape], get(o->at.position), Quat(q[0], q[1], q[2], q[3]).Normalized(),
		                       moves ? EMotionType::Dynamic : EMotionType::Static, moves);
		s.mFriction = o->friction;
		s.mRestitution = o->restitution;
		s.mAllowSleeping = false;
		s.mLinearDamping = s.mAngularDamping = 0;
		s.mOverrideMassProperties = EOverrideMassProperties::CalculateInertia;
		s.mMassPropertiesOverride.mMass = o->mass;
		w->bodies.push_back(w->system.GetBodyInterface().CreateAndAddBody(s, moves ? EActivation::Activate : EActivation::DontActivate));
	}
	w->system.OptimizeBroadPhase();
}

// It returns Jolt's bits for the buffers that overflowed.
int world_step(world *w, float dt) { return int(w->system.Update(dt, 1, &w->memory, &w->jobs)); }

void world_positions(world *w, solid *solids) {
	for (const BodyID id : w->bodies) {
		w->system.GetBodyInterface().GetPosition(id).StoreFloat3(reinterpret_cast<Float3 *>(solids++->at.position));
	}
}
}
