package hist

import (
	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/parallel"
	"github.com/throughput/throughput/internal/scratch"
)

const (
	// taskLen is the most elements in a task: tens of microseconds, and whole pixels of any size.
	taskLen = 48 << 10

	// grain is the elements that pay for one more worker, beside those that pay for its table.
	grain = 128 << 10

	// roundTasks is the tasks that 32-bit counters can take before they must be emptied.
	roundTasks = (1<<32 - 1) / taskLen
)

// A counter is an entry of a worker's table: a count, or a digit of a sum of weights.
type counter interface{ uint32 | int64 }

// A tallier adds tasks to private tables, and those to the result.
type tallier[C counter] interface {
	add(table []C, task int)
	merge(table []C)
}

// tally runs tasks over n elements in all, giving each worker a table of its own.
func tally[C counter, T tallier[C]](cpu dev.CPU, n, tasks, tableLen int, t T) {
	workers := min(tasks, parallel.Workers(cpu.Workers, int64(n), int64(grain+2*tableLen)))
	pitch := tableLen + scratch.Align // keeps workers off one another's cache lines
	tables := scratch.Get[C](workers * pitch)
	defer tables.Put()
	for first := 0; first < tasks; first += roundTasks {
		scratch.Clear(tables.S)
		parallel.For(workers, min(roundTasks, tasks-first), tallyJob[C, T]{t, tables.S, pitch, first})
		for w := range workers {
			t.merge(tables.S[w*pitch:][:tableLen])
		}
	}
}

type tallyJob[C counter, T tallier[C]] struct {
	tallier      T
	tables       []C
	pitch, first int
}

func (j tallyJob[C, T]) Run(worker, task int) {
	j.tallier.add(j.tables[worker*j.pitch:][:j.pitch], j.first+task)
}

// piece returns part i of s, when it is cut into parts of the given size.
func piece[T Number](s []T, i, size int) []T {
	s = s[i*size:]
	return s[:min(len(s), size)]
}
