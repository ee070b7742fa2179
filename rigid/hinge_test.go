package rigid_test

import (
	"errors"
	"fmt"
	"math"
	"testing"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/collide"
	"github.com/throughput/throughput/geom"
	"github.com/throughput/throughput/internal/measure/worlds"
	"github.com/throughput/throughput/internal/testkit"
	"github.com/throughput/throughput/rigid"
)

// A cube of 2 kg is hinged to the origin by an arm of 1 along x, which makes a moment of inertia of 7/3.
func TestHinges(t *testing.T) {
	eachKind(t, func(t *testing.T, b *backend.Backend) {
		run := func(o rigid.WorldOptions, h rigid.Hinge, kick geom.Vec3, steps int) (w trial, angle float32, arm rigid.Object) {
			s := worlds.Floor(1)
			s.Objects[0] = rigid.Object{Shape: rigid.NoShape, Pose: geom.At(0, 0, 0)}
			s.AddCube(2, 1, 0, 0)
			s.Objects[1].Velocity, h.B, h.FrameA, h.FrameB = kick, 1, geom.At(0, 0, 0), geom.At(-1, 0, 0)
			w = open(t, b, s, o)
			testkit.Check(t, w.SetJoints(nil, []rigid.Hinge{h}))
			arm = w.after(steps)[1]
			near(t, "the pivot", arm.Pose.Apply(h.FrameB.Position), geom.Vec3{}, 0.005)
			near(t, "the axis", arm.Pose.Rotation.Rotate(geom.V(0, 0, 1)), geom.V(0, 0, 1), 0.01)
			return w, float32(math.Atan2(float64(arm.Pose.Position.Y), float64(arm.Pose.Position.X))), arm
		}
		_, angle, _ := run(restless, rigid.Hinge{Lower: -0.5, Upper: 1}, geom.V(0, 0, 2), 40)
		near(t, "the angle at the lower limit", up.Scale(angle), up.Scale(-0.5), 0.01)
		_, angle, _ = run(restless, rigid.Hinge{Lower: -0.5, Upper: 1, MotorSpeed: 3, MaxTorque: 100}, geom.Vec3{}, 40)
		near(t, "the angle at the upper limit", up.Scale(angle), up, 0.01)
		for _, speed := range []float32{-8, 8} {
			_, _, arm := run(weightless, rigid.Hinge{Lower: -math.Pi, Upper: math.Pi, MotorSpeed: speed, MaxTorque: 1000}, geom.Vec3{}, 35)
			near(t, "the arm at a limit of half a turn", arm.Pose.Position, geom.V(-1, 0, 0), 0.01)
		}
		_, _, arm := run(weightless, rigid.Hinge{MotorSpeed: 100, MaxTorque: 7}, geom.Vec3{}, 30)
		near(t, "the spin from a motor's whole torque", arm.Spin, geom.V(0, 0, 1.5), 0.02)
		_, angle, _ = run(restless, rigid.Hinge{MaxTorque: 25}, geom.Vec3{}, 30)
		near(t, "the angle that friction holds", up.Scale(angle), geom.Vec3{}, 0.01)
		w, _, arm := run(rigid.WorldOptions{Options: earth}, rigid.Hinge{MotorSpeed: 0.01, MaxTorque: float32(math.Inf(1))}, geom.Vec3{}, 50)
		near(t, "the spin of a slow motor", arm.Spin, geom.V(0, 0, 0.01), 1e-3)
		w.wantAwake("with a slow motor,", 1)
	})
}

// A linkage is thin rods, which pass through each other. Object 0 is an anchor.
type linkage struct {
	worlds.Scene
	hinges []rigid.Hinge
	joints []rigid.Joint
}

func newLinkage() *linkage {
	return &linkage{Scene: worlds.Scene{
		Shapes:  []worlds.Shape{{Kind: worlds.Box, Size: geom.V(0.25, 0.05, 0.05)}},
		Objects: []rigid.Object{{Shape: rigid.NoShape, Pose: geom.At(0, 0, 0)}},
	}}
}

