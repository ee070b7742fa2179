package fft

import (
	"errors"

	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/opencl"
)

// A deviceRealPlan transforms contiguous even lines as half as many complex numbers. It gives any
// other axis imaginary parts of zero.
type deviceRealPlan[F Float, C Complex] struct {
	axis
	halved, others *devicePlan[C]
	twiddles       dev.Span[C] // for untangling
}

func newDeviceRealPlan[F Float, C Complex](c *dev.Call, halved axis, others []axis) *deviceRealPlan[F, C] {
	p := &deviceRealPlan[F, C]{axis: halved, others: newDevicePlan[C](c, others)}
	if p.paired() {
		halved.n /= 2
		p.twiddles = dev.NewFrom(c, untangleTwiddles[C](p.n))
	}
	p.halved = newDevicePlan[C](c, axesOf([]int{halved.n, halved.inner}, []int{0}))
	return p
}

func (p *deviceRealPlan[F, C]) paired() bool { return p.n%2 == 0 && p.inner == 1 }

func (p *deviceRealPlan[F, C]) close() error {
	return errors.Join(p.halved.close(), p.others.close(), p.twiddles.Close())
}

func (p *deviceRealPlan[F, C]) forward(c *dev.Call, dst dev.View[C], src dev.View[F], d direction) {
	n := src.Len()
	if p.paired() {
		if src.Offset()%2 != 0 {
			aligned := dev.Temp[F](c, n)
			dev.Copy(c, aligned, src)
			src = aligned
		}
		if !p.inOnePass(c, steps{out: untangleStep}, operandOf(dst), pairsOf(src), n, d) {
			pairs := dev.Temp[C](c, n/2)
			p.halved.transform(c, operandOf(pairs), pairsOf(src), n/2, d)
			p.untangle(c, dst, pairs, n, d)
		}
	} else {
		full := dev.Temp[C](c, n)
		launchEach[C](c, "widen", n, full.Arg(), src.Arg())
		p.halved.transform(c, operandOf(full), operandOf(full), n, d)
		launchEach[C](c, "keep_half", dst.Len(), dst.Arg(), full.Arg(), opencl.Int(p.n), opencl.Index(p.inner))
	}
	if len(p.others.axes) > 0 {
		p.others.transform(c, operandOf(dst), operandOf(dst), dst.Len(), d.unscaled())
	}
}

func (p *deviceRealPlan[F, C]) inverse(c *dev.Call, dst dev.View[F], src dev.View[C], d direction) {
	n := dst.Len()
	if len(p.others.axes) > 0 {
		bins := dev.Temp[C](c, src.Len())
		p.others.transform(c, operandOf(bins), operandOf(src), src.Len(), d.unscaled())
		src = bins
	}
	if !p.paired() {
		full := dev.Temp[C](c, n)
		launchEach[C](c, "mirror", n, full.Arg(), src.Arg(), opencl.Int(p.n), opencl.Index(p.inner))
		p.halved.transform(c, operandOf(full), operandOf(full), n, d)
		launchEach[C](c, "narrow", n, dst.Arg(), full.Arg())
		return
	}
	aligned := dst
	if dst.Offset()%2 != 0 {
		aligned = dev.Temp[F](c, n)
	}
	if !p.inOnePass(c, steps{in: untangleStep}, pairsOf(aligned), operandOf(src), n, d) {
		pairs := dev.Temp[C](c, n/2)
		p.untangle(c, pairs, src, n, d)
		p.halved.transform(c, pairsOf(aligned), operandOf(pairs), n/2, d)
	}
	if dst.Offset()%2 != 0 {
		dev.Copy(c, dst, aligned)
	}
}

// inOnePass transforms and untangles lines that hold n reals in all, if one pass can do both, and reports whether it can.
func (p *deviceRealPlan[F, C]) inOnePass(c *dev.Call, s steps, dst, src operand, n int, d direction) bool {
	if len(p.halved.axes) == 0 || p.halved.axes[0].padded != 0 || len(p.halved.axes[0].preferred(c, n/2)) > 1 {
		return false
	}
	passes := passesFor[C](c, &p.halved.axes[0], n/2, s)
	if len(passes) > 1 {
		return false
	}
	r := deviceRun[C]{tables: dev.In(c, "the plan", p.halved.tables)}
	s.weights = dev.In(c, "the plan", p.twiddles).Arg()
	r.passes(c, passes, s, dst, dst, src, n/2, scalingOf[float64](d))
	return true
}

// untangle launches the kernel of that name on lines that hold n reals in all.
func (p *deviceRealPlan[F, C]) untangle(c *dev.Call, dst, src dev.View[C], n int, d direction) {
	twiddles := dev.In(c, "the plan", p.twiddles)
	launchEach[C](c, "untangle", n/p.n*twiddles.Len(), dst.Arg(), src.Arg(), twiddles.Arg(), opencl.Int(p.n/2), realArg[C](d.sign))
}
