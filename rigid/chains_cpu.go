package rigid

import (
	"unsafe"

	"github.com/throughput/throughput/geom"
	kernel "github.com/throughput/throughput/internal/kernel/rigid"
	"github.com/throughput/throughput/internal/kernel/rigid/impulse"
	"github.com/throughput/throughput/internal/kernel/spmd"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/parallel"
)

const (
	blockWords     = int(unsafe.Sizeof(impulse.Block{}) / 4)
	blockTotalWord = int(unsafe.Offsetof(impulse.Block{}.Total) / 4)
	maxLanes       = 16
)

// bands lay out the chains for the host. A band is consecutive chains of one round, with one in each lane. It has a bundle
// for each link of the first, which is the longest.
type bands struct {
	list   []band
	rounds []int // each round's first band, and then the number of bands
	blocks []float32

	backward bool // the current pass takes a round's bands from the last
}

type band struct {
	first, end int32 // chains
	start      int   // its first bundle
}

func (s *stepper) layOutBands() {
	c, b, lanes, bundles := &s.chains, &s.bands, kernel.BundleLanes(s.isa()), 0
	b.list, b.rounds = b.list[:0], append(b.rounds[:0], 0)
	for i := c.trees + 1; i < len(c.rounds); i++ {
		for first := c.rounds[i-1]; first < c.rounds[i]; first += int32(lanes) {
			b.list = append(b.list, band{first, min(first+int32(lanes), c.rounds[i]), bundles})
			bundles += int(c.starts[first+1] - c.starts[first])
		}
		b.rounds = append(b.rounds, len(b.list))
	}
	spmd.Grow(&s.machine, &b.blocks, s.machine.Size("the joints", bundles, lanes, blockWords), 0)
}

// eachBand takes the chains through some phases on the host.
func (s *stepper) eachBand(what phases, last bool) {
	// A lone worker starts with the bands that it ended with, which are still in its cache.
	s.bands.backward = !s.bands.backward && s.machine.Workers == 1
	for i := 1; i < len(s.bands.rounds) && s.machine.OK(); i++ {
		round := s.bands.list[s.bands.rounds[i-1]:s.bands.rounds[i]]
		links := s.chains.starts[round[len(round)-1].end] - s.chains.starts[round[0].first]
		parallel.For(parallel.Workers(s.machine.Workers, int64(links), taskLinks), len(round), bandJob{s, round, what, last})
	}
}

type bandJob struct {
	*stepper
	round  []band
	phases phases
	last   bool // the links get their impulses after it
}

func (j bandJob) Run(worker, task int) {
	if j.bands.backward {
		task = len(j.round) - 1 - task
	}
	isa, state, b := j.isa(), j.state, j.round[task]
	lanes, starts := kernel.BundleLanes(isa), j.chains.starts[b.first:b.end+1]
	size, length := lanes*blockWords, int(starts[1]-starts[0])
	bundles := j.bands.blocks[b.start*size:][:length*size]
	var carries [maxLanes]impulse.Carry // the kernels see them as one bundle
	switch j.phases {
	case stiffenLinks:
		for i := starts[0]; i < last(starts); i++ {
			state.Stiffen(i)
		}
	case warmLinks:
		for i := range length {
			links := mem.Cast[int32](bundles[i*size:][:lanes])
			for lane := range links {
				if links[lane] = padding; lane+1 < len(starts) && starts[lane]+int32(i) < starts[lane+1] {
					links[lane] = starts[lane] + int32(i)
				}
			}
		}
		batch := impulse.Batch{Last: state.Batch.Last, Spare: j.spare(worker), Warm: state.Batch.Warm}
		kernel.WarmBlock(isa, bundles, state.Links, state.Bodies, state.Frames, state.Motions, &batch)
	case factorPhases, factorPhases | solvePhases:
		kernel.FactorBlock(isa, bundles, &carries[0], state.Bodies, state.Frames, state.Motions, state.Shifts, &state.Rules)
	}
	if j.phases&solvePhases != 0 { // the factorisation leaves the carries' values zero
		kernel.ForwardBlock(isa, bundles, &carries[0], state.Motions, &state.Round)
		clear(mem.Cast[float32](carries[:])[:3*lanes])
		kernel.BackBlock(isa, bundles, &carries[0], state.Motions, &state.Round)
	}
	for lane := 0; j.last && lane+1 < len(starts); lane++ {
		for i := range int(starts[lane+1] - starts[lane]) {
			total := bundles[i*size+blockTotalWord*lanes+lane:]
			state.Links[int(starts[lane])+i].Tie.Impulse = geom.V(total[0], total[lanes], total[2*lanes])
		}
	}
}