func (l *linkage) rod(pose geom.Pose, mass float32) int32 {
	l.Objects = append(l.Objects, rigid.Object{Pose: pose, Mass: mass, Group: 1})
	return int32(len(l.Objects) - 1)
}

// hinge adds a hinge, of which every other one names its objects the other way round.
func (l *linkage) hinge(a, b int32, pivot geom.Pose) *rigid.Hinge {
	if len(l.hinges)%2 == 1 {
		a, b = b, a
	}
	l.hinges = append(l.hinges, rigid.Hinge{A: a, B: b, FrameA: l.Objects[a].Pose.Inverse().Mul(pivot), FrameB: l.Objects[b].Pose.Inverse().Mul(pivot)})
	return &l.hinges[len(l.hinges)-1]
}

func (l *linkage) open(t *testing.T, b *backend.Backend) trial {
	w := open(t, b, l.Scene, restless)
	testkit.Check(t, w.SetJoints(l.joints, l.hinges))
	return w
}

// An arm of six rods ends in three fingers of two, with a weight at each tip. It is held level against gravity by its axes,
// its brakes or its limits.
func TestArmDoesNotSag(t *testing.T) {
	eachKind(t, func(t *testing.T, b *backend.Backend) {
		for _, by := range []string{"axes", "brakes", "limits"} {
			l := newLinkage()
			for i, parent := range []int32{0, 1, 2, 3, 4, 5, 6, 7, 6, 9, 6, 11} {
				x, mass := 0.5*float32(min(i, 6+i%2)), float32(1)
				if x > 3 {
					mass = 10
				}
				pivot := geom.At(x, 0, 0)
				if by == "axes" {
					pivot.Rotation = geom.AxisAngle(geom.V(1, 0, 0), math.Pi/2)
				}
				switch h := l.hinge(parent, l.rod(geom.At(x+0.25, 0, 0), mass), pivot); {
				case by == "brakes":
					h.MaxTorque = 2000
				case by == "limits" && h.A == parent:
					h.Upper = 1
				case by == "limits":
					h.Lower = -1
				}
			}
			if drift := l.Drift(l.open(t, b).after(testkit.Size(60, 10))); !(drift < 0.002) {
				t.Errorf("held by its %s, the arm has moved by %v", by, drift)
			}
		}
	})
}

// The hinges of a flat loop hold more than there is to hold, as a door's two do.
func TestFourBarLinkage(t *testing.T) {
	eachKind(t, func(t *testing.T, b *backend.Backend) {
		l, pivots := newLinkage(), []geom.Vec3{{}, geom.V(0, 0.5, 0), geom.V(2, 1.5, 0), geom.V(2, 0, 0)}
		for i := range 3 {
			at := pivots[i].Add(pivots[i+1]).Scale(0.5)
			l.rod(geom.At(at.X, at.Y, 0), 1)
		}
		for i, at := range pivots {
			l.hinge(int32(i), int32(i+1)%4, geom.At(at.X, at.Y, 0))
		}
		l.hinges[0].MotorSpeed, l.hinges[0].MaxTorque = 2*math.Pi, 1e4
		if drift := l.Drift(l.open(t, b).after(60)); !(drift < 0.005) {
			t.Errorf("after one turn of the crank it is %v from its start", drift)
		}
	})
}

// A parallelogram hangs from its top rod, which a brake holds. Whichever hinge has the limit stops it from folding.
func TestLoopOfMovingHinges(t *testing.T) {
	eachKind(t, func(t *testing.T, b *backend.Backend) {
		for limited := range 4 {
			l, corners := newLinkage(), []geom.Vec3{{}, geom.V(1, 0, 0), geom.V(2, -1, 0), geom.V(1, -1, 0)}
			for i, corner := range corners {
				at := corner.Add(corners[(i+1)%4]).Scale(0.5)
				l.rod(geom.At(at.X, at.Y, 0), []float32{1, 1, 100, 1}[i])
			}
			l.hinge(0, 1, geom.At(0.5, 0, 0)).MaxTorque = 1e5
			for i, at := range corners {
				if h := l.hinge(int32(i+3)%4+1, int32(i+1), geom.At(at.X, at.Y, 0)); i == limited {
					h.Lower, h.Upper = -0.2, 0.2
				}
			}
			sin, cos := math.Sincos(math.Pi/4 - 0.2)
			want := geom.V(0.5+float32(math.Sqrt2*sin), -float32(math.Sqrt2*cos), 0)
			near(t, fmt.Sprint("with a limit on hinge ", limited, ", the lowest rod"), l.open(t, b).after(30)[3].Pose.Position, want, 0.003)
		}
	})
}

