package fft

import (
	"testing"
	"time"
)

func TestThreadTunerKeepsTheFasterChoice(t *testing.T) {
	const alone, lines = 100 * time.Microsecond, 100_000
	var tuner threadTuner
	for _, shared := range []time.Duration{2 * alone, alone / 2, 3 * alone, alone / 10, alone, alone * 11 / 10} {
		var total time.Duration
		for range lines {
			workers, took := tuner.choose(8), shared
			if workers == 1 {
				took = alone
			}
			tuner.record(workers, took)
			total += took
		}
		if ideal := lines * min(alone, shared); total > ideal*11/10 {
			t.Errorf("with %v shared and %v alone, the lines took %v; the faster way takes %v", shared, alone, total, ideal)
		}
	}
}
