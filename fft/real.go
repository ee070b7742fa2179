package fft

import (
	"slices"
	"sync/atomic"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/scratch"
)

// A RealPlan transforms real arrays of one shape to their spectra and back, as NumPy's rfftn and
// irfftn do. A spectrum has the same shape, except that the last transformed axis keeps only bins 0
// to n/2; the rest are their conjugates. A RealPlan is as safe for concurrent use as a [Plan].
type RealPlan[F Float, C Complex] struct {
	size, spectrumSize int
	spectrumShape      []int
	forward, inverse   direction
	state              atomic.Pointer[realState[F, C]] // nil once closed
}

type realState[F Float, C Complex] struct {
	handle *dev.Handle
	naive  *naiveRealPlan[F, C]
	cpu    *cpuRealPlan[F]
	line   *evenLines[F] // if the whole plan is one line for one worker
	device *deviceRealPlan[F, C]
}

// NewRealPlan32 plans the transform of a row-major float32 array on the default backend.
func NewRealPlan32(shape []int, o Options) (*RealPlan[float32, complex64], error) {
	return NewRealPlan32On(nil, shape, o)
}

// NewRealPlan64 plans the transform of a row-major float64 array on the default backend.
func NewRealPlan64(shape []int, o Options) (*RealPlan[float64, complex128], error) {
	return NewRealPlan64On(nil, shape, o)
}

// NewRealPlan32On is [NewRealPlan32] on the given backend.
func NewRealPlan32On(be *backend.Backend, shape []int, o Options) (*RealPlan[float32, complex64], error) {
	return newRealPlan[float32, complex64](be, shape, o)
}

// NewRealPlan64On is [NewRealPlan64] on the given backend.
func NewRealPlan64On(be *backend.Backend, shape []int, o Options) (*RealPlan[float64, complex128], error) {
	return newRealPlan[float64, complex128](be, shape, o)
}

func newRealPlan[F Float, C Complex](be *backend.Backend, shape []int, o Options) (_ *RealPlan[F, C], err error) {
	c := dev.Begin((*dev.Handle)(be), "fft.NewRealPlan")
	defer c.Recover(&err)
	size, chosen := checkPlan[C](&c, shape, o)
	if !c.OK() {
		return nil, c.End()
	}
	last := chosen[len(chosen)-1]
	halved := axisOf(shape, last)
	p := &RealPlan[F, C]{size: size, spectrumSize: size / halved.n * halved.bins(), spectrumShape: slices.Clone(shape)}
	p.spectrumShape[last] = halved.bins()
	p.forward, p.inverse = o.Norm.directions(shape, chosen)

	others, s := axesOf(p.spectrumShape, chosen[:len(chosen)-1]), &realState[F, C]{handle: c.Handle()}
	switch {
	case dev.OpenCL && c.Kind == dev.Device:
		s.device = newDeviceRealPlan[F, C](&c, halved, others)
	case c.Kind == dev.Naive:
		s.naive = newNaiveRealPlan[F, C](halved, others)
	default:
		s.cpu = newCPURealPlan[F](c.CPU.ISA, halved, others)
		if p.size == halved.n && p.size <= grain {
			s.line, _ = s.cpu.halved.(*evenLines[F])
		}
	}
	if err := c.End(); err != nil {
		return nil, err
	}
	p.state.Store(s)
	return p, nil
}

// bins is the length of the axis in a real array's spectrum.
func (a axis) bins() int { return a.n/2 + 1 }

// Len returns the number of elements in one real array of the plan's shape.
func (p *RealPlan[F, C]) Len() int { return p.size }

// SpectrumLen returns the number of elements in one spectrum.
func (p *RealPlan[F, C]) SpectrumLen() int { return p.spectrumSize }

// SpectrumShape returns the shape of a spectrum.
func (p *RealPlan[F, C]) SpectrumShape() []int { return slices.Clone(p.spectrumShape) }

// InPlace returns the start of the memory of spectra as one real array for each whole spectrum,
// with no padding. Forward and Inverse accept the two slices together.
func (p *RealPlan[F, C]) InPlace(spectra []C) []F {
	return mem.Cast[F](spectra)[:len(spectra)/max(p.spectrumSize, 1)*p.size]
}

// Forward writes a spectrum to dst for each of the real arrays in src. The slices must not overlap,
// unless src comes from [RealPlan.InPlace].
func (p *RealPlan[F, C]) Forward(dst []C, src []F) error {
	if line := p.shortCut(src, dst); line != nil {
		line.forwardOne(mem.Cast[F](dst), src, F(p.forward.scale))
		return nil
	}
	if mem.SameStart(dst, src) {
		saved := borrowCopy(src)
		defer saved.Put()
		src = saved.S
	}
	return p.forwardInScope(backend.Wrap(dst), backend.Wrap(src))
}

