package fft

import (
	"slices"

	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/parallel"
)

// On the CPU a complex array is a slice of pairs of T, and lengths, widths and strides are in units of T.
//
// A cpuPlan transforms the axes one after another, each by a method that planner_cpu.go chooses:
//
//   - smallLines (small_cpu.go), for a short power of two;
//   - cachedLines and shortLines (lines_cpu.go), for contiguous lines that fit the L2 cache, or fill no vector;
//   - pairedLines (paired_cpu.go), for a batch of such lines that fill only half blocks;
//   - fourStep (fourstep_cpu.go), for other contiguous lines;
//   - bluestein (bluestein_cpu.go), for lengths with a large prime factor;
//   - columnAxis (columns_cpu.go) and gathered (lines_cpu.go), for strided axes.

// grain is the number of elements of T, about 10 µs of work, that justifies one more worker.
const grain = 1 << 14

// A scaling holds the factors that make a forward transform compute the scaled or the inverse one, by conjugating
// its input and output.
type scaling[T Float] struct {
	sign   T // for the imaginary parts of the input
	re, im T // for the parts of the output
}

func scalingOf[T Float](d direction) scaling[T] {
	return scaling[T]{T(d.sign), T(d.scale), T(d.sign * d.scale)}
}

// A method transforms one axis of any number of whole blocks, in place or not. Its result does not
// depend on the workers.
type method[T Float] interface {
	transform(workers int, dst, src []T, g scaling[T])
}

// A cpuPlan transforms several axes.
type cpuPlan[T Float] struct{ steps []step[T] }

type step[T Float] struct {
	method[T]
	block int
}

func newCPUPlan[T Float](isa machine.ISA, axes []axis) cpuPlan[T] {
	var p cpuPlan[T]
	for i, a := range axes {
		m := planAxis[T](isa, a)
		if g, ok := m.(*gathered[T]); ok && i == 1 && g.absorb(axes[0]) {
			p.steps = nil
		}
		p.steps = append(p.steps, step[T]{m, 2 * a.block()})
	}
	return p
}

func (p cpuPlan[T]) transform(workers int, dst, src []T, g scaling[T]) {
	if len(p.steps) == 0 { // with nothing to transform, the conjugations cancel
		copy(dst, src) // and every norm of one point is 1
		return
	}
	block := p.steps[len(p.steps)-1].block
	if len(src) == block {
		p.transformAxes(workers, dst, src, g)
		return
	}
	if b, ok := newBatch[T](workers, len(src)/block, block); ok {
		parallel.For(b.workers, b.tasks, batchJob[T]{p, b, block, dst, src, g})
		return
	}
	for i := 0; i < len(src); i += block {
		p.transformAxes(workers, dst[i:i+block], src[i:i+block], g)
	}
}

// transformAxes transforms the inner axes and then the outermost, with all the workers on each.
func (p cpuPlan[T]) transformAxes(workers int, dst, src []T, g scaling[T]) {
	last := len(p.steps) - 1
	if last > 0 {
		cpuPlan[T]{p.steps[:last]}.transform(workers, dst, src, scaling[T]{g.sign, 1, 1})
		src, g.sign = dst, 1
	}
	p.steps[last].transform(parallel.ManyWorkers(workers, int64(len(src)), grain, grain/2), dst, src, g)
}

// A batch gives each task a few whole blocks, which stay in its cache from one axis to the next.
type batch struct{ workers, tasks, blocks, blocksPerTask int }

// newBatch reports false if the blocks are so few and large that the workers should share each one.
func newBatch[T Float](workers, blocks, block int) (batch, bool) {
	const taskBytes = 32 << 10 // enough to hide a task's overhead
	b := batch{blocks: blocks, blocksPerTask: int(max(taskBytes/bytesOf[T](block), 1))}
	b.blocksPerTask -= b.blocksPerTask % min(b.blocksPerTask, 2) // pairedLines wastes half its lanes on an odd line
	b.workers = parallel.Workers(workers, int64(blocks)*int64(block), grain)
	b.tasks = (blocks + b.blocksPerTask - 1) / b.blocksPerTask
	return b, blocks >= 4*b.workers || blocks%b.workers == 0 || int64(block) < grain*int64(b.workers)/2
}

// blocksOf returns the range of blocks of a task.
func (b batch) blocksOf(task int) (lo, hi int) {
	return task * b.blocksPerTask, min((task+1)*b.blocksPerTask, b.blocks)
}

type batchJob[T Float] struct {
	plan     cpuPlan[T]
	batch    batch
	block    int
	dst, src []T
	scaling  scaling[T]
}

func (j batchJob[T]) Run(_, task int) {
	lo, hi := j.batch.blocksOf(task)
	j.plan.transformAxes(1, j.dst[lo*j.block:hi*j.block], j.src[lo*j.block:hi*j.block], j.scaling)
}

// A transformer is a cpuPlan for complex slices. Go cannot name the type of a complex type's parts,
// so the constructor picks it.
type transformer[C Complex] interface {
	transform(workers int, dst, src []C, d direction)
}

func newTransformer[C Complex](isa machine.ISA, axes []axis) transformer[C] {
	if isSingle[C]() {
		return newTypedPlan[C, float32](isa, axes)
	}
	return newTypedPlan[C, float64](isa, axes)
}

type typedPlan[C Complex, T Float] struct {
	plan    cpuPlan[T]
	batched cpuPlan[T] // for more than one block of the first step
}

func newTypedPlan[C Complex, T Float](isa machine.ISA, axes []axis) *typedPlan[C, T] {
	plan := newCPUPlan[T](isa, axes)
	p := &typedPlan[C, T]{plan, plan}
	if len(axes) > 0 && axes[0].inner == 1 && suitsPairs[T](isa, axes[0].n) {
		p.batched.steps = slices.Clone(plan.steps)
		p.batched.steps[0].method = newPairedLines[T](isa, axes[0].n)
	}
	return p
}

func (p *typedPlan[C, T]) transform(workers int, dst, src []C, d direction) {
	plan := p.plan
	if len(plan.steps) > 0 && 2*len(src) > plan.steps[0].block {
		plan = p.batched
	}
	plan.transform(workers, mem.Cast[T](dst), mem.Cast[T](src), scalingOf[T](d))
}

// onlyMethod returns the method of a plan that transforms a single line of size points in precision T, or else nil.
func onlyMethod[T Float, C Complex](t transformer[C], axes []axis, size int) method[T] {
	if p, ok := t.(*typedPlan[C, T]); ok && len(axes) == 1 && axes[0].n == size {
		return p.plan.steps[0].method
	}
	return nil
}
