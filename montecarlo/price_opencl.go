package montecarlo

import (
	_ "embed"
	"slices"
	"unsafe"

	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/kernel/montecarlo/walk"
	"github.com/throughput/throughput/internal/opencl"
	"github.com/throughput/throughput/internal/scratch"
)

//go:embed price.cl
var priceSource string

const (
	priceGroup = 64 // work-items, whose moments fit 8 KB of local memory in float64
	recordLen  = 10 // the numbers that a group returns

	// A round is about unitWork steps for each compute unit, tens of milliseconds on a desktop. It has enough groups
	// to keep the units full until near its end, and few enough that the host merges their records quickly.
	unitWork      = 16 << 20
	groupsPerUnit = 32
	itemPaths     = 256 // at most, so that a group's sums stay short enough for float32

	// A control variate leaves the difference of two sums of squares, which float32 resolves to this share of them.
	// It is added to the variance, so that rounding cannot give a standard error of 0.
	unresolved = 0x1p-21

	// launchedEntries is how many options are launched before their records are fetched.
	launchedEntries = 64
)

// A deviceScenario is a walk's parameters, the spot, and the factor of the value in its quantity.
type deviceScenario[T Float] struct {
	walk         [walk.Parameters]T
	spot, factor T
}

// A deviceMixture is the mixture of price.cl, with a lane for each fixed shift.
type deviceMixture[T Float] struct {
	fields                                         [walk.ShiftFields][walk.MaxShifts]T
	fixed, components, diffusion, carry, direction T
	_                                              [3]T
}

func buildPrice[T Float](call *dev.Call, mirrors int, tilted bool) *opencl.Kernel {
	style := func(name string, s Style) opencl.Option { return opencl.Define(name, int(s)) }
	return opencl.Build[T](call.CL, randomSource+priceSource, "price",
		opencl.Define("MIRRORS", mirrors), opencl.DefineBool("TILTED", tilted), opencl.Define("GROUP", priceGroup), opencl.Define("RECORD", recordLen),
		opencl.Define("SUM", walk.Sum), opencl.Define("SUM_EXP", walk.SumExp), opencl.Define("EXTREME", walk.Extreme),
		opencl.Define("WATCH", walk.Watch), opencl.Define("BRIDGE", walk.Bridge),
		style("EUROPEAN", European), style("ARITHMETIC_ASIAN", ArithmeticAsian), style("GEOMETRIC_ASIAN", GeometricAsian),
		style("DOWN_AND_IN", DownAndIn), style("UP_AND_IN", UpAndIn),
		style("FIXED_LOOKBACK", FixedLookback), style("FLOATING_LOOKBACK", FloatingLookback))
}

func (p *pricing[T]) roundOpenCL(call *dev.Call, open []entry, first, paths int64) int64 {
	scenarios, mirrors := p.walks()
	units, group := int64(max(call.CL.Info().ComputeUnits, 1)), int64(priceGroup)
	kernels := map[bool]*opencl.Kernel{}
	for i := range open {
		if tilted := open[i].tilted(); kernels[tilted] == nil {
			kernels[tilted] = buildPrice[T](call, mirrors, tilted)
			group = int64(kernels[tilted].Group(int(group)))
		}
	}

	// Whole multiples of the items give each the same number of paths.
	items := units * groupsPerUnit * group
	affordable := units * unitWork / p.work(open)
	if affordable > items {
		affordable = min(affordable/items, itemPaths) * items
	}
	paths = min(paths, max(affordable, units*group*4), 1<<30)
	paths = min(paths, max(int64(call.CL.PerLaunch(int(paths), p.pathCost(open))), units*group))
	groups := int(min(items, paths+group-1) / group)

	batchLen := min(len(open), launchedEntries)
	list, records := dev.Temp[deviceScenario[T]](call, batchLen*scenarios), dev.Temp[T](call, batchLen*groups*recordLen)
	mixtures := dev.Temp[deviceMixture[T]](call, batchLen)
	host := scratch.Get[T](batchLen * groups * recordLen)
	defer host.Put()
	for batch := range slices.Chunk(open, batchLen) {
		dev.Write(call, list, 0, p.deviceScenarios(batch))
		if kernels[true] != nil {
			dev.Write(call, mixtures, 0, deviceMixtures[T](batch))
		}
		for i := range batch {
			c := &batch[i].contract
			call.CL.Launch(kernels[c.tilted()], opencl.Grid1(groups*int(group), int(group)), pair(p.Seed), pair(uint64(first)), opencl.Int(int(paths)),
				opencl.Int(c.Steps), opencl.Int(c.mode), opencl.Int(int(c.Style)), opencl.Value(p.deviceContract(c)),
				opencl.Int(scenarios), list.ArgAt(i*scenarios), mixtures.ArgAt(i), records.ArgAt(i*groups*recordLen))
		}
		dev.Read(call, host.S[:len(batch)*groups*recordLen], records, 0)
		if call.Fail(p.ctx.Err()); !call.OK() {
			break
		}
		for i := range len(batch) * groups {
			r := host.S[i*recordLen:]
			m := moments{count: int64(r[8]), cross: float64(r[9])}
			for q := range quantities {
				m.means[q], m.squares[q] = float64(r[q]), float64(r[quantities+q])
			}
			if p.Control && unsafe.Sizeof(r[0]) == 4 {
				m.squares[value] *= 1 + unresolved
			}
			batch[i/groups].sums.join(&m)
		}
	}
	return paths
}

// pathCost returns the cost of one path of the most expensive option, since each option has a launch of its own.
func (p *pricing[T]) pathCost(open []entry) (dearest opencl.Cost) {
	const stepOps = 120
	for i := range open {
		dearest.Ops = max(dearest.Ops, stepOps*float64(p.work(open[i:i+1])))
	}
	return dearest
}

func (p *pricing[T]) deviceScenarios(batch []entry) (list []deviceScenario[T]) {
	scenarios, mirrors := p.walks()
	for i := range batch {
		c := &batch[i].contract
		all := c.scenarios()
		for which, s := range all[:scenarios] {
			_, factor := shares(&all, which)
			list = append(list, deviceScenario[T]{parameters[T](c, s, 1), T(s.spot), T(factor / float64(mirrors))})
		}
	}
	return list
}

func deviceMixtures[T Float](batch []entry) []deviceMixture[T] {
	list := make([]deviceMixture[T], len(batch))
	for i := range batch {
		m, d := &batch[i].mixture, &list[i]
		d.fixed, d.components, d.diffusion = T(m.fixed), T(m.components()), T(m.diffusion)
		d.carry, d.direction = T(m.carry()), T(m.direction)
		for k, s := range m.shifts {
			for field, v := range shiftFields[T](s) {
				d.fields[field][k] = v
			}
		}
	}
	return list
}

// deviceContract returns the fields of price.cl's contract.
func (p *pricing[T]) deviceContract(c *contract) [8]T {
	sign, control := T(c.sign), T(0)
	if c.capped {
		sign = 0
	}
	if p.Control {
		control = 1
	}
	return [8]T{sign, T(c.Strike), T(c.Rebate), T(c.discount), T(c.firstWeight), T(c.lastWeight), T(c.totalWeight), control}
}
