package timing

import (
	"math"
	"runtime"
	"time"

	"github.com/throughput/throughput/internal/machine"
)

// Rounds is how many samples of each side make a figure. The median of so many stays within 2% of itself.
const Rounds = 15

const (
	// longCall is the length past which cold caches and sleeping threads no longer show in a
	// call's time, so that its sample needs no warm-up.
	longCall = 15 * time.Millisecond

	// slowCall is the length from which a side is too slow for more rounds than the budget allows.
	slowCall = 150 * time.Millisecond

	// Threads that wake together can land on one core, until the system spreads them a few ticks
	// later. So a warm-up goes on until the side is within warmSlack of its best, or for longestWarm.
	longestWarm = 30 * time.Millisecond
	warmSlack   = 1.25
)

// A Sampler collects one side's times.
type Sampler struct {
	Side    Side
	Linger  time.Duration // how long the side's threads spin after a call
	Seconds []float64     // for one call, in each sample

	calls int           // in each sample
	best  float64       // least seconds per call so far
	warm  time.Duration // the longest warm-up
}

// A Plan says how long to sample.
type Plan struct {
	Rounds int
	Sample time.Duration // about how long a sample lasts

	// Budget, if it is not 0, ends the rounds early once they have taken so long. One is always taken.
	Budget time.Duration

	// Least is the rounds that are taken whatever the budget, unless a side's call is a slowCall.
	Least int
}

// Within returns the plan that fills about the given time with the samples of so many sides. Its nine rounds
// outnumber the four calls in which a new FFT plan tries a single worker.
func Within(budget time.Duration, sides int) Plan {
	return Plan{Rounds: Rounds, Sample: budget / time.Duration(2*Rounds*sides), Budget: max(budget, 1), Least: 9}
}

// Alternate calibrates the samplers, and then takes a sample of each in turn, round after round.
func (p Plan) Alternate(samplers ...*Sampler) error {
	runtime.GC() // so that no collection of the set-up's garbage runs beside a sample
	least := max(p.Least, 1)
	for _, s := range samplers {
		if s.warm = longestWarm; p.Budget > 0 {
			s.warm = min(s.warm, 2*p.Sample)
		}
		if err := s.calibrate(p.Sample); err != nil {
			return err
		}
		if s.best >= slowCall.Seconds() {
			least = 1
		}
	}
	start := machine.Now()
	for round := 0; round < p.Rounds && (round < least || p.Budget == 0 || machine.Since(start) < p.Budget); round++ {
		for _, s := range samplers {
			if err := s.sample(); err != nil {
				return err
			}
		}
	}
	return nil
}

// Typical returns the median seconds of one call of a side by itself, in about the given time.
func Typical(budget time.Duration, side Side) (float64, error) {
	s := Sampler{Side: side}
	if err := Within(budget, 1).Alternate(&s); err != nil {
		return 0, err
	}
	return Median(s.Seconds), nil
}

// run makes n calls, and returns their time and the seconds for each.
func (s *Sampler) run(n int) (time.Duration, float64, error) {
	elapsed, err := s.Side(n)
	return elapsed, elapsed.Seconds() / float64(n), err
}

// calibrate finds the side's best speed, and how many calls fill a sample at that speed.
func (s *Sampler) calibrate(sample time.Duration) error {
	defer time.Sleep(s.Linger)
	s.best = math.Inf(1)
	var spent time.Duration
	n := 1
	for runs := 0; runs == 0 || spent < s.warm || runs < 2 && spent < 3*s.warm; {
		elapsed, each, err := s.run(n)
		if err != nil {
			return err
		}
		if elapsed <= sample/4 {
			n *= 2
			continue
		}
		s.best = min(s.best, each)
		spent += elapsed
		runs++
	}
	s.calls = max(n, int(sample.Seconds()/s.best))
	return nil
}

// sample wakes the side's threads and fills its caches, times it, and lets its threads fall asleep.
func (s *Sampler) sample() error {
	for spent := time.Duration(0); s.best < longCall.Seconds() && spent < s.warm; {
		elapsed, each, err := s.run((s.calls + 1) / 2)
		if err != nil {
			return err
		}
		if each <= warmSlack*s.best {
			break
		}
		spent += elapsed
	}
	_, each, err := s.run(s.calls)
	s.Seconds = append(s.Seconds, each)
	time.Sleep(s.Linger)
	return err
}
