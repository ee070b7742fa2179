package suite

import (
	"errors"
	"fmt"
	"time"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/measure/limit"
	"github.com/throughput/throughput/internal/measure/timing"
)

// A Measurement is a case's time, with the limits that the machine had while it ran.
type Measurement struct {
	Seconds          float64
	Flops, Bandwidth float64 // a second; 0 for what the case does not count

	Bound string  // "fma" or "bandwidth", whichever the case would reach first; empty if it counts neither
	Limit float64 // that one of the two
	Share float64 // of it

	// Busy says that the case beat the peak of arithmetic twice over, which only other programs can explain.
	Busy bool
}

// A Roofline measures cases beside a backend's limits. Close it to free its probes.
type Roofline struct {
	backend   *backend.Backend
	flops     map[bool]*limit.Probe // by Cost.Double
	bandwidth *limit.Probe          // only the last one, since it holds as much memory as its case
	footprint int64
}

// NewRoofline measures nothing yet.
func NewRoofline(b *backend.Backend) *Roofline {
	return &Roofline{backend: b, flops: map[bool]*limit.Probe{}}
}

// Measure is the function of that name, with the case and the probes of its limits taking turns. The case may run on
// another backend, as the naive code does under the CPU's limits.
func (r *Roofline) Measure(c Case, b *backend.Backend, o Options) (m Measurement, err error) {
	err = onStage(c, b, o, func(runs timing.Side) (err error) {
		m, err = untilPlausible(func() (Measurement, error) { return r.alternate(c, runs, o.Budget) }, r.Close)
		return err
	})
	return m, err
}

// untilPlausible measures again with new probes if the case seems to beat the peak of arithmetic.
func untilPlausible(measure func() (Measurement, error), dropProbes func() error) (Measurement, error) {
	impossible := func(m Measurement) bool { return m.Bound == "fma" && m.Share > 1 }
	m, err := measure()
	if err == nil && impossible(m) {
		if err = dropProbes(); err == nil {
			m, err = measure()
		}
	}
	m.Busy = impossible(m)
	return m, err
}

func (r *Roofline) alternate(c Case, runs timing.Side, budget time.Duration) (m Measurement, err error) {
	flops, bandwidth, err := r.Probes(c.Cost())
	if err != nil {
		return m, fmt.Errorf("measuring the limit: %w", err)
	}
	own := &timing.Sampler{Side: runs}
	samplers, ofProbe := []*timing.Sampler{own}, map[*limit.Probe]*timing.Sampler{}
	for _, p := range []*limit.Probe{flops, bandwidth} {
		if p != nil {
			ofProbe[p] = &timing.Sampler{Side: timing.Timed(p.Run)}
			samplers = append(samplers, ofProbe[p])
		}
	}
	if err := timing.Within(budget*time.Duration(len(samplers)), len(samplers)).Alternate(samplers...); err != nil {
		return m, err
	}
	m.Seconds = timing.Median(own.Seconds)
	rate := func(name string, p *limit.Probe, work float64) float64 {
		if p == nil {
			return 0
		}
		share := work / p.Amount * timing.Ratio(ofProbe[p].Seconds, own.Seconds)
		rate := work / m.Seconds / share
		if share > m.Share {
			m.Bound, m.Limit, m.Share = name, rate, share
		}
		return rate
	}
	cost := c.Cost()
	m.Flops = rate("fma", flops, cost.Flops)
	m.Bandwidth = rate("bandwidth", bandwidth, cost.Bytes)
	return m, nil
}

// Probes returns those of the limits that a cost presses on, and nil for the others. They last until the next call.
// Bandwidth is the most that any kind of access moves over the cost's footprint.
func (r *Roofline) Probes(c Cost) (flops, bandwidth *limit.Probe, err error) {
	if c.Flops > 0 {
		if r.flops[c.Double] == nil {
			open := limit.FMA[float32]
			if c.Double {
				open = limit.FMA[float64]
			}
			if r.flops[c.Double], err = open(r.backend); err != nil {
				return nil, nil, err
			}
		}
		flops = r.flops[c.Double]
	}
	if c.Bytes > 0 {
		if r.bandwidth == nil || r.footprint != c.Footprint {
			if err := r.bandwidth.Close(); err != nil {
				return nil, nil, err
			}
			r.footprint = c.Footprint
			if r.bandwidth, err = limit.Bandwidth(r.backend, limit.Read|limit.Copy|limit.Update, c.Footprint); err != nil {
				return nil, nil, err
			}
		}
		bandwidth = r.bandwidth
	}
	return flops, bandwidth, nil
}

// Close frees the probes. The next measurement makes new ones.
func (r *Roofline) Close() error {
	err := errors.Join(r.flops[false].Close(), r.flops[true].Close(), r.bandwidth.Close())
	clear(r.flops)
	r.bandwidth = nil
	return err
}
