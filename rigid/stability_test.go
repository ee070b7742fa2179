package rigid_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/geom"
	"github.com/throughput/throughput/internal/measure/scene"
	"github.com/throughput/throughput/internal/testkit"
	"github.com/throughput/throughput/rigid"
)

// realBackends is testkit.Backends without a simulated device, which is too slow for hundreds of steps.
func realBackends(t *testing.T, f func(t *testing.T, b *backend.Backend)) {
	testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
		if !testkit.Simulated(b) {
			f(t, b)
		}
	})
}

// rope returns 1 kg links on 0.25 m joints, in a line from the ground's origin.
func rope(links int, kind rigid.JointKind, along geom.Vec3) (bodies []rigid.Body, joints []rigid.Joint) {
	bodies = append(bodies, scene.Ground())
	for i := range int32(links) {
		at := along.Scale(0.25 * float32(i+1))
		bodies = append(bodies, rigid.Body{Pose: geom.At(at.X, at.Y, at.Z), Mass: 1, Inertia: rigid.SphereInertia(1, 0.05)})
		joints = append(joints, rigid.Joint{Kind: kind, A: i, B: i + 1, Length: 0.25})
		if kind == rigid.Ball {
			joints[i].AnchorA, joints[i].AnchorB = along.Scale(0.125), along.Scale(-0.125)
		}
		if j := &joints[i]; i%3 == 1 { // a chain may run either way through a joint
			j.A, j.B, j.AnchorA, j.AnchorB = j.B, j.A, j.AnchorB, j.AnchorA
		}
	}
	return bodies, joints
}

// energy returns the kinetic and potential energy of the bodies.
func energy(bodies []rigid.Body) (sum float64) {
	for _, b := range bodies {
		w := b.Pose.Rotation.Conj().Rotate(b.Spin)
		sum += float64(b.Mass*b.Velocity.Dot(b.Velocity)+geom.V(w.X*w.X, w.Y*w.Y, w.Z*w.Z).Dot(b.Inertia))/2 - float64(b.Mass*scene.Gravity.Dot(b.Pose.Position))
	}
	return sum
}

// The ropes hang a little off the vertical, so that a sideways instability has something to grow from.
func TestRopesHangAtRest(t *testing.T) {
	eachKind(t, func(t *testing.T, b *backend.Backend) {
		var bodies []rigid.Body
		var joints []rigid.Joint
		for i, length := range []int{20, 20, 100, 100} {
			links, ties := rope(length, rigid.JointKind(i%2), geom.V(1e-4, -1, 0))
			for _, j := range ties {
				j.A, j.B = j.A+int32(len(bodies)), j.B+int32(len(bodies))
				joints = append(joints, j)
			}
			bodies = append(bodies, links...)
		}
		testkit.Rand(t).Shuffle(len(joints), func(i, j int) { joints[i], joints[j] = joints[j], joints[i] })
		s, start := newSolver(t, b, earth), slices.Clone(bodies)
		for step := range rounds(b, 1300, 20) {
			testkit.Check(t, s.Step(bodies, nil, joints, dt))
			for i := range bodies {
				if v := bodies[i].Velocity; !(v.Len() <= 0.03) {
					t.Fatalf("in step %d body %d has a velocity of %v", step, i, v)
				}
			}
		}
		for i := range bodies {
			near(t, fmt.Sprint("the place of body ", i), bodies[i].Pose.Position, start[i].Pose.Position, 0.01)
		}
	})
}

func TestSwingingRopesGainNoEnergy(t *testing.T) {
	eachKind(t, func(t *testing.T, b *backend.Backend) {
		r, s := testkit.Rand(t), newSolver(t, b, earth)
		for trial := range rounds(b, 12, 2) {
			links := 2 + r.IntN(60)
			bodies, joints := rope(links, rigid.JointKind(trial%2), scene.Direction(r))
			weight := []float32{1, 10, 100}[trial%3]
			bodies[links].Mass, bodies[links].Inertia = weight, rigid.SphereInertia(weight, 0.1)
			start, scale := energy(bodies), 9.81*0.25*float64(links)*(float64(links)/2+float64(weight))
			for step := range testkit.Size(400, 30) {
				testkit.Check(t, s.Step(bodies, nil, joints, dt))
				if gain := (energy(bodies) - start) / scale; !(gain < 1e-3) {
					t.Errorf("trial %d, %d links: by step %d the rope has gained %.2g of the energy of its fall", trial, links, step, gain)
					break
				}
			}
		}
	})
}

