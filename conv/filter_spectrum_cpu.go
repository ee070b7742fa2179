package conv

import (
	"errors"
	"math"
	"sync"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/fft"
	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/scratch"
)

// transformPlans are those of one size, on a backend with one worker.
type transformPlans struct {
	backend *backend.Backend
	single  *fft.Plan[complex64]
	double  *fft.Plan[complex128]
}

type transformKey struct {
	transformSize
	isa machine.ISA
}

// knownPlans are kept for the life of the program. There are few sizes, and their tables are small beside a tile.
var knownPlans = struct {
	sync.Mutex
	all map[transformKey]transformPlans
}{all: map[transformKey]transformPlans{}}

func plansFor(isa machine.ISA, n transformSize) (p transformPlans, err error) {
	knownPlans.Lock()
	defer knownPlans.Unlock()
	if known, ok := knownPlans.all[transformKey{n, isa}]; ok {
		return known, nil
	}
	p.backend = (*backend.Backend)(dev.NewCPU(dev.CPU{Workers: 1, ISA: isa}))
	if p.single, err = fft.NewPlanOn[complex64](p.backend, []int{n.height, n.width}, fft.Options{}); err != nil {
		return p, err
	}
	if p.double, err = fft.NewPlanOn[complex128](p.backend, []int{n.height, n.width}, fft.Options{}); err == nil {
		knownPlans.all[transformKey{n, isa}] = p
	}
	return p, err
}

// A spectrum is the transform of some weights, in both precisions. Its only error is a lack of memory.
type spectrum struct {
	plans  transformPlans
	single scratch.Block[complex64]
	double scratch.Block[complex128]
	gain   float32 // its greatest magnitude
}

// newSpectrum flips the weights, so that the results start at a tile's corner. Free it even after an error.
func newSpectrum(isa machine.ISA, n transformSize, w Weights) (s spectrum, err error) {
	if s.plans, err = plansFor(isa, n); err != nil {
		return s, err
	}
	s.single, s.double = scratch.Get[complex64](n.points()), scratch.Get[complex128](n.points())
	scratch.Clear(s.double.S)
	for y := range w.height {
		row := s.double.S[-y&(n.height-1)*n.width:]
		for x, weight := range w.values[y*w.width:][:w.width] {
			row[-x&(n.width-1)] = complex(float64(weight), 0)
		}
	}
	err = s.plans.double.Forward(s.double.S, s.double.S)
	greatest := 0.0
	for i, z := range s.double.S {
		s.single.S[i] = complex64(z)
		if power := real(z)*real(z) + imag(z)*imag(z); power > greatest {
			greatest = power
		}
	}
	s.gain = float32(math.Sqrt(greatest))
	return s, err
}

func (s *spectrum) free() {
	s.single.Put()
	s.double.Put()
}

func (s *spectrum) apply(z []complex64) error {
	return convolve(s.plans.backend, s.plans.single, z, s.single.S)
}

// applyInDouble also makes zeros of the results that are within its rounding error of 0, for data up to a peak.
func (s *spectrum) applyInDouble(z []complex64, peak float32) error {
	wide := scratch.Get[complex128](len(z))
	defer wide.Put()
	for i, v := range z {
		wide.S[i] = complex128(v)
	}
	err := convolve(s.plans.backend, s.plans.double, wide.S, s.double.S)
	noise := doubleError * float64(s.gain) * float64(peak)
	clean := func(v float64) float32 {
		if math.Abs(v) <= noise {
			return 0
		}
		return float32(v)
	}
	for i, v := range wide.S {
		z[i] = complex(clean(real(v)), clean(imag(v)))
	}
	return err
}

func convolve[C fft.Complex](b *backend.Backend, plan *fft.Plan[C], z, spectrum []C) error {
	return errors.Join(plan.Forward(z, z), fft.MultiplyOn(b, backend.Wrap(z), backend.Wrap(z), backend.Wrap(spectrum)), plan.Inverse(z, z))
}
