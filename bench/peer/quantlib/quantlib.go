// Package quantlib calls QuantLib's Monte Carlo engine for American options.
package quantlib

import (
	"errors"
	"sync"

	"github.com/throughput/throughput/bench/peer/native"
	"github.com/throughput/throughput/montecarlo"
)

// A Library is the loaded shim.
type Library struct {
	Version func() string // QuantLib's, and the engine's settings
	put     func(spot, strike, rate, volatility float64, dates int32, target float64, result *montecarlo.Estimate)
}

// Load returns the library.
var Load = sync.OnceValues(func() (*Library, error) {
	so, err := native.Open("libpeer_quantlib.so")
	if err != nil {
		return nil, err
	}
	l := new(Library)
	return l, errors.Join(native.Bind(so, &l.Version, "quantlib_version"), native.Bind(so, &l.put, "quantlib_american_put"))
})

// Put prices a put of one year with early exercise, on a stock without dividends, to the given standard error.
func (l *Library) Put(o montecarlo.Option, target float64) (price montecarlo.Estimate) {
	l.put(o.Stock.Spot, o.Strike, o.Stock.Rate, o.Stock.Volatility, int32(o.Exercises), target, &price)
	return price
}