func TestHeavyBoxOnLightOne(t *testing.T) {
	realBackends(t, func(t *testing.T, b *backend.Backend) {
		for _, ratio := range []float32{100, 1000} {
			bodies := []rigid.Body{scene.Ground(), scene.Cube(1, 0, 1, 0), scene.Cube(ratio, 0, 2, 0)}
			s, contacts, highest := newSolver(t, b, earth), make([]rigid.Contact, 8), float32(0)
			for range testkit.Size(600, 120) {
				stepColumn(t, s, bodies, contacts, 0.5)
				highest = max(highest, bodies[2].Pose.Position.Y)
			}
			if highest > 2.005 {
				t.Errorf("at %v:1 the box rose to %v", ratio, highest)
			}
			if ratio == 100 {
				near(t, "the heavy box's place", bodies[2].Pose.Position, up.Scale(2), 0.05)
				near(t, "its velocity", bodies[2].Velocity, geom.Vec3{}, 0.01)
			}
		}
	})
}

func TestDamping(t *testing.T) {
	testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
		bodies := []rigid.Body{scene.Cube(2, 0, 0, 0), scene.Ground()}
		bodies[0].Velocity, bodies[0].Spin, bodies[1].Velocity = up, up, up
		s := newSolver(t, b, rigid.Options{LinearDamping: 1, AngularDamping: 2})
		for range 4 {
			testkit.Check(t, s.Step(bodies, nil, nil, 0.25))
		}
		near(t, "the velocity", bodies[0].Velocity, up.Scale(0.36788), 1e-5)
		near(t, "the spin", bodies[0].Spin, up.Scale(0.13534), 1e-5)
		near(t, "a static body's velocity", bodies[1].Velocity, up, 0)
	})
}

// Ropes of many lengths fill the lanes unevenly. Each must move as it does alone, and carry its own weight.
func TestRopesSideBySide(t *testing.T) {
	realBackends(t, func(t *testing.T, b *backend.Backend) {
		var bodies, want []rigid.Body
		var joints, wantJoints []rigid.Joint
		for i := range 37 {
			along := []geom.Vec3{up.Neg(), geom.V(0.6, -0.8, 0)}[i%2]
			links, ties := rope(1+i*7%11, rigid.JointKind(i/2%2), along)
			for _, j := range ties {
				j.A, j.B = j.A+int32(len(bodies)), j.B+int32(len(bodies))
				joints = append(joints, j)
			}
			bodies = append(bodies, links...)
			testkit.Check(t, newSolver(t, backend.Naive(), earth).Step(links, nil, ties, dt))
			if want, wantJoints = append(want, links...), append(wantJoints, ties...); i%2 == 0 {
				near(t, "the pull of a hanging rope", ties[0].Impulse, up.Scale(9.81*dt*float32(len(ties))), 1e-3)
			}
		}
		testkit.Check(t, newSolver(t, b, earth).Step(bodies, nil, joints, dt))
		for i := range bodies {
			near(t, "a link's velocity", bodies[i].Velocity, want[i].Velocity, 1e-3)
		}
		for i := range joints {
			near(t, "a joint's impulse", joints[i].Impulse, wantJoints[i].Impulse, 1e-3)
		}
	})
}

// A solver keeps its chains from one call to the next, which must not show. The changes also take a device through each of
// its ways: chains alone, with a contact, in two rounds, and too long for a work-group.
func TestChangingJoints(t *testing.T) {
	eachKind(t, func(t *testing.T, b *backend.Backend) {
		all, ties := rope(300, rigid.Ball, geom.V(0.6, -0.8, 0))
		bodies, joints, contacts, s := all[:40], ties[:30], []rigid.Contact(nil), newSolver(t, b, earth)
		for i, change := range []func(){
			func() {},
			func() { joints[4].Kind, joints[4].Length, joints[5].AnchorA.Z = rigid.Distance, 0.01, 0.01 },
			func() { bodies[12].Mass = 0 },
			func() { bodies = all[:50] },
			func() { contacts = []rigid.Contact{{B: 20, Point: bodies[20].Pose.Position, Normal: up}} },
			func() { joints[29].A, joints[29].AnchorA = 28, geom.V(0.6, -0.8, 0).Scale(0.375) },
			func() { bodies, joints = all, ties },
			func() { joints = nil },
		} {
			change()
			for _, method := range []func(*rigid.Solver, []rigid.Body, []rigid.Contact, []rigid.Joint, float32) error{(*rigid.Solver).Step, (*rigid.Solver).Solve} {
				got, want := slices.Clone(bodies), slices.Clone(bodies)
				testkit.Check(t, method(s, got, slices.Clone(contacts), slices.Clone(joints), dt))
				testkit.Check(t, method(newSolver(t, backend.Naive(), earth), want, slices.Clone(contacts), slices.Clone(joints), dt))
				for k := 0; k < len(got) && !t.Failed(); k++ {
					near(t, fmt.Sprint("after change ", i, " the velocity of body ", k), got[k].Velocity, want[k].Velocity, 1e-3)
					near(t, "its place", got[k].Pose.Position, want[k].Pose.Position, 1e-4)
				}
			}
		}
	})
}
