package fft

import (
	"sync/atomic"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/dev"
	kernel "github.com/throughput/throughput/internal/kernel/fft"
	"github.com/throughput/throughput/internal/mem"
)

// A Plan transforms complex arrays of one shape. It is safe for concurrent use, and on the CPU its
// callers do not wait for one another.
type Plan[C Complex] struct {
	size             int
	forward, inverse direction
	state            atomic.Pointer[state[C]] // nil once closed
}

// A state holds a plan's tables, for one of the backends.
type state[C Complex] struct {
	handle *dev.Handle
	naive  *naivePlan[C]
	cpu    transformer[C]
	device *devicePlan[C]

	// One of these is set if the whole plan is one line for one worker. They have concrete types, because a call
	// through an interface would measurably slow the shortest transforms.
	dense32  *denseLine[float32]
	dense64  *denseLine[float64]
	small32  *smallLines[float32]
	small64  *smallLines[float64]
	cached32 *cachedLines[float32]
	cached64 *cachedLines[float64]
}

// NewPlan plans the transform of a row-major array on the default backend.
func NewPlan[C Complex](shape []int, o Options) (*Plan[C], error) {
	return NewPlanOn[C](nil, shape, o)
}

// NewPlanOn is [NewPlan] on the given backend.
func NewPlanOn[C Complex](be *backend.Backend, shape []int, o Options) (_ *Plan[C], err error) {
	c := dev.Begin((*dev.Handle)(be), "fft.NewPlan")
	defer c.Recover(&err)
	size, chosen := checkPlan[C](&c, shape, o)
	axes, s := axesOf(shape, chosen), &state[C]{handle: c.Handle()}
	switch {
	case !c.OK():
	case dev.OpenCL && c.Kind == dev.Device:
		s.device = newDevicePlan[C](&c, axes)
	case c.Kind == dev.Naive:
		s.naive = newNaivePlan[C](axes)
	default:
		s.cpu = newTransformer[C](c.CPU.ISA, axes)
		single, double := onlyMethod[float32](s.cpu, axes, size), onlyMethod[float64](s.cpu, axes, size)
		if isSingle[C]() {
			s.dense32 = newDenseLine[float32](c.CPU.ISA, size, axes...)
		} else {
			s.dense64 = newDenseLine[float64](c.CPU.ISA, size, axes...)
		}
		s.small32, _ = single.(*smallLines[float32])
		s.small64, _ = double.(*smallLines[float64])
		s.cached32, _ = single.(*cachedLines[float32])
		s.cached64, _ = double.(*cachedLines[float64])
	}
	if err := c.End(); err != nil {
		return nil, err
	}
	p := &Plan[C]{size: size}
	p.forward, p.inverse = o.Norm.directions(shape, chosen)
	p.state.Store(s)
	return p, nil
}

// Len returns the number of elements in one array of the plan's shape.
func (p *Plan[C]) Len() int { return p.size }

// Forward writes the transform of src to dst. They are equally long, and hold any number of arrays
// one after another. They may be the same slice, but must not otherwise overlap.
func (p *Plan[C]) Forward(dst, src []C) error {
	if p.shortCut(dst, src, p.forward) {
		return nil
	}
	return p.transform("fft.Forward", dev.Wrap(dst), dev.Wrap(src), p.forward)
}

// Inverse is [Plan.Forward] for the inverse transform.
func (p *Plan[C]) Inverse(dst, src []C) error {
	if p.shortCut(dst, src, p.inverse) {
		return nil
	}
	return p.transform("fft.Inverse", dev.Wrap(dst), dev.Wrap(src), p.inverse)
}

// ForwardBuffer is [Plan.Forward] for data that may be on the plan's device.
func (p *Plan[C]) ForwardBuffer(dst, src backend.Buffer[C]) error {
	if p.shortCut(dev.Span[C](dst).Wrapped(), dev.Span[C](src).Wrapped(), p.forward) {
		return nil
	}
	return p.transform("fft.Forward", dev.Span[C](dst), dev.Span[C](src), p.forward)
}

