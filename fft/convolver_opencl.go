package fft

import (
	"errors"
	"math/bits"

	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/opencl"
)

const (
	// batchSamples bounds the frames that are transformed together, and so the temporaries.
	batchSamples = 1 << 23

	// directPerStage is the number of direct products that cost as much as one point in one radix-2 stage of
	// overlap-save, with its transforms in both directions.
	directPerStage = 3

	// tapsPerItem is the least number of taps for each work-item that shares in a direct sum.
	tapsPerItem = 32
)

// A deviceConvolver applies the taps directly to a few samples, and otherwise by overlap-save. Its plan is the one for
// F, since Go cannot name the complex type whose parts are F.
type deviceConvolver[F Float] struct {
	overlapSave
	taps, past, spectrum dev.Span[F]
	single               *deviceRealPlan[F, complex64]
	double               *deviceRealPlan[F, complex128]
}

func newDeviceConvolver[F Float](c *dev.Call, taps []F) deviceConvolver[F] {
	v := deviceConvolver[F]{overlapSave: newOverlapSave(len(taps))}
	if line := (axis{v.length, 1}); bytesOf[F](1) == 4 {
		v.single = newDeviceRealPlan[F, complex64](c, line, nil)
	} else {
		v.double = newDeviceRealPlan[F, complex128](c, line, nil)
	}
	v.taps, v.past = dev.NewFrom(c, taps), dev.New[F](c, v.overlap)
	v.spectrum = dev.NewFrom(c, filterSpectrum(c.Handle().Host().Workers, newEvenLines[F](machine.Best(), v.length), taps))
	return v
}

func (v *deviceConvolver[F]) close() error {
	err := errors.Join(v.taps.Close(), v.past.Close(), v.spectrum.Close())
	if v.single != nil {
		return errors.Join(err, v.single.close())
	} else if v.double != nil {
		return errors.Join(err, v.double.close())
	}
	return err
}

func (v *deviceConvolver[F]) reset(c *dev.Call) { dev.Fill(c, dev.Out(c, "the convolver", v.past), 0) }

func (v *deviceConvolver[F]) process(c *dev.Call, dst, src dev.View[F]) {
	if v.single != nil {
		convolveOpenCL(c, v, v.single, dst, src)
	} else {
		convolveOpenCL(c, v, v.double, dst, src)
	}
}

func convolveOpenCL[F Float, C Complex](c *dev.Call, v *deviceConvolver[F], plan *deviceRealPlan[F, C], dst, src dev.View[F]) {
	n, past := src.Len(), dev.InOut(c, "the convolver", v.past)

	// gather fills frames of the given length, a hop apart, from a position in past followed by src.
	gather := func(frames dev.View[F], start, length int) {
		if frames.Len() > 0 {
			launchEach[C](c, "gather_frames", frames.Len(), frames.Arg(), past.Arg(), opencl.Int(v.overlap), src.Arg(), opencl.Index(n),
				opencl.Index(start), opencl.Index(length), opencl.Int(v.hop()))
		}
	}
	next := dev.Temp[F](c, v.overlap)
	gather(next, n, v.overlap)
	count := mem.CeilDiv(n, v.hop())
	if int64(n)*int64(v.taps.Len()) <= directPerStage*int64(count)*int64(v.length)*int64(bits.Len(uint(v.length))) {
		joined := dev.Temp[F](c, v.overlap+n)
		gather(joined, 0, joined.Len())
		convolveDirectly[F, C](c, dst, joined.ArgAt(v.overlap), dev.In(c, "the convolver", v.taps))
	} else {
		// The batches are equal, to share their temporaries. They go last first, in case dst is src.
		batches := mem.CeilDiv(count, max(batchSamples/v.length, 1))
		batch := mem.CeilDiv(count, batches)
		frames, spectra := dev.Temp[F](c, batch*v.length), dev.Temp[C](c, batch*plan.bins())
		spectrum := dev.In(c, "the convolver", dev.Cast[C](v.spectrum))
		for start := (n - 1) / (batch * v.hop()) * batch * v.hop(); start >= 0 && c.OK(); start -= batch * v.hop() {
			gather(frames, start, v.length)
			plan.forward(c, spectra, frames, direction{1, 1})
			multiplyOpenCL(c, spectra, spectra, spectrum)
			plan.inverse(c, frames, spectra, direction{-1, 1})
			launchEach[C](c, "join_frames", min(batch*v.hop(), n-start), dst.ArgAt(start), frames.Arg(), opencl.Int(v.overlap), opencl.Int(v.hop()))
		}
	}
	dev.Copy(c, past, next)
}

// convolveDirectly takes the samples from the first of dst on. Those that the taps reach lie before them.
func convolveDirectly[F Float, C Complex](c *dev.Call, dst dev.View[F], samples opencl.Arg, taps dev.View[F]) {
	k := opencl.Build[C](c.CL, sources.pointwise, "convolve_directly")
	group := k.Group(256)
	share := min(nextPowerOfTwo(taps.Len()/tapsPerItem+1), group)
	each := opencl.Cost{Ops: 4 * float64(taps.Len()/share+1), Bytes: float64(bytesOf[F](2))}
	c.CL.Launch(k, opencl.Grid1(c.Size("the direct sums", dst.Len(), share), group).Costing(each), opencl.Index(dst.Len()),
		dst.Arg(), samples, taps.Arg(), opencl.Int(taps.Len()), opencl.Int(bits.TrailingZeros(uint(share))), opencl.Local[F](group))
}
