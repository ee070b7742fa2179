package lbm

import (
	"github.com/throughput/throughput/internal/dev"
	kernel "github.com/throughput/throughput/internal/kernel/lbm"
	"github.com/throughput/throughput/internal/kernel/lbm/d3q19"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/parallel"
	"github.com/throughput/throughput/internal/scratch"
)

// The kernel runs along rows, where neighbours lie at fixed offsets, and does not stop at solids. Just before it
// reaches a group of rows, the populations that bounce back are written into their slots, and afterwards they are read
// out again.

// taskCells is about the number of cells in a task, and the most in an assembly call. They take 20 µs from memory.
const taskCells = 2048

// A burst is the steps of one call of stepCPU, which it numbers from 0. Like the jobs, it does not embed the simulation:
// every program that uses the package would compile several wrappers of each promoted method.
type burst[T Float] struct {
	sim     *Simulation[T]
	isa     machine.ISA
	length  int
	changes []step[T] // the last one holds for the rest
}

// stepCPU takes the steps, and returns how many came before one that diverged.
func (s *Simulation[T]) stepCPU(cpu dev.CPU, steps int) int {
	distinct := steps
	if !s.half {
		distinct = int(min(max(s.ramp-s.steps, 1), int64(steps)))
	}
	changes := scratch.Get[step[T]](distinct)
	defer changes.Put()
	for n := range changes.S {
		changes.S[n] = s.stepAfter(s.steps + int64(n))
	}
	b := burst[T]{s, cpu.ISA, steps, changes.S}
	s.cpu.firstUnstable.Store(int64(steps))
	if s.halo != nil {
		b.runSlab(cpu.Workers)
	} else if t, ok := s.chooseTiling(cpu.Workers, steps); ok {
		b.runBlocked(cpu.Workers, t, 0, steps)
	} else {
		for number := range steps {
			b.runStep(cpu.Workers, number, 0, s.grid[2])
		}
	}
	s.cpu.parity ^= steps & 1
	if s.actsAfterStreaming() {
		job := completeJob[T]{s, cpu.ISA, unitAfter[T](s.steps + int64(steps)), max(4*taskCells/s.grid[0], 1)}
		parallel.For(cpu.Workers, mem.CeilDiv(s.ownPlanes()*s.grid[1], job.rowsPerTask), job)
	}
	return int(s.cpu.firstUnstable.Load())
}

func (b *burst[T]) parityOf(number int) int { return (b.sim.cpu.parity + number) & 1 }

// runStep takes the planes from first to end through one step.
func (b burst[T]) runStep(workers, number, first, end int) {
	job := stepJob[T]{b, number, first, end - first, max(taskCells/b.sim.grid[0], 1)}
	if b.sim.cpu.masked(b.parityOf(number)) {
		job.runMasked(workers)
		return
	}
	parallel.For(workers, mem.CeilDiv(job.planes*b.sim.grid[1], job.rowsPerTask), job)
}

type stepJob[T Float] struct {
	burst[T]
	number, firstPlane, planes, rowsPerTask int
}

func (j stepJob[T]) Run(worker, task int) {
	j.sim.halo.poll(worker)
	first, end := j.firstPlane*j.sim.grid[1]+task*j.rowsPerTask, (j.firstPlane+j.planes)*j.sim.grid[1]
	w := sweep[T]{burst: j.burst, ahead: j.sim.streaming(first)}
	w.updateRows(j.number, first, first+min(j.rowsPerTask, end-first))
	w.close()
}

// A completeJob runs afterStreaming for a burst's last step, which has no next one to do that.
type completeJob[T Float] struct {
	sim         *Simulation[T]
	isa         machine.ISA
	unit        T
	rowsPerTask int
}

func (j completeJob[T]) Run(_, task int) {
	first, end := j.sim.ownRows()
	first += task * j.rowsPerTask
	for end = first + min(j.rowsPerTask, end-first); first < end; {
		b := j.sim.bandFrom(j.sim.cpu.parity, first, min(first+j.sim.groupRows(), end))
		j.sim.writeLinks(j.isa, b)
		j.sim.afterStreaming(b, j.unit)
		j.sim.readLinks(j.isa, b)
		first = b.end
	}
}

// A sweep is one task's part in a burst. It must be closed.
type sweep[T Float] struct {
	burst[T]
	ahead        lookahead
	aheadOffsets *d3q19.Offsets // nil for those of the cells being updated

	number   int // of the current step
	step     *step[T]
	gathered gatherList[T]
}

func (w *sweep[T]) close() { w.gathered.memory.Put() }

// updateRows takes the rows from first to end through one step. All their neighbours have taken the step before.
func (w *sweep[T]) updateRows(number, first, end int) {
	w.number, w.step = number, &w.changes[min(number, len(w.changes)-1)]
	parity, group, bounded := w.parityOf(number), w.sim.groupRows(), w.sim.cpu.hasBoundaries()
	for ; first < end; first += group {
		last := min(first+group, end)
		for row := first; row < last; {
			b := w.sim.bandFrom(parity, row, last)
			if bounded {
				w.sim.prefetchDriven(w.isa, b)
				w.sim.writeLinks(w.isa, b)
				if number > 0 && w.sim.actsAfterStreaming() {
					w.sim.afterStreaming(b, w.step.unit())
				}
			}
			w.updateBand(b)
			row = b.end
		}
		w.updateGathered()
		for row := first; row < last && bounded; {
			b := w.sim.bandFrom(parity, row, last)
			w.sim.afterCollision(b, w.step)
			w.sim.readLinks(w.isa, b)
			row = b.end
		}
	}
}

func (w *sweep[T]) updateBand(b band) {
	if w.sim.cpu.masked(b.parity) {
		w.updateMasked(b)
		return
	}
	w.sim.eachPiece(b, taskCells, func(p piece) {
		if p.row >= kernel.Lanes[T](w.isa) {
			coming := w.coming(len(p.codes), p.at)
			w.report(w.sim.cpu.f.update(w.isa, &p, &coming, w.step.parameters[:]))
			return
		}
		for start := 0; start < len(p.codes); start += p.row {
			for x, code := range p.codes[start : start+p.row] {
				if code <= 0 {
					w.gather(p.first+start+x, code, &b.at[endsOf(x, p.row)], 0)
				}
			}
		}
	})
}

func (w *sweep[T]) coming(cells int, at *d3q19.Offsets) kernel.Coming {
	if w.aheadOffsets != nil {
		at = w.aheadOffsets
	}
	return w.ahead.take(cells, at)
}

// report notes whether some cells were stable in the current step.
func (w *sweep[T]) report(stable bool) {
	for !stable {
		first := w.sim.cpu.firstUnstable.Load()
		stable = w.sim.cpu.firstUnstable.CompareAndSwap(first, min(first, int64(w.number)))
	}
}
