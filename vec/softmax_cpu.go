package vec

import (
	"math"

	"github.com/throughput/throughput/internal/dev"
	kernel "github.com/throughput/throughput/internal/kernel/vec"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/parallel"
	"github.com/throughput/throughput/internal/scratch"
)

func softmaxCPU[T Float](cpu dev.CPU, dst, x []T, cols int) {
	job := softmaxJob[T]{newRowwise(cpu, dst, x, cols)}
	parallel.For(job.workers, job.tasks, job)
}

type softmaxJob[T Float] struct{ rowwise[T] }

func (j softmaxJob[T]) Run(_, task int) {
	var greatestThenSums [batchRows]T
	j.eachBatch(task, func(dst, x []T, rows int, pending pendingLines[T]) {
		softmaxBatch(j.isa, dst, x, greatestThenSums[:rows], j.cols, pending)
	}, func(dst, x []T, pending pendingLines[T]) { longSoftmax(j.isa, j.rowWorkers, dst, x, pending) })
}

// softmaxBatch takes short rows. perRow is room for one number for each.
func softmaxBatch[T Float](isa machine.ISA, dst, x, perRow []T, cols int, pending pendingLines[T]) {
	kernel.Reduce(isa, kernel.GreatestUnlessNaN, perRow, x, cols)
	kernel.ExpRows(isa, dst, x, perRow, cols, pending.to, pending.from)
	kernel.ScaleRows(isa, dst, perRow, cols)
}

// longSoftmax takes the exponentials of each part less that part's own greatest element, and makes up for the
// difference when it divides by the sum. So it reads x once.
func longSoftmax[T Float](isa machine.ISA, workers int, dst, x []T, pending pendingLines[T]) {
	parts := mem.CeilDiv(len(x), blockLen)
	memory := scratch.Get[T](2*parts + 1)
	defer memory.Put()
	shifts, sums, spare := memory.S[:parts], memory.S[parts:2*parts], memory.S[2*parts:]
	parallel.For(workers, parts, expJob[T]{isa, dst, x, shifts, sums, pending})

	greatest, weights := reduceParts(isa, spare, shifts, Greatest), shifts
	for i, shift := range shifts {
		weights[i] = T(math.Exp(float64(shift) - float64(greatest)))
		sums[i] *= weights[i]
	}
	parallel.For(workers, parts, weighJob[T]{isa, dst, weights, reduceParts(isa, spare, sums, Sum)})
}

type expJob[T Float] struct {
	isa                  machine.ISA
	dst, x, shifts, sums []T
	pending              pendingLines[T]
}

func (j expJob[T]) Run(_, i int) {
	x, pending := part(j.x, i), j.pending.part(i)
	j.shifts[i] = kernel.ReduceRow(j.isa, kernel.Greatest, x)
	shift := [1]T{j.shifts[i]}
	if math.IsInf(float64(shift[0]), -1) { // a part that is all masked gives zeros
		shift[0] = 0
	}
	kernel.ExpRows(j.isa, part(j.dst, i), x, shift[:], len(x), pending.to, pending.from)
	j.sums[i] = shift[0]
}

type weighJob[T Float] struct {
	isa          machine.ISA
	dst, weights []T
	sum          T
}

func (j weighJob[T]) Run(_, i int) {
	dst, divisor := part(j.dst, i), [1]T{j.sum / j.weights[i]}
	kernel.ScaleRows(j.isa, dst, divisor[:], len(dst))
}
