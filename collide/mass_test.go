package collide_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/throughput/throughput/collide"
	"github.com/throughput/throughput/geom"
	"github.com/throughput/throughput/internal/measure/scene"
	"github.com/throughput/throughput/internal/testkit"
)

func massOf(t *testing.T, s collide.Shape) collide.MassProperties {
	m, err := s.MassProperties(3)
	testkit.Check(t, err)
	return m
}

// sameMass compares the moments about random axes, since equal moments leave the principal axes free.
func sameMass(t *testing.T, got, want collide.MassProperties, tolerance float32) {
	t.Helper()
	same := abs(got.Mass/want.Mass-1) <= tolerance && got.Frame.Position.Sub(want.Frame.Position).Len() <= tolerance*(1+want.Frame.Position.Len())
	r := testkit.Rand(t)
	for range 10 {
		axis := scene.Direction(r)
		moment := func(m collide.MassProperties) float32 {
			a := m.Frame.Rotation.Conj().Rotate(axis)
			return geom.V(a.X*a.X, a.Y*a.Y, a.Z*a.Z).Dot(m.Inertia)
		}
		same = same && abs(moment(got)/moment(want)-1) <= tolerance
	}
	if !same {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestMassProperties(t *testing.T) {
	r, origin := testkit.Rand(t), geom.At(0, 0, 0)
	sameMass(t, massOf(t, collide.Sphere(2)), collide.MassProperties{Mass: 32 * math.Pi, Frame: origin, Inertia: geom.V(1, 1, 1).Scale(51.2 * math.Pi)}, 1e-6)
	sameMass(t, massOf(t, collide.Box(geom.V(1, 2, 3))), collide.MassProperties{Mass: 144, Frame: origin, Inertia: geom.V(624, 480, 240)}, 1e-6)
	for range 50 {
		half := geom.V(0.05+r.Float32(), 0.05+r.Float32(), 1)
		want := massOf(t, collide.Box(half))
		want.Frame = geom.Pose{Position: scene.Direction(r).Scale(5), Rotation: rotation(r)}
		corners := cubeCorners(want.Frame, half)
		sameMass(t, massOf(t, collide.Hull(append(corners, corners...))), want, 1e-4)
	}
	var points []geom.Vec3
	for range testkit.Size(16384, 4000) {
		d := scene.Direction(r)
		points = append(points, d.Scale(0.5).Add(geom.V(0, float32(math.Copysign(0.8, float64(d.Y))), 0)))
	}
	sameMass(t, massOf(t, collide.Hull(points)), massOf(t, collide.Capsule(0.5, 0.8)), 0.01)

	for phrase, points := range map[string][]geom.Vec3{
		"one point": {{X: 1}}, "a line": {{}, {X: 1, Y: 1}, {X: 2, Y: 2}},
		"a plane": cubeCorners(geom.Pose{Rotation: scene.Rotation(r)}, geom.V(1, 0, 1)),
	} {
		t.Run(phrase, func(t *testing.T) {
			_, err := collide.Hull(points).MassProperties(1)
			testkit.Invalid(t, err, "without a volume")
		})
	}
	_, err := collide.Sphere(1).MassProperties(0)
	testkit.Invalid(t, err, "density")
}

func ExampleShape_MassProperties() {
	m, err := collide.Hull([]geom.Vec3{geom.V(0, 0, 0), geom.V(1, 0, 0), geom.V(0, 1, 0), geom.V(0, 0, 1)}).MassProperties(600)
	if err != nil {
		panic(err)
	}
	fmt.Printf("a mass of %.0f, centred on %.2f\n", m.Mass, m.Frame.Position)
	// Output: a mass of 100, centred on {0.25 0.25 0.25}
}
