package vec

import (
	"github.com/throughput/throughput/internal/dev"
	kernel "github.com/throughput/throughput/internal/kernel/vec"
	"github.com/throughput/throughput/internal/parallel"
)

func mapCPU[T Float](cpu dev.CPU, dst, x []T, f Unary) {
	grain := int64(heavyGrain)
	if f == Abs || f == ReLU {
		grain = lightGrain
	}
	job := mapJob[T]{newElementwise(cpu, dst, bypassesCache(cpu.ISA, dst, x), grain), x, f}
	parallel.For(job.workers, job.tasks, job)
}

type mapJob[T Float] struct {
	elementwise[T]
	x []T
	f Unary
}

func (j mapJob[T]) Run(_, task int) {
	j.eachBlock(task, func(block []T, at int) {
		if kernel.Map(j.isa, int(j.f), block, j.x[at:at+len(block)], j.streams(block)) != 0 {
			kernel.FinishAngles(int(j.f), block)
		}
	})
}
