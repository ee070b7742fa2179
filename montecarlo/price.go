package montecarlo

import (
	"context"
	"fmt"
	"math"
	"unsafe"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/cluster"
	"github.com/throughput/throughput/internal/dev"
)

// Config says how to simulate. Paths is required.
type Config struct {
	_ struct{}

	Seed uint64

	// The paths are those numbered from FirstPath on. To split a job, give each part its own range and [Merge] them.
	Paths, FirstPath int64

	// TargetError, if set, stops each option before Paths once its price's standard error is at most this.
	// It is looked at after 4096 paths, and then whenever their number has grown by a quarter. An error of 0
	// does not count, since a rare payoff may not have come up yet.
	TargetError float64

	// Sobol takes scrambled quasi-random points in place of random numbers, which makes the error fall faster with the
	// paths. It is best with a power of two of them, and numbers them below 2³⁶. TargetError is then looked at after
	// 1024 paths, and whenever their number has doubled.
	Sobol bool

	// Antithetic averages each path with its mirror image. The two count as one path.
	Antithetic bool

	// Control corrects the price by the error in a related one that is known exactly. At a constant volatility that is
	// the geometric mean's option for an arithmetic Asian, and the European option for a barrier or early exercise.
	// Otherwise it is the stock itself, or its mean. A basket's best or worst has none.
	Control bool

	// Greeks asks for delta, gamma and vega, as central differences on the same paths. The spot moves by 2% of its
	// standard deviation at expiry, or 10% with early exercise, and the volatility by 2% of itself. Each path is
	// walked five times.
	Greeks bool

	// World, if set, divides the work among the ranks of a job. Each makes the same call, and gets the results that one
	// process would, bit for bit. If ctx ends on any of them, all stop.
	World *cluster.World

	// Progress, if set, is called on the caller's goroutine as the paths go by. Its last call has done == total,
	// also if TargetError ends the work early.
	Progress func(done, total int64)
}

func (s *Config) fault() string {
	switch {
	case s.Paths < 1:
		return fmt.Sprintf("Paths is %d; it must be at least 1, and with TargetError it is the most to take", s.Paths)
	case s.FirstPath < 0 || s.FirstPath > math.MaxInt64-s.Paths:
		return fmt.Sprintf("FirstPath is %d; paths are numbered from 0 to below 2⁶³-1", s.FirstPath)
	case s.Sobol && s.FirstPath+s.Paths > maxSobolPaths:
		return fmt.Sprintf("FirstPath is %d and Paths %d; with Sobol, paths are numbered below 2³⁶", s.FirstPath, s.Paths)
	case !(s.TargetError >= 0) || math.IsInf(s.TargetError, 0):
		return fmt.Sprintf("TargetError is %v; it must be finite and not negative", s.TargetError)
	}
	return ""
}

// Price values each option of the book, with paths of type T, and stores its result in results.
// An option with no volatility or no time left gets its exact value, and a gamma and a vega of 0.
//
// If ctx ends, Price returns its error, and results hold the paths that were finished. A value that overflows
// shows only as the paths go by: it is [backend.ErrInvalid] too, but leaves results undefined.
func Price[T Float](ctx context.Context, results []Result, book []Option, c Config) error {
	return PriceOn[T](ctx, nil, results, book, c)
}

// PriceOn is [Price] on the given backend.
func PriceOn[T Float](ctx context.Context, be *backend.Backend, results []Result, book []Option, c Config) error {
	const op = "montecarlo.Price"
	if len(results) != len(book) {
		return dev.Errorf(op, dev.ErrInvalid, "results has %d elements, and book has %d", len(results), len(book))
	}
	for i := range book {
		if style := book[i].Style; style < European || style >= ownPayoff {
			return dev.Errorf(op, dev.ErrInvalid, "option %d: %v is no style", i, style)
		}
		if fault := book[i].fault(); fault != "" {
			return dev.Errorf(op, dev.ErrInvalid, "option %d: %s", i, fault)
		}
	}
	return pricing[T]{op: op, ctx: ctx, Config: c}.run(be, results, book)
}

// A digest is a hash of some numbers.
type digest uint64

func (d *digest) mix(words ...uint64) {
	for _, word := range words {
		*d = (*d ^ digest(word)) * 1099511628211
		*d ^= *d >> 32
	}
}

func (d *digest) mixFloats(xs ...float64) {
	for _, x := range xs {
		d.mix(math.Float64bits(x))
	}
}

// jobOf identifies what decides the value of each path. It is never 0. Stored results hold it, so a new setting
// may count only when it is set.
func jobOf[T Float](o *Option, s *Config) uint64 {
	flags := uint64(unsafe.Sizeof(T(0)))
	for _, set := range [...]bool{o.Put, o.Continuous, o.IncludeSpot, s.Antithetic, s.Control, s.Greeks} {
		if flags *= 2; set {
			flags++
		}
	}
	if s.Sobol {
		flags |= 1 << 32
	}
	d, h := digest(14695981039346656037), o.Stock.Heston
	d.mix(flags, s.Seed, uint64(o.Style), uint64(o.Steps))
	d.mixFloats(o.Stock.Spot, o.Stock.Rate, o.Stock.Dividend, o.Stock.Volatility, o.Strike, o.Expiry, o.Barrier, o.Rebate)
	if h != (Heston{}) || o.FirstFixing > 0 || o.Exercises > 0 {
		d.mixFloats(h.Reversion, h.LongVariance, h.VolOfVol, h.Correlation, o.FirstFixing, float64(o.Exercises))
	}
	if b := o.Stock.Basket; b != nil {
		d.mix(uint64(b.Combine))
		for k, row := range b.Correlation {
			d.mixFloats(b.Spots[k], b.Volatilities[k], b.dividend(k), b.weight(k))
			d.mixFloats(row...)
		}
	}
	return uint64(d) | 1
}
