package harness

import (
	"fmt"
	"runtime"
	"slices"
	"time"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/measure/limit"
)

// ourLinger is more than this library's workers and Go's scheduler spin after a call.
const ourLinger = time.Millisecond

// A Side does its work n times and returns how long that took.
type Side func(n int) (time.Duration, error)

// Timed makes a Side of a function that does the work n times itself. Peers in C loop there, so
// that they are not charged for crossing from Go.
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

// A Pair is the same work done two ways.
type Pair struct {
	Ours, Peer Side

	// Amount is the work in one call, in the row's unit times seconds: 2.0 for two thousand
	// million operations in GFLOP/s. PeerAmount is the peer's, if that differs.
	Amount, PeerAmount float64

	// Check runs both sides from the same input and compares their results.
	Check func() error

	// Linger is how long the peer's threads spin after a call.
	Linger time.Duration
}

// BesideBandwidth returns the pair with the backend's own memory as its peer, moved in the given way
// over footprint bytes (or [limit.Far]). The pair's Amount must be in gigabytes.
func (p Pair) BesideBandwidth(e *Env, access limit.Access, footprint int64) (Pair, error) {
	probe, err := limit.Bandwidth(e.Backend, access, footprint)
	if err != nil {
		return Pair{}, err
	}
	e.Keep(probe)
	p.Peer = Timed(probe.Run)
	p.PeerAmount = probe.Amount / 1e9
	return p, nil
}

// An outcome holds the medians over the pairs of samples. Times are seconds per call.
type outcome struct {
	ours, peer, ratio float64
	busy              bool // threads had to wait for cores
}

// measure checks the pair, then times its sides in turn.
func (p Pair) measure(pairs int, sample time.Duration, threads int) (outcome, error) {
	if err := p.Check(); err != nil {
		return outcome{}, fmt.Errorf("checking the results: %w", err)
	}
	runtime.GC() // so that no collection of the set-up's garbage runs beside a sample

	ours := sampler{side: p.Ours}
	peer := sampler{side: p.Peer}
	if threads != 1 {
		ours.linger = ourLinger
		peer.linger = max(p.Linger, ourLinger)
	}
	samplers := []*sampler{&peer, &ours}
	for _, s := range samplers {
		if err := s.calibrate(sample); err != nil {
			return outcome{}, err
		}
	}
	ratios := make([]float64, pairs)
	start, waited := machine.Now(), coreWait()
	for i := range ratios {
		for _, s := range samplers {
			if err := s.sample(); err != nil {
				return outcome{}, err
			}
		}
		ratios[i] = peer.seconds[i] / ours.seconds[i]
		if p.PeerAmount != 0 {
			ratios[i] *= p.Amount / p.PeerAmount
		}
	}
	busy := threads > 0 && crowded(coreWait()-waited, machine.Since(start), threads)
	return outcome{median(ours.seconds), median(peer.seconds), median(ratios), busy}, nil
}

func median(x []float64) float64 {
	x = slices.Sorted(slices.Values(x))
	return (x[(len(x)-1)/2] + x[len(x)/2]) / 2
}
