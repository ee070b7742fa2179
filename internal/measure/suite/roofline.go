package suite

import (
	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/measure/limit"
)

// A Bound is the limit that a case would reach first.
type Bound struct {
	Name    string  // "fma" or "bandwidth"; empty if the case counts neither flops nor bytes
	Rate    float64 // the measured limit, in flops or bytes a second
	Seconds float64 // a run's time at that rate
}

// Roofline measures a backend's limits as cases need them, and remembers them.
type Roofline struct {
	backend   *backend.Backend
	flops     map[bool]float64 // by Cost.Double
	bandwidth map[int64]float64
}

// NewRoofline measures nothing yet.
func NewRoofline(b *backend.Backend) *Roofline {
	return &Roofline{backend: b, flops: map[bool]float64{}, bandwidth: map[int64]float64{}}
}

// Bound returns whichever binds a cost: arithmetic, or bandwidth at the cost's own footprint.
func (r *Roofline) Bound(c Cost) (Bound, error) {
	var bound Bound
	if c.Flops > 0 {
		rate, err := r.Flops(c.Double)
		if err != nil {
			return Bound{}, err
		}
		bound = Bound{"fma", rate, c.Flops / rate}
	}
	if c.Bytes > 0 {
		rate, err := r.Bandwidth(c.Footprint)
		if err != nil {
			return Bound{}, err
		}
		if c.Bytes/rate > bound.Seconds {
			bound = Bound{"bandwidth", rate, c.Bytes / rate}
		}
	}
	return bound, nil
}

// Flops returns the peak of fused multiply-adds, in flops a second.
func (r *Roofline) Flops(double bool) (float64, error) {
	return remember(r.flops, double, func() (*limit.Probe, error) {
		if double {
			return limit.FMA[float64](r.backend)
		}
		return limit.FMA[float32](r.backend)
	})
}

// Bandwidth returns the most bytes a second that any kind of access moves over footprint bytes.
func (r *Roofline) Bandwidth(footprint int64) (float64, error) {
	return remember(r.bandwidth, footprint, func() (*limit.Probe, error) {
		return limit.Bandwidth(r.backend, limit.Read|limit.Copy|limit.Update, footprint)
	})
}

func remember[K comparable](rates map[K]float64, key K, open func() (*limit.Probe, error)) (float64, error) {
	if rate, ok := rates[key]; ok {
		return rate, nil
	}
	probe, err := open()
	if err != nil {
		return 0, err
	}
	rates[key] = probe.Rate
	return probe.Rate, probe.Close()
}
