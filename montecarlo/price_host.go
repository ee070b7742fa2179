package montecarlo

import (
	"github.com/throughput/throughput/internal/dev"
	vector "github.com/throughput/throughput/internal/kernel/blas"
	"github.com/throughput/throughput/internal/kernel/montecarlo/walk"
	"github.com/throughput/throughput/internal/parallel"
	"github.com/throughput/throughput/internal/scratch"
)

// The host divides a round into tasks of whole blocks. That division depends only on the work, and the tasks' sums
// are merged in order, so the result does not depend on the workers.

const (
	taskWork = 32 << 10 // steps of one path: some 50 µs

	// A round has enough tasks to balance many workers, unless their sums would exceed roundSums.
	roundTasks = 1024
	roundSums  = 64 << 10
	fewTasks   = 64

	// Sobol's sums are so many times as large. Its tasks are longer, and its rounds have fewer, by the same factor.
	sobolScale = 4
)

// roundOnHost is a round of the naive or the CPU backend, or else the payoffs of the prices that a device recorded.
func (p *pricing[T]) roundOnHost(cpu dev.CPU, open []entry, lo, hi int, first, paths int64, recorded []T) (int64, error) {
	job := hostJob[T]{pricing: *p, cpu: cpu, open: open[lo:hi], first: first, paths: paths, recorded: recorded}
	scale := 1
	if job.layout.sobol = p.Sobol; p.Sobol {
		scale = sobolScale
	}
	job.taskPaths = max(int64(taskWork*scale/width)/p.work(open), 1) * width
	if recorded == nil {
		job.paths = min(paths, job.taskPaths*int64(min(max(roundSums/len(open), fewTasks), roundTasks)/scale))
	}
	if open = job.open; len(open) == 0 {
		return job.paths, nil
	}
	tasks := int((job.paths + job.taskPaths - 1) / job.taskPaths)
	workers := min(cpu.Workers, tasks)
	for i := range open {
		job.layout.include(&open[i].contract)
	}
	job.workspaceLen = new(block[T]).carve(&job.layout, nil)
	workspace := scratch.Get[T](workers * job.workspaceLen)
	defer workspace.Put()
	job.workspace = workspace.S

	if p.Sobol {
		sums := scratch.Get[scrambledSums](tasks * len(open))
		defer sums.Put()
		job.scrambledSums = sums.S
	} else {
		sums := scratch.Get[moments](tasks * len(open))
		defer sums.Put()
		job.sums = sums.S
	}
	parallel.For(workers, tasks, job)
	if err := p.ctx.Err(); err != nil {
		return 0, err
	}
	for i := range job.sums {
		open[i%len(open)].sums.join(&job.sums[i])
	}
	for i := range job.scrambledSums {
		p.scrambled[lo+i%len(open)].join(&job.scrambledSums[i])
	}
	return job.paths, nil
}

type hostJob[T Float] struct {
	pricing[T]
	cpu      dev.CPU
	open     []entry
	layout   layout
	recorded []T // for each block and walk, its prices and a row of weights

	first, paths, taskPaths int64

	// One of these has the sums of each task and entry.
	sums          []moments
	scrambledSums []scrambledSums

	workspace    []T
	workspaceLen int // for each worker
}

func (j hostJob[T]) Run(worker, task int) {
	place := task * len(j.open)
	if j.Sobol {
		clear(j.scrambledSums[place:][:len(j.open)])
	} else {
		clear(j.sums[place:][:len(j.open)])
	}
	b := block[T]{naive: j.naive, isa: j.cpu.ISA, seed: j.Seed, keys: j.keys, baskets: j.baskets}
	b.carve(&j.layout, j.workspace[worker*j.workspaceLen:])
	defer b.borrowWords(&j.layout).Put()

	end := min(int64(task+1)*j.taskPaths, j.paths)
	for start := int64(task) * j.taskPaths; start < end; start += width {
		if j.ctx.Err() != nil {
			return
		}
		b.first, b.len = uint64(j.first+start), int(min(width, end-start))
		if j.recorded == nil {
			b.draw(&j.layout, b.first, b.len)
		}
		for i := range j.open {
			if i > 0 && j.ctx.Err() != nil {
				return
			}
			var all samples
			if j.sample(&all, &j.open[i].contract, &b); j.Sobol {
				j.scrambledSums[place+i].add(&all, j.wanted(), b.first, b.len)
			} else {
				more := j.momentsOf(&all, b.len)
				j.sums[place+i].join(&more)
			}
		}
	}
}

// sample values the block's paths for one contract.
func (j *hostJob[T]) sample(all *samples, c *contract, b *block[T]) {
	moved, rule := c.scenarios(), j.ruleOf(c)
	scenarios, mirrors := j.walks()
	for m, mirror := range []float64{1, -1}[:mirrors] {
		var normals []T
		if j.recorded == nil {
			if normals = b.normalsOn(&c.grid); c.tilted() {
				normals, mirror = b.tilt(normals, &c.mixture, mirror), 1
			}
		}
		var unmoved, worth, checks [width]float64
		for which, s := range moved[:scenarios] {
			if j.recorded == nil {
				b.walk(normals, c, rule, s, mirror)
			} else {
				j.recall(b, c, which*mirrors+m)
			}
			quantity, factor := shares(&moved, which)
			values, controls := worth[:b.len], checks[:0]
			if which == asGiven {
				if values = unmoved[:b.len]; j.Control && c.hasControl() {
					controls = checks[:b.len]
				}
			}
			j.settle(values, controls, b, c, s.spot)
			b.accumulate(&all[quantity], values, factor/float64(mirrors), c)
			b.accumulate(&all[control], controls, factor/float64(mirrors), c)
			if quantity == delta {
				for i := range values {
					values[i] -= unmoved[i]
				}
				b.accumulate(&all[gamma], values, curvature(&moved, which)/float64(mirrors), c)
			}
		}
	}
}

// settle stores the present values of the block's last walk, and of its control variates unless controls is empty.
func (j *hostJob[T]) settle(values, controls []float64, b *block[T], c *contract, spot float64) {
	switch {
	case c.mode == walk.Record:
		for i, paid := range j.ownPayoffs(b, c) {
			values[i] = c.discount * float64(paid)
		}
		for i := range controls {
			controls[i] = c.discount * float64(b.prices[c.Steps*width+i])
		}
	case c.exercisable():
		exercised(values, controls, c, j.ruleOf(c), spot, b.endings[:len(values)])
	default:
		c.payoffs(values, spot, b.endings[:len(values)])
		c.controls(controls, spot, b.endings[:len(controls)])
	}
}

// accumulate adds the paths' values to their sums, times a factor and any weights of importance sampling.
func (b *block[T]) accumulate(sums *[width]float64, values []float64, factor float64, c *contract) {
	if !c.tilted() {
		vector.Axpy(b.isa, factor, values, sums[:len(values)])
		return
	}
	for i, x := range values {
		sums[i] += factor * b.weights[i] * x
	}
}

// recall gives the block the prices and the weights that the device recorded for one of its walks.
func (j *hostJob[T]) recall(b *block[T], c *contract, walk int) {
	scenarios, mirrors := j.walks()
	n, index := c.pricesLen(), int((int64(b.first)-j.first)/width)*scenarios*mirrors+walk
	record := j.recorded[index*(n+width):][:n+width]
	b.prices = record[:n]
	for i := 0; i < b.len && c.tilted(); i++ {
		b.weights[i] = float64(record[n+i])
	}
}
