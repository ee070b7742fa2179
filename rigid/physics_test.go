package rigid_test

import (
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

const dt = scene.Step

var (
	earth = rigid.Options{Gravity: scene.Gravity}
	up    = geom.V(0, 1, 0)
)

func newSolver(tb testing.TB, b *backend.Backend, o rigid.Options) *rigid.Solver {
	s, err := rigid.NewSolverOn(b, o)
	testkit.Check(tb, err)
	return s
}

func near(t *testing.T, what string, got, want geom.Vec3, tolerance float32) {
	t.Helper()
	if !(got.Sub(want).Len() <= tolerance) {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

// settle steps a column of cubes, each of which touches the body before it at its four lower corners.
func settle(t *testing.T, s *rigid.Solver, bodies []rigid.Body, friction float32, steps int) []rigid.Contact {
	contacts := make([]rigid.Contact, 4*(len(bodies)-1))
	for range steps {
		stepColumn(t, s, bodies, contacts, friction)
	}
	return contacts
}

func stepColumn(t *testing.T, s *rigid.Solver, bodies []rigid.Body, contacts []rigid.Contact, friction float32) {
	for i := range contacts {
		below, above := bodies[i/4].Pose, bodies[i/4+1].Pose
		c := &contacts[i]
		c.A, c.B, c.Friction, c.Normal = int32(i/4), int32(i/4+1), friction, below.Rotation.Rotate(up)
		c.Point = above.Apply(geom.V(float32(i%2)-0.5, -0.5, float32(i/2%2)-0.5))
		c.Depth = 0.5 - below.Local(c.Point).Y
	}
	testkit.Check(t, s.Step(bodies, contacts, nil, dt))
}

func TestRestingImpulseIsWeight(t *testing.T) {
	testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
		var sum geom.Vec3
		for _, c := range settle(t, newSolver(t, b, earth), []rigid.Body{scene.Ground(), scene.Cube(3, 0, 1, 0)}, 0.5, 10) {
			sum = sum.Add(c.Impulse)
		}
		near(t, "the impulse", sum, scene.Gravity.Scale(-3*dt), 1e-5)
	})
}

// The first step starts cold and may slip, so a sliding block is judged by what it gains after that.
func TestSlope(t *testing.T) {
	const friction, early, late = 0.5, 5, 35
	testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
		for _, beyond := range []float64{-0.01, 0.01, 0.2} {
			angle, ground, block := math.Atan(friction)+beyond, scene.Ground(), scene.Cube(2, 0, 0, 0)
			ground.Pose.Rotation = geom.AxisAngle(geom.V(1, 0, 2), float32(angle))
			block.Pose = ground.Pose.Mul(geom.At(0, 1, 0))
			after := func(steps int) geom.Vec3 {
				bodies := []rigid.Body{ground, block}
				settle(t, newSolver(t, b, earth), bodies, friction, steps)
				return bodies[1].Velocity
			}
			if beyond < 0 {
				near(t, "the velocity below atan(μ)", after(late), geom.Vec3{}, 2e-3)
				continue
			}
			normal := ground.Pose.Rotation.Rotate(up)
			downhill := normal.Cross(normal.Cross(up)).Unit()
			gain := 9.81 * (late - early) * dt * (math.Sin(angle) - friction*math.Cos(angle))
			near(t, fmt.Sprint("the gain at atan(μ) + ", beyond), after(late).Sub(after(early)), downhill.Scale(float32(gain)), 2e-3)
		}
	})
}

// The boxes start just touching, overlapping, and dropped from a little above each other.
func TestTenBoxesStand(t *testing.T) {
	testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
		if testkit.Simulated(b) {
			return
		}
		for _, spacing := range []float32{1, 0.98, 1.05}[:testkit.Size(3, 1)] {
			bodies := []rigid.Body{scene.Ground()}
			for i := range 10 {
				bodies = append(bodies, scene.Cube(1, 0.02*float32(i%2), spacing*float32(i+1), 0))
			}
			settle(t, newSolver(t, b, earth), bodies, 0.5, 600)
			near(t, fmt.Sprint("the top box's place, from a spacing of ", spacing), bodies[10].Pose.Position, geom.V(0.02, 10, 0), 0.1)
			near(t, "its velocity", bodies[10].Velocity, geom.Vec3{}, 0.05)
		}
	})
}

