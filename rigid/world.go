package rigid

import (
	"cmp"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/collide"
	"github.com/throughput/throughput/geom"
	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/kernel/collide/shape"
	"github.com/throughput/throughput/internal/kernel/collide/space"
	"github.com/throughput/throughput/internal/kernel/spmd"
	"github.com/throughput/throughput/internal/kernel/world/step"
)

// WorldOptions are the choices for a [World]. The zero value works.
type WorldOptions struct {
	_ struct{}

	Options

	Margin float32 // the widest gap between objects at rest that gets a contact; four times Slop by default

	// Objects that touch fall asleep together, once no point of them has been faster than SleepSpeed for half a second.
	// They wake when something moves against them. It is 0.05 by default.
	SleepSpeed float32
	NoSleep    bool
}

// A World owns objects and joints, and does a whole step in one call: it finds the contacts, solves them, and moves the
// objects. On a device its state stays there. It belongs to one goroutine at a time.
type World struct {
	stepper
	all    step.State
	space  space.Space
	solids []step.Solid

	joints []Joint
	hinges []Hinge
	ends   []bodyPair // of the joints, and then the hinges

	usualStep, warmTime float32 // see maxGrowth

	sleeps     bool
	someAsleep bool
	unchecked  float32 // the time since the islands were last looked at
	changed    bool    // an object has been replaced since the last step
	signals    [step.SignalSize]int32
	bins       [step.Colours + 1]int32
}

// NewWorld returns a world without objects on the default backend. Its hulls must have a volume.
func NewWorld(shapes []collide.Shape, o WorldOptions) (*World, error) {
	return NewWorldOn(nil, shapes, o)
}

// NewWorldOn is [NewWorld] on the given backend.
func NewWorldOn(be *backend.Backend, shapes []collide.Shape, o WorldOptions) (_ *World, err error) {
	w := &World{usualStep: firstUsual, sleeps: !o.NoSleep, solids: make([]step.Solid, len(shapes))}
	m := &w.machine
	m.Begin((*dev.Handle)(be), "rigid.NewWorld")
	defer m.Recover(&err)
	w.backend, w.options, w.state = m.Handle(), o.settled(&m.Call), &w.all.Solver
	if !nonNegative(o.Margin) || !nonNegative(o.SleepSpeed) {
		m.Invalid("Margin is %v and SleepSpeed %v, want them finite and at least 0", o.Margin, o.SleepSpeed)
	}
	w.all.Plan.SleepSpeed = cmp.Or(o.SleepSpeed, 0.05)
	centred := make([]shape.Shape, len(shapes))
	for i := 0; i < len(shapes) && m.OK(); i++ {
		centred[i], w.solids[i].Frame = shape.Shape(shapes[i]), geom.At(0, 0, 0)
		if centred[i].IsMesh() {
			continue
		}
		solid, fault := centred[i].Solid()
		if fault != "" {
			m.Invalid("shape %d %s", i, fault)
		}
		centred[i], w.solids[i] = centred[i].In(solid.Frame), step.Solid{Frame: solid.Frame, Inertia: solid.Inertia}
	}
	w.space.Init(m, &w.all.Space, centred, cmp.Or(o.Margin, 4*w.options.Slop))
	spmd.Set(m, &w.all.Solids, w.solids)
	spmd.Grow(m, &w.all.Signals, step.SignalSize, 0)
	spmd.Grow(m, &w.all.Bins, len(w.bins), 0)
	if err := m.Finish(); err != nil {
		return nil, err
	}
	return w, nil
}

// Close frees the world. It may be repeated.
func (w *World) Close() error {
	if w == nil {
		return nil
	}
	err := w.machine.Close()
	*w = World{}
	return err
}

func (w *World) call(op string, f func(m *spmd.Machine)) (err error) {
	if w == nil || w.backend == nil {
		return dev.Errorf(op, dev.ErrClosed, "the world is closed, or did not come from NewWorld")
	}
	m := &w.machine
	m.Begin(w.backend, op)
	defer m.Recover(&err)
	w.space.Share(len(w.links))
	f(m)
	return m.Finish()
}

// CastRays sets dst[i] to the first hit of rays[i].
func (w *World) CastRays(dst []collide.Hit, rays []collide.Ray) error {
	return w.CastRaysBuffer(backend.Wrap(dst), backend.Wrap(rays))
}

// CastRaysBuffer is [World.CastRays] for buffers.
func (w *World) CastRaysBuffer(dst backend.Buffer[collide.Hit], rays backend.Buffer[collide.Ray]) error {
	return w.call("rigid.World.CastRays", func(*spmd.Machine) {
		space.CastRays(&w.space, dev.Span[collide.Hit](dst), dev.Span[collide.Ray](rays))
	})
}

// Manifolds gives the contacts of the last step, with their distances as they now are, except those of objects that
// have been set since. It returns their number, and writes as many as dst has room for.
func (w *World) Manifolds(dst []collide.Manifold) (int, error) {
	return w.ManifoldsBuffer(backend.Wrap(dst))
}

// ManifoldsBuffer is [World.Manifolds] for a buffer.
func (w *World) ManifoldsBuffer(dst backend.Buffer[collide.Manifold]) (n int, err error) {
	err = w.call("rigid.World.Manifolds", func(*spmd.Machine) { n = space.Manifolds(&w.space, dev.Span[collide.Manifold](dst)) })
	return n, err
}
