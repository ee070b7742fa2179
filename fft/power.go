package fft

import (
	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/dev"
	kernel "github.com/throughput/throughput/internal/kernel/fft"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/parallel"
)

// Power sets dst[i] to the squared magnitude of spectrum[i]. The two are equally long, have the same precision, and
// do not overlap. It scales nothing, and does not double the bins of a real spectrum.
func Power[F Float, C Complex](dst []F, spectrum []C) error {
	return PowerOn(nil, backend.Wrap(dst), backend.Wrap(spectrum))
}

// PowerOn is [Power] on the given backend.
func PowerOn[F Float, C Complex](be *backend.Backend, dst backend.Buffer[F], spectrum backend.Buffer[C]) (err error) {
	c := dev.Begin((*dev.Handle)(be), "fft.Power")
	defer c.Recover(&err)
	in, out := dev.In(&c, "spectrum", dev.Span[C](spectrum)), dev.Out(&c, "dst", dev.Span[F](dst))
	if dst.Len() != spectrum.Len() {
		c.Invalid("dst has %d elements and spectrum has %d", dst.Len(), spectrum.Len())
	} else if bytesOf[F](2) != bytesOf[C](1) {
		c.Invalid("dst holds %T and spectrum %T, which differ in precision", F(0), C(0))
	}
	switch {
	case !c.OK() || dst.Len() == 0:
	case dev.OpenCL && c.Kind == dev.Device:
		launchEach[C](&c, "power", out.Len(), out.Arg(), in.Arg())
	case c.Kind == dev.Naive:
		powerNaive(out.Host, mem.Cast[[2]F](in.Host))
	default:
		// With as many workers as a transform has, each finds its part of the spectrum in its own cache.
		workers := parallel.Workers(c.CPU.Workers, 2*int64(dst.Len()), 2*grain)
		parallel.For(workers, mem.CeilDiv(dst.Len(), pointwiseTask/2), powerJob[F]{c.CPU.ISA, out.Host, mem.Cast[F](in.Host)})
	}
	return c.End()
}

func powerNaive[F Float](dst []F, spectrum [][2]F) {
	for i, z := range spectrum {
		dst[i] = z[0]*z[0] + z[1]*z[1]
	}
}

type powerJob[F Float] struct {
	isa      machine.ISA
	dst, src []F
}

func (j powerJob[F]) Run(_, task int) {
	dst := j.dst[task*(pointwiseTask/2):]
	kernel.Power(j.isa, dst[:min(len(dst), pointwiseTask/2)], j.src[task*pointwiseTask:])
}
