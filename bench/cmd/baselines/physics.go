package main

import (
	"fmt"
	"math"

	"github.com/throughput/throughput/bench/harness"
	"github.com/throughput/throughput/collide"
	"github.com/throughput/throughput/geom"
	"github.com/throughput/throughput/internal/kernel/collide/convex"
	"github.com/throughput/throughput/internal/measure/scene"
	"github.com/throughput/throughput/rigid"
)

func gjk(e *harness.Env) (harness.Pair, error) {
	h := scene.NewHulls(20_000, 32, 0)
	set, err := collide.NewSetOn(naive, h.Shapes(), collide.Options{})
	if err != nil {
		return harness.Pair{}, err
	}
	e.Keep(set)
	results, want := make([]collide.Result, len(h.Pairs)), make([]float32, len(h.Pairs))
	return pair(func() error { return set.Query(results, h.Objects, h.Pairs) }, func() {
		for i, p := range h.Pairs {
			a, b := h.Objects[p.A], h.Objects[p.B]
			want[i] = plainDistance(h.Points[a.Shape], h.Points[b.Shape], a.Pose.Inverse().Mul(b.Pose))
		}
	}, func() error {
		got := make([]float32, len(results))
		for i, r := range results {
			got[i] = r.Distance
		}
		return harness.Near(got, want, 1e-3)
	}), nil
}

func farthest(points []geom.Vec3, d geom.Vec3) geom.Vec3 {
	best, most := 0, points[0].Dot(d)
	for i, p := range points {
		if along := p.Dot(d); along > most {
			best, most = i, along
		}
	}
	return points[best]
}

// plainDistance is GJK on two hulls that lie apart, the second at a pose in the first's axes. It takes the search for a
// simplex's nearest point from the library, whose version is the textbook one.
func plainDistance(a, b []geom.Vec3, pose geom.Pose) float32 {
	const size = 3 // the simplex works in units of about the pair's size
	centre := convex.Point{At: pose.Position.Scale(1.0 / size)}
	s := convex.Simplex{Corners: [3]convex.Point{centre, centre, centre}, Nearest: centre}
	for range convex.MaxSteps {
		onA, onB := farthest(a, s.Nearest.At), pose.Apply(farthest(b, pose.Rotation.Conj().Rotate(s.Nearest.At.Neg())))
		if s.Advance(convex.Point{At: onB.Sub(onA).Scale(1.0 / size), OnA: onA}) {
			break
		}
	}
	return size * s.Nearest.At.Len()
}

// Both sides begin by copying the scene.
func solver(e *harness.Env) (harness.Pair, error) {
	pile := scene.NewPile(20_000)
	got, want := pile.Clone(), pile.Clone()
	s, err := rigid.NewSolverOn(naive, rigid.Options{Gravity: scene.Gravity})
	if err != nil {
		return harness.Pair{}, err
	}
	e.Keep(s)
	constraints := make([]contactRows, len(pile.Contacts))
	return pair(func() error {
		copy(got.Bodies, pile.Bodies)
		copy(got.Contacts, pile.Contacts)
		return s.Solve(got.Bodies, got.Contacts, nil, scene.Step)
	}, func() {
		copy(want.Bodies, pile.Bodies)
		copy(want.Contacts, pile.Contacts)
		plainSolve(want.Bodies, want.Contacts, constraints)
	}, func() error {
		if ours, plain := got.Residual(), want.Residual(); !(ours < 3*plain && plain < 3*ours) {
			return fmt.Errorf("the residuals are %v and %v", ours, plain)
		}
		return nil
	}), nil
}

// A row is one direction of a contact, with the bodies' lever arms about it and the spins that a unit impulse gives them.
type row struct {
	direction, armA, armB, spinA, spinB geom.Vec3
	mass, impulse                       float32
}

type contactRows struct {
	inverseA, inverseB float32
	rows               [3]row
}

// plainSolve is ten iterations of sequential impulses, with friction in a box.
func plainSolve(bodies []rigid.Body, contacts []rigid.Contact, constraints []contactRows) {
	inverse := func(x float32) float32 {
		if x == 0 {
			return 0
		}
		return 1 / x
	}
	spinOf := func(b *rigid.Body, torque geom.Vec3) geom.Vec3 {
		t := b.Pose.Rotation.Conj().Rotate(torque)
		return b.Pose.Rotation.Rotate(geom.V(t.X*inverse(b.Inertia.X), t.Y*inverse(b.Inertia.Y), t.Z*inverse(b.Inertia.Z)))
	}
	for i := range bodies {
		if b := &bodies[i]; b.Mass > 0 {
			b.Velocity = b.Velocity.AddScaled(scene.Gravity, scene.Step)
		}
	}
	for i := range contacts {
		c, k := &contacts[i], &constraints[i]
		a, b := &bodies[c.A], &bodies[c.B]
		k.inverseA, k.inverseB = inverse(a.Mass), inverse(b.Mass)
		s, t := c.Normal.Basis()
		for j, d := range [3]geom.Vec3{c.Normal, s, t} {
			r := row{direction: d, armA: c.Point.Sub(a.Pose.Position).Cross(d), armB: c.Point.Sub(b.Pose.Position).Cross(d)}
			r.spinA, r.spinB = spinOf(a, r.armA), spinOf(b, r.armB)
			r.mass = inverse(k.inverseA + k.inverseB + r.armA.Dot(r.spinA) + r.armB.Dot(r.spinB))
			k.rows[j] = r
		}
	}
	for range 10 {
		for i := range contacts {
			c, k := &contacts[i], &constraints[i]
			a, b := &bodies[c.A], &bodies[c.B]
			least, most := float32(0), float32(math.MaxFloat32)
			for j := range k.rows {
				r := &k.rows[j]
				speed := r.direction.Dot(b.Velocity.Sub(a.Velocity)) + r.armB.Dot(b.Spin) - r.armA.Dot(a.Spin)
				change := min(max(r.impulse-r.mass*speed, least), most) - r.impulse
				r.impulse += change
				a.Velocity, a.Spin = a.Velocity.AddScaled(r.direction, -change*k.inverseA), a.Spin.AddScaled(r.spinA, -change)
				b.Velocity, b.Spin = b.Velocity.AddScaled(r.direction, change*k.inverseB), b.Spin.AddScaled(r.spinB, change)
				most = c.Friction * k.rows[0].impulse
				least = -most
			}
		}
	}
	for i := range contacts {
		contacts[i].Impulse = contacts[i].Normal.Scale(constraints[i].rows[0].impulse)
	}
}
