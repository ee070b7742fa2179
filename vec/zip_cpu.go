package vec

import (
	"github.com/throughput/throughput/internal/dev"
	kernel "github.com/throughput/throughput/internal/kernel/vec"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/parallel"
	"github.com/throughput/throughput/internal/scratch"
)

func zipCPU[T Float](cpu dev.CPU, dst, x, y []T, f Binary) {
	streaming := bypassesCache(cpu.ISA, dst, x) && !mem.SameStart(dst, y)

	// A short y is repeated in advance, so that an assembly call covers many rows. Streaming stores want whole blocks.
	period, longest, repeatedLen := len(y), 256, blockLen/4
	if streaming {
		longest, repeatedLen = blockLen, blockLen
	}
	if period > 1 && period <= longest && len(x) >= 8*period {
		repeated := scratch.Get[T](min(repeatedLen, len(x)/2) + period)
		defer repeated.Put()
		for n := copy(repeated.S, y); n < len(repeated.S); n *= 2 {
			copy(repeated.S[n:], repeated.S[:n])
		}
		y = repeated.S
	}
	grain := int64(lightGrain)
	if f == Div || f == Hypot {
		grain = heavyGrain
	}
	job := zipJob[T]{newElementwise(cpu, dst, streaming, grain), x, y, period, f}
	parallel.For(job.workers, job.tasks, job)
}

type zipJob[T Float] struct {
	elementwise[T]
	x, y   []T
	period int // y repeats after so many elements, and may hold more than that
	f      Binary
}

func (j zipJob[T]) Run(_, task int) {
	j.eachBlock(task, func(block []T, at int) {
		x := j.x[at : at+len(block)]
		if j.period == 1 {
			kernel.Zip(j.isa, int(j.f), block, x, j.y, j.streams(block))
			return
		}
		for phase := at; len(x) > 0; {
			if phase >= j.period {
				phase %= j.period
			}
			n := min(len(x), len(j.y)-phase)
			if head := toLineEnd(block); j.streaming && head > 0 {
				n = min(n, head)
			}
			kernel.Zip(j.isa, int(j.f), block, x[:n], j.y[phase:phase+n], j.streams(block))
			block, x, phase = block[n:], x[n:], phase+n
		}
	})
}
