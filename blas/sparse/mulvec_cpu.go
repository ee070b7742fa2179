package sparse

import (
	"github.com/throughput/throughput/internal/dev"
	kernel "github.com/throughput/throughput/internal/kernel/sparse"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/parallel"
	"github.com/throughput/throughput/internal/scratch"
)

// workGrain is the number of entries, about 10 µs of work, that justifies one more worker.
const workGrain = 24 << 10

// workersFor looks at GOMAXPROCS itself, as a large matrix may come with short vectors.
func workersFor(c *dev.Call, work int64) int {
	if work < 2*workGrain {
		return 1
	}
	c.RefreshWorkers()
	return parallel.Workers(c.CPU.Workers, work, workGrain)
}

// maxPlainWork is the most rows and entries for which a plain loop over the rows beats the call scope and the slices.
const maxPlainWork = 96

// shortCut multiplies by a tiny matrix without a call scope. If the arguments might be invalid, it does nothing and
// reports false.
func (f *form[T]) shortCut(on *dev.Handle, alpha T, x []T, beta T, y []T) bool {
	if _, ok := dev.ShortCall(on); !ok || f == nil || alpha == 0 {
		return false
	}
	a := f.csr
	if len(y)+len(a.Values) > maxPlainWork || len(x) != a.Cols || len(y) != a.Rows || len(x) == 0 || len(y) == 0 || !mem.Apart(x, y) {
		return false
	}
	columns, values, k := a.ColIdx, a.Values[:len(a.ColIdx)], 0
	for i, end := range a.RowPtr[1:][:len(y)] {
		var sum T
		for ; k < int(end); k++ {
			sum += values[k] * x[columns[k]]
		}
		y[i] = plusScaled(alpha*sum, beta, y[i])
	}
	return true
}

func mulVecCPU[T Float](c *dev.Call, f *cpuForm[T], alpha T, x []T, beta T, y []T) {
	for i := range f.panels {
		p := &f.panels[i]
		var partials scratch.Block[T]
		if len(p.pieces) > 0 {
			partials = scratch.Get[T](len(p.pieces))
		}
		job := mulVecJob[T]{p, c.CPU.ISA, alpha, beta, x, y, partials.S}
		parallel.For(workersFor(c, int64(len(p.values)+len(y))), len(p.blocks)-1, job)
		addPieces(p.pieces, partials.S, 1, y, 1)
		partials.Put()
		beta = 1
	}
}

type mulVecJob[T Float] struct {
	*panel[T]
	isa            machine.ISA
	alpha, beta    T
	x, y, partials []T
}

func (j mulVecJob[T]) Run(_, block int) {
	first, end := j.blocks[block], j.blocks[block+1]
	head := j.slices[first]
	steps, starts := j.steps[2*first:2*end], j.starts[head.run:]
	columns, values := j.columns[int(head.gather)*j.height:], j.values[j.firstValue(head):]
	switch head.kind {
	case direct:
		kernel.MulSlices(j.isa, j.alpha, steps, starts, columns, values, j.x, j.beta, j.y[head.where:])
	case listed:
		kernel.MulListed(j.isa, j.alpha, steps, starts, columns, values, j.x, j.beta, j.order[head.where:], j.y)
	default:
		var sums [blockRows]T
		kernel.MulSlices(j.isa, j.alpha, steps, starts, columns, values, j.x, 0, sums[:])
		j.addLanes(j.slices[first:end], sums[:])
	}
}

// addLanes finishes slices whose lanes all belong to one row, or one piece.
func (j *mulVecJob[T]) addLanes(slices []slice, sums []T) {
	for i, s := range slices {
		var total T
		for _, sum := range sums[i*j.height:][:j.height] {
			total += sum
		}
		if s.kind == partial {
			j.partials[s.where] = total
		} else {
			j.y[s.where] = plusScaled(total, j.beta, j.y[s.where])
		}
	}
}