// InverseBuffer is [Plan.Inverse] for data that may be on the plan's device.
func (p *Plan[C]) InverseBuffer(dst, src backend.Buffer[C]) error {
	if p.shortCut(dev.Span[C](dst).Wrapped(), dev.Span[C](src).Wrapped(), p.inverse) {
		return nil
	}
	return p.transform("fft.Inverse", dev.Span[C](dst), dev.Span[C](src), p.inverse)
}

// shortCut transforms one line that fits the cache without a call scope, which would cost as much as 100 points. If
// the arguments might be invalid, it does nothing and reports false, and the scope then checks them.
func (p *Plan[C]) shortCut(dst, src []C, d direction) bool {
	s := p.state.Load()
	if s == nil || len(src) != p.size || len(dst) != p.size {
		return false
	}
	switch _, ok := dev.ShortCall(s.handle); {
	case !ok || !mem.SameStart(dst, src) && !mem.Apart(dst, src):
		return false
	case s.small32 != nil && !mem.SameStart(dst, src):
		l, to := s.small32, mem.Cast[float32](dst)
		kernel.Small(l.isa, to, mem.Cast[float32](src), to, l.rows, l.cols, l.twiddles, float32(d.sign), float32(d.scale), float32(d.sign*d.scale))
	case s.small64 != nil && !mem.SameStart(dst, src):
		l, to := s.small64, mem.Cast[float64](dst)
		kernel.Small(l.isa, to, mem.Cast[float64](src), to, l.rows, l.cols, l.twiddles, d.sign, d.scale, d.sign*d.scale)
	case s.small32 != nil:
		s.small32.transform(1, mem.Cast[float32](dst), mem.Cast[float32](src), scalingOf[float32](d))
	case s.small64 != nil:
		s.small64.transform(1, mem.Cast[float64](dst), mem.Cast[float64](src), scalingOf[float64](d))
	case s.dense32 != nil:
		s.dense32.transform(mem.Cast[float32](dst), mem.Cast[float32](src), scalingOf[float32](d))
	case s.dense64 != nil:
		s.dense64.transform(mem.Cast[float64](dst), mem.Cast[float64](src), scalingOf[float64](d))
	case s.cached32 != nil:
		s.cached32.transform(1, mem.Cast[float32](dst), mem.Cast[float32](src), scalingOf[float32](d))
	case s.cached64 != nil:
		s.cached64.transform(1, mem.Cast[float64](dst), mem.Cast[float64](src), scalingOf[float64](d))
	default:
		return false
	}
	return true
}

func (p *Plan[C]) transform(op string, dst, src dev.Span[C], d direction) (err error) {
	s := p.state.Load()
	if s == nil {
		return errClosed(op)
	}
	c := dev.Begin(s.handle, op)
	defer c.Recover(&err)
	c.AllowInPlace()
	in, out := dev.In(&c, "src", src), dev.Out(&c, "dst", dst)
	if n := src.Len(); n != dst.Len() {
		c.Invalid("dst has %d elements and src has %d", dst.Len(), n)
	} else if n != p.size && n%p.size != 0 {
		c.Invalid("src has %d elements, no multiple of the plan's %d", n, p.size)
	}
	switch {
	case !c.OK() || src.Len() == 0:
	case dev.OpenCL && c.Kind == dev.Device:
		c.InChunks(src.Len()/p.size, func() {
			s.device.transform(&c, operandOf(out), operandOf(in), in.Len(), d)
		}, out.Operand(), in.Operand())
	case c.Kind == dev.Naive:
		s.naive.transform(out.Host, in.Host, d)
	default:
		s.cpu.transform(c.CPU.Workers, out.Host, in.Host, d)
	}
	return c.End()
}

// Close frees the plan's tables. It may be repeated.
func (p *Plan[C]) Close() error {
	if p == nil {
		return nil
	}
	if s := p.state.Swap(nil); dev.OpenCL && s != nil && s.device != nil {
		return s.device.close()
	}
	return nil
}

func errClosed(op string) error {
	return dev.Errorf(op, dev.ErrClosed, "the plan is closed, or did not come from a constructor")
}
