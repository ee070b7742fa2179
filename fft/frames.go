package fft

import (
	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/opencl"
	"github.com/throughput/throughput/internal/scratch"
)

// FrameCount returns the number of whole windows, a hop apart, in so many samples. It is 0 unless the window and the
// hop are positive.
func FrameCount(samples, window, hop int) int {
	if window < 1 || hop < 1 || samples < window {
		return 0
	}
	return (samples-window)/hop + 1
}

// ForwardFrames is the short-time Fourier transform. Frame i is signal[i·hop:] times the window, and dst gets the
// spectra of all [FrameCount] frames, one after another. The plan has one dimension. A window that is shorter than
// that is followed by zeros.
//
// The signal is not padded, so up to hop-1 samples at its end are in no frame. To continue a stream, start the next
// call at sample FrameCount·hop.
func (p *RealPlan[F, C]) ForwardFrames(dst []C, signal, window []F, hop int) error {
	return p.ForwardFramesBuffer(backend.Wrap(dst), backend.Wrap(signal), backend.Wrap(window), hop)
}

// ForwardFramesBuffer is [RealPlan.ForwardFrames] for data that may be on the plan's device.
func (p *RealPlan[F, C]) ForwardFramesBuffer(dst backend.Buffer[C], signal, window backend.Buffer[F], hop int) (err error) {
	const op = "fft.ForwardFrames"
	s := p.state.Load()
	if s == nil {
		return errClosed(op)
	}
	c := dev.Begin(s.handle, op)
	defer c.Recover(&err)
	in, weights := dev.In(&c, "signal", dev.Span[F](signal)), dev.In(&c, "window", dev.Span[F](window))
	out := dev.Out(&c, "dst", dev.Span[C](dst))
	f := framing{FrameCount(signal.Len(), window.Len(), hop), p.size, min(hop, signal.Len())}
	switch want := int64(f.count) * int64(p.spectrumSize); {
	case len(p.spectrumShape) != 1:
		c.Invalid("the plan has %d dimensions, not 1", len(p.spectrumShape))
	case window.Len() < 1 || window.Len() > p.size:
		c.Invalid("window has %d elements, not 1 to the plan's %d", window.Len(), p.size)
	case hop < 1:
		c.Invalid("hop is %d, below 1", hop)
	case int64(dst.Len()) != want:
		c.Invalid("dst has %d elements, but %d frames of %d bins need %d", dst.Len(), f.count, p.spectrumSize, want)
	}
	switch {
	case !c.OK() || f.count == 0:
	case dev.OpenCL && c.Kind == dev.Device:
		frames := dev.Temp[F](&c, c.Size("the frames", f.count, f.length))
		launchEach[C](&c, "window_frames", frames.Len(), frames.Arg(), in.Arg(), weights.Arg(),
			opencl.Int(f.length), opencl.Int(weights.Len()), opencl.Index(f.hop))
		if c.OK() {
			s.device.forward(&c, out, frames, p.forward)
		}
	case c.Kind == dev.Naive:
		s.naive.forwardFrames(out.Host, in.Host, weights.Host, f, p.forward)
	default:
		s.cpu.forwardFrames(c.CPU, mem.Cast[F](out.Host), in.Host, weights.Host, f, F(p.forward.scale))
	}
	return c.End()
}

// A framing is so many frames of a length, each a hop after the last.
type framing struct{ count, length, hop int }

func (p *naiveRealPlan[F, C]) forwardFrames(dst []C, signal, window []F, f framing, d direction) {
	frame, bins := scratch.Slice[F](f.length), p.halved.bins()
	for i := range f.count {
		for k, w := range window {
			frame[k] = w * signal[i*f.hop+k]
		}
		p.forward(dst[i*bins:][:bins], frame, d)
	}
}
