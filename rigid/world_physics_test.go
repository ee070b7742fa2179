package rigid_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/collide"
	"github.com/throughput/throughput/geom"
	"github.com/throughput/throughput/internal/measure/scene"
	"github.com/throughput/throughput/internal/measure/worlds"
	"github.com/throughput/throughput/internal/testkit"
	"github.com/throughput/throughput/rigid"
)

func flat(_, _ float32) float32 { return 0 }

// solids returns a sphere, a capsule, a box and a hull, whose lowest points are r below their centres.
func solids(r float32) []worlds.Shape {
	hull := worlds.Shape{Kind: worlds.Hull}
	for i := range 12 {
		sin, cos := math.Sincos(float64(i/2) * math.Pi / 3)
		hull.Points = append(hull.Points, geom.V(float32(cos), float32(i%2*2-1), float32(sin)).Scale(r))
	}
	return []worlds.Shape{{Kind: worlds.Sphere, Size: geom.V(r, 0, 0)}, {Kind: worlds.Capsule, Size: geom.V(r/2, r/2, 0)}, {Kind: worlds.Box, Size: geom.V(r, r, r)}, hull}
}

func TestTallPyramidStands(t *testing.T) {
	eachKind(t, func(t *testing.T, b *backend.Backend) {
		s, steps := worlds.Pyramid(rounds(b, 40, 6)), testkit.Size(600, 30)
		if drift := s.Drift(open(t, b, s, restless).after(steps)); !(drift < 0.15) {
			t.Errorf("the drift is %v", drift)
		}
	})
}

func TestHeavyBoxOnLightOneInAWorld(t *testing.T) {
	eachKind(t, func(t *testing.T, b *backend.Backend) {
		for _, ratio := range []float32{100, 1000} {
			s := worlds.Floor(5)
			s.AddCube(1, 0, 0.5, 0)
			s.AddCube(ratio, 0, 1.5, 0)
			w := open(t, b, s, restless)
			for step := range testkit.Size(600, 60) {
				if heavy := w.after(1)[2].Pose.Position; !(heavy.Y <= 1.505) {
					t.Fatalf("at %v:1 the box rose to %v in step %d", ratio, heavy, step)
				}
			}
			if ratio == 100 && !testing.Short() {
				near(t, "the heavy box's place", w.after(0)[2].Pose.Position, up.Scale(1.5), 0.05)
			}
		}
	})
}

// energyMeter returns a function for the energy of a scene's objects.
func energyMeter(t *testing.T, s worlds.Scene) func([]rigid.Object) float64 {
	masses := make([]collide.MassProperties, len(s.Shapes))
	for i, shape := range s.Shapes {
		if shape.Kind != worlds.Mesh {
			var err error
			masses[i], err = shape.Build().MassProperties(1)
			testkit.Check(t, err)
		}
	}
	return func(objects []rigid.Object) (sum float64) {
		for _, o := range objects {
			if o.Mass > 0 {
				m := masses[o.Shape]
				sum += energy([]rigid.Body{{Pose: o.Pose.Mul(m.Frame), Velocity: o.Velocity, Spin: o.Spin, Mass: o.Mass, Inertia: m.Inertia.Scale(o.Mass / m.Mass)}})
			}
		}
		return sum
	}
}

// Random shapes with random masses fall into a bowl, some bouncing and some on ropes.
func TestNoSceneGainsEnergy(t *testing.T) {
	eachKind(t, func(t *testing.T, b *backend.Backend) {
		r := testkit.Rand(t)
		for trial := range rounds(b, 10, 1) {
			s := worlds.Floor(50)
			if trial%2 == 0 {
				s.Shapes[0], s.Objects[0].Pose = worlds.Grid(12, 2, func(x, z float32) float32 { return (x*x + z*z) / 10 }), geom.At(0, 0, 0)
			}
			s.Shapes = append(append(s.Shapes, solids(0.4)...), worlds.Rock(r, 10))
			var joints []rigid.Joint
			for i := range int32(testkit.Size(24, 8)) {
				at := geom.V(float32(i%2)*1.8-1, 1.5+1.8*float32(i/4), float32(i/2%2)*1.8-1)
				s.Objects = append(s.Objects, rigid.Object{
					Shape: 1 + r.Int32N(6), Pose: geom.Pose{Position: at, Rotation: scene.Rotation(r)}, Velocity: scene.Direction(r), Spin: scene.Direction(r).Scale(3),
					Mass: float32(math.Pow(30, r.Float64())), Friction: r.Float32(), Restitution: float32(trial%3) * 0.4 * r.Float32(),
				})
				if i >= 4 && r.IntN(4) == 0 {
					joints = append(joints, rigid.Joint{Kind: rigid.Distance, A: i - 3, B: i + 1, Length: 1.8})
				}
			}
			total := energyMeter(t, s)
			w, start := open(t, b, s, restless), total(s.Objects)
			testkit.Check(t, w.SetJoints(joints, nil))
			// Lifting a body out of an overlap gives back a little of the energy that it lost on the way in.
			for step, lowest := 0, start; step < testkit.Size(300, 50); step += 10 {
				now := total(w.after(10))
				if lowest = min(lowest, now); !(now <= start && now < lowest+0.005*start) {
					t.Fatalf("trial %d, step %d: the energy began at %v, fell to %v, and is %v", trial, step, start, lowest, now)
				}
			}
		}
	})
}

