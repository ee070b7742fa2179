package main

import (
	"fmt"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/bench/harness"
	"github.com/throughput/throughput/bench/peer/quantlib"
	mc "github.com/throughput/throughput/montecarlo"
)

const manyPaths = 1 << 30 // more than any target error here needs

// modelRows are all in float64.
func modelRows(t *harness.Table) {
	for _, target := range []float64{0.02, 0.01} {
		row := harness.Row{Work: fmt.Sprint("asian with Sobol, to an error of ", target), Peer: "random paths", Where: harness.One, Target: 50}
		t.Run(row, func(e *harness.Env) (harness.Pair, error) {
			plain := mc.Config{Paths: manyPaths, TargetError: target}
			sobol := plain
			sobol.Sobol = true
			return pair(0, priced[float64](e.Backend, asian, sobol), priced[float64](e.Backend, asian, plain)), nil
		})
	}
	t.Run(harness.Row{Work: "asian with Sobol", Peer: "random paths", Where: harness.One | harness.GPU, Unit: "Msteps/s"},
		func(e *harness.Env) (harness.Pair, error) {
			paths := pathsFor(e)
			return pair(paths, priced[float64](e.Backend, asian, mc.Config{Paths: paths, Sobol: true}), ours[float64](e.Backend, paths)), nil
		})

	for _, model := range []struct {
		name string
		mc.Heston
	}{
		{"Heston", mc.Heston{Reversion: 2, LongVariance: 0.0625, VolOfVol: 0.3, Correlation: -0.7}},
		{"Heston, variance near 0", mc.Heston{Reversion: 0.5, LongVariance: 0.04, VolOfVol: 1, Correlation: -0.9}},
	} {
		setUp := func(e *harness.Env) (harness.Pair, error) {
			option, paths := asian, pathsFor(e)
			option.Stock.Heston = model.Heston
			heston := priced[float64](e.Backend, option, mc.Config{Paths: paths})
			p := pair(paths, heston, priced[float64](backend.Naive(), option, mc.Config{Paths: fewPaths}))
			p.Peer = ours[float64](e.Backend, paths).side()
			return p, nil
		}
		row := harness.Row{Work: "asian under " + model.name, Peer: "constant volatility", Where: harness.One, Unit: "Msteps/s", Target: 0.4}
		t.Run(row, setUp)
		row.Where, row.Target = harness.GPU, 0
		t.Run(row, setUp)
	}

	for _, spot := range []float64{36, 44} { // of Longstaff and Schwartz's first table
		row := harness.Row{Work: fmt.Sprintf("american put at %v, 50 dates, to an error of %v", spot, putError), Peer: "QuantLib", Where: harness.One, Target: 20}
		t.Run(row, func(e *harness.Env) (harness.Pair, error) { return besideQuantLib(e, spot) })
	}
}

func pathsFor(e *harness.Env) int64 {
	if e.Threads == 0 {
		return 1 << 20
	}
	return fewPaths
}

const putError = 0.01

// besideQuantLib gives both sides random paths, each with the variate that serves it best. Both times include fitting the rule.
func besideQuantLib(e *harness.Env, spot float64) (harness.Pair, error) {
	peer, err := quantlib.Load()
	if err != nil {
		return harness.Pair{}, err
	}
	e.Describe(peer.Version())
	put := mc.Option{Stock: mc.Stock{Spot: spot, Rate: 0.06, Volatility: 0.2}, Put: true, Strike: 40, Expiry: 1, Exercises: 50}
	config := mc.Config{Paths: manyPaths, TargetError: putError, Control: true}
	return pair(0, priced[float64](e.Backend, put, config), func() (mc.Estimate, error) { return peer.Put(put, putError), nil }), nil
}
