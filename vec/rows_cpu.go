package vec

import (
	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/parallel"
)

// Softmax and LayerNorm make three passes over each row. Short rows go through them in batches that stay in the L1
// cache. A row longer than a block goes through them in parts, and several workers may share it.

const (
	batchBytes = 8 << 10 // of input; enough rows to hide the latency of their sums
	batchRows  = 64      // at most
)

// A rowwise is the part of a job that cuts its rows into tasks.
type rowwise[T Float] struct {
	isa            machine.ISA
	workers, tasks int
	rowWorkers     int // for each long row
	dst, x         []T
	cols           int
}

func newRowwise[T Float](cpu dev.CPU, dst, x []T, cols int) rowwise[T] {
	r := rowwise[T]{isa: cpu.ISA, rowWorkers: 1, dst: dst, x: x, cols: cols}
	rows := len(x) / cols
	r.workers, r.tasks = divide(cpu, len(x), rows, heavyGrain)
	if sharing := parallel.Workers(cpu.Workers, int64(cols), lightGrain); sharing*mem.CeilDiv(rows, r.workers) > rows {
		r.workers, r.tasks, r.rowWorkers = 1, 1, sharing
	}
	return r
}

// eachBatch calls short for the batches of a task, or long for each of its rows.
func (r *rowwise[T]) eachBatch(task int, short func(dst, x []T, rows int, pending pendingLines[T]), long func(dst, x []T, pending pendingLines[T])) {
	lo, hi := parallel.Split(len(r.x)/r.cols, r.tasks, task, 1)
	size := mem.SizeOf[T]()
	batch := min(max(batchBytes/size/r.cols, 1), batchRows)
	streaming := bypassesCache(r.isa, r.dst, r.x) && r.rowWorkers == 1 && r.cols <= machine.Caches().L2/4/size
	w := newWriter(r.isa, r.dst[lo*r.cols:hi*r.cols], streaming, batch*r.cols)
	for ; lo < hi; lo += batch {
		rows := min(batch, hi-lo)
		dst, pending := w.next(rows * r.cols)
		if x := r.x[lo*r.cols:][:rows*r.cols]; r.cols > blockLen {
			long(dst, x, pending)
		} else {
			short(dst, x, rows, pending)
		}
	}
	w.finish()
}

// reduceParts returns the reduction of the results for the parts of a row. It uses spare[0].
func reduceParts[T Float](isa machine.ISA, spare, partials []T, f Reduction) T {
	reduceCPU(dev.CPU{Workers: 1, ISA: isa}, spare[:1], partials, f)
	return spare[0]
}
