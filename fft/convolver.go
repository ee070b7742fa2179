package fft

import (
	"math"
	"slices"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/scratch"
)

// maxTaps is the longest filter. Its transforms have four times as many points.
const maxTaps = 1 << 24

// A Convolver filters a stream of samples by a finite impulse response of any length:
//
//	y[i] = Σ taps[k]·x[i-k]
//
// where the stream is preceded by silence. It adds no delay, and its output is the same, to rounding, however the
// stream is cut into calls. To end with the filter's whole tail, as NumPy's convolve does, send len(taps)-1 zeros.
//
// A Convolver holds the state of one stream, so it is for one channel, and for one goroutine at a time.
//
// Rounding errors are relative to the loudest samples nearby, and a NaN or an infinity spoils all the output nearby.
// Nearby is at most 6·len(taps) + 2048 samples away.
type Convolver[F Float] struct {
	handle *dev.Handle // nil once closed
	naive  *naiveConvolver[F]
	cpu    *cpuConvolver[F]
	device deviceConvolver[F]
}

// NewConvolver copies from 1 to 2²⁴ finite taps, for the default backend.
func NewConvolver[F Float](taps []F) (*Convolver[F], error) { return NewConvolverOn(nil, taps) }

// NewConvolverOn is [NewConvolver] on the given backend.
func NewConvolverOn[F Float](be *backend.Backend, taps []F) (_ *Convolver[F], err error) {
	c := dev.Begin((*dev.Handle)(be), "fft.NewConvolver")
	defer c.Recover(&err)
	if len(taps) < 1 || len(taps) > maxTaps {
		c.Invalid("taps has %d elements, not 1 to %d", len(taps), maxTaps)
	} else if i := slices.IndexFunc(taps, func(v F) bool { return math.IsNaN(float64(v - v)) }); i >= 0 {
		c.Invalid("taps[%d] is %v", i, taps[i])
	}
	v := &Convolver[F]{handle: c.Handle()}
	switch {
	case !c.OK():
	case dev.OpenCL && c.Kind == dev.Device:
		v.device = newDeviceConvolver(&c, taps)
	case c.Kind == dev.Naive:
		v.naive = &naiveConvolver[F]{scratch.Clone(taps), scratch.Slice[F](len(taps) - 1)}
	default:
		v.cpu = newCPUConvolver(c.CPU, taps)
	}
	if err := c.End(); err != nil {
		return nil, err
	}
	return v, nil
}

// Process takes the next samples of the stream from src, and writes as many to dst. They may be the same slice, but
// must not otherwise overlap. Invalid arguments leave the stream as it was.
func (v *Convolver[F]) Process(dst, src []F) error {
	return v.ProcessBuffer(backend.Wrap(dst), backend.Wrap(src))
}

// ProcessBuffer is [Convolver.Process] for data that may be on the convolver's device.
func (v *Convolver[F]) ProcessBuffer(dst, src backend.Buffer[F]) (err error) {
	const op = "fft.Process"
	if v.handle == nil {
		return errConvolverClosed(op)
	}
	c := dev.Begin(v.handle, op)
	defer c.Recover(&err)
	c.AllowInPlace()
	in, out := dev.In(&c, "src", dev.Span[F](src)), dev.Out(&c, "dst", dev.Span[F](dst))
	if dst.Len() != src.Len() {
		c.Invalid("dst has %d elements and src has %d", dst.Len(), src.Len())
	}
	switch {
	case !c.OK() || src.Len() == 0:
	case dev.OpenCL && c.Kind == dev.Device:
		v.device.process(&c, out, in)
	case c.Kind == dev.Naive:
		v.naive.process(out.Host, in.Host)
	default:
		v.cpu.process(c.CPU.Workers, out.Host, in.Host)
	}
	return c.End()
}

// Reset forgets the stream so far, so that the convolver starts a new one.
func (v *Convolver[F]) Reset() (err error) {
	const op = "fft.Reset"
	if v.handle == nil {
		return errConvolverClosed(op)
	}
	c := dev.Begin(v.handle, op)
	defer c.Recover(&err)
	switch {
	case !c.OK():
	case dev.OpenCL && c.Kind == dev.Device:
		v.device.reset(&c)
	case c.Kind == dev.Naive:
		clear(v.naive.past)
	default:
		v.cpu.reset()
	}
	return c.End()
}

// Close frees the convolver's memory. It may be repeated.
func (v *Convolver[F]) Close() (err error) {
	if v == nil {
		return nil
	}
	if dev.OpenCL && v.handle != nil {
		err = v.device.close()
	}
	*v = Convolver[F]{}
	return err
}

func errConvolverClosed(op string) error {
	return dev.Errorf(op, dev.ErrClosed, "the convolver is closed, or did not come from a constructor")
}

// An overlapSave cuts a stream into frames, each of which starts with the last overlap samples of the one before.
// The rest of a frame's circular convolution is the output.
type overlapSave struct{ length, overlap int }

func newOverlapSave(taps int) overlapSave {
	const (
		shortest = 2048 // below this a transform costs no less for each point
		align    = 16   // samples, so that frames start on cache lines if the stream does
	)
	// Frames of three to six times the filter waste a sixth to a third of each transform. Longer ones leave the cache.
	return overlapSave{max(nextPowerOfTwo(3*taps), shortest), (taps - 1 + align - 1) / align * align}
}

// hop returns the outputs of a frame.
func (o overlapSave) hop() int { return o.length - o.overlap }
