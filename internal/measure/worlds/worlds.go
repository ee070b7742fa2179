// Package worlds makes the seeded scenes that the tests and benchmarks of rigid.World share. They are apart from package
// scene, which must also build against the first release.
package worlds

import (
	"errors"
	"math"
	"math/rand/v2"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/collide"
	"github.com/throughput/throughput/geom"
	"github.com/throughput/throughput/internal/measure/scene"
	"github.com/throughput/throughput/rigid"
)

// A Kind says which constructor of package collide makes a shape.
type Kind int32

// The kinds of shape.
const (
	Sphere Kind = iota
	Capsule
	Box
	Hull
	Mesh
)

// A Shape is the arguments of a constructor, which other engines can read too.
type Shape struct {
	Kind      Kind
	Size      geom.Vec3 // a box's half-widths; or the radius, and half a capsule's length
	Points    []geom.Vec3
	Triangles [][3]int32
}

// A Scene is a world at its start. Object 0 is the ground.
type Scene struct {
	Shapes  []Shape
	Objects []rigid.Object
}

// Build returns the shape.
func (s Shape) Build() collide.Shape {
	switch s.Kind {
	case Sphere:
		return collide.Sphere(s.Size.X)
	case Capsule:
		return collide.Capsule(s.Size.X, s.Size.Y)
	case Box:
		return collide.Box(s.Size)
	case Hull:
		return collide.Hull(s.Points)
	}
	return collide.Mesh(s.Points, s.Triangles)
}

// BuildShapes returns the scene's shapes.
func (s Scene) BuildShapes() (shapes []collide.Shape) {
	for _, shape := range s.Shapes {
		shapes = append(shapes, shape.Build())
	}
	return shapes
}

// Open returns the scene as a world.
func (s Scene) Open(b *backend.Backend, o rigid.WorldOptions) (*rigid.World, error) {
	w, err := rigid.NewWorldOn(b, s.BuildShapes(), o)
	if err == nil {
		err = w.Add(s.Objects...)
	}
	if err != nil {
		return nil, errors.Join(err, w.Close())
	}
	return w, nil
}

// Floor returns a scene with a flat ground at a height of 0. Shape 1 is a cube of side 1.
func Floor(reach float32) Scene {
	return Scene{
		Shapes:  []Shape{{Kind: Box, Size: geom.V(reach, 1, reach)}, {Kind: Box, Size: geom.V(0.5, 0.5, 0.5)}},
		Objects: []rigid.Object{{Pose: geom.At(0, -1, 0), Friction: 0.6}},
	}
}

// AddCube adds a cube to a scene from Floor.
func (s *Scene) AddCube(mass, x, y, z float32) {
	s.Objects = append(s.Objects, rigid.Object{Shape: 1, Pose: geom.At(x, y, z), Mass: mass, Friction: 0.6})
}

// Pyramid returns a triangular wall of cubes, each of which rests on two and touches those beside it.
func Pyramid(height int) Scene {
	s := Floor(float32(height))
	for course := range height {
		for i := range height - course {
			s.AddCube(1, float32(i)-float32(height-course-1)/2, float32(course)+0.5, 0)
		}
	}
	return s
}

// Piles returns cubes in square pyramids ten high, where each rests on four.
func Piles(cubes int) Scene {
	const height, each, spacing, pitch = 10, 385, 1.25, 15
	side := int(math.Ceil(math.Sqrt(float64(cubes) / each)))
	s := Floor(float32(side) * pitch)
	for pile := 0; len(s.Objects) <= cubes; pile++ {
		for course := range height {
			for n, i := height-course, 0; i < n*n; i++ {
				along := func(pile, i int) float32 { return pitch*float32(pile-side/2) + spacing*(float32(i)-float32(n-1)/2) }
				s.AddCube(1, along(pile%side, i%n), float32(course)+0.5, along(pile/side, i/n))
			}
		}
	}
	s.Objects = s.Objects[:cubes+1]
	return s
}

// Height is that of the ground of Terrain.
func Height(x, z float32) float32 {
	return float32(2*math.Sin(float64(x)/6)*math.Cos(float64(z)/7) + 0.3*math.Sin(float64(x+2*z)/3))
}

// Grid returns a mesh of cells×cells squares about the origin, each of two triangles.
func Grid(cells int, cell float32, height func(x, z float32) float32) Shape {
	s, row := Shape{Kind: Mesh}, int32(cells+1)
	for i := range row * row {
		x, z := cell*(float32(i%row)-float32(cells)/2), cell*(float32(i/row)-float32(cells)/2)
		s.Points = append(s.Points, geom.V(x, height(x, z), z))
		if i%row < row-1 && i/row < row-1 {
			s.Triangles = append(s.Triangles, [3]int32{i, i + row, i + 1}, [3]int32{i + 1, i + row, i + row + 1})
		}
	}
	return s
}

// Rock returns a hull of points on an ellipsoid.
func Rock(r *rand.Rand, points int) Shape {
	s := Shape{Kind: Hull}
	for range points {
		d := scene.Direction(r)
		s.Points = append(s.Points, geom.V(0.65*d.X, 0.45*d.Y, 0.55*d.Z))
	}
	return s
}

// Terrain returns spheres, capsules, boxes and hulls of 16 points, in equal numbers and five layers, above hills of
// triangles that are 2 wide.
func Terrain(bodies int) Scene {
	const layers, spacing = 5, 1.6
	r, side := rand.New(rand.NewPCG(5, 6)), int(math.Ceil(math.Sqrt(float64(bodies)/layers)))
	s := Scene{
		Shapes: []Shape{
			Grid(int(float32(side)*spacing/2)+40, 2, Height),
			{Kind: Sphere, Size: geom.V(0.5, 0, 0)}, {Kind: Capsule, Size: geom.V(0.3, 0.4, 0)}, {Kind: Box, Size: geom.V(0.5, 0.3, 0.4)}, Rock(r, 16),
		},
		Objects: []rigid.Object{{Pose: geom.At(0, 0, 0), Friction: 0.6}},
	}
	for i := range bodies {
		x, z := spacing*float32(i/layers%side-side/2), spacing*float32(i/layers/side-side/2)
		pose := geom.Pose{Position: geom.V(x, 3.5+spacing*float32(i%layers), z).AddScaled(scene.Direction(r), 0.05), Rotation: scene.Rotation(r)}
		s.Objects = append(s.Objects, rigid.Object{Shape: 1 + r.Int32N(4), Pose: pose, Mass: 1, Friction: 0.6})
	}
	return s
}

// Drift returns the furthest that an object is from where it began.
func (s Scene) Drift(now []rigid.Object) (most float32) {
	for i := range now {
		most = max(most, now[i].Pose.Position.Sub(s.Objects[i].Pose.Position).Len())
	}
	return most
}
