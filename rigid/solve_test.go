package rigid_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/geom"
	"github.com/throughput/throughput/internal/measure/scene"
	"github.com/throughput/throughput/internal/testkit"
	"github.com/throughput/throughput/rigid"
)

// Where no two constraints share a body the order does not matter, so every backend must agree with the naive one.
func TestSeparatePairsMatchNaive(t *testing.T) {
	p, joints := tangle(t, 101)
	p.Contacts, joints = p.Contacts[:37], joints[:13]
	for i := range int32(37) {
		p.Contacts[i].A, p.Contacts[i].B, p.Contacts[i].Depth = 2*i, 2*i+1, 0.02*float32(i-3)
		p.Bodies[3*i%100].Mass = 0
	}
	for i := range int32(13) {
		joints[i].A, joints[i].B, joints[i].Kind, joints[i].Length = 74+2*i, 75+2*i, rigid.JointKind(i%2), 1
	}
	want, wantJoints := p.Clone(), slices.Clone(joints)
	testkit.Check(t, newSolver(t, backend.Naive(), earth).Step(want.Bodies, want.Contacts, wantJoints, dt))
	testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
		for _, where := range testkit.Placements {
			bodies, contacts, js := testkit.Place(t, b, where, p.Bodies), testkit.Place(t, b, where, p.Contacts), testkit.Place(t, b, where, joints)
			testkit.Check(t, newSolver(t, b, earth).StepBuffer(bodies, contacts, js, dt))
			for i, got := range testkit.Download(t, bodies) {
				near(t, "a spin", got.Spin, want.Bodies[i].Spin, 1e-4)
				near(t, "a point", got.Pose.Apply(up), want.Bodies[i].Pose.Apply(up), 1e-5)
			}
			for i, got := range testkit.Download(t, contacts) {
				near(t, "a contact's impulse", got.Impulse, want.Contacts[i].Impulse, 1e-4)
			}
			for i, got := range testkit.Download(t, js) {
				near(t, "a joint's impulse", got.Impulse, wantJoints[i].Impulse, 1e-4)
			}
		}
	})
}

func TestImmovableBodies(t *testing.T) {
	testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
		bodies := []rigid.Body{scene.Ground(), scene.Ground()}
		contacts := []rigid.Contact{{B: 1, Normal: up, Depth: 1, Friction: 1, Impulse: up}}
		joints := []rigid.Joint{{B: 1, AnchorA: up, Impulse: up}, {Kind: rigid.Distance, B: 1, Length: 1, Impulse: up}}
		testkit.Check(t, newSolver(t, b, earth).Step(bodies, contacts, joints, dt))
		for _, impulse := range []geom.Vec3{contacts[0].Impulse, joints[0].Impulse, joints[1].Impulse} {
			near(t, "an impulse", impulse, geom.Vec3{}, 0)
		}
		if bodies[0] != scene.Ground() || bodies[1] != scene.Ground() {
			t.Errorf("static bodies changed: %+v", bodies)
		}
	})
}

func TestSolverThatWasNeverMade(t *testing.T) {
	for _, s := range []*rigid.Solver{nil, {}} {
		if err := s.Step([]rigid.Body{{Pose: geom.At(0, 0, 0)}}, nil, nil, 1); !errors.Is(err, backend.ErrClosed) {
			t.Errorf("got %v, want ErrClosed", err)
		}
		testkit.Check(t, s.Close())
	}
}

