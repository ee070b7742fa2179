package rigid

import (
	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/geom"
	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/kernel/collide/contact"
	"github.com/throughput/throughput/internal/kernel/collide/space"
	"github.com/throughput/throughput/internal/kernel/spmd"
	kernel "github.com/throughput/throughput/internal/kernel/world"
	"github.com/throughput/throughput/internal/kernel/world/step"
)

// NoShape is the shape of a static object that collides with nothing: an anchor for joints, or one that has been removed.
// Its pose may be left zero.
const NoShape = -1

// An Object is a body of a [World]. Its mass is spread evenly through its shape.
type Object struct {
	Shape    int32     // its index in the slice that the world was made from, or NoShape
	Pose     geom.Pose // of the shape's own coordinates, whose origin need not be the centre of mass
	Velocity geom.Vec3 // of the centre of mass
	Spin     geom.Vec3

	// Mass is 0 for a static object, which keeps whatever velocity it is given and pushes the others aside. A mesh is static.
	// Otherwise it is from 1e-12 to 1e15.
	Mass float32

	Friction    float32 // a contact has the geometric mean of its objects', so none if either has none
	Restitution float32 // and the larger of these

	Group int32 // objects of the same group above 0 pass through each other, as the limbs at a joint should
}

var objectFaults = [...]string{
	step.BadShape:    "needs the index of a shape, or NoShape",
	step.BadPose:     "needs a position within 1e15 of the origin and a unit quaternion",
	step.BadVelocity: "needs a velocity and spin of at most 1e12",
	step.BadMass:     "needs a mass of 0, or from 1e-12 to 1e15",
	step.BadInertia:  "needs a mass of 0, as its shape is a mesh, too small or absent",
	step.BadMaterial: "needs a friction from 0 to 1e6, and a restitution from 0 to 1",
	step.BadGroup:    "needs a group of at least 0",
}

// Len returns the number of objects.
func (w *World) Len() int {
	if w == nil {
		return 0
	}
	return w.space.Items
}

// Add adds objects, which take the indices from [World.Len] on. A world holds up to 2²⁴.
func (w *World) Add(objects ...Object) error {
	return w.set("rigid.World.Add", w.Len(), backend.Wrap(objects))
}

// Set replaces the objects from index first on, and adds those that go past the end. That is how to push an object, move
// it or remove it. It wakes them, and what they touched. If one is invalid, nothing changes.
func (w *World) Set(first int, objects ...Object) error {
	return w.SetBuffer(first, backend.Wrap(objects))
}

// SetBuffer is [World.Set] for a buffer. With [World.Len] as first, it is [World.Add].
func (w *World) SetBuffer(first int, objects backend.Buffer[Object]) error {
	return w.set("rigid.World.Set", first, objects)
}

func (w *World) set(op string, first int, objects backend.Buffer[Object]) error {
	return w.call(op, func(m *spmd.Machine) {
		all, n, known := &w.all, objects.Len(), w.Len()
		spmd.Bind(m, &all.Arguments, dev.In(&m.Call, "objects", dev.Span[Object](objects)))
		defer func() { all.Arguments = nil }()
		if first < 0 || first > known || n > space.MaxItems-first {
			m.Invalid("the %d objects start at %d, want them to start from 0 to %d and to end by %d", n, first, known, space.MaxItems)
		}
		m.Share(n, workerGrain)
		if !w.checkObjects(first, n) || n == 0 || !w.reserveObjects(max(known, first+n)) {
			return
		}
		all.Plan.First, all.Plan.Known = int32(first), int32(known)
		w.clearSignals()
		w.run(kernel.StoreObject, n, space.MediumTask)
		if len(w.links) > 0 && w.readSignals()[step.SignalMore] != 0 {
			w.tie(w.joints, w.hinges)
		}
		if m.OK() {
			w.space.Resize(max(known, first+n))
			w.space.Moved(min(n, known-first))
			w.changed = true
		}
	})
}

func (w *World) checkObjects(first, n int) bool {
	w.space.ClearTally()
	w.run(kernel.CheckObject, n, space.LightTask)
	if i := w.space.Fault(); i >= 0 {
		o, moment := spmd.Element(&w.machine, &w.all.Arguments, i), float32(0)
		if uint(o.Shape) < uint(len(w.solids)) {
			moment = w.solids[o.Shape].Least()
		}
		w.machine.Invalid("object %d %s: it is %+v, and there are %d shapes", first+i, objectFaults[o.Fault(int32(len(w.solids)), moment)], o, len(w.solids))
	}
	return w.machine.OK()
}

func (w *World) reserveObjects(n int) bool {
	m, all, keep := &w.machine, &w.all, w.Len()
	spmd.Grow(m, &all.Solver.Bodies, n, keep)
	spmd.Grow(m, &all.Materials, n, keep)
	spmd.Grow(m, &all.Rests, n, keep)
	spmd.Grow(m, &all.Alarms, n, keep)
	return w.space.Reserve(n)
}

// Get fills dst with the objects from index first on.
func (w *World) Get(dst []Object, first int) error { return w.GetBuffer(backend.Wrap(dst), first) }

// GetBuffer is [World.Get] for a buffer.
func (w *World) GetBuffer(dst backend.Buffer[Object], first int) error {
	return w.call("rigid.World.Get", func(m *spmd.Machine) {
		spmd.Bind(m, &w.all.Arguments, dev.Out(&m.Call, "dst", dev.Span[Object](dst)))
		if first < 0 || dst.Len() > w.Len()-first {
			m.Invalid("dst asks for %d objects from index %d, and there are %d", dst.Len(), first, w.Len())
		}
		w.all.Plan.First = int32(first)
		w.run(kernel.LoadObject, dst.Len(), space.LightTask)
		w.all.Arguments = nil
	})
}

// Awake returns the number of objects that have a mass and are not asleep.
func (w *World) Awake() (n int, err error) {
	err = w.call("rigid.World.Awake", func(m *spmd.Machine) {
		m.Workers = 1 // they would all add to one counter
		w.clearSignals()
		w.run(kernel.CountAwake, w.Len(), space.LightTask)
		n = int(w.readSignals()[step.SignalCount])
	})
	return n, err
}

// frameOf returns the pose of a body within its object.
func (w *World) frameOf(item *contact.Item) geom.Pose {
	if item.Shape == NoShape {
		return geom.At(0, 0, 0)
	}
	return w.solids[item.Shape].Frame
}
