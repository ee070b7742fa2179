package fft

import (
	_ "embed"

	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/opencl"
)

var (
	//go:embed common.cl
	commonSource string
	//go:embed pass.cl
	passSource string
	//go:embed pass_any.cl
	passAnySource string
	//go:embed pass_mixed.cl
	passMixedSource string
	//go:embed pass_power.cl
	passPowerSource string
	//go:embed pointwise.cl
	pointwiseSource string
	//go:embed signal.cl
	signalSource string
)

// programs holds the texts to compile. The linker keeps this package's launching code even without OpenCL, so
// naming the sources there, as [dev.Call.Join] needs, would link them into every build.
type programs struct{ general, mixed, power, pointwise string }

var sources programs

func init() {
	if dev.OpenCL {
		shared := commonSource + passSource
		sources = programs{shared + passAnySource, shared + passMixedSource, shared + passPowerSource, shared + pointwiseSource + signalSource}
	}
}

// An operand is complex data on the device, for a parameter declared with PAIRS.
type operand struct{ buffer, shift opencl.Arg }

func operandOf[C Complex](v dev.View[C]) operand { return operand{v.Arg(), opencl.Int(0)} }

// pairsOf reinterprets a real array at an even offset as complex numbers.
func pairsOf[F Float](v dev.View[F]) operand { return operand{v.Arg(), opencl.Int(1)} }

// realArg passes x as a real in the precision of C.
func realArg[C Complex](x float64) opencl.Arg {
	if isSingle[C]() {
		return opencl.Value(float32(x))
	}
	return opencl.Value(x)
}

// scalingArg passes the factors for the parts of a transform's output.
func scalingArg[C Complex](g scaling[float64]) opencl.Arg {
	return opencl.Value(C(complex(g.re, g.im)))
}

// launchEach runs a kernel of pointwise.cl.
func launchEach[C Complex](c *dev.Call, name string, count int, args ...opencl.Arg) {
	k := opencl.Build[C](c.CL, sources.pointwise, name)
	each := opencl.Cost{Bytes: 4 * float64(bytesOf[C](1))}
	c.CL.Launch(k, opencl.Grid1(count, k.Group(256)).Costing(each), append([]opencl.Arg{opencl.Index(count)}, args...)...)
}

func multiplyOpenCL[C Complex](c *dev.Call, dst, x, y dev.View[C]) {
	launchEach[C](c, "multiply", dst.Len(), dst.Arg(), x.Arg(), y.Arg(), opencl.Index(y.Len()))
}

// A devicePlan keeps all its tables in one buffer.
type devicePlan[C Complex] struct {
	axes   []deviceAxis
	tables dev.Span[C]
}

// A deviceAxis is a series of passes over a smooth axis or, by Bluestein's algorithm, over a padded one.
type deviceAxis struct {
	axis
	passes        []pass
	fewer         []pass // with large groups, if the device has them and they save a pass
	padded        int    // 0 for a smooth axis
	chirp, filter int    // offsets in the tables
}

// A tableSet collects a plan's tables on the host.
type tableSet[C Complex] struct{ data []C }

// add appends a table, and returns its offset.
func (t *tableSet[C]) add(table []C) int {
	t.data = append(t.data, table...)
	return len(t.data) - len(table)
}

func (t *tableSet[C]) addRounded(table []complex128) int {
	for _, z := range table {
		t.data = append(t.data, C(z))
	}
	return len(t.data) - len(table)
}

func newDevicePlan[C Complex](c *dev.Call, axes []axis) *devicePlan[C] {
	if !isSingle[C]() && !c.CL.Info().Float64 {
		c.Unsupported("%s has no float64", c.CL.Info().Name)
		return nil
	}
	p, tables := new(devicePlan[C]), new(tableSet[C])
	for _, a := range axes {
		d := deviceAxis{axis: a}
		if !isSmooth(a.n) {
			d.padded = convolutionLength[C](c.CL.Info(), a)
			w := chirp[C](a.n)
			filter := chirpFilter(w, d.padded)
			newTransformer[C](machine.Best(), []axis{{d.padded, 1}}).transform(1, filter, filter, direction{1, 1 / float64(d.padded)})
			d.chirp, d.filter, a.n = tables.add(w), tables.add(filter), d.padded
		}
		d.passes, d.fewer = planDeviceAxis(c.CL.Info(), a, tables)
		p.axes = append(p.axes, d)
	}
	p.tables = dev.NewFrom(c, tables.data)
	return p
}

func (p *devicePlan[C]) close() error { return p.tables.Close() }

// transform transforms n elements, in place or not.
func (p *devicePlan[C]) transform(c *dev.Call, dst, src operand, n int, d direction) {
	if len(p.axes) == 0 {
		launchEach[C](c, "scale", n, dst.buffer, dst.shift, src.buffer, src.shift, realArg[C](d.scale))
		return
	}
	r := deviceRun[C]{tables: dev.In(c, "the plan", p.tables)}
	for i := range p.axes {
		a, g := &p.axes[i], stepScaling(scalingOf[float64](d), i, len(p.axes))
		if a.padded == 0 {
			r.passes(c, passesFor[C](c, a, n, steps{}), steps{}, dst, dst, src, n, g)
		} else {
			r.bluestein(c, a, dst, src, n, g)
		}
		src = dst
	}
}

// stepScaling returns the part of g that applies to step i of a series.
func stepScaling(g scaling[float64], i, count int) scaling[float64] {
	if i > 0 {
		g.sign = 1
	}
	if i < count-1 {
		g.re, g.im = 1, 1
	}
	return g
}
