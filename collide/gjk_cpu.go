package collide

import (
	"math/bits"
	"sync/atomic"

	"github.com/throughput/throughput/geom"
	"github.com/throughput/throughput/internal/dev"
	kernel "github.com/throughput/throughput/internal/kernel/collide"
	"github.com/throughput/throughput/internal/kernel/collide/convex"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/parallel"
	"github.com/throughput/throughput/internal/scratch"
)

const (
	taskPairs    = 1024    // lanes idle only at a task's end, which is then a few steps in a hundred
	minWavePairs = 12      // with fewer pairs, so many lanes idle that one pair at a time is faster
	taskItems    = 1 << 14 // objects and pairs that one task checks
)

func (b batch) runCPU(call *dev.Call) {
	if len(b.pairs) > taskPairs {
		call.RefreshWorkers()
	}
	if b.seemsValid(call.CPU.Workers) || b.check(call) {
		parallel.For(call.CPU.Workers, mem.CeilDiv(len(b.pairs), taskPairs), queryJob{b})
	}
}

// seemsValid checks a large batch on many workers. If it reports false, the caller must run check, which decides and
// names the error.
func (b *batch) seemsValid(workers int) bool {
	tasks := (len(b.objects) + len(b.pairs)) / taskItems
	if workers == 1 || tasks < 2 {
		return false
	}
	block := scratch.Get[atomic.Bool](1)
	defer block.Put()
	faulty := &block.S[0]
	faulty.Store(false)
	parallel.For(workers, tasks, checkJob{*b, tasks, faulty})
	return !faulty.Load()
}

type checkJob struct {
	batch
	tasks  int
	faulty *atomic.Bool
}

func (c checkJob) Run(_, task int) {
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

type queryJob struct{ batch }

func (m queryJob) Run(_, task int) {
	first := task * taskPairs
	m.pairs, m.dst = m.pairs[first:min(first+taskPairs, len(m.pairs))], m.dst[first:]
	clear(m.dst[:len(m.pairs)]) // loads the results' memory into the cache in one stream, instead of one miss for each
	if len(m.pairs) < minWavePairs {
		for i, p := range m.pairs {
			m.alone(&m.dst[i], &m.objects[p.A], &m.objects[p.B])
		}
	} else {
		m.inWaves()
	}
}

// alone measures one pair, with the sides of its simplex in the lanes.
func (b *batch) alone(r *Result, first, second *Object) {
	var d difference
	if b.place(&d, first, second); d.a.resolution+d.b.resolution == 0 {
		s := convex.Solo{Axes: [3]geom.Vec3{d.x, d.y, d.z}, Shift: d.shift, Scale: 1 / d.size}
		if kernel.Alone(b.isa, &s, b.blocks(d.a.firstCell), b.blocks(d.b.firstCell)) == 0 {
			b.conclude(r, &d, s.Nearest)
			return
		}
	}
	b.conclude(r, &d, b.gjk(&d))
}

// A wavefront is the GJK state of convex.Width pairs, one in each SIMD lane, and which pair each lane has.
type wavefront struct {
	convex.Wave
	difference [convex.Width]difference
	pair       [convex.Width]int
}

// inWaves runs GJK on many pairs in lockstep, and gives a lane the next pair as soon as its own is done.
func (b *batch) inWaves() {
	block := scratch.Get[wavefront](1)
	defer block.Put()
	l := &block.S[0]
	l.Wave = convex.Wave{}

	var busy uint32
	for next := 0; next < len(b.pairs) || busy != 0; {
		for ; next < len(b.pairs) && ^busy != 0; next++ {
			lane := bits.TrailingZeros32(^busy)
			busy |= 1 << lane
			l.pair[lane] = next
			b.place(&l.difference[lane], &b.objects[b.pairs[next].A], &b.objects[b.pairs[next].B])
			l.start(lane)
		}
		done := busy & uint32(kernel.Step(b.isa, &l.Wave, b.cells, b.vertices))
		for busy &^= done; done != 0; done &= done - 1 {
			lane := bits.TrailingZeros32(done)
			d, nearest := &l.difference[lane], l.Nearest.Get(lane)
			if l.Steps[lane] >= convex.MaxSteps {
				nearest = b.gjk(d) // unlike a lane, the scalar loop keeps its best point so far
			}
			b.conclude(&b.dst[l.pair[lane]], d, nearest)
		}
	}
}

func (l *wavefront) start(lane int) {
	d := &l.difference[lane]
	l.Axes[0].Set(lane, d.x)
	l.Axes[1].Set(lane, d.y)
	l.Axes[2].Set(lane, d.z)
	l.Shift.Set(lane, d.shift)
	l.Scale[lane], l.Steps[lane] = 1/d.size, 0
	l.A.FirstCell[lane], l.A.Resolution[lane] = d.a.firstCell, d.a.resolution
	l.B.FirstCell[lane], l.B.Resolution[lane] = d.b.firstCell, d.b.resolution
}
