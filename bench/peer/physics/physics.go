// Package physics calls the GJK and the sequential impulse solver of Bullet or Jolt, a whole batch for each crossing
// from Go. ../shim/physics.h is the interface that both have. It also runs Jolt's whole step.
package physics

import (
	"errors"
	"strings"

	"github.com/throughput/throughput/bench/peer/native"
	"github.com/throughput/throughput/collide"
	"github.com/throughput/throughput/geom"
	"github.com/throughput/throughput/rigid"
)

// An Engine is a loaded shim.
type Engine struct {
	Version func() string

	newHulls  func() uintptr
	addHull   func(hulls uintptr, points []geom.Vec3, n int32)
	query     func(hulls uintptr, dst []collide.Result, objects []collide.Object, pairs []collide.Pair, n int32)
	freeHulls func(hulls uintptr)

	newPile  func(bodies []rigid.Body, nBodies int32, contacts []rigid.Contact, nContacts int32, gravity *geom.Vec3) uintptr
	reset    func(pile uintptr, bodies []rigid.Body)
	solve    func(pile uintptr, iterations int32, dt float32)
	read     func(pile uintptr, bodies []rigid.Body, contacts []rigid.Contact)
	freePile func(pile uintptr)
}

// Load returns the engine of the given name, "Bullet" or "Jolt".
func Load(name string) (*Engine, error) {
	so, err := native.Open("libpeer_" + strings.ToLower(name) + ".so")
	if err != nil {
		return nil, err
	}
	e := new(Engine)
	return e, errors.Join(native.Bind(so, &e.Version, "physics_version"),
		native.Bind(so, &e.newHulls, "physics_new_hulls"), native.Bind(so, &e.addHull, "physics_add_hull"),
		native.Bind(so, &e.query, "physics_query"), native.Bind(so, &e.freeHulls, "physics_free_hulls"),
		native.Bind(so, &e.newPile, "physics_new_pile"), native.Bind(so, &e.reset, "physics_reset"),
		native.Bind(so, &e.solve, "physics_solve"), native.Bind(so, &e.read, "physics_read"), native.Bind(so, &e.freePile, "physics_free_pile"))
}

// Hulls is a list of convex hulls without margins.
type Hulls struct {
	engine *Engine
	handle uintptr
}

// NewHulls makes a shape of each list of points.
func (e *Engine) NewHulls(hulls [][]geom.Vec3) Hulls {
	h := Hulls{e, e.newHulls()}
	for _, points := range hulls {
		e.addHull(h.handle, points, int32(len(points)))
	}
	return h
}

// Query finds each pair's distance, or its depth.
func (h Hulls) Query(dst []collide.Result, objects []collide.Object, pairs []collide.Pair) {
	h.engine.query(h.handle, dst, objects, pairs, int32(len(pairs)))
}

// Close frees the shapes.
func (h Hulls) Close() error {
	h.engine.freeHulls(h.handle)
	return nil
}

// A Pile is bodies and contact manifolds, with a solver.
type Pile struct {
	engine *Engine
	handle uintptr
}

// NewPile copies a scene.
func (e *Engine) NewPile(bodies []rigid.Body, contacts []rigid.Contact, gravity geom.Vec3) Pile {
	return Pile{e, e.newPile(bodies, int32(len(bodies)), contacts, int32(len(contacts)), &gravity)}
}

// Reset gives the bodies these velocities, and forgets the impulses.
func (p Pile) Reset(bodies []rigid.Body) { p.engine.reset(p.handle, bodies) }

// Solve sets up the constraints, with two directions of friction, and solves for the velocities.
func (p Pile) Solve(iterations int, dt float32) { p.engine.solve(p.handle, int32(iterations), dt) }

// Read copies out the velocities, and the impulses along the normals.
func (p Pile) Read(bodies []rigid.Body, contacts []rigid.Contact) {
	p.engine.read(p.handle, bodies, contacts)
}

// Close frees the scene.
func (p Pile) Close() error {
	p.engine.freePile(p.handle)
	return nil
}
