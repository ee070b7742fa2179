package report

import (
	"fmt"
	"slices"

	"github.com/throughput/throughput/internal/measure/suite"
)

// swept names the kernels that are run at many sizes.
var swept = []string{"saxpy", "sort", "search"}

const (
	sweepFrom = 1 << 10  // fits the first cache
	sweepTo   = 32 << 20 // beyond the last

	// sweepShare is the points that share one measurement's budget.
	sweepShare = 8

	// slowNaive is the seconds of a run after which the naive code leaves a sweep.
	slowNaive = 0.04
)

func (r *runner) sweep(k suite.Kernel) {
	i := slices.IndexFunc(r.Sweeps, func(s *Sweep) bool { return s.Kernel == k.Name })
	if i < 0 {
		i = len(r.Sweeps)
		r.Sweeps = append(r.Sweeps, &Sweep{Kernel: k.Name})
	}
	s, ways := r.Sweeps[i], []Way{naive, cpu, device, transfers}
	for at, n := 0, sweepFrom; n <= min(sweepTo, 2*k.Size); at, n = at+1, 2*n {
		if at == len(s.Points) {
			s.Points = append(s.Points, &Problem{Size: n})
		}
		r.measure(k, s.Points[at], nil, fmt.Sprintf("the sweep of %s at n = %s", k.Name, suite.FormatSize(n)), r.Options.Budget/sweepShare, ways...)
		if s.Points[at].seconds(naive) > slowNaive {
			ways = slices.DeleteFunc(ways, func(w Way) bool { return w == naive })
		}
	}
}

// paysFrom returns the least size from which w beats the tuned CPU at every size that both ran, or 0 if it loses at
// the largest. It also returns that largest size, which is 0 if there is nothing to compare.
func (s *Sweep) paysFrom(w Way) (from, largest int) {
	for _, p := range s.Points {
		switch gain := p.gain(w, cpu); {
		case gain == 0:
			continue
		case gain <= 1:
			from = 0
		case from == 0:
			from = p.Size
		}
		largest = p.Size
	}
	return from, largest
}