// Inverse writes a real array to dst for each of the spectra in src, which it leaves unchanged. It
// ignores the imaginary parts that no real array can give, such as that of bin 0. The slices must
// not overlap, unless dst comes from [RealPlan.InPlace].
func (p *RealPlan[F, C]) Inverse(dst []F, src []C) error {
	if line := p.shortCut(dst, src); line != nil {
		line.inverseOne(dst, mem.Cast[F](src), F(p.inverse.scale))
		return nil
	}
	if mem.SameStart(dst, src) {
		saved := borrowCopy(src)
		defer saved.Put()
		src = saved.S
	}
	return p.inverseInScope(backend.Wrap(dst), backend.Wrap(src))
}

// shortCut returns the method for one line that needs no call scope, as [Plan.shortCut] describes, or nil.
func (p *RealPlan[F, C]) shortCut(signal []F, spectrum []C) *evenLines[F] {
	s := p.state.Load()
	if s == nil || len(signal) != p.size || len(spectrum) != p.spectrumSize || !mem.Apart(signal, spectrum) {
		return nil
	}
	if _, ok := dev.ShortCall(s.handle); !ok {
		return nil
	}
	return s.line
}

func borrowCopy[T Float | Complex](s []T) scratch.Block[T] {
	block := scratch.Get[T](len(s))
	copy(block.S, s)
	return block
}

// ForwardBuffer is [RealPlan.Forward] for data that may be on the plan's device. It is never in place.
func (p *RealPlan[F, C]) ForwardBuffer(dst backend.Buffer[C], src backend.Buffer[F]) error {
	spectrum, signal := dev.Span[C](dst).Wrapped(), dev.Span[F](src).Wrapped()
	if line := p.shortCut(signal, spectrum); line != nil {
		line.forwardOne(mem.Cast[F](spectrum), signal, F(p.forward.scale))
		return nil
	}
	return p.forwardInScope(dst, src)
}

func (p *RealPlan[F, C]) forwardInScope(dst backend.Buffer[C], src backend.Buffer[F]) (err error) {
	const op = "fft.Forward"
	s := p.state.Load()
	if s == nil {
		return errClosed(op)
	}
	c := dev.Begin(s.handle, op)
	defer c.Recover(&err)
	in, out := dev.In(&c, "src", dev.Span[F](src)), dev.Out(&c, "dst", dev.Span[C](dst))
	checkBatch(&c, dst.Len(), p.spectrumSize, src.Len(), p.size)
	switch {
	case !c.OK() || src.Len() == 0:
	case dev.OpenCL && c.Kind == dev.Device:
		c.InChunks(src.Len()/p.size, func() { s.device.forward(&c, out, in, p.forward) }, out.Operand(), in.Operand())
	case c.Kind == dev.Naive:
		s.naive.forward(out.Host, in.Host, p.forward)
	default:
		s.cpu.forward(c.CPU.Workers, mem.Cast[F](out.Host), in.Host, p.forward)
	}
	return c.End()
}

// InverseBuffer is [RealPlan.Inverse] for data that may be on the plan's device. It is never in place.
func (p *RealPlan[F, C]) InverseBuffer(dst backend.Buffer[F], src backend.Buffer[C]) error {
	signal, spectrum := dev.Span[F](dst).Wrapped(), dev.Span[C](src).Wrapped()
	if line := p.shortCut(signal, spectrum); line != nil {
		line.inverseOne(signal, mem.Cast[F](spectrum), F(p.inverse.scale))
		return nil
	}
	return p.inverseInScope(dst, src)
}

func (p *RealPlan[F, C]) inverseInScope(dst backend.Buffer[F], src backend.Buffer[C]) (err error) {
	const op = "fft.Inverse"
	s := p.state.Load()
	if s == nil {
		return errClosed(op)
	}
	c := dev.Begin(s.handle, op)
	defer c.Recover(&err)
	in, out := dev.In(&c, "src", dev.Span[C](src)), dev.Out(&c, "dst", dev.Span[F](dst))
	checkBatch(&c, dst.Len(), p.size, src.Len(), p.spectrumSize)
	switch {
	case !c.OK() || src.Len() == 0:
	case dev.OpenCL && c.Kind == dev.Device:
		c.InChunks(dst.Len()/p.size, func() { s.device.inverse(&c, out, in, p.inverse) }, out.Operand(), in.Operand())
	case c.Kind == dev.Naive:
		s.naive.inverse(out.Host, in.Host, p.inverse)
	default:
		s.cpu.inverse(c.CPU.Workers, out.Host, mem.Cast[F](in.Host), p.inverse)
	}
	return c.End()
}

// checkBatch checks that dst and src hold equally many arrays of their sizes.
func checkBatch(c *dev.Call, dst, dstSize, src, srcSize int) {
	if src%srcSize != 0 {
		c.Invalid("src has %d elements, no multiple of the plan's %d", src, srcSize)
	} else if want := int64(src/srcSize) * int64(dstSize); int64(dst) != want {
		c.Invalid("dst has %d elements, but the %d of src need %d", dst, src, want)
	}
}

// Close frees the plan's tables. It may be repeated.
func (p *RealPlan[F, C]) Close() error {
	if p == nil {
		return nil
	}
	if s := p.state.Swap(nil); dev.OpenCL && s != nil && s.device != nil {
		return s.device.close()
	}
	return nil
}