func TestBulletsStopAndNearMissesPass(t *testing.T) {
	const speed, radius = 300, 0.05
	eachKind(t, func(t *testing.T, b *backend.Backend) {
		r := testkit.Rand(t)
		slab := worlds.Shape{Kind: worlds.Hull}
		for i := range 8 {
			slab.Points = append(slab.Points, geom.V(float32(i&1*2-1), float32(i&2-1)*0.01, float32(i&4/2-1)))
		}
		for kind, wall := range []worlds.Shape{{Kind: worlds.Box, Size: geom.V(1, 0.01, 1)}, slab, worlds.Grid(4, 0.5, flat)} {
			s := worlds.Scene{Shapes: append([]worlds.Shape{wall}, solids(radius)...), Objects: []rigid.Object{{Pose: geom.At(0, 0, 0)}}}
			for i := range int32(testkit.Size(800, 16)) {
				// Odd bullets pass the wall's edge by two fifths of their radius.
				at := geom.V(1.6*r.Float32()-0.8, 0.2+8*r.Float32(), 1.6*r.Float32()-0.8)
				if i%2 == 1 {
					at.X = 1 + 1.4*radius
				}
				o := rigid.Object{Shape: 1 + i/2%4, Pose: geom.At(at.X, at.Y, at.Z), Velocity: up.Scale(-speed), Mass: 1, Group: 1}
				if i%16 >= 8 && i%2 == 0 {
					o.Pose.Rotation = scene.Rotation(r)
				}
				s.Objects = append(s.Objects, o)
			}
			for i, o := range open(t, b, s, weightless).after(5)[1:] {
				if what := fmt.Sprint("against wall ", kind, ", shape ", o.Shape); i%2 == 1 {
					near(t, what+" that should miss has a velocity that", o.Velocity, up.Scale(-speed), 0)
				} else if !(o.Pose.Position.Y >= 0) {
					t.Errorf("%s went through: %+v", what, o)
				}
			}
		}
	})
}

func TestSlidingOverSeams(t *testing.T) {
	eachKind(t, func(t *testing.T, b *backend.Backend) {
		s := worlds.Scene{Shapes: append([]worlds.Shape{worlds.Grid(30, 0.7, flat)}, solids(0.5)...), Objects: []rigid.Object{{Pose: geom.At(0, 0, 0)}}}
		for i := range int32(12) {
			o := rigid.Object{Shape: 1 + i%4, Pose: geom.At(-9, 0.495, -7), Velocity: []geom.Vec3{{X: 8}, {X: 5, Z: 5}, {X: 0.7, Z: 0.2}}[i/4], Mass: 1, Group: 1}
			if o.Shape == 2 {
				o.Pose.Position.Y, o.Pose.Rotation = 0.245, geom.AxisAngle(geom.V(1, 0, 0), math.Pi/2)
			}
			s.Objects = append(s.Objects, o)
		}
		w := open(t, b, s, restless)
		for step := 0; step < testkit.Size(120, 20) && !t.Failed(); step++ {
			for i, o := range w.after(1) {
				near(t, fmt.Sprint("in step ", step, " the velocity of object ", i), o.Velocity, s.Objects[i].Velocity, 0.02)
			}
		}
	})
}

func TestShapesStayOnTerrain(t *testing.T) {
	eachKind(t, func(t *testing.T, b *backend.Backend) {
		w := open(t, b, worlds.Terrain(rounds(b, 200, 10)), restless)
		for range testkit.Size(24, 7) {
			for _, o := range w.after(10)[1:] {
				if at := o.Pose.Position; !(at.Y > worlds.Height(at.X, at.Z)) || o.Velocity.Len() > 20 {
					t.Fatalf("%+v is under the ground, or has been thrown", o)
				}
			}
		}
	})
}

