package limit

import (
	"github.com/throughput/throughput/internal/kernel/peak"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/parallel"
	"github.com/throughput/throughput/internal/scratch"
)

const (
	// Each keeps one call into assembly to some tens of microseconds.
	callFlops    = 1 << 20
	callElements = 64 << 10

	// taskElements is 4 MiB: long enough to hide the hand-over between workers, and short enough
	// that they finish together.
	taskElements = 1 << 20

	// leastElements is 16 KiB for each worker: it fits the first cache and outlasts a call's set-up.
	leastElements = 4 << 10

	// lineElements keeps each worker's memory aligned, and its sink on cache lines of its own.
	lineElements = 64

	sinkElements = 16
)

type fmaJob[T float32 | float64] struct {
	isa    machine.ISA
	rounds int
	sinks  []T
}

func (j fmaJob[T]) Run(worker, _ int) {
	peak.FMA(j.isa, j.rounds, j.sinks[worker*lineElements:][:sinkElements])
}

func cpuFMA[T float32 | float64](p *Probe, workers int, isa machine.ISA) error {
	roundFlops := int(peak.Flops[T](isa))
	job := fmaJob[T]{isa, max(1, callFlops/roundFlops), scratch.Make[T](workers * lineElements)}
	return p.try(float64(workers)*float64(job.rounds*roundFlops), func(n int) error {
		parallel.For(workers, workers*n, job)
		return nil
	})
}

// A move is one of the routines that a pass over memory can use.
type move uint8

const (
	read move = iota
	update
	copyCached
	copyStreaming // skips the read of the destination that an ordinary store starts with
)

// A memoryJob cuts data into one part for each task, and goes over each part several times.
type memoryJob struct {
	isa     machine.ISA
	move    move
	part    int
	repeats int
	data    []float32
	sinks   []float32
}

func (j memoryJob) Run(worker, task int) {
	x := j.data[task*j.part:][:j.part]
	var dst []float32
	if j.move == copyCached || j.move == copyStreaming {
		x, dst = x[:j.part/2], x[j.part/2:]
	}
	sink := j.sinks[worker*lineElements:][:sinkElements]
	for range j.repeats {
		for lo := 0; lo < len(x); lo += callElements {
			hi := min(lo+callElements, len(x))
			switch j.move {
			case read:
				peak.Read(j.isa, x[lo:hi], sink)
			case update:
				peak.Update(j.isa, x[lo:hi])
			case copyCached:
				peak.Copy(j.isa, dst[lo:hi], x[lo:hi])
			case copyStreaming:
				peak.CopyStreaming(j.isa, dst[lo:hi], x[lo:hi])
			}
		}
	}
}

// cpuFar is eight times the caches, within what a machine can spare. The floor allows for
// processors with several last-level caches, of which a core reports one.
func cpuFar(workers int) int64 {
	caches := machine.Caches()
	cached := int64(caches.L3) + int64(workers)*int64(caches.L2)
	return min(max(8*cached, 256<<20, int64(workers)*(64<<20)), 4<<30, scratch.Limit()/4)
}

func cpuBandwidth(p *Probe, workers int, isa machine.ISA, ways Access, footprint int64) error {
	share := int(clamp(footprint, 4*leastElements*int64(workers), cpuFar(workers))/4) / workers
	parts := max(1, share/taskElements)
	tasks := workers * parts
	part := max(1, share/parts/lineElements) * lineElements
	job := memoryJob{
		isa:     isa,
		part:    part,
		repeats: max(1, taskElements/part),
		data:    scratch.Make[float32](tasks * part),
		sinks:   scratch.Make[float32](workers * lineElements),
	}
	for i := range job.data {
		job.data[i] = 1 // pages that were never written are all the same page of zeros
	}

	passes := func(m move) func(int) error {
		job := job
		job.move = m
		return func(n int) error {
			for range n {
				parallel.For(workers, tasks, job)
			}
			return nil
		}
	}
	bytes := 4 * float64(len(job.data)) * float64(job.repeats)
	return p.tryEach(ways, []candidate{
		{Read, bytes, passes(read)},
		{Copy, bytes, passes(copyCached)},
		{Copy, bytes, passes(copyStreaming)},
		{Update, 2 * bytes, passes(update)},
	})
}