func TestOverlapIsUndone(t *testing.T) {
	testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
		bodies := []rigid.Body{scene.Ground(), scene.Cube(1, 0, 0.95, 0)}
		settle(t, newSolver(t, b, earth), bodies, 0.5, 40)
		near(t, "the box's place", bodies[1].Pose.Position, up, 0.006)
	})
}

func TestBounceHeight(t *testing.T) {
	testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
		for _, e := range []float32{0, 0.5, 0.9} {
			s, bodies := newSolver(t, b, earth), []rigid.Body{scene.Ground(), scene.Cube(1, 0, 1, 0)}
			ball := &bodies[1]
			for hit := false; !hit || ball.Velocity.Y > 0; {
				contact := []rigid.Contact{{B: 1, Point: ball.Pose.Position, Normal: up, Depth: -ball.Pose.Position.Y, Restitution: e}}
				testkit.Check(t, s.Step(bodies, contact, nil, 1.0/240))
				hit = hit || contact[0].Impulse.Y > 0
			}
			near(t, fmt.Sprint("the top of a bounce with restitution ", e), ball.Pose.Position, up.Scale(e*e), 0.025)
		}
	})
}

// At 60 Hz, a bounce that returned the step's gravity too would lift one ball for ever and never let the other rest.
func TestBouncesAddNoEnergy(t *testing.T) {
	testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
		if testkit.Simulated(b) {
			return
		}
		s, bodies := newSolver(t, b, earth), []rigid.Body{scene.Ground(), scene.Cube(1, 0, 0.2, 0), scene.Cube(1, 0, 0.2, 0)}
		var highest float32
		for range 150 {
			perfect, lively := bodies[1].Pose.Position, bodies[2].Pose.Position
			testkit.Check(t, s.Step(bodies, []rigid.Contact{
				{A: 1, Point: perfect, Normal: up.Neg(), Depth: -perfect.Y, Restitution: 1},
				{B: 2, Point: lively, Normal: up, Depth: -lively.Y, Restitution: 0.9},
			}, nil, 1.0/60))
			highest = max(highest, perfect.Y)
		}
		near(t, "the perfect ball's highest", up.Scale(highest), up.Scale(0.2), 1e-4)
		near(t, "the lively ball's velocity", bodies[2].Velocity, geom.Vec3{}, 1e-4)
	})
}

func TestFrictionAtTheLimitsOfMass(t *testing.T) {
	testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
		s := newSolver(t, b, earth)
		for _, mass := range []float32{1e-13, 1e-12, 1e15, 1e16} {
			bodies := []rigid.Body{scene.Ground(), scene.Cube(mass, 0, 0, 0)}
			bodies[1].Velocity.X = 1
			contact := []rigid.Contact{{B: 1, Normal: up, Friction: 0.5}}
			if err := s.Solve(bodies, contact, nil, 1e-3); mass < 1e-12 || mass > 1e15 {
				testkit.Invalid(t, err, "body 1 needs a mass")
			} else {
				near(t, fmt.Sprint("the force for each unit of ", mass), contact[0].Impulse.Scale(1e3/mass), geom.V(-0.5, 1, 0).Scale(9.81), 1e-3)
			}
		}
	})
}

func TestPendulums(t *testing.T) {
	testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
		bodies := []rigid.Body{scene.Ground(), scene.Cube(1, 2, 0, 0), scene.Cube(1, 0, 0, 2)}
		joints := []rigid.Joint{{Kind: rigid.Ball, B: 1, AnchorB: geom.V(-2, 0, 0)}, {Kind: rigid.Distance, B: 2, Length: 2}}
		s := newSolver(t, b, rigid.Options{Gravity: scene.Gravity, Iterations: 1})
		for range 204 { // a quarter of the period, which is 1.854·√(l/g) from the horizontal
			testkit.Check(t, s.Step(bodies, nil, joints, 1.0/240))
			near(t, "the ball joint's anchor", bodies[1].Pose.Apply(joints[0].AnchorB), geom.Vec3{}, 0.005)
			near(t, "the rod's end", bodies[2].Pose.Position, bodies[2].Pose.Position.Unit().Scale(2), 0.005)
		}
		near(t, "the first bob", bodies[1].Pose.Position, geom.V(0, -2, 0), 0.12)
		near(t, "the second bob", bodies[2].Pose.Position, geom.V(0, -2, 0), 0.12)
		near(t, "the rod's pull at the bottom", joints[1].Impulse.Scale(240), up.Scale(3*9.81), 2)
	})
}

