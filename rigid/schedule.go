package rigid

import (
	"math"

	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/parallel"
)

const (
	largeBatch       = 512           // constraints that justify sharing a batch among workers, at the cost of a barrier or a launch
	maxLaunchBatches = 4096          // the most batches in one launch, since a long launch resets a mobile GPU
	padding          = math.MaxInt32 // in order, marks a position that holds no constraint
)

// A schedule lays out the bins of a colouring in memory, and says which may be solved at the same time. It has three
// levels:
//
//   - A batch is a bin that is not empty, padded to whole vectors. Its constraints are independent.
//   - A sequence is consecutive batches that one worker or work-group solves in order, with their bodies in its
//     cache. Each region's batches make one sequence.
//   - A stage is a set of sequences that may run at the same time. A barrier follows each stage.
//
// Even regions share no bodies, so their sequences make the first stage, and those of the odd regions the second.
// The remaining bins follow in order, with a stage of its own for each large one.
type schedule struct {
	colouring
	order     []int32 // the constraints, batch after batch
	starts    []int32 // where each batch begins in order, and where the last ends
	sequences []int32 // each sequence's first batch, and then the number of batches
	stages    []stage
}

// A stage is a range of sequences that may run at the same time.
type stage struct {
	first, end int
	split      bool // it is one large batch, for the workers to share
}

// plan colours the constraints and lays out the batches, each padded to a multiple of lanes. The caller must then
// fill s.order by calling place.
func (s *schedule) plan(call *dev.Call, workers, bodies, lanes int) bool {
	if s.colour(call, workers, bodies) {
		parallel.Between(workers, func() { s.layOut(call, lanes, largeBatch) })
	}
	return call.OK()
}

// planInOrder is plan and place for the naive backend, which takes the constraints one by one as they come.
func (s *schedule) planInOrder(call *dev.Call) bool {
	if !resize(call, &s.order, len(s.pairs)) {
		return false
	}
	for i := range s.order {
		s.order[i] = int32(i)
	}
	s.starts, s.sequences, s.stages = append(s.starts[:0], 0, int32(len(s.order))), append(s.sequences[:0], 0), s.stages[:0]
	s.endStage(false)
	return true
}

// layOut makes the bins into batches. Those outside the regions are shared among the workers from the size shared on.
func (s *schedule) layOut(call *dev.Call, lanes int, shared int32) {
	s.starts, s.sequences, s.stages = append(s.starts[:0], 0), append(s.sequences[:0], 0), s.stages[:0]
	for parity := range 2 {
		for region := parity; region < s.regions; region += 2 {
			for colour := range numColours {
				s.addBatch(region*numColours+colour, lanes)
			}
			s.endSequence()
		}
		s.endStage(false)
	}
	for bin := s.regions * numColours; bin < len(s.bins); bin++ {
		large := s.bins[bin] >= shared
		if large || bin%maxLaunchBatches == 0 {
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

// addBatch adds a bin as the next batch. Like endSequence and endStage, it adds nothing that would be empty.
func (s *schedule) addBatch(bin, lanes int) {
	if size := int(s.bins[bin]); size > 0 {
		s.bins[bin] = last(s.starts)
		s.starts = append(s.starts, s.bins[bin]+int32(mem.CeilDiv(size, lanes)*lanes))
	}
}

func (s *schedule) endSequence() {
	if batches := int32(len(s.starts) - 1); batches > last(s.sequences) {
		s.sequences = append(s.sequences, batches)
	}
}

func (s *schedule) endStage(split bool) {
	s.endSequence()
	next := stage{0, len(s.sequences) - 1, split}
	if len(s.stages) > 0 {
		next.first = last(s.stages).end
	}
	if next.end > next.first {
		s.stages = append(s.stages, next)
	}
}

func last[T any](s []T) T { return s[len(s)-1] }

// place writes the constraints from first to end to their positions in s.order.
func (s *schedule) place(first, end int) {
	order, bins := s.order, s.bins
	for i, t := range s.positions[first:end] {
		order[bins[t.bin]+t.rank] = int32(first + i)
	}
}

// stage returns the i-th stage of a forward or backward sweep.
func (s *schedule) stage(i int, backward bool) stage {
	if backward {
		i = len(s.stages) - 1 - i
	}
	return s.stages[i]
}

// repeatable reports whether a device needs only one launch in each direction for so many passes.
func (s *schedule) repeatable(passes int) bool {
	return passes > 1 && len(s.stages) == 1 && !s.stages[0].split && passes <= maxLaunchBatches/len(s.starts)
}

// span returns the part of s.order that a sequence covers.
func (s *schedule) span(sequence int) (first, end int) {
	return int(s.starts[s.sequences[sequence]]), int(s.starts[s.sequences[sequence+1]])
}
