package fft

import (
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/parallel"
)

// On the CPU a complex array is a slice of pairs of T, and lengths, widths and strides count T.

// grain is the elements of T that pay for a worker: some 20 µs of transforming.
const grain = 1 << 15

// gains are the factors by which a forward transform also serves as the scaled or the inverse one.
type gains[T Float] struct {
	sign   T // for the imaginary parts of the input
	re, im T // for the parts of the output
}

func gainsOf[T Float](d direction) gains[T] {
	return gains[T]{T(d.sign), T(d.scale), T(d.sign * d.scale)}
}

// A method transforms one axis of any number of whole blocks, in place or not. Its result does not
// depend on the workers.
type method[T Float] interface {
	transform(workers int, dst, src []T, g gains[T])
}

// A cpuPlan transforms several axes.
type cpuPlan[T Float] struct{ steps []step[T] }

type step[T Float] struct {
	method[T]
	block int
}

func newCPUPlan[T Float](isa machine.ISA, axes []axis) cpuPlan[T] {
	var p cpuPlan[T]
	for _, a := range axes {
		p.steps = append(p.steps, step[T]{planAxis[T](isa, a), 2 * a.block()})
	}
	return p
}

func (p cpuPlan[T]) transform(workers int, dst, src []T, g gains[T]) {
	if len(p.steps) == 0 { // with nothing to transform, the conjugations cancel
		for i, x := range src {
			dst[i] = x * g.re
		}
		return
	}
	block := p.steps[len(p.steps)-1].block
	if len(src) == block {
		p.together(workers, dst, src, g)
		return
	}
	if b, ok := newBatch[T](workers, len(src)/block, block); ok {
		parallel.For(b.workers, b.tasks, batchJob[T]{p, b, block, dst, src, g})
		return
	}
	for i := 0; i < len(src); i += block {
		p.together(workers, dst[i:i+block], src[i:i+block], g)
	}
}

// together runs the inner axes and then the outermost, with all the workers on each.
func (p cpuPlan[T]) together(workers int, dst, src []T, g gains[T]) {
	last := len(p.steps) - 1
	if last > 0 {
		cpuPlan[T]{p.steps[:last]}.transform(workers, dst, src, gains[T]{g.sign, 1, 1})
		src, g.sign = dst, 1
	}
	p.steps[last].transform(parallel.Workers(workers, int64(len(src)), grain), dst, src, g)
}

// A batch gives each task a few whole blocks, which stay in its cache from one axis to the next.
type batch struct{ workers, tasks, blocks, each int }

// newBatch reports false if the blocks are so few and large that the workers should share each one.
func newBatch[T Float](workers, blocks, block int) (batch, bool) {
	const taskBytes = 64 << 10 // enough to hide a task's overhead
	b := batch{blocks: blocks, each: int(max(taskBytes/bytesOf[T](block), 1))}
	b.workers = parallel.Workers(workers, int64(blocks)*int64(block), grain)
	b.tasks = (blocks + b.each - 1) / b.each
	return b, blocks >= 4*b.workers || blocks%b.workers == 0 || int64(block) < grain*int64(b.workers)/2
}

// share returns the blocks of a task.
func (b batch) share(task int) (lo, hi int) { return task * b.each, min((task+1)*b.each, b.blocks) }

type batchJob[T Float] struct {
	plan     cpuPlan[T]
	batch    batch
	block    int
	dst, src []T
	gains    gains[T]
}

func (j batchJob[T]) Run(_, task int) {
	lo, hi := j.batch.share(task)
	j.plan.together(1, j.dst[lo*j.block:hi*j.block], j.src[lo*j.block:hi*j.block], j.gains)
}

// A transformer is a cpuPlan for complex slices. Go cannot name the type of a complex type's parts,
// so the constructor picks it.
type transformer[C Complex] interface {
	transform(workers int, dst, src []C, d direction)
}

func newTransformer[C Complex](isa machine.ISA, axes []axis) transformer[C] {
	if isSingle[C]() {
		return &typedPlan[C, float32]{newCPUPlan[float32](isa, axes)}
	}
	return &typedPlan[C, float64]{newCPUPlan[float64](isa, axes)}
}

type typedPlan[C Complex, T Float] struct{ plan cpuPlan[T] }

func (p *typedPlan[C, T]) transform(workers int, dst, src []C, d direction) {
	p.plan.transform(workers, mem.Cast[T](dst), mem.Cast[T](src), gainsOf[T](d))
}

// onlyMethod returns the method of a plan of size points, if it has but one, for a single line of T.
func onlyMethod[T Float, C Complex](t transformer[C], size int) method[T] {
	if p, ok := t.(*typedPlan[C, T]); ok && len(p.plan.steps) == 1 && p.plan.steps[0].block == 2*size {
		return p.plan.steps[0].method
	}
	return nil
}
