package rigid

import (
	"math"

	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/parallel"
)

const (
	largeBatch   = 512           // constraints that are worth sharing out, at the cost of a barrier or a launch
	trackBatches = 4096          // at most, since a long launch resets a mobile GPU
	padding      = math.MaxInt32 // in an order, a place that holds no constraint
)

// A schedule turns the bins of a colouring into batches, and says which may run at the same time.
//
// A region's colours make a track: a run of batches that one worker takes with no barrier, and with its bodies in cache.
// The even regions cannot meet, so their tracks run side by side in one stage, and the odd ones in a second. The other
// bins follow one by one.
type schedule struct {
	colouring
	order  []int32 // the constraints, batch after batch
	starts []int32 // where each batch begins in order, and where the last ends
	tracks []int32 // each track's first batch, and the number of batches
	stages []stage
}

// A stage is a range of tracks that may run at the same time.
type stage struct {
	first, end int
	split      bool // it is one large batch, for the workers to share
}

// plan does all but fill the order, which place does. Batches are padded to a multiple of lanes.
func (s *schedule) plan(call *dev.Call, workers, bodies, lanes int) bool {
	if s.colour(call, workers, bodies) {
		parallel.Between(workers, func() { s.layOut(call, lanes) })
	}
	return call.OK()
}

func (s *schedule) layOut(call *dev.Call, lanes int) {
	s.starts, s.tracks, s.stages = append(s.starts[:0], 0), append(s.tracks[:0], 0), s.stages[:0]
	for parity := range 2 {
		for region := parity; region < s.regions; region += 2 {
			for colour := range colours {
				s.addBatch(region*colours+colour, lanes)
			}
			s.endTrack()
		}
		s.endStage(false)
	}
	for bin := s.regions * colours; bin < len(s.bins); bin++ {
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
		return
	}
	for _, end := range s.starts[1:] {
		for i := int(end) - lanes; i < int(end); i++ {
			s.order[i] = padding
		}
	}
}

// addBatch, endTrack and endStage add nothing that would be empty.
func (s *schedule) addBatch(bin, lanes int) {
	if size := int(s.bins[bin]); size > 0 {
		s.bins[bin] = last(s.starts)
		s.starts = append(s.starts, s.bins[bin]+int32(mem.CeilDiv(size, lanes)*lanes))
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
