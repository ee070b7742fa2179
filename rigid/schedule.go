package rigid

import (
	"math"
	"math/bits"
	"slices"

	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/scratch"
)

const (
	colours      = 64            // the bits of a mask; 32 leave a pile a third more residual than the plain loop, and 16 twice
	regionSize   = 2048          // the fewest constraints for each region, so that its batches fill a few vectors
	maxRegions   = 256           // enough for a GPU's cores
	largeBatch   = 512           // constraints that are worth sharing out, at the cost of a barrier or a launch
	trackBatches = 4096          // at most, since a long launch resets a mobile GPU
	padding      = math.MaxInt32 // in an order, a place that holds no constraint
)

// A schedule puts constraints into batches, within which no two share a body that can move.
//
// Each constraint takes the next free colour after the last that its bodies took, round and round a cycle. The sweeps
// then meet a body's constraints in the user's order, and converge nearly as the plain loop does, which taking the
// lowest free colour would not. Static bodies take no colours, however much they touch.
//
// The bodies are cut into regions by index, and a region owns the constraints that reach no further than the next one.
// Its colours make a track: a run of batches that one worker takes with no barrier, and with its bodies in cache. The
// even regions cannot meet, so their tracks run side by side in one stage, and the odd ones in a second. Constraints
// that reach further follow, colour by colour. Last come those of a body that has used up every colour.
type schedule struct {
	ends   []ends  // the input
	order  []int32 // the constraints, batch after batch
	starts []int32 // where each batch begins in order, and where the last ends
	tracks []int32 // each track's first batch, and the number of batches
	stages []stage

	tickets  []ticket
	bins     []int32   // of each region and colour: its size, and then its start
	palettes []palette // of each body
}

// ends are the bodies of a constraint. The number of bodies stands for any static one.
type ends struct{ a, b int32 }

// A stage is a range of tracks that may run at the same time.
type stage struct {
	first, end int
	split      bool // it is one large batch, for the workers to share
}

// A ticket is a constraint's bin, and its rank there.
type ticket struct{ bin, rank int32 }

// A palette is the colours that a body has taken.
type palette struct {
	taken  uint64
	turn   uint32 // of its next constraint: a colour, plus colours for each time round
	queued int32  // its next batch beyond the colours
}

// plan does all but fill the order, which place does. Batches are padded to a multiple of lanes.
func (s *schedule) plan(call *dev.Call, bodies, lanes int) bool {
	resize(call, &s.tickets, len(s.ends))
	if !resize(call, &s.palettes, bodies+1) {
		return false
	}
	regions := min(1<<bits.Len(uint(len(s.ends)/(2*regionSize))), maxRegions)
	s.colour(bodies, regions)

	s.starts, s.tracks, s.stages = append(s.starts[:0], 0), append(s.tracks[:0], 0), s.stages[:0]
	for parity := range 2 {
		for region := parity; region < regions; region += 2 {
			for colour := range colours {
				s.addBatch(region*colours+colour, lanes)
			}
			s.endTrack()
		}
		s.endStage(false)
	}
	for bin := regions * colours; bin < len(s.bins); bin++ {
		large := s.bins[bin] >= largeBatch
		if large || bin%trackBatches == 0 {
			s.endStage(false)
		}
		s.addBatch(bin, lanes)
		if large {
			s.endStage(true)
		}
	}
	s.endStage(false)

	if !resize(call, &s.order, int(last(s.starts))) {
		return false
	}
	for _, end := range s.starts[1:] {
		for i := int(end) - lanes; i < int(end); i++ {
			s.order[i] = padding
		}
	}
	return true
}

// colour gives every constraint its ticket. The bins after those of the regions are for the far-reaching constraints.
func (s *schedule) colour(bodies, regions int) {
	s.bins = slices.Grow(s.bins[:0], (regions+1)*colours)[:(regions+1)*colours]
	clear(s.bins)
	scratch.Clear(s.palettes)
	palettes, tickets, bins := s.palettes, s.tickets[:len(s.ends)], s.bins
	perBody, static := uint64(regions)<<32/uint64(bodies+1), &palettes[bodies]
	for i, e := range s.ends {
		a, b := &palettes[e.a], &palettes[e.b]
		free, turn := ^(a.taken | b.taken), max(a.turn, b.turn)
		if free>>(turn%colours)&1 == 0 {
			turn += uint32(bits.TrailingZeros64(bits.RotateLeft64(free, -int(turn%colours))))
		}
		colour := turn % colours
		region, far := uint64(min(e.a, e.b))*perBody>>32, max(e.a, e.b)
		if uint64(far)*perBody>>32 > region+1 && int(far) != bodies {
			region = uint64(regions)
		}
		bin := int32(region)*colours + int32(colour)
		if free == 0 {
			bin = s.overflow(a, b, regions)
			bins = s.bins
		}
		a.taken, a.turn = a.taken|1<<colour, turn+1
		b.taken, b.turn = b.taken|1<<colour, turn+1
		*static = palette{}
		tickets[i] = ticket{bin, bins[bin]}
		bins[bin]++
	}
}

// overflow returns the bin of a constraint that no colour is left for.
func (s *schedule) overflow(a, b *palette, regions int) int32 {
	batch := max(a.queued, b.queued)
	a.queued, b.queued = batch+1, batch+1
	bin := int32(regions+1)*colours + batch
	if int(bin) == len(s.bins) {
		s.bins = append(s.bins, 0)
	}
	return bin
}

// addBatch, endTrack and endStage add nothing that would be empty.
func (s *schedule) addBatch(bin, lanes int) {
	if size := int(s.bins[bin]); size > 0 {
		s.bins[bin] = last(s.starts)
		s.starts = append(s.starts, s.bins[bin]+int32(dev.CeilDiv(size, lanes)*lanes))
	}
}

func (s *schedule) endTrack() {
	if batches := int32(len(s.starts) - 1); batches > last(s.tracks) {
		s.tracks = append(s.tracks, batches)
	}
}

func (s *schedule) endStage(split bool) {
	s.endTrack()
	next := stage{0, len(s.tracks) - 1, split}
	if len(s.stages) > 0 {
		next.first = last(s.stages).end
	}
	if next.end > next.first {
		s.stages = append(s.stages, next)
	}
}

func last[T any](s []T) T { return s[len(s)-1] }

// place enters the constraints from first to end in the order.
func (s *schedule) place(first, end int) {
	order, bins := s.order, s.bins
	for i, t := range s.tickets[first:end] {
		order[bins[t.bin]+t.rank] = int32(first + i)
	}
}

// stage returns the stage that a sweep meets after i others.
func (s *schedule) stage(i int, backward bool) stage {
	if backward {
		i = len(s.stages) - 1 - i
	}
	return s.stages[i]
}

// span returns the part of the order that a track covers.
func (s *schedule) span(track int) (first, end int) {
	return int(s.starts[s.tracks[track]]), int(s.starts[s.tracks[track+1]])
}
