package montecarlo

import (
	"github.com/throughput/throughput/internal/dev"
	kernel "github.com/throughput/throughput/internal/kernel/montecarlo"
	"github.com/throughput/throughput/internal/kernel/montecarlo/walk"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/opencl"
)

// A launcher holds a round's kernels and tables on the device.
type launcher[T Float] struct {
	pricing[T]
	layout
	kernels map[variant]*opencl.Kernel
	units   int64
	group   int

	first             int64
	paths, slots, run int // as normals.cl describes them

	// For each contract of a batch.
	scenarios dev.View[deviceScenario[T]]
	mixtures  dev.View[deviceMixture[T]]

	// For the contract that is launched.
	models, rule dev.View[T]

	// With Sobol: the table of normal numbers, the grid that it is for, and what makes it.
	table, fit, weights dev.View[T]
	tableFor            grid
	directions, hashes  dev.View[uint32]
	places              dev.View[int32]
}

// A deviceScenario is the scenario of walk.cl.
type deviceScenario[T Float] struct {
	walk                    [walk.Parameters]T
	spot, factor, curvature T
}

// A deviceMixture is the mixture of tilt.cl, with a lane for each fixed shift.
type deviceMixture[T Float] struct {
	fields                                         [walk.ShiftFields][walk.MaxShifts]T
	fixed, components, diffusion, carry, direction T
	_                                              [3]T
}

// A deviceJob is the job of price.cl.
type deviceJob struct {
	paths, slots, run, scenarios, steps, mode, style, leadMoves, laterMoves, modelLen, localBridge int32
}

func (p *pricing[T]) newLauncher(call *dev.Call, open []entry, first int64) launcher[T] {
	l := launcher[T]{pricing: *p, kernels: map[variant]*opencl.Kernel{}, first: first, group: priceGroup}
	l.units = int64(max(call.CL.Info().ComputeUnits, 1))
	ruleLen := 0
	for i := range open {
		c := &open[i].contract
		if v := c.variant(); l.kernels[v] == nil {
			l.kernels[v] = p.buildPrice(call, v)
			l.group = l.kernels[v].Group(l.group)
		}
		l.include(c)
		ruleLen = max(ruleLen, c.ruleLen())
	}
	l.run = l.group
	scenarios, _ := p.walks()
	batchLen := min(len(open), launchedEntries)
	l.scenarios, l.mixtures = dev.Temp[deviceScenario[T]](call, batchLen*scenarios), dev.Temp[deviceMixture[T]](call, batchLen)
	l.models, l.rule = dev.Temp[T](call, scenarios*2*l.model), dev.Temp[T](call, ruleLen)
	return l
}

// setPaths sets the round's paths, which Sobol's table may make fewer.
func (l *launcher[T]) setPaths(call *dev.Call, paths int) {
	if l.paths, l.slots = paths, paths; !l.Sobol {
		return
	}
	rows := (l.dimensions + 3) &^ 3
	most := fitting[T](call.CL.Info(), unitTableBytes, rows*scramblings) // points
	for int64(l.run) > most {
		l.run, l.group = l.run/2, l.group/2
	}
	l.slots = min(mem.CeilDiv(paths, scramblings*l.run), int(most)/l.run) * l.run * scramblings
	l.paths = min(paths, l.slots)
	l.table, l.places, l.weights = dev.Temp[T](call, rows*l.slots), dev.Temp[int32](call, 2*l.dimensions), dev.Temp[T](call, 2*l.dimensions)
	l.directions, l.hashes = dev.Table(call, mem.Cast[uint32](sobolDirections()[:])), dev.Table(call, l.keys)
	l.fit = dev.Table(call, kernel.QuantileFit[T]())
}

// describe writes the scenarios and the mixtures of a batch.
func (l *launcher[T]) describe(call *dev.Call, batch []entry) {
	scenarios, mirrors := l.walks()
	var list []deviceScenario[T]
	for i := range batch {
		c := &batch[i].contract
		all := c.scenarios()
		for which := range all { // the differences must be those of the spots that the device has
			all[which].spot = float64(T(all[which].spot))
		}
		for which, s := range all[:scenarios] {
			_, factor := shares(&all, which)
			list = append(list, deviceScenario[T]{parameters[T](c, s, 1), T(s.spot), T(factor / float64(mirrors)), T(curvature(&all, which) / float64(mirrors))})
		}
	}
	dev.Write(call, l.scenarios, 0, list)
	if l.tilted {
		dev.Write(call, l.mixtures, 0, deviceMixtures[T](batch))
	}
}

// launch starts the kernel of contract i of the batch.
func (l *launcher[T]) launch(call *dev.Call, c *contract, i int, grid opencl.Grid, records opencl.Arg) {
	scenarios, _ := l.walks()
	if n := 2 * c.modelLen(); n > 0 {
		models, all := make([]T, scenarios*n), c.scenarios()
		for which, s := range all[:scenarios] {
			modelParameters(models[which*n:], &c.process, l.baskets, s, 1)
		}
		dev.Write(call, l.models, 0, models)
	}
	if c.exercisable() {
		dev.Write(call, l.rule, 0, l.ruleOf(c))
	}
	if l.Sobol && l.tableFor != c.grid {
		l.fillTable(call, &c.grid)
	}
	job := deviceJob{int32(l.paths), int32(l.slots), int32(l.run), int32(scenarios), int32(c.Steps), int32(c.mode), int32(c.Style),
		int32(c.leadMoves), int32(c.laterMoves), int32(c.modelLen()), 0}
	if c.mode == walk.LocalBridge {
		job.mode, job.localBridge = walk.Bridge, 1
	}
	call.CL.Launch(l.kernels[c.variant()], grid, pair(l.Seed), pair(uint64(l.first)), opencl.Value(job), opencl.Value(l.deviceContract(c)),
		l.scenarios.ArgAt(i*scenarios), l.mixtures.ArgAt(i), l.models.Arg(), l.rule.Arg(), l.table.Arg(), records)
}

func (l *launcher[T]) fillTable(call *dev.Call, g *grid) {
	const dimensionOps = 300
	moves := int(g.moves())
	places, weights := make([]int32, 2*moves), make([]T, 2*moves)
	planBridge(places, weights, g)
	dev.Write(call, l.places, 0, places)
	dev.Write(call, l.weights, 0, weights)
	k := buildSobol[T](call)
	call.CL.Launch(k, opencl.Grid1(l.slots, k.Group(priceGroup)).Costing(opencl.Cost{Ops: dimensionOps * float64(g.dimensions())}),
		pair(l.Seed), pair(uint64(l.first)), opencl.Int(l.paths), opencl.Int(l.slots), opencl.Int(l.run), opencl.Int(moves), opencl.Int(g.factors),
		opencl.Value([4]uint32{walk.Hash1, walk.Hash2, walk.Hash3}), opencl.Value([2]T{walk.QuantileLo, walk.QuantileHi}),
		l.directions.Arg(), l.hashes.Arg(), l.fit.Arg(), l.places.Arg(), l.weights.Arg(), l.table.Arg())
	l.tableFor = *g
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

// deviceContract returns the fields of walk.cl's contract.
func (p *pricing[T]) deviceContract(c *contract) [8]T {
	sign, control := T(c.sign), T(0)
	if c.capped {
		sign = 0
	}
	if p.Control && c.hasControl() {
		control = 1
	}
	return [8]T{sign, T(c.Strike), T(c.Rebate), T(c.discount), T(c.firstWeight), T(c.lastWeight), T(c.totalWeight), control}
}
