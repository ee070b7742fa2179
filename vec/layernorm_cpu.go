package vec

import (
	"github.com/throughput/throughput/internal/dev"
	kernel "github.com/throughput/throughput/internal/kernel/vec"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/parallel"
	"github.com/throughput/throughput/internal/scratch"
)

// This is the corrected two-pass method of Chan, Golub and LeVeque (1983): the mean, then the sums of the deviations
// from it and of their squares. A row whose squares leave the range of T goes to the scalar definition.

func layerNormCPU[T Float](cpu dev.CPU, dst, x, gain, bias []T, eps T) {
	job := layerNormJob[T]{newRowwise(cpu, dst, x, len(gain)), gain, bias, eps}
	parallel.For(job.workers, job.tasks, job)
}

// layerNormRow normalises one short row.
func layerNormRow[T Float](isa machine.ISA, dst, x, gain, bias []T, eps T) {
	var job layerNormJob[T]
	var perRow [3]T
	job.isa, job.cols, job.gain, job.bias, job.eps = isa, len(x), gain, bias, eps
	job.batch(pendingLines[T]{}, dst, x, perRow[:1], perRow[1:2], perRow[2:])
}

type layerNormJob[T Float] struct {
	rowwise[T]
	gain, bias []T
	eps        T
}

func (j layerNormJob[T]) Run(_, task int) {
	var perRow [3][batchRows]T
	j.eachBatch(task, func(dst, x []T, rows int, pending pendingLines[T]) {
		j.batch(pending, dst, x, perRow[0][:rows], perRow[1][:rows], perRow[2][:rows])
	}, j.longRow)
}

// batch normalises short rows. The last three arguments are room for one number for each.
func (j *layerNormJob[T]) batch(pending pendingLines[T], dst, x, centres, scales, shifts []T) {
	share := 1 / T(j.cols)
	kernel.Reduce(j.isa, kernel.Sum, centres, x, j.cols)
	for i := range centres {
		centres[i] *= share
	}
	sums, squares := shifts, scales
	kernel.Deviations(j.isa, sums, squares, x, centres, j.cols, pending.to, pending.from)

	done := 0
	normalizeUpTo := func(end int) {
		kernel.Normalize(j.isa, dst[done*j.cols:], x[done*j.cols:], j.gain, j.bias, centres[done:end], scales[done:], shifts[done:])
	}
	for i := range centres {
		var ok bool
		if scales[i], shifts[i], ok = kernel.Standardize(sums[i], squares[i], share, j.eps); !ok {
			normalizeUpTo(i)
			kernel.NormalizeRow(dst[i*j.cols:], x[i*j.cols:][:j.cols], j.gain, j.bias, j.eps)
			done = i + 1
		}
	}
	normalizeUpTo(len(centres))
}

func (j *layerNormJob[T]) longRow(dst, x []T, pending pendingLines[T]) {
	parts, share := mem.CeilDiv(len(x), blockLen), 1/T(len(x))
	memory := scratch.Get[T](2*parts + 1)
	defer memory.Put()
	sums, squares, spare := memory.S[:parts], memory.S[parts:2*parts], memory.S[2*parts:]
	reduceCPU(dev.CPU{Workers: j.rowWorkers, ISA: j.isa}, spare, x, Sum)
	centre := spare[0] * share
	parallel.For(j.rowWorkers, parts, deviationsJob[T]{j.isa, sums, squares, x, centre, pending})
	scale, shift, ok := kernel.Standardize(reduceParts(j.isa, spare, sums, Sum), reduceParts(j.isa, spare, squares, Sum), share, j.eps)
	if !ok {
		kernel.NormalizeRow(dst, x, j.gain, j.bias, j.eps)
		return
	}
	parallel.For(j.rowWorkers, parts, normalizeJob[T]{j.isa, dst, x, j.gain, j.bias, centre, scale, shift})
}

type deviationsJob[T Float] struct {
	isa              machine.ISA
	sums, squares, x []T
	centre           T
	pending          pendingLines[T]
}

func (j deviationsJob[T]) Run(_, i int) {
	x, pending := part(j.x, i), j.pending.part(i)
	kernel.Deviations(j.isa, j.sums[i:], j.squares[i:], x, []T{j.centre}, len(x), pending.to, pending.from)
}

type normalizeJob[T Float] struct {
	isa                  machine.ISA
	dst, x, gain, bias   []T
	centre, scale, shift T
}

func (j normalizeJob[T]) Run(_, i int) {
	kernel.Normalize(j.isa, part(j.dst, i), part(j.x, i), part(j.gain, i), part(j.bias, i), []T{j.centre}, []T{j.scale}, []T{j.shift})
}
