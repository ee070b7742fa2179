package space

import (
	"github.com/throughput/throughput/internal/dev"
	kernel "github.com/throughput/throughput/internal/kernel/collide"
	"github.com/throughput/throughput/internal/kernel/collide/contact"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/parallel"
)

const (
	taskPairs   = 384 // enough to fill a few vectors of each test when most pairs keep their manifolds
	leastTask   = 96  // for a small scene, whose workers would otherwise have too few tasks to even out
	workerTasks = 4   // that do even out
	batchSize   = 16  // pairs that are tested together: the widest vector
)

// directTests are the SIMD kernels, by the test's number.
var directTests = [...]func(machine.ISA, []float32, []contact.Query, []contact.Result){
	contact.RoundRound: kernel.RoundRound, contact.BoxRound: kernel.BoxRound, contact.BoxBox: kernel.BoxBox,
}

// lanes are a worker's pairs that wait for each test.
type lanes struct {
	queries [len(directTests)][batchSize]contact.Query
	counts  [len(directTests)]int
	results [batchSize]contact.Result
	slots   [batchSize]int32
	query   contact.Query
	wave    wave
}

func (s *Space) hasVectors() bool {
	return s.Machine.Kind == dev.Tuned && s.Machine.CPU.ISA != machine.Portable
}

// Collide brings the manifolds up to date.
func (s *Space) Collide() {
	if m := s.Machine; !s.hasVectors() {
		s.Run(kernel.Collide, s.Pairs, taskPairs)
	} else if m.OK() {
		for len(s.lanes) < m.Workers {
			s.lanes = append(s.lanes, &lanes{wave: wave{firstCell: s.cores.addTriangles()}})
		}
		size := min(max(s.Pairs/(workerTasks*m.Workers), leastTask), taskPairs)
		parallel.For(m.Workers, mem.CeilDiv(s.Pairs, size), collideJob{s, size})
	}
	s.State.Settings.Unseen = 0
}

type collideJob struct {
	*Space
	size int // of a task
}

func (j collideJob) Run(worker, task int) {
	l, state := j.lanes[worker], j.State
	for i, end := int32(task*j.size), int32(min((task+1)*j.size, j.Pairs)); i < end; i++ {
		if !state.Due(i) {
			continue
		}
		state.Ask(i, &l.query)
		switch test := l.query.Test; test {
		case contact.NoTest:
		case contact.General:
			l.wave.add(j.Space, &l.query)
		default:
			l.queries[test][l.counts[test]] = l.query
			if l.counts[test]++; l.counts[test] == batchSize {
				j.flush(l, int(test))
			}
		}
	}
	for test := range directTests {
		j.flush(l, test)
	}
	for l.wave.busy != 0 {
		l.wave.step(j.Space)
	}
}

// flush runs a test on the pairs that wait for it. Spare lanes repeat the last.
func (j collideJob) flush(l *lanes, test int) {
	isa, n := j.Machine.CPU.ISA, l.counts[test]
	slots := l.slots[:mem.CeilDiv(n, kernel.BundleLanes(isa))*kernel.BundleLanes(isa)]
	for i := range slots {
		slots[i] = int32(min(i, n-1))
	}
	directTests[test](isa, mem.Cast[float32](slots), l.queries[test][:], l.results[:])
	for i := range n {
		j.State.Conclude(&l.queries[test][i], &l.results[i], true)
	}
	l.counts[test] = 0
}
