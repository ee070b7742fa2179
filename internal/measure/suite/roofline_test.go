package suite_test

import (
	"math"
	"testing"
	"time"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/measure/suite"
	"github.com/throughput/throughput/internal/testkit"
)

func TestBeatingThePeakIsMeasuredAgain(t *testing.T) {
	for _, c := range []struct {
		bound  string
		shares []float64
		busy   bool
	}{{"fma", []float64{0.9}, false}, {"bandwidth", []float64{1.7}, false}, {"fma", []float64{1.7, 0.9}, false}, {"fma", []float64{1.7, 1.2}, true}} {
		taken, dropped := 0, 0
		m, err := suite.UntilPlausible(func() (suite.Measurement, error) {
			taken++
			return suite.Measurement{Bound: c.bound, Share: c.shares[taken-1]}, nil
		}, func() error {
			dropped++
			return nil
		})
		if err != nil || taken != len(c.shares) || dropped != taken-1 || m.Share != c.shares[taken-1] || m.Busy != c.busy {
			t.Errorf("%+v: got %+v, %v, after %d measurements", c, m, err, taken)
		}
	}
}

// costed is a case that only has a cost.
type costed struct {
	suite.Case
	cost suite.Cost
}

func (c costed) Cost() suite.Cost { return c.cost }

func TestTheNearerLimitBinds(t *testing.T) {
	r := suite.NewRoofline(testkit.CPU(t, backend.Best, 1))
	defer r.Close()
	second := func(n int) (time.Duration, error) { return time.Duration(n) * time.Second, nil }
	for want, cost := range map[string]suite.Cost{
		"fma": {Flops: 1e6, Bytes: 1, Footprint: 1 << 14}, "bandwidth": {Flops: 1, Bytes: 1e6, Footprint: 1 << 14}, "": {},
	} {
		m, err := suite.Alternate(r, costed{cost: cost}, second, 0)
		if err != nil || m.Bound != want || m.Seconds != 1 || want != "" && math.Abs(m.Share*m.Limit-1e6) > 1e-3 {
			t.Errorf("%+v: got %+v, %v", cost, m, err)
		}
	}
}
