package hist

import (
	"math"

	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/parallel"
	"github.com/throughput/throughput/internal/scratch"
)

const (
	// taskLen is the most elements in a task. It takes tens of microseconds, and is a multiple of every number of
	// channels.
	taskLen = 48 << 10

	// grain is the number of elements, about 10 µs of work, that justifies one more worker, apart from the cost of its table.
	grain = 32 << 10

	// roundTasks is the most tasks that cannot overflow a 32-bit counter. The tables are merged after so many.
	roundTasks = (1<<32 - 1) / taskLen
)

// A counter is an entry of a worker's table: a count, or a digit of a sum of weights.
type counter interface{ uint32 | int64 }

// An accumulator adds a task's elements to a worker's private table, and merges such tables into the result.
type accumulator[C counter] interface {
	add(table []C, task int)
	merge(table []C)
}

// accumulate computes a histogram of n elements by privatisation: each worker adds its tasks to a table of its own,
// and the tables are then merged.
func accumulate[C counter, T accumulator[C]](cpu dev.CPU, n, tasks, tableLen int, t T) {
	// The tables are merged serially, and an entry costs about half of what an element does. So w workers take
	// n/w + w·tableLen/2, which is least at this w.
	most := int(math.Sqrt(2 * float64(n) / float64(tableLen)))
	workers := parallel.ManyWorkers(min(cpu.Workers, tasks, most), int64(n), grain, int64(grain+tableLen/2))
	pitch := tableLen + scratch.Align // padding against false sharing
	tables := scratch.Get[C](workers * pitch)
	defer tables.Put()
	for first := 0; first < tasks; first += roundTasks {
		scratch.Clear(tables.S)
		parallel.For(workers, min(roundTasks, tasks-first), accumulateJob[C, T]{t, tables.S, pitch, first})
		for w := range workers {
			t.merge(tables.S[w*pitch:][:tableLen])
		}
	}
}

type accumulateJob[C counter, T accumulator[C]] struct {
	accumulator  T
	tables       []C
	pitch, first int
}

func (j accumulateJob[C, T]) Run(worker, task int) {
	j.accumulator.add(j.tables[worker*j.pitch:][:j.pitch], j.first+task)
}

// piece returns part i of s, when it is cut into parts of the given size.
func piece[T Number](s []T, i, size int) []T {
	s = s[i*size:]
	return s[:min(len(s), size)]
}
