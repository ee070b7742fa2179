package timing

import (
	"errors"
	"math"
	"testing"
	"time"
)

func TestWarmUpOutlastsASlowStart(t *testing.T) {
	slowRuns := 0
	s := Sampler{warm: longestWarm, Side: func(n int) (time.Duration, error) {
		if slowRuns > 0 {
			slowRuns--
			n *= 3
		}
		return time.Duration(n) * time.Microsecond, nil
	}}
	err := s.calibrate(3 * time.Millisecond)
	slowRuns = 4
	if err := errors.Join(err, s.sample()); err != nil || math.Abs(s.Seconds[0]-1e-6) > 1e-12 {
		t.Errorf("got %v s, %v; want a microsecond", s.Seconds, err)
	}
}

func TestCoarseClockGivesNoZero(t *testing.T) {
	seconds, err := Typical(0, func(n int) (time.Duration, error) {
		return (time.Duration(n) * time.Microsecond).Truncate(time.Millisecond), nil
	})
	if err != nil || seconds < 0.5e-6 || seconds > 1e-6 {
		t.Errorf("got %v s, %v; want about a microsecond", seconds, err)
	}
}

func TestMedians(t *testing.T) {
	if odd, even, ratio := Median([]float64{9, 1, 2}), Median([]float64{9, 1, 2, 4}), Ratio([]float64{2, 40, 9}, []float64{1, 10, 3}); odd != 2 || even != 3 || ratio != 3 {
		t.Errorf("got %v, %v and %v", odd, even, ratio)
	}
}

func TestAShortBudgetOutlastsFourSlowCalls(t *testing.T) {
	calls := 0
	seconds, err := Typical(0, func(n int) (time.Duration, error) {
		if calls++; calls >= 2 && calls < 6 {
			return time.Duration(n) * 100 * time.Millisecond, nil
		}
		return time.Duration(n) * 6 * time.Millisecond, nil
	})
	if err != nil || seconds != 0.006 {
		t.Errorf("got %v s, %v; want 6 ms", seconds, err)
	}
}