func TestFrictionAndBouncesInAWorld(t *testing.T) {
	eachKind(t, func(t *testing.T, b *backend.Backend) {
		s := worlds.Floor(20)
		s.Shapes = append(s.Shapes, solids(0.5)[0])
		s.Objects[0].Friction = 1
		s.Objects = append(s.Objects,
			rigid.Object{Shape: 1, Pose: geom.At(0, 0.5, 0), Velocity: geom.V(3, 0, 0), Mass: 2, Friction: 0.25},
			rigid.Object{Shape: 2, Pose: geom.At(0, 0.5, 3), Velocity: geom.V(3.5, 0, 0), Mass: 2, Friction: 0.25},
			rigid.Object{Shape: 1, Pose: geom.At(0, 0.5, 6), Spin: up.Scale(5), Mass: 2, Friction: 0.25},
			rigid.Object{Shape: 2, Pose: geom.At(0, 1.5, 9), Mass: 2, Restitution: 0.7})
		w := open(t, b, s, restless)
		now := w.after(46) // the top of the bounce is at 1.7·√(2/g)
		near(t, "where a sliding box stops", now[1].Pose.Position, geom.V(9/9.81, 0.5, 0), 0.02)
		near(t, "the velocity of a ball once it rolls", now[2].Velocity, geom.V(2.5, 0, 0), 0.02)
		near(t, "the spin of a box", now[3].Spin, geom.Vec3{}, 1e-3)
		near(t, "the top of a bounce", now[4].Pose.Position, geom.V(0, 0.5+0.49, 9), 0.03)
	})
}

// The hull's origin is far from its centre of mass, about which it must turn.
func TestHullTurnsAboutItsCentre(t *testing.T) {
	realBackends(t, func(t *testing.T, b *backend.Backend) {
		hull, centre := solids(0.5)[3], geom.V(3, 1, 2)
		for i, p := range hull.Points {
			hull.Points[i] = geom.AxisAngle(centre, 1).Rotate(p).Add(centre)
		}
		s := worlds.Scene{Shapes: []worlds.Shape{hull}, Objects: []rigid.Object{{Pose: geom.At(0, 0, 0), Spin: up.Scale(3), Mass: 1}}}
		pose := open(t, b, s, weightless).after(10)[0].Pose
		near(t, "the centre", pose.Apply(centre), centre, 1e-4)
		near(t, "the x axis", pose.Rotation.Rotate(geom.V(1, 0, 0)), geom.AxisAngle(up, 30*dt).Rotate(geom.V(1, 0, 0)), 1e-4)

		// Joints are in the object's coordinates too. These hang two such hulls from their origins.
		s.Objects[0].Spin, s.Objects[0].Group = geom.Vec3{}, 1
		s.Objects = append(s.Objects, s.Objects[0], rigid.Object{Shape: rigid.NoShape, Pose: geom.At(0, 0, 0)})
		w := open(t, b, s, restless)
		testkit.Check(t, w.SetJoints([]rigid.Joint{{A: 0, B: 2}}, []rigid.Hinge{{A: 1, B: 2, FrameA: geom.At(0, 0, 0), FrameB: geom.At(0, 0, 0)}}))
		now := w.after(20)
		for _, o := range now[:2] {
			if near(t, "the origin", o.Pose.Position, geom.Vec3{}, 0.03); o.Pose.Apply(centre).Y > 0.8 {
				t.Errorf("%+v has not swung", o)
			}
		}
		near(t, "the hinge's axis", now[1].Pose.Rotation.Rotate(geom.V(0, 0, 1)), geom.V(0, 0, 1), 0.03)
	})
}

// Cubes, plates and posts land flat, so each must rise straight to a quarter of its fall.
func TestFlatBounces(t *testing.T) {
	eachKind(t, func(t *testing.T, b *backend.Backend) {
		s := worlds.Floor(10)
		for i, half := range []geom.Vec3{geom.V(0.5, 0.5, 0.5), geom.V(0.5, 0.1, 0.5), geom.V(0.2, 0.5, 0.2)} {
			s.Shapes = append(s.Shapes, worlds.Shape{Kind: worlds.Box, Size: half})
			s.Objects = append(s.Objects, rigid.Object{Shape: int32(2 + i), Pose: geom.At(3*float32(i), 5+half.Y, 0), Mass: 1, Friction: 0.6, Restitution: 0.5})
		}
		for i, o := range open(t, b, s, restless).after(91)[1:] { // the top is at 1.5·√(10/g)
			near(t, fmt.Sprint("the top of bounce ", i), o.Pose.Position, s.Objects[1+i].Pose.Position.Sub(up.Scale(3.75)), 0.03)
			near(t, "its spin", o.Spin, geom.Vec3{}, 0.01)
		}
	})
}

