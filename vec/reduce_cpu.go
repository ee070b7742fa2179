package vec

import (
	"github.com/throughput/throughput/internal/dev"
	kernel "github.com/throughput/throughput/internal/kernel/vec"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/parallel"
	"github.com/throughput/throughput/internal/scratch"
)

// reduceCPU reduces a long row in parts, and then the row of their results in the same way.
func reduceCPU[T Float](cpu dev.CPU, dst, x []T, f Reduction) {
	job := reduceJob[T]{isa: cpu.ISA, dst: dst, x: x, cols: len(x) / len(dst), f: f}
	if job.cols <= blockLen {
		job.run(cpu)
		return
	}
	partials := scratch.Get[T](len(dst) * mem.CeilDiv(job.cols, blockLen))
	defer partials.Put()
	job.dst = partials.S
	job.run(cpu)
	reduceCPU(cpu, dst, partials.S, f.ofParts())
}

// A reduceJob sets dst to the reductions of the rows of x or, if those are longer than a block, of their parts.
type reduceJob[T Float] struct {
	isa         machine.ISA
	dst, x      []T
	cols, tasks int
	f           Reduction
}

func (j reduceJob[T]) run(cpu dev.CPU) {
	var workers int
	workers, j.tasks = divide(cpu, len(j.x), len(j.dst), lightGrain)
	parallel.For(workers, j.tasks, j)
}

func (j reduceJob[T]) Run(_, task int) {
	lo, hi := parallel.Split(len(j.dst), j.tasks, task, 1)
	if j.cols <= blockLen {
		const lanes = 16 // the assembly takes as many short rows at once as a vector has lanes
		for rows := mem.CeilDiv(blockLen/j.cols, lanes) * lanes; lo < hi; lo += rows {
			kernel.Reduce(j.isa, int(j.f), j.dst[lo:min(lo+rows, hi)], j.x[lo*j.cols:], j.cols)
		}
		return
	}
	parts := mem.CeilDiv(j.cols, blockLen)
	for i := lo; i < hi; i++ {
		x := part(j.x[i/parts*j.cols:][:j.cols], i%parts)
		kernel.Reduce(j.isa, int(j.f), j.dst[i:i+1], x, len(x))
	}
}

// part returns block i of a long row.
func part[T Float](row []T, i int) []T {
	row = row[i*blockLen:]
	return row[:min(len(row), blockLen)]
}
