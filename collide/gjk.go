package collide

import (
	"errors"
	"sync"
	"sync/atomic"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/geom"
	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/kernel/collide/shape"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/opencl"
)

// An Object is a shape at a place.
type Object struct {
	Shape int32 // its index in the slice that the set was made from
	Pose  geom.Pose
}

// A Pair names two objects by their indices.
type Pair struct{ A, B int32 }

// A Result says how two objects lie. PointB is PointA + Distance·Normal.
type Result struct {
	// Distance is the gap between the objects. If they overlap it is negative: minus the depth, which is the
	// length of the shortest move that parts them.
	Distance float32

	// Normal is the unit vector along which B moves away from A.
	Normal geom.Vec3

	// PointA and PointB are the closest points of the two surfaces, or the deepest, in world coordinates.
	PointA, PointB geom.Vec3
}

// Intersects reports whether the objects touch or overlap.
func (r Result) Intersects() bool { return r.Distance <= 0 }

// Options are the choices for a [Set]. The zero value works.
type Options struct {
	_ struct{}

	// SupportMap gives each hull of more than 32 points (16 on OpenCL) a table of its extreme points by direction, so
	// that its queries cost about what a small hull's do. They stay exact. A table takes up to 2 KB for each point.
	// The naive backend builds none.
	SupportMap bool
}

// A Set holds shapes on a backend, and answers queries about them. It is safe for concurrent use.
type Set struct {
	backend  *dev.Handle
	records  dev.Span[record]
	cells    dev.Span[int32]
	vertices dev.Span[float32]
	image    opencl.Image          // holds the vertices instead, on some devices
	host     atomic.Pointer[batch] // for QueryPair on the CPU backend, until the set is closed
	numbers  int                   // the number of floats in vertices
}

// NewSet registers the shapes on the default backend.
func NewSet(shapes []Shape, o Options) (*Set, error) { return NewSetOn(nil, shapes, o) }

// NewSetOn is [NewSet] on the given backend.
func NewSetOn(be *backend.Backend, shapes []Shape, o Options) (_ *Set, err error) {
	call := dev.Begin((*dev.Handle)(be), "collide.NewSet")
	defer call.Recover(&err)
	for i := 0; i < len(shapes) && call.OK(); i++ {
		if s := shape.Shape(shapes[i]); s.IsMesh() {
			call.Invalid("shape %d is a mesh, which only a Scene takes", i)
		} else if fault := s.Fault(); fault != "" {
			call.Invalid("shape %d %s", i, fault)
		}
	}
	t := newTable(&call, shapes, o, call.CPU.ISA)
	s := &Set{backend: call.Handle(), records: dev.NewFrom(&call, t.records), cells: dev.NewFrom(&call, t.cells), numbers: len(t.vertices)}
	if dev.OpenCL && call.Kind == dev.Device {
		s.image = vertexImage(&call, t.vertices)
	}
	if !s.image.Exists() {
		s.vertices = dev.NewFrom(&call, t.vertices)
	}
	if call.Kind == dev.Tuned {
		t.vertices = dev.In(&call, "the set", s.vertices).Host
		alone := batch{table: t, isa: call.CPU.ISA}
		// One pair waits for each instruction's result, and those of half-empty AVX-512 vectors take longer.
		if alone.isa == machine.AVX512 && len(t.vertices) == 3*t.lanes*len(shapes) {
			alone = batch{table: newTable(&call, shapes, o, machine.AVX2), isa: machine.AVX2}
		}
		s.host.Store(&alone)
	}
	if err := call.End(); err != nil {
		return nil, err
	}
	return s, nil
}

// Close frees the set. It may be repeated.
func (s *Set) Close() error {
	if s == nil {
		return nil
	}
	s.host.Store(nil)
	return errors.Join(s.records.Close(), s.cells.Close(), s.vertices.Close(), s.image.Close())
}

// Query sets dst[i] to the result for pairs[i]. Every object, whether or not a pair names it, must have a shape of the
// set, a position within 1e15 of the origin and a rotation that [geom.Quat.IsUnit] accepts.
func (s *Set) Query(dst []Result, objects []Object, pairs []Pair) error {
	return s.QueryBuffer(backend.Wrap(dst), backend.Wrap(objects), backend.Wrap(pairs))
}

// QueryBuffer is [Set.Query] for buffers.
func (s *Set) QueryBuffer(dst backend.Buffer[Result], objects backend.Buffer[Object], pairs backend.Buffer[Pair]) (err error) {
	const op = "collide.Set.Query"
	if s == nil || s.backend == nil {
		return dev.Errorf(op, dev.ErrClosed, "the set did not come from NewSet")
	}
	call := dev.Begin(s.backend, op)
	defer call.Recover(&err)
	q := query{
		records:  dev.In(&call, "the set", s.records),
		cells:    dev.In(&call, "the set", s.cells),
		vertices: dev.In(&call, "the set", s.vertices),
		objects:  dev.In(&call, "objects", dev.Span[Object](objects)),
		pairs:    dev.In(&call, "pairs", dev.Span[Pair](pairs)),
		dst:      dev.Out(&call, "dst", dev.Span[Result](dst)),
	}
	if dst.Len() != pairs.Len() {
		call.Invalid("dst has %d elements and pairs has %d", dst.Len(), pairs.Len())
	}
	switch {
	case !call.OK():
	case dev.OpenCL && call.Kind == dev.Device:
		q.runOpenCL(&call, s.image, s.numbers)
	case call.Kind == dev.Naive:
		q.onHost(call.CPU.ISA).runNaive(&call)
	default:
		q.onHost(call.CPU.ISA).runCPU(&call)
	}
	return call.End()
}

// QueryPair returns the result for one pair, whose objects an error calls 0 and 1. A batch is faster for each pair,
// above all on a GPU, where every call is a round trip.
func (s *Set) QueryPair(a, b Object) (Result, error) {
	if s != nil {
		_, short := dev.ShortCall(s.backend)
		if t := s.host.Load(); short && t != nil && a.valid(len(t.records)) && b.valid(len(t.records)) {
			var r Result
			t.alone(&r, &a, &b)
			return r, nil
		}
	}
	one := singles.Get().(*single)
	defer singles.Put(one)
	*one = single{objects: [2]Object{a, b}, pair: [1]Pair{{0, 1}}}
	err := s.Query(one.dst[:], one.objects[:], one.pair[:])
	return one.dst[0], err
}

// A single is a batch of one pair. It is pooled because a batch's slices escape to the heap.
type single struct {
	dst     [1]Result
	objects [2]Object
	pair    [1]Pair
}

var singles = sync.Pool{New: func() any { return new(single) }}

// A query is the arguments of one call.
type query struct {
	records  dev.View[record]
	cells    dev.View[int32]
	vertices dev.View[float32]
	objects  dev.View[Object]
	pairs    dev.View[Pair]
	dst      dev.View[Result]
}