func TestBadInput(t *testing.T) {
	nan := float32(math.NaN())
	testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
		s := newSolver(t, b, earth)
		for _, c := range []struct {
			phrase string
			spoil  func(p scene.Pile, j *rigid.Joint)
		}{
			{"body 1 needs a mass", func(p scene.Pile, _ *rigid.Joint) { p.Bodies[1].Mass = -1 }},
			{"body 2 needs a pose", func(p scene.Pile, _ *rigid.Joint) { p.Bodies[2].Pose.Rotation.W = nan }},
			{"body 2 needs a pose", func(p scene.Pile, _ *rigid.Joint) { p.Bodies[2].Pose.Position.Z = nan }},
			{"body 1 needs moments", func(p scene.Pile, _ *rigid.Joint) { p.Bodies[1].Inertia.Y = 0 }},
			{"contact 5 needs the indices", func(p scene.Pile, _ *rigid.Joint) { p.Contacts[5].B = 99 }},
			{"contact 5 needs a unit normal", func(p scene.Pile, _ *rigid.Joint) { p.Contacts[5].Normal.Y = 2 }},
			{"contact 6 needs a finite point", func(p scene.Pile, _ *rigid.Joint) { p.Contacts[6].Impulse.X = nan }},
			{"contact 7 needs a finite friction", func(p scene.Pile, _ *rigid.Joint) { p.Contacts[7].Friction = -1 }},
			{"joint 0 needs the indices", func(_ scene.Pile, j *rigid.Joint) { j.A = -1 }},
			{"joint 0 needs the kind", func(_ scene.Pile, j *rigid.Joint) { j.Kind = 7 }},
		} {
			p, joints := scene.NewPile(20), []rigid.Joint{{B: 1}}
			c.spoil(p, &joints[0])
			before := p.Clone()
			testkit.Invalid(t, s.Step(p.Bodies, p.Contacts, joints, dt), c.phrase)
			if testkit.FirstDifference(p.Bodies, before.Bodies) >= 0 || testkit.FirstDifference(p.Contacts, before.Contacts) >= 0 {
				t.Errorf("%s: the refused step changed its input", c.phrase)
			}
		}
		testkit.Invalid(t, s.Step(nil, nil, nil, 0), "dt")
		testkit.Invalid(t, s.Step(nil, []rigid.Contact{{B: 1, Normal: up}}, nil, dt), "contact 0")
		testkit.Check(t, s.Step(nil, nil, nil, dt))
		_, err := rigid.NewSolverOn(b, rigid.Options{Slop: nan})
		testkit.Invalid(t, err, "Slop")
		testkit.Check(t, s.Close())
		if err := s.Step(nil, nil, nil, dt); !errors.Is(err, backend.ErrClosed) {
			t.Errorf("after Close: %v", err)
		}
	})
}

func TestPromises(t *testing.T) {
	p, solvers := scene.NewPile(9000), map[*backend.Backend]*rigid.Solver{}
	testkit.SameBits(t, func(b *backend.Backend) ([]rigid.Body, error) {
		p := p.Clone()
		return p.Bodies, newSolver(t, b, earth).Step(p.Bodies, p.Contacts, nil, dt)
	})
	call := func(b *backend.Backend) error {
		if solvers[b] == nil {
			solvers[b] = newSolver(t, b, rigid.Options{Gravity: scene.Gravity, Iterations: 1})
		}
		return solvers[b].Solve(p.Bodies, p.Contacts, nil, dt)
	}
	testkit.NoAllocs(t, call)
	testkit.NoGoroutines(t, call)
	testkit.Profiled(t, call)
}

func BenchmarkSolve(b *testing.B) {
	testkit.Bench(b, testkit.Work{Amount: 1e3 * 100_000, Unit: "Mcontacts/s"}, func(b *testing.B, be *backend.Backend) func() error {
		p, s := scene.NewPile(100_000), newSolver(b, be, earth)
		bodies, contacts := testkit.Upload(b, be, p.Bodies), testkit.Upload(b, be, p.Contacts)
		return func() error { return s.SolveBuffer(bodies, contacts, backend.Buffer[rigid.Joint]{}, dt) }
	})
}

func ExampleSolver_Step() {
	solver, err := rigid.NewSolver(rigid.Options{Gravity: geom.V(0, -10, 0)})
	if err != nil {
		panic(err)
	}
	defer solver.Close()
	bodies := []rigid.Body{
		{Pose: geom.At(0, 0, 0)}, // the ground: no mass
		{Pose: geom.At(0, 1, 0), Mass: 2, Inertia: rigid.SphereInertia(2, 1)},
	}
	contacts := []rigid.Contact{{A: 0, B: 1, Normal: geom.V(0, 1, 0), Friction: 0.5}}
	if err := solver.Step(bodies, contacts, nil, 0.01); err != nil {
		panic(err)
	}
	fmt.Printf("the ground pushes with %.0f N\n", contacts[0].Impulse.Y/0.01)
	// Output: the ground pushes with 20 N
}
