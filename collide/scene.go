package collide

import (
	"cmp"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/geom"
	"github.com/throughput/throughput/internal/dev"
	kernel "github.com/throughput/throughput/internal/kernel/collide"
	"github.com/throughput/throughput/internal/kernel/collide/contact"
	"github.com/throughput/throughput/internal/kernel/collide/shape"
	"github.com/throughput/throughput/internal/kernel/collide/space"
	"github.com/throughput/throughput/internal/kernel/spmd"
)

// A Manifold is where two objects touch, or nearly do. An object on a mesh has one for each triangle.
type Manifold struct {
	A, B     int32
	Triangle int32     // its index, if A is a mesh
	Normal   geom.Vec3 // the unit vector along which B moves away from A
	Count    int32     // of the points: 1 to 4
	Points   [4]ContactPoint
}

// A ContactPoint is one point of a manifold.
type ContactPoint struct {
	Position geom.Vec3 // midway between the surfaces
	Distance float32   // along the normal; negative for an overlap

	// ID stays the same while the point persists from one update to the next. With A, B and Triangle, it is the key
	// under which a solver keeps the point's impulse.
	ID int32
}

// A Ray is a half-line, or the first part of one.
type Ray struct {
	Origin    geom.Vec3
	Direction geom.Vec3 // of any length from 1e-12 to 1e12
	Length    float32   // the furthest distance that counts; it may be +Inf
}

// A Hit is where a ray first meets an object. A ray that starts inside a convex shape hits it at distance 0.
type Hit struct {
	Object   int32     // -1 if there is none
	Triangle int32     // its index, if the object is a mesh
	Distance float32   // from the origin; the ray's Length if there is no hit
	Normal   geom.Vec3 // of the surface, on the ray's side
}

// SceneOptions are the choices for a [Scene]. The zero value works.
type SceneOptions struct {
	_ struct{}

	Margin float32 // the widest gap that gets a manifold; 0.02 by default
}

// A Scene holds objects that move, and finds which of them touch and what rays hit. It keeps its work from one update to
// the next, so objects that have barely moved cost little. It belongs to one goroutine at a time.
type Scene struct {
	backend *dev.Handle // nil once it is closed
	machine spmd.Machine
	state   contact.State
	space   space.Space
}

// NewScene returns a scene without objects on the default backend. Its hulls must have a volume.
func NewScene(shapes []Shape, o SceneOptions) (*Scene, error) { return NewSceneOn(nil, shapes, o) }

// NewSceneOn is [NewScene] on the given backend.
func NewSceneOn(be *backend.Backend, shapes []Shape, o SceneOptions) (_ *Scene, err error) {
	s := new(Scene)
	m := &s.machine
	m.Begin((*dev.Handle)(be), "collide.NewScene")
	defer m.Recover(&err)
	if !(o.Margin >= 0 && o.Margin <= maxCoordinate) {
		m.Invalid("Margin is %v, want 0 to %g", o.Margin, maxCoordinate)
	}
	inner := make([]shape.Shape, len(shapes))
	for i := range shapes {
		inner[i] = shape.Shape(shapes[i])
	}
	s.backend = m.Handle()
	s.space.Init(m, &s.state, inner, cmp.Or(o.Margin, 0.02))
	if err := m.Finish(); err != nil {
		return nil, err
	}
	return s, nil
}

// Close frees the scene. It may be repeated.
func (s *Scene) Close() error {
	if s == nil {
		return nil
	}
	err := s.machine.Close()
	*s = Scene{}
	return err
}

func (s *Scene) call(op string, f func(m *spmd.Machine)) (err error) {
	if s == nil || s.backend == nil {
		return dev.Errorf(op, dev.ErrClosed, "the scene is closed, or did not come from NewScene")
	}
	m := &s.machine
	m.Begin(s.backend, op)
	defer m.Recover(&err)
	s.space.Share(0)
	f(m)
	return m.Finish()
}

// Update makes these the scene's objects, up to 2²⁴ of them. An object continues the one that had its index, unless there
// are fewer than before. If one is invalid, nothing changes.
func (s *Scene) Update(objects []Object) error { return s.UpdateBuffer(backend.Wrap(objects)) }

// UpdateBuffer is [Scene.Update] for a buffer.
func (s *Scene) UpdateBuffer(objects backend.Buffer[Object]) error {
	return s.call("collide.Scene.Update", func(m *spmd.Machine) {
		n, state := objects.Len(), &s.state
		spmd.Bind(m, &state.Objects, dev.In(&m.Call, "objects", dev.Span[Object](objects)))
		defer func() { state.Objects = nil }()
		m.Share(n, space.Grain)
		s.space.ClearTally()
		s.space.Run(kernel.CheckObject, min(n, space.MaxItems), space.LightTask)
		if i := s.space.Fault(); i >= 0 {
			bad := Object(spmd.Element(m, &state.Objects, i))
			bad.refuse(&m.Call, i, int(state.Settings.Shapes))
		}
		if !s.space.Reserve(n) {
			return
		}
		s.space.Resize(n)
		s.space.Run(kernel.PlaceObject, n, space.MediumTask)
		state.Settings.Unseen = 1
		if s.space.ListPairs(); !m.OK() {
			s.space.Resize(0)
		}
	})
}

// Pairs is the broad phase. It finds every pair of objects that are within the margin of each other, and some that are
// nearly so, each with A < B. It returns their number, and writes as many as dst has room for.
func (s *Scene) Pairs(dst []Pair) (int, error) { return s.PairsBuffer(backend.Wrap(dst)) }

// PairsBuffer is [Scene.Pairs] for a buffer.
func (s *Scene) PairsBuffer(dst backend.Buffer[Pair]) (n int, err error) {
	err = s.call("collide.Scene.Pairs", func(m *spmd.Machine) {
		spmd.Bind(m, &s.state.Couples, dev.InOut(&m.Call, "dst", dev.Span[Pair](dst)))
		n, s.state.Couples = s.space.Export(kernel.CountCouple, kernel.WriteCouple, dst.Len()), nil
	})
	return n, err
}

// Manifolds finds where the objects touch. It returns the number of manifolds, and writes as many as dst has room for.
func (s *Scene) Manifolds(dst []Manifold) (int, error) { return s.ManifoldsBuffer(backend.Wrap(dst)) }

// ManifoldsBuffer is [Scene.Manifolds] for a buffer.
func (s *Scene) ManifoldsBuffer(dst backend.Buffer[Manifold]) (n int, err error) {
	err = s.call("collide.Scene.Manifolds", func(*spmd.Machine) {
		if s.state.Settings.Unseen != 0 {
			s.space.Collide()
		}
		n = space.Manifolds(&s.space, dev.Span[Manifold](dst))
	})
	return n, err
}

// CastRays sets dst[i] to the first hit of rays[i].
func (s *Scene) CastRays(dst []Hit, rays []Ray) error {
	return s.CastRaysBuffer(backend.Wrap(dst), backend.Wrap(rays))
}

// CastRaysBuffer is [Scene.CastRays] for buffers.
func (s *Scene) CastRaysBuffer(dst backend.Buffer[Hit], rays backend.Buffer[Ray]) error {
	return s.call("collide.Scene.CastRays", func(*spmd.Machine) { space.CastRays(&s.space, dev.Span[Hit](dst), dev.Span[Ray](rays)) })
}