func TestDroppedStackStandsWithoutGaps(t *testing.T) {
	eachKind(t, func(t *testing.T, b *backend.Backend) {
		s := worlds.Floor(10)
		for i := range 5 {
			s.AddCube(1, 0, 4+1.02*float32(i), 0)
		}
		near(t, "the top", open(t, b, s, restless).after(200)[5].Pose.Position, up.Scale(4.5), 0.01)
	})
}

func TestTowerStands(t *testing.T) {
	eachKind(t, func(t *testing.T, b *backend.Backend) {
		s := worlds.Floor(10)
		for i := range 30 {
			s.AddCube(1, 0.01*float32(i%3), 0.5+float32(i), 0.013*float32(i%4))
		}
		if drift := s.Drift(open(t, b, s, restless).after(testkit.Size(600, 20))); !(drift < 0.15) {
			t.Errorf("the drift is %v", drift)
		}
	})
}

// A frame's time varies, and now and then it is next to nothing.
func TestUnevenSteps(t *testing.T) {
	eachKind(t, func(t *testing.T, b *backend.Backend) {
		r, s := testkit.Rand(t), worlds.Floor(10)
		for i := range 8 {
			s.AddCube(1, 0.01*float32(i%3), 0.5+float32(i), 0)
		}
		w := open(t, b, s, restless)
		for i := range testkit.Size(400, 60) {
			step := 0.002 + 0.03*r.Float32()
			if i%50 == 49 {
				step = 1e-9
			}
			testkit.Check(t, w.Step(step))
		}
		if drift := s.Drift(w.after(0)); !(drift < 0.1) {
			t.Errorf("the drift is %v", drift)
		}
	})
}

// A shot that glances off one hill meets the next within the same step, off the path that its contacts were found for.
func TestRicochetsStayAboveTheGround(t *testing.T) {
	hills := func(x, z float32) float32 { return float32(math.Sin(float64(x)/2) * math.Cos(float64(z)/3)) }
	eachKind(t, func(t *testing.T, b *backend.Backend) {
		r := testkit.Rand(t)
		s := worlds.Scene{Shapes: append([]worlds.Shape{worlds.Grid(testkit.Size(50, 30), 2, hills)}, solids(0.05)...), Objects: []rigid.Object{{Pose: geom.At(0, 0, 0), Friction: 0.5}}}
		for i := range int32(testkit.Size(120, 16)) {
			pose, aim := geom.Pose{Position: scene.Direction(r).Add(up).Scale(3).Add(up.Scale(2)), Rotation: scene.Rotation(r)}, scene.Direction(r).Scale(0.6).Sub(up)
			s.Objects = append(s.Objects, rigid.Object{Shape: 1 + i%4, Pose: pose, Velocity: aim.Scale([]float32{100, 500}[i/4%2]), Mass: 0.01, Friction: 0.5, Group: 1})
		}
		w, gone := open(t, b, s, restless), make([]bool, len(s.Objects))
		for range testkit.Size(20, 6) {
			for i, o := range w.after(1) {
				at := o.Pose.Position
				if gone[i] = gone[i] || max(at.X, -at.X, at.Z, -at.Z) > 29; !gone[i] && !(at.Y >= -1) {
					t.Fatalf("%+v is under the ground", o)
				}
			}
		}
	})
}

func TestRestOnAPlanet(t *testing.T) {
	const radius = 1000
	eachKind(t, func(t *testing.T, b *backend.Backend) {
		s := worlds.Scene{Shapes: append(solids(0.5)[2:], solids(radius)[0]), Objects: []rigid.Object{{Shape: 2, Pose: geom.At(0, -radius, 0), Friction: 0.6}}}
		for i := range int32(2) {
			s.Objects = append(s.Objects, rigid.Object{Shape: i, Pose: geom.Pose{Position: geom.V(2*float32(i), 0.55, 0), Rotation: geom.AxisAngle(geom.V(1, 0, 2), 0.05)}, Mass: 1, Friction: 0.6})
		}
		w := open(t, b, s, rigid.WorldOptions{Options: earth})
		for _, o := range w.after(120)[1:] {
			near(t, "the height", up.Scale(o.Pose.Position.Y), up.Scale(0.5), 0.007)
		}
		w.wantAwake("by now", 0)
	})
}
