// Package timing is the one way in which this project times code: the median of samples that are long enough for the
// clock, with the sides of a comparison taking turns.
package timing

import (
	"slices"
	"time"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/machine"
)

// A Side does its work n times and returns how long that took.
type Side func(n int) (time.Duration, error)

// Timed makes a Side of a function that does the work n times itself.
func Timed(repeat func(n int) error) Side {
	return func(n int) (time.Duration, error) {
		start := machine.Now()
		err := repeat(n)
		return machine.Since(start), err
	}
}

// Loop makes a Side of one call that has finished when it returns.
func Loop(call func() error) Side {
	return Timed(func(n int) error {
		for range n {
			if err := call(); err != nil {
				return err
			}
		}
		return nil
	})
}

// Queued makes a Side of one call that may queue on b. It waits once, after the last call.
func Queued(b *backend.Backend, call func() error) Side {
	loop := Loop(call)
	return Timed(func(n int) error {
		if _, err := loop(n); err != nil {
			return err
		}
		return b.Sync()
	})
}

// Fresh makes a Side of a call that uses up its input, as a sort does. It runs reset, untimed,
// before each call of side.
func Fresh(reset func() error, side Side) Side {
	return func(n int) (time.Duration, error) {
		var total time.Duration
		for range n {
			if err := reset(); err != nil {
				return 0, err
			}
			elapsed, err := side(1)
			if err != nil {
				return 0, err
			}
			total += elapsed
		}
		return total, nil
	}
}

// Median returns the middle of x, which must not be empty, or the mean of its two middle values.
func Median(x []float64) float64 {
	x = slices.Sorted(slices.Values(x))
	return (x[(len(x)-1)/2] + x[len(x)/2]) / 2
}

// Ratio returns the median of a[i]/b[i]. Samples of one round meet the same load, so that cancels.
func Ratio(a, b []float64) float64 {
	ratios := make([]float64, len(a))
	for i := range ratios {
		ratios[i] = a[i] / b[i]
	}
	return Median(ratios)
}
