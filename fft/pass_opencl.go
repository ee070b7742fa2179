package fft

import (
	"math/bits"
	"slices"

	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/opencl"
)

// A pass reads and writes an axis once in global memory; pass.cl explains it.
type pass struct {
	radix, columns, run, inner int

	powerTile, anyTile int // columns in a work-group of each kernel; 0 if it cannot serve
	staged, roots      int // the offsets of each kernel's twiddles in the tables
	coarse, fine       int // those of the twiddles between passes
	shift              int
	inParts            bool // whether pass_power exchanges the real and the imaginary parts separately
	large              bool // whether it comes from the large tiling
	mixed              mixedPass
}

const (
	// levelOps is the number of instructions for each point and each factor of two in the radix.
	levelOps = 10

	// unitPoints is the number of points for each compute unit from which a call is worth compiling a program for a
	// mixed radix, or for one below minOwnRadix. With fewer, a pass on an H200 takes about as long as its launch.
	unitPoints, minOwnRadix = 8192, 32
)

// planDeviceAxis returns the portable passes of a smooth axis, and those of the large tiling if they are fewer.
func planDeviceAxis[C Complex](info *opencl.Info, a axis, tables *tableSet[C]) (passes, fewer []pass) {
	t := newTiling[C](info)
	passes = planPasses(t, a, t.radices(a), tables)
	if len(passes) == 1 || info.DeclaredLocalMemory == 0 {
		return passes, nil
	}
	switch t = largeTiling[C](info); {
	case isPowerOfTwo(a.n):
		if radices := t.radices(a); len(radices) == 1 || len(radices) < len(passes) && slices.Max(radices) <= maxLargeRadix {
			fewer = planPasses(t, a, radices, tables)
		}
	case t.mixed(a.n, a.inner == 1).tile > 0:
		fewer = planPasses(t, a, []int{a.n}, tables)
	}
	return passes, fewer
}

func planPasses[C Complex](t tiling, a axis, radices []int, tables *tableSet[C]) []pass {
	var passes []pass
	done := 1
	for _, radix := range radices {
		p := pass{
			radix: radix, columns: a.block() / radix, run: done * a.inner, inner: a.inner,
			powerTile: t.power(radix), anyTile: t.general(radix), inParts: t.inParts(radix), large: t.large,
		}
		done *= radix
		between := newRootTable(done)
		p.coarse, p.fine, p.shift = tables.addRounded(between.coarse), tables.addRounded(between.fine), between.shift
		if p.anyTile > 0 {
			p.roots = tables.addRounded(stageRoots(2, radix, radix))
		}
		if p.powerTile > 0 {
			p.staged = len(tables.data)
			for span := 16; span < radix; span *= 16 {
				r := min(radix/span, 16)
				tables.addRounded(stageRoots(r, span, r*span))
			}
		} else {
			p.mixed = t.mixed(radix, p.run == 1)
			p.mixed.twiddles = tables.addRounded(p.mixed.roots())
		}
		passes = append(passes, p)
	}
	return passes
}

// stageRoots returns root j·k of n, for j from 1 to below radix and then k below span.
func stageRoots(radix, span, n int) []complex128 {
	return mem.Cast[complex128](table[float64](radix-1, span, func(j, k int) complex128 { return root(int64((j+1)*k), int64(n)) }))
}

// A passKernel is a kernel that can run a pass, or has a nil Kernel.
type passKernel struct {
	*opencl.Kernel
	tile, group int
	twiddles    int // their offset in the tables
}

// compiled returns the kernel that is compiled for the pass's radix, if there is one that is worth it for n elements.
func compiled[C Complex](c *dev.Call, p *pass, s steps, n int) passKernel {
	build := func(source, name string, tile, items, twiddles int, own ...opencl.Option) passKernel {
		options := append(make([]opencl.Option, 0, 12), opencl.Define("IN_STEP", s.in), opencl.Define("OUT_STEP", s.out),
			opencl.Define("RADIX", p.radix), opencl.Define("TILE", tile), opencl.DefineBool("CONVOLVES", s.convolves),
			opencl.DefineBool("LINES_IN", p.columns == 1), opencl.DefineBool("LINES_OUT", p.run == 1), opencl.DefineBool("TWIDDLED", p.run > p.inner))
		options = append(options, own...)
		k := passKernel{tile: tile, group: tile * items, twiddles: twiddles}
		if p.large {
			k.Kernel = opencl.TryGroup[C](c.CL, source, name, k.group, options...)
		} else if built := opencl.Build[C](c.CL, source, name, options...); k.group <= built.MaxGroup {
			k.Kernel = built
		}
		return k
	}
	long := p.large || n/unitPoints >= c.CL.Info().ComputeUnits
	if m := &p.mixed; m.tile > 0 && long {
		return build(sources.mixed, "pass_mixed", m.tile, m.items, m.twiddles,
			opencl.Define("ITEMS", m.items), opencl.Define("POINTS", m.points), opencl.Define("STAGES", m.stages))
	}
	// A compiled kernel may allow smaller groups than its device does.
	for tile := p.powerTile; tile > 0 && (long || p.radix >= minOwnRadix); tile /= 2 {
		k := build(sources.power, "pass_power", tile, powerItems(p.radix), p.staged, opencl.DefineBool("IN_PARTS", p.inParts))
		if k.Kernel != nil || p.large {
			return k
		}
	}
	return passKernel{}
}

func launchPass[C Complex](c *dev.Call, p *pass, s steps, tables dev.View[C], dst, src operand, n int, g scaling[float64]) {
	if !c.OK() {
		return
	}
	if s.in == plainStep && s.out == plainStep {
		s.weights = tables.Arg()
	}
	if s.out != filterStep && !s.convolves {
		s.filter = tables.Arg()
	}
	lines := n / p.radix
	launch := func(k passKernel, more ...opencl.Arg) {
		args := append(make([]opencl.Arg, 0, 20),
			dst.buffer, dst.shift, src.buffer, src.shift,
			opencl.Index(lines), opencl.Index(p.columns), opencl.Index(p.run), opencl.Index(p.inner),
			realArg[C](g.sign), scalingArg[C](g),
			tables.ArgAt(k.twiddles), tables.ArgAt(p.coarse), tables.ArgAt(p.fine), opencl.Int(p.shift),
			s.weights, s.filter, opencl.Int(s.length))
		points := float64(k.tile*p.radix) / float64(k.group)
		each := opencl.Cost{Ops: points * levelOps * float64(bits.Len(uint(p.radix))), Bytes: 2 * points * float64(bytesOf[C](1))}
		if s.convolves {
			each.Ops *= 2
		}
		c.CL.Launch(k.Kernel, opencl.Grid1(mem.CeilDiv(lines, k.tile)*k.group, k.group).Costing(each), append(args, more...)...)
	}
	switch k := compiled[C](c, p, s, n); {
	case k.Kernel != nil:
		launch(k)
	case p.anyTile == 0:
		c.Unsupported("the work-groups of %s are too small for %d points", c.CL.Info().Name, p.radix)
	default:
		k.Kernel = opencl.Build[C](c.CL, sources.general, "pass_any", opencl.Define("IN_STEP", s.in), opencl.Define("OUT_STEP", s.out))
		k.group, k.twiddles = k.Group(passGroup), p.roots
		k.tile = min(p.anyTile, k.group)
		launch(k, opencl.Int(p.radix), opencl.Int(k.tile), opencl.Local[C](2*k.tile*(p.radix|1)))
	}
}
