package harness

import (
	"fmt"
	"time"

	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/measure/limit"
	"github.com/throughput/throughput/internal/measure/timing"
)

// ourLinger is more than this library's workers and Go's scheduler spin after a call.
const ourLinger = time.Millisecond

// A Side does its work n times and returns how long that took.
type Side = timing.Side

// The ways to make a Side. Peers in C use Timed and loop there, so that they are not charged for crossing from Go.
var (
	Timed  = timing.Timed
	Loop   = timing.Loop
	Queued = timing.Queued
	Fresh  = timing.Fresh
)

// A Pair is the same work done two ways. Without a Peer, our side is only timed.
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
	pairs             int
	busy              bool // threads had to wait for cores
}

// measure checks the pair, then times its sides in turn.
func (p Pair) measure(plan timing.Plan, threads int) (outcome, error) {
	ours, peer := timing.Sampler{Side: p.Ours}, timing.Sampler{Side: p.Peer}
	if threads != 1 {
		ours.Linger, peer.Linger = ourLinger, max(p.Linger, ourLinger)
	}
	samplers := []*timing.Sampler{&peer, &ours}
	if p.Peer == nil {
		samplers = samplers[1:]
	} else if err := p.Check(); err != nil {
		return outcome{}, fmt.Errorf("checking the results: %w", err)
	}
	start, waited := machine.Now(), coreWait()
	if err := plan.Alternate(samplers...); err != nil {
		return outcome{}, err
	}
	o := outcome{ours: timing.Median(ours.Seconds), pairs: len(ours.Seconds)}
	o.busy = threads > 0 && crowded(coreWait()-waited, machine.Since(start), threads)
	if p.Peer != nil {
		o.peer, o.ratio = timing.Median(peer.Seconds), timing.Ratio(peer.Seconds, ours.Seconds)
	}
	if p.PeerAmount != 0 {
		o.ratio *= p.Amount / p.PeerAmount
	}
	return o, nil
}
