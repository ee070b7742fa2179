package fft

import (
	"math"
	"math/bits"

	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/opencl"
)

// A pass reads and writes an axis once in global memory; pass.cl explains it.
type pass struct {
	radix, columns, run, inner int

	powerTile, anyTile int // columns in a work-group of each kernel; 0 if pass_power cannot serve
	staged, roots      int // the offsets of each kernel's twiddles in the tables
	coarse, fine       int // those of the twiddles between passes
	shift              int
	inParts            bool // whether pass_power exchanges the real and the imaginary parts separately
	mixed              mixedPass
}

const (
	// The radices of pass_power.cl, and the points that each of its work-items holds.
	minPowerRadix, maxPowerRadix = 32, 4096
	powerPoints                  = 16

	// passGroup is the most work-items in a group. NVIDIA allows no more for a kernel.
	passGroup = 256

	// minRowBytes is the length of a tile's row below which strided passes waste most of the bandwidth.
	minRowBytes = 64

	// levelOps is the number of instructions for each point and each factor of two in the radix.
	levelOps = 10

	// localReserve is the local memory left to the driver, which may keep arguments there.
	localReserve = 256
)

// A tiling computes how many columns a device's work-groups hold.
type tiling struct {
	points, items int // in local memory, and in a group
	mobile        bool
}

func newTiling[C Complex](info *opencl.Info) tiling {
	const most = 48 << 10 // beyond this too few groups share a compute unit
	return tiling{
		points: (min(info.LocalMemory, most) - localReserve) / int(bytesOf[C](1)),
		items:  min(info.MaxGroup, info.MaxGroupDims[0], passGroup),
		mobile: opencl.Mobile(info),
	}
}

// power returns the tile of pass_power.cl, or 0 if not even one column fits.
func (t tiling) power(radix int) int {
	if !isPowerOfTwo(radix) || radix < minPowerRadix || radix > maxPowerRadix {
		return 0
	}
	columns := t.points / powerColumn(radix)
	if t.inParts(radix) {
		columns = 1
	}
	return floorPowerOfTwo(min(columns, t.items*powerPoints/radix))
}

// powerColumn returns the points of local memory that pass_power.cl takes for a column.
func powerColumn(radix int) int { return radix + radix/16 + 1 + powerPoints }

// inParts reports whether local memory holds a column's real parts, but not the whole. Mobile devices
// take two passes instead, since their kernels often allow too small a group for so long a column.
func (t tiling) inParts(radix int) bool {
	return !t.mobile && t.points < powerColumn(radix) && (powerColumn(radix)+powerPoints+1)/2 <= t.points
}

// general returns the tile of pass_any.cl, or 0 if not even one column fits.
func (t tiling) general(radix int) int {
	const enough = 2048 // points for a group; more would leave room for fewer groups
	return floorPowerOfTwo(min(t.points/(2*(radix|1)), t.items, max(enough/radix, 8)))
}

func floorPowerOfTwo(n int) int { return 1 << bits.Len(uint(n)) >> 1 }

// radices splits a smooth axis into the fewest passes, as evenly as it can.
func (t tiling) radices(a axis, minTile int) []int {
	if a.inner == 1 && max(t.power(a.n), t.general(a.n)) > 0 {
		return []int{a.n}
	}
	fits := func(radix int) bool {
		return max(t.power(radix), t.general(radix)) >= minTile || radix == smallestFactor(radix)
	}
	for passes := 1; ; passes++ {
		if radices := splitEvenly(a.n, passes, fits); radices != nil {
			return radices
		}
	}
}

// splitEvenly returns n as a product of so many factors that fit, or nil.
func splitEvenly(n, factors int, fits func(int) bool) []int {
	if factors == 1 {
		if n <= maxPowerRadix && fits(n) {
			return []int{n}
		}
		return nil
	}
	const slack = 1e-9 // for the rounding of the root
	for f := max(int(math.Ceil(math.Pow(float64(n), 1/float64(factors))-slack)), 2); f < n && f <= maxPowerRadix; f++ {
		if n%f == 0 && fits(f) {
			if rest := splitEvenly(n/f, factors-1, fits); rest != nil {
				return append(rest, f)
			}
		}
	}
	return nil
}

