package collide

import (
	"math/bits"
	"sync/atomic"

	"github.com/throughput/throughput/internal/dev"
	kernel "github.com/throughput/throughput/internal/kernel/collide"
	"github.com/throughput/throughput/internal/kernel/collide/convex"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/parallel"
	"github.com/throughput/throughput/internal/scratch"
)

const (
	taskPairs = 1024    // lanes idle only as a task drains, which is then a few steps in a hundred
	wavePairs = 12      // fewer pairs leave a wave so empty that one at a time is faster
	taskItems = 1 << 14 // objects and pairs that one task checks
)

func (b batch) runCPU(call *dev.Call) {
	if len(b.pairs) > taskPairs {
		call.RefreshWorkers()
	}
	if b.seemsValid(call.CPU.Workers) || b.check(call) {
		parallel.For(call.CPU.Workers, mem.CeilDiv(len(b.pairs), taskPairs), measuring{b})
	}
}

// seemsValid checks a large batch on many workers. If it reports false, check has the last word.
func (b *batch) seemsValid(workers int) bool {
	tasks := (len(b.objects) + len(b.pairs)) / taskItems
	if workers == 1 || tasks < 2 {
		return false
	}
	room := scratch.Get[atomic.Bool](1)
	defer room.Put()
	faulty := &room.S[0]
	faulty.Store(false)
	parallel.For(workers, tasks, checking{*b, tasks, faulty})
	return !faulty.Load()
}

type checking struct {
	batch
	tasks  int
	faulty *atomic.Bool
}

func (c checking) Run(_, task int) {
	valid := true
	for i, end := parallel.Split(len(c.objects), c.tasks, task, 1); i < end; i++ {
		valid = valid && c.objects[i].valid(len(c.records))
	}
	for i, end := parallel.Split(len(c.pairs), c.tasks, task, 1); i < end; i++ {
		valid = valid && c.pairs[i].valid(len(c.objects))
	}
	if !valid {
		c.faulty.Store(true)
	}
}

type measuring struct{ batch }

func (m measuring) Run(_, task int) {
	first := task * taskPairs
	m.pairs, m.dst = m.pairs[first:min(first+taskPairs, len(m.pairs))], m.dst[first:]
	clear(m.dst[:len(m.pairs)]) // fetches the results' memory in one stream, where each would otherwise wait for its own
	if len(m.pairs) < wavePairs {
		m.oneByOne()
	} else {
		m.inWaves()
	}
}

// lanes is a wave, and what each of its lanes is working on.
type lanes struct {
	convex.Wave
	difference [convex.Width]difference
	pair       [convex.Width]int
}

// inWaves steps many pairs together, and gives a lane the next pair as soon as its own is done.
func (b *batch) inWaves() {
	room := scratch.Get[lanes](1)
	defer room.Put()
	l := &room.S[0]
	l.Wave = convex.Wave{}

	var busy uint32
	for next := 0; next < len(b.pairs) || busy != 0; {
		for ; next < len(b.pairs) && ^busy != 0; next++ {
			lane := bits.TrailingZeros32(^busy)
			busy |= 1 << lane
			l.pair[lane] = next
			b.place(&l.difference[lane], b.pairs[next])
			l.start(lane)
		}
		done := busy & uint32(kernel.Step(b.isa, &l.Wave, b.cells, b.vertices))
		for busy &^= done; done != 0; done &= done - 1 {
			lane := bits.TrailingZeros32(done)
			d, nearest := &l.difference[lane], l.Nearest.Get(lane)
			if l.Steps[lane] >= convex.MaxSteps {
				nearest = b.gjk(d) // which remembers its best point, as a lane does not
			}
			b.conclude(&b.dst[l.pair[lane]], d, nearest)
		}
	}
}

func (l *lanes) start(lane int) {
	d := &l.difference[lane]
	l.Axes[0].Set(lane, d.x)
	l.Axes[1].Set(lane, d.y)
	l.Axes[2].Set(lane, d.z)
	l.Shift.Set(lane, d.shift)
	l.Scale[lane], l.Steps[lane] = 1/d.size, 0
	l.A.FirstCell[lane], l.A.Resolution[lane] = d.a.firstCell, d.a.resolution
	l.B.FirstCell[lane], l.B.Resolution[lane] = d.b.firstCell, d.b.resolution
}