// tangle joins random bodies at random. Body 0 has far more constraints than there are colours.
func tangle(t *testing.T, n int) (scene.Pile, []rigid.Joint) {
	r := testkit.Rand(t)
	var p scene.Pile
	var joints []rigid.Joint
	for range n {
		p.Bodies = append(p.Bodies, rigid.Body{
			Pose:     geom.Pose{Position: scene.Direction(r), Rotation: scene.Rotation(r)},
			Velocity: scene.Direction(r), Spin: scene.Direction(r), Mass: 1 + r.Float32(), Inertia: geom.V(1, 2, 2+r.Float32()),
		})
	}
	for i := range 3 * n {
		a := r.Int32N(int32(n-1)) * int32(min(i%30, 1))
		b, at := a+1+r.Int32N(int32(n-1)-a), scene.Direction(r)
		if poseA, poseB := p.Bodies[a].Pose, p.Bodies[b].Pose; i%10 == 0 {
			joints = append(joints, rigid.Joint{A: a, B: b, AnchorA: poseA.Local(at), AnchorB: poseB.Local(at), Impulse: scene.Direction(r)})
		} else {
			p.Contacts = append(p.Contacts, rigid.Contact{
				A: a, B: b, Point: at, Normal: scene.Direction(r), Depth: 0.1 * r.Float32(), Friction: r.Float32(), Restitution: r.Float32(), Impulse: scene.Direction(r),
			})
		}
	}
	return p, joints
}

func TestMomentumIsKept(t *testing.T) {
	before, ties := tangle(t, testkit.Size(12_000, 100))
	testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
		p, joints := before.Clone(), slices.Clone(ties)
		testkit.Check(t, newSolver(t, b, rigid.Options{}).Solve(p.Bodies, p.Contacts, joints, dt))

		received := make([]geom.Vec3, len(p.Bodies))
		give := func(a, b int32, impulse geom.Vec3) {
			received[a], received[b] = received[a].Sub(impulse), received[b].Add(impulse)
		}
		for _, c := range p.Contacts {
			give(c.A, c.B, c.Impulse)
			if pressure := c.Impulse.Dot(c.Normal); c.Impulse.Cross(c.Normal).Len() > c.Friction*pressure+1e-4 {
				t.Fatalf("%+v is outside its cone", c)
			}
		}
		for _, j := range joints {
			give(j.A, j.B, j.Impulse)
		}
		var linear, angular geom.Vec3
		for i, body := range p.Bodies {
			gain, spin := body.Velocity.Sub(before.Bodies[i].Velocity).Scale(body.Mass), body.Spin.Sub(before.Bodies[i].Spin)
			near(t, "a body's gain of momentum", gain, received[i], 1e-3)
			spin = body.Pose.Rotation.Conj().Rotate(spin)
			own := body.Pose.Rotation.Rotate(geom.V(spin.X*body.Inertia.X, spin.Y*body.Inertia.Y, spin.Z*body.Inertia.Z))
			linear, angular = linear.Add(gain), angular.Add(own).Add(body.Pose.Position.Cross(gain))
		}
		near(t, "the change of momentum", linear, geom.Vec3{}, 1e-6*float32(len(p.Contacts)))
		near(t, "the change of angular momentum", angular, geom.Vec3{}, 1e-6*float32(len(p.Contacts)))
	})
}

func TestResidualBesideNaive(t *testing.T) {
	pile := scene.NewPile(testkit.Size(15_000, 1500))
	for _, iterations := range []int{4, 10, 30} {
		residual := func(b *backend.Backend) float64 {
			p := pile.Clone()
			testkit.Check(t, newSolver(t, b, rigid.Options{Gravity: scene.Gravity, Iterations: iterations}).Solve(p.Bodies, p.Contacts, nil, dt))
			return p.Residual()
		}
		naive := residual(backend.Naive())
		testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
			if b == backend.Naive() {
				return
			}
			ratio := residual(b) / naive
			t.Logf("%d iterations leave %.2f of naive's residual, %.2g", iterations, ratio, naive)
			if !(ratio <= 1.5) {
				t.Fail()
			}
		})
	}
}
