package montecarlo

import (
	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/kernel/montecarlo/walk"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/parallel"
	"github.com/throughput/throughput/internal/scratch"
)

// The naive and CPU backends take 64 paths at a time. They generate the normal numbers once, for the whole book, and
// simulate the paths for each option and scenario. They differ only in how they do those two things. The division
// into tasks depends only on the work, and their sums are merged in order, so the result does not depend on the
// workers.

const (
	taskWork = 32 << 10 // steps of one path: some 50 µs

	// A round has enough tasks to balance many workers, unless their sums would exceed roundSums.
	roundTasks = 1024
	roundSums  = 64 << 10
	fewTasks   = 64
)

func (p *pricing[T]) roundOnHost(call *dev.Call, open []entry, first, paths int64) int64 {
	job := hostJob[T]{pricing: *p, naive: call.Kind == dev.Naive, isa: call.CPU.ISA, open: open, first: first}
	job.taskPaths = max(taskWork/width/p.work(open), 1) * width
	job.paths = min(paths, job.taskPaths*int64(min(max(roundSums/len(open), fewTasks), roundTasks)))
	tasks := int((job.paths + job.taskPaths - 1) / job.taskPaths)
	workers := min(call.CPU.Workers, tasks)
	for i := range open {
		job.steps = max(job.steps, open[i].Steps)
		job.tilted = job.tilted || open[i].tilted()
	}

	sums, workspace := scratch.Get[moments](tasks*len(open)), scratch.Get[T](workers*job.workspaceLen())
	defer sums.Put()
	defer workspace.Put()
	job.sums, job.workspace = sums.S, workspace.S
	parallel.For(workers, tasks, job)
	call.Fail(p.ctx.Err())
	for i := 0; i < len(sums.S) && call.OK(); i++ {
		open[i%len(open)].sums.join(&sums.S[i])
	}
	return job.paths
}

type hostJob[T Float] struct {
	pricing[T]
	naive  bool
	isa    machine.ISA
	open   []entry
	steps  int  // of the longest path
	tilted bool // some contract uses importance sampling

	first, paths, taskPaths int64

	sums      []moments // for each task and entry
	workspace []T
}

// normalsLen is the size of a block's normal numbers, which come four steps at a time.
func (j *hostJob[T]) normalsLen() int { return (j.steps + 3) &^ 3 * width }

func (j *hostJob[T]) shiftedLen() int {
	if j.tilted {
		return j.steps * width
	}
	return 0
}

func (j *hostJob[T]) workspaceLen() int {
	n := j.normalsLen() + j.shiftedLen()
	if j.payoff != nil {
		n += (j.steps + 2) * width // the prices, today's too, and the payoffs
	}
	return n
}

// A block is up to 64 paths under simulation.
type block[T Float] struct {
	len     int
	normals []T // step by step on the CPU, and path by path on the naive backend
	prices  []T // for a payoff of the user's
	endings [width]pathSummary

	// For importance sampling: each path's two words that choose its component, and the result for one contract.
	choices [2][width]uint32
	shifted []T // laid out like normals
	weights [width]float64
}

func (j hostJob[T]) Run(worker, task int) {
	sums := j.sums[task*len(j.open):][:len(j.open)]
	clear(sums)
	workspace := j.workspace[worker*j.workspaceLen():][:j.workspaceLen()]
	b := block[T]{normals: workspace[:j.normalsLen()], shifted: workspace[j.normalsLen():][:j.shiftedLen()], prices: workspace[j.normalsLen()+j.shiftedLen():]}
	words := scratch.Get[uint32](runGroups * groupWords)
	defer words.Put()

	end := min(int64(task+1)*j.taskPaths, j.paths)
	for start := int64(task) * j.taskPaths; start < end; start += width {
		if j.ctx.Err() != nil {
			return
		}
		b.len = int(min(width, end-start))
		if first := uint64(j.first + start); j.naive {
			normalsNaive(&b, j.steps, j.Seed, first)
			if j.tilted {
				choicesNaive(&b, j.Seed, first)
			}
		} else {
			if j.tilted {
				choicesCPU(j.isa, &b, words.S, j.Seed, first)
			}
			normalsCPU(j.isa, b.normals[:mem.CeilDiv(j.steps, perBlock[T]())*perBlock[T]()*width], words.S, j.Seed, first)
		}
		for i := range j.open {
			if i > 0 && j.ctx.Err() != nil {
				return
			}
			j.sample(&sums[i], &j.open[i].contract, &b)
		}
	}
}

// sample values the block's paths for one contract, and adds them to sums.
func (j *hostJob[T]) sample(sums *moments, c *contract, b *block[T]) {
	var samples [quantities][width]float64
	all := c.scenarios()
	scenarios, mirrors := j.walks()
	for _, mirror := range []float64{1, -1}[:mirrors] {
		normals := b.normals
		if c.tilted() {
			if j.naive {
				tiltNaive(b, &c.mixture, mirror, j.steps)
			} else {
				tiltCPU(j.isa, b, &c.mixture, mirror)
			}
			normals, mirror = b.shifted, 1
		}
		for which, s := range all[:scenarios] {
			p := parameters[T](c, s, mirror)
			if j.naive {
				walkNaive(b, normals, c, &p, j.steps, s.spot)
			} else {
				walkCPU(j.isa, b, normals, c, &p, s.spot)
			}
			var paid []T
			if c.mode == walk.Record {
				paid = j.ownPayoffs(b)
			}
			quantity, factor := shares(&all, which)
			factor /= float64(mirrors)
			for i, e := range b.endings[:b.len] {
				var worth, check float64
				if paid != nil {
					worth, check = c.discount*float64(paid[i]), c.discount*s.spot*e.last
				} else {
					worth, check = c.payoff(s.spot, e)
				}
				weight := factor
				if c.tilted() {
					weight *= b.weights[i]
				}
				samples[quantity][i] += weight * worth
				if which == asGiven && j.Control {
					samples[control][i] += weight * check
				}
			}
		}
	}
	more := j.momentsOf(&samples, b.len)
	sums.join(&more)
}

func (j *hostJob[T]) ownPayoffs(b *block[T]) []T {
	prices := (j.steps + 1) * width
	paid := b.prices[prices:][:b.len:b.len]
	clear(paid)
	j.payoff(paid, Paths[T]{b.prices[:prices:prices], b.len})
	return paid
}

// momentsOf returns the moments of the first n samples. It sums their distances from the first sample, which is near
// enough the mean that few digits cancel, and makes the sums of equal samples exact.
func (s *Config) momentsOf(samples *[quantities][width]float64, n int) (m moments) {
	m.count = int64(n)
	for q, wanted := range [quantities]bool{true, s.Control, s.Greeks, s.Greeks} {
		if !wanted {
			continue
		}
		var sum, squares float64
		for _, x := range samples[q][:n] {
			x -= samples[q][0]
			sum += x
			squares += x * x
		}
		shift := sum / float64(n)
		m.means[q], m.squares[q] = samples[q][0]+shift, squares-sum*shift
	}
	if s.Control {
		for i := range n {
			m.cross += (samples[value][i] - m.means[value]) * (samples[control][i] - m.means[control])
		}
	}
	return m
}
