package montecarlo

import (
	"fmt"
	"slices"

	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/mpi"
)

// Ranks divide the very rounds that one process would run, and all of them record every round's sums in order. So their
// results have that process's bits. The unit of work is one option in one round, which keeps many ranks busy on a large
// book even if it has few rounds.

const (
	roundsPerRank = 8        // between two exchanges, which also bounds the wait for a cancellation
	exchangedSums = 64 << 10 // the most in one exchange, unless the book is larger
)

// sharedRounds are rounds that the ranks have run, and that are yet to be recorded.
type sharedRounds struct {
	world *mpi.World
	paths []int64

	// One of these has the sums of each round and entry.
	sums      []moments
	scrambled []scrambledSums
}

// compareRanks checks that every rank has the same job.
func (p *pricing[T]) compareRanks(handle *dev.Handle, results []Result) error {
	var book digest
	for i := range results {
		book.mix(results[i].State.Job)
	}
	return p.shared.world.Compare(p.op, nil, mpi.SameArithmetic(handle), mpi.Same("the number of options", len(results)),
		mpi.Same("Seed", p.Seed), mpi.Same("Paths", p.Paths), mpi.Same("FirstPath", p.FirstPath), mpi.Same("TargetError", p.TargetError),
		mpi.Same("the digest of the options, the precision and the variates", book))
}

// ownEntries returns the entries that this rank takes, given the work of each, that before them, and all of it.
// Each rank takes one range of the work, in order.
func (s *sharedRounds) ownEntries(open []entry, work func(i int) float64, before, total float64) (lo, hi int) {
	ranks := s.world.Size()
	for i := range open {
		if middle := (before + work(i)/2) / total; min(int(middle*float64(ranks)), ranks-1) == s.world.Rank() {
			if hi == 0 {
				lo = i
			}
			hi = i + 1
		}
		before += work(i)
	}
	return lo, hi
}

// fitSharedRules has each rank fit some of the rules.
func (p *pricing[T]) fitSharedRules(cpu dev.CPU, open []entry) error {
	var own []T
	if lo, hi := p.shared.ownEntries(open, func(i int) float64 { return float64(open[i].ruleLen()) }, 0, float64(len(p.rules))); lo < hi {
		p.fitRules(cpu, open[lo:hi])
		own = p.rules[open[lo].rule : open[hi-1].rule+open[hi-1].ruleLen()]
	}
	all, err := mpi.AllGather(p.shared.world, p.op, own, nil)
	copy(p.rules, slices.Concat(all...))
	return err
}

// sharedRound is round for several ranks.
func (p *pricing[T]) sharedRound(handle *dev.Handle, open []entry, first, paths int64) (int64, error) {
	s := p.shared
	if len(s.paths) == 0 {
		if err := p.runRounds(handle, open, first, paths); err != nil {
			return 0, err
		}
	}
	if p.Sobol {
		s.scrambled = s.scrambled[copy(p.scrambled[:len(open)], s.scrambled):]
	} else {
		for i := range open {
			open[i].sums = s.sums[i]
		}
		s.sums = s.sums[len(open):]
	}
	paths, s.paths = s.paths[0], s.paths[1:]
	return paths, nil
}

// runRounds runs this rank's part of the next rounds, which take at most so many paths, and fetches the others' sums.
func (p *pricing[T]) runRounds(handle *dev.Handle, open []entry, first, paths int64) error {
	s := p.shared
	total, err := p.planRounds(handle, open, first, paths)
	if err := s.world.Compare(p.op, err, mpi.Setting{Name: "the number of paths in the next rounds", Value: fmt.Sprint(total, " in ", len(s.paths)),
		Advice: "give every rank the same model of device"}); err != nil {
		return err
	}
	var sums []moments
	var scrambled []scrambledSums
	bookWork, done := float64(p.work(open)), int64(0)
	for _, round := range s.paths {
		work := func(i int) float64 { return float64(round) * float64(p.work(open[i:i+1])) }
		if lo, hi := s.ownEntries(open, work, float64(done)*bookWork, float64(total)*bookWork); lo < hi && err == nil {
			if _, err = p.round(handle, open, lo, hi, first+done, paths-done); p.Sobol {
				scrambled = append(scrambled, p.scrambled[lo:hi]...)
			}
			for i := lo; i < hi && !p.Sobol; i++ {
				sums = append(sums, open[i].sums)
			}
		}
		done += round
	}
	if p.Sobol {
		all, err := mpi.AllGather(s.world, p.op, scrambled, err)
		s.scrambled = slices.Concat(all...)
		return err
	}
	all, err := mpi.AllGather(s.world, p.op, sums, err)
	s.sums = slices.Concat(all...)
	return err
}

// planRounds finds the paths of the next rounds, and returns their total.
func (p *pricing[T]) planRounds(handle *dev.Handle, open []entry, first, paths int64) (total int64, err error) {
	s, size := p.shared, int64(0)
	for most := min(roundsPerRank*s.world.Size(), max(exchangedSums/len(open), 1)); len(s.paths) < most && total < paths; total += size {
		if len(s.paths) < 2 { // only the first round and the last can be shorter than the others
			if size, err = p.round(handle, open, 0, 0, first+total, paths-total); err != nil {
				return 0, err
			}
		}
		size = min(size, paths-total)
		s.paths = append(s.paths, size)
	}
	return total, nil
}
