package scene

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/throughput/throughput/geom"
	"github.com/throughput/throughput/rigid"
)

// Step is the time step of every scene.
const Step = 1.0 / 60

// Gravity is the Earth's.
var Gravity = geom.V(0, -9.81, 0)

// A Pile is bodies and the contacts between them. Body 0 is the ground.
type Pile struct {
	Bodies   []rigid.Body
	Contacts []rigid.Contact
}

// Ground returns a static body at the origin.
func Ground() rigid.Body { return rigid.Body{Pose: geom.At(0, 0, 0)} }

// Cube returns a cube of side 1 at rest.
func Cube(mass, x, y, z float32) rigid.Body {
	return rigid.Body{Pose: geom.At(x, y, z), Mass: mass, Inertia: rigid.BoxInertia(mass, geom.V(0.5, 0.5, 0.5))}
}

// NewPile returns brick walls of ten courses, with the given number of contacts. Each brick rests on two below it or on
// the ground, at four points for each, and has a small random velocity.
func NewPile(contacts int) Pile {
	const courses, length = 10, 20
	r := rand.New(rand.NewPCG(3, 4))
	p := Pile{Bodies: []rigid.Body{Ground()}}
	for i := 0; len(p.Contacts) < contacts; i++ {
		wall, course, column := i/(courses*length), i/length%courses, i%length
		brick := Cube(1+r.Float32(), float32(column)+float32(course%2)/2, float32(course)+0.5, 2*float32(wall))
		brick.Velocity, brick.Spin = Direction(r).Scale(0.1), Direction(r).Scale(0.1)
		p.Bodies = append(p.Bodies, brick)
		for half := range 2 {
			below := 0
			if under := column + half + course%2 - 1; course > 0 {
				if under < 0 || under >= length {
					continue
				}
				below = 1 + i - length - column + under
			}
			for corner := range 4 {
				offset := geom.V(float32(half+corner%2-1)/2, -0.5, float32(corner/2)-0.5)
				p.Contacts = append(p.Contacts, rigid.Contact{
					A: int32(below), B: int32(i + 1), Point: brick.Pose.Apply(offset), Normal: geom.V(0, 1, 0), Friction: 0.5,
				})
			}
		}
	}
	p.Contacts = p.Contacts[:contacts]
	return p
}

// Clone returns a copy that shares no memory.
func (p Pile) Clone() Pile { return Pile{slices.Clone(p.Bodies), slices.Clone(p.Contacts)} }

// Residual returns the root mean square of the speeds along the normals that a solution would not have: closing at any
// contact, and parting at one that carries an impulse.
func (p Pile) Residual() float64 {
	var sum float64
	for _, c := range p.Contacts {
		at := func(b rigid.Body) geom.Vec3 { return b.Velocity.Add(b.Spin.Cross(c.Point.Sub(b.Pose.Position))) }
		speed := float64(at(p.Bodies[c.B]).Sub(at(p.Bodies[c.A])).Dot(c.Normal))
		if !(speed >= 0) || c.Impulse.Dot(c.Normal) > 0 {
			sum += speed * speed
		}
	}
	return math.Sqrt(sum / float64(len(p.Contacts)))
}