// A car lands on wheels that are 60 times lighter, whose contacts take some sub-steps to stop it.
func TestCarIsNotThrownOffItsWheels(t *testing.T) {
	eachKind(t, func(t *testing.T, b *backend.Backend) {
		l := &linkage{Scene: worlds.Floor(10)}
		l.Shapes = append(l.Shapes, solids(0.4)[0])
		l.Objects = append(l.Objects, rigid.Object{Shape: 1, Pose: geom.At(0, 0.8, 0), Velocity: up.Scale(-3), Mass: 1200})
		for i := range int32(4) {
			at := geom.At(float32(i/2*3)-1.5, 0.42, float32(i%2*2-1))
			l.Objects = append(l.Objects, rigid.Object{Shape: 2, Pose: at, Velocity: up.Scale(-3), Mass: 20, Friction: 1})
			l.hinge(1, 2+i, at)
		}
		for _, iterations := range []int{10, 40} {
			w := open(t, b, l.Scene, rigid.WorldOptions{Options: rigid.Options{Gravity: earth.Gravity, Iterations: iterations}})
			testkit.Check(t, w.SetJoints(nil, l.hinges))
			for range 10 {
				if v := w.after(1)[1].Velocity.Y; !(v < 0.75*3) {
					t.Fatalf("with %d iterations it lands at 3 and rises at %v", iterations, v)
				}
			}
		}
	})
}

// One body has more hinges than a tree holds, so several trees share it.
func TestManyHingesOnOneBody(t *testing.T) {
	eachKind(t, func(t *testing.T, b *backend.Backend) {
		l := newLinkage()
		hub := l.rod(geom.At(0, 0, 0), 1e5)
		l.hinge(0, hub, geom.At(0, 0, 0)).MaxTorque = 1e6
		for range 1100 {
			l.hinge(hub, l.rod(geom.At(0, -0.2, 0), 1), geom.At(0, 0, 0))
		}
		if drift := l.Drift(l.open(t, b).after(testkit.Size(3, 1))); !(drift < 1e-4) {
			t.Errorf("the drift is %v", drift)
		}
	})
}

// A motor swings an arm up to its limit, and is then steered back to the other.
func ExampleHinge() {
	world, err := rigid.NewWorld([]collide.Shape{collide.Box(geom.V(1, 0.1, 0.1))}, rigid.WorldOptions{})
	if err != nil {
		panic(err)
	}
	defer world.Close()
	objects := []rigid.Object{{Shape: rigid.NoShape}, {Shape: 0, Pose: geom.At(1, 0, 0), Mass: 2}}
	hinge := rigid.Hinge{A: 0, B: 1, FrameA: geom.At(0, 0, 0), FrameB: geom.At(-1, 0, 0), Lower: -0.5, Upper: 1, MaxTorque: 100}
	err = world.Add(objects...)
	for _, hinge.MotorSpeed = range []float32{2, -2} {
		err = errors.Join(err, world.SetJoints(nil, []rigid.Hinge{hinge}))
		for range 60 {
			err = errors.Join(err, world.Step(1.0/60))
		}
		if err := errors.Join(err, world.Get(objects, 0)); err != nil {
			panic(err)
		}
		at := objects[1].Pose.Position
		fmt.Printf("%.2f\n", math.Atan2(float64(at.Y), float64(at.X)))
	}
	// Output:
	// 1.00
	// -0.50
}