func planPasses[C Complex](info *opencl.Info, a axis, tables *tableSet[C]) []pass {
	t := newTiling[C](info)
	var passes []pass
	done := 1
	for _, radix := range t.radices(a, minRowBytes/int(bytesOf[C](1))) {
		p := pass{
			radix: radix, columns: a.block() / radix, run: done * a.inner, inner: a.inner,
			powerTile: t.power(radix), anyTile: t.general(radix), inParts: t.inParts(radix),
		}
		done *= radix
		between := newRootTable(done)
		p.coarse, p.fine, p.shift = tables.addRounded(between.coarse), tables.addRounded(between.fine), between.shift
		p.roots = tables.addRounded(stageRoots(2, radix, radix))
		if p.powerTile > 0 {
			second := min(radix/16, 16)
			p.staged = tables.addRounded(append(stageRoots(second, 16, 16*second), stageRoots(radix/16/second, 256, radix)...))
		} else {
			p.mixed = planMixed(t, radix, p.run == 1, tables)
		}
		passes = append(passes, p)
	}
	return passes
}

// stageRoots returns root j·k of n, for j from 1 to below radix and then k below span.
func stageRoots(radix, span, n int) []complex128 {
	return mem.Cast[complex128](table[float64](radix-1, span, func(j, k int) complex128 { return root(int64((j+1)*k), int64(n)) }))
}

func launchPass[C Complex](c *dev.Call, p *pass, tables dev.View[C], dst, src operand, n int, g scaling[float64]) {
	if !c.OK() {
		return
	}
	lines := n / p.radix
	launch := func(k *opencl.Kernel, tile, group, twiddles int, more ...opencl.Arg) {
		args := []opencl.Arg{
			dst.buffer, dst.shift, src.buffer, src.shift,
			opencl.Index(lines), opencl.Index(p.columns), opencl.Index(p.run), opencl.Index(p.inner),
			realArg[C](g.sign), scalingArg[C](g),
			tables.ArgAt(twiddles), tables.ArgAt(p.coarse), tables.ArgAt(p.fine), opencl.Int(p.shift),
		}
		points := float64(tile*p.radix) / float64(group)
		each := opencl.Cost{Ops: points * levelOps * float64(bits.Len(uint(p.radix))), Bytes: 2 * points * float64(bytesOf[C](1))}
		c.CL.Launch(k, opencl.Grid1(mem.CeilDiv(lines, tile)*group, group).Costing(each), append(args, more...)...)
	}

	linesIn, linesOut := opencl.DefineBool("LINES_IN", p.columns == 1), opencl.DefineBool("LINES_OUT", p.run == 1)
	radix, twiddled := opencl.Define("RADIX", p.radix), opencl.DefineBool("TWIDDLED", p.run > p.inner)

	// A compiled kernel may allow smaller groups than its device does.
	for tile := p.powerTile; tile > 0; tile /= 2 {
		k := opencl.Build[C](c.CL, sources.power, "pass_power", radix, linesIn, linesOut, twiddled,
			opencl.Define("TILE", tile), opencl.DefineBool("IN_PARTS", p.inParts))
		if group := tile * p.radix / powerPoints; group <= k.MaxGroup {
			launch(k, tile, group, p.staged)
			return
		}
	}
	if m := &p.mixed; m.items > 0 && n/mixedUnitPoints >= c.CL.Info().ComputeUnits {
		k := opencl.Build[C](c.CL, sources.mixed, "pass_mixed", radix, linesIn, linesOut, twiddled,
			opencl.Define("TILE", p.anyTile), opencl.Define("ITEMS", m.items), opencl.Define("POINTS", m.points), opencl.Define("STAGES", m.stages))
		if group := p.anyTile * m.items; group <= k.MaxGroup {
			launch(k, p.anyTile, group, m.twiddles)
			return
		}
	}
	if p.anyTile == 0 {
		c.Unsupported("the work-groups of %s are too small for %d points", c.CL.Info().Name, p.radix)
		return
	}
	k := opencl.Build[C](c.CL, sources.general, "pass_any")
	group := k.Group(passGroup)
	tile := min(p.anyTile, group)
	launch(k, tile, group, p.roots, opencl.Int(p.radix), opencl.Int(tile), opencl.Local[C](2*tile*(p.radix|1)))
}
