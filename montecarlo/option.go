package montecarlo

import (
	"cmp"
	"fmt"
	"math"
	"strings"
)

// A Stock follows geometric Brownian motion, unless it has a Heston model or is a basket. Under the pricing measure
// it grows at Rate less Dividend.
type Stock struct {
	_ struct{}

	Spot       float64 // today's price
	Rate       float64 // of interest
	Dividend   float64 // the yield
	Volatility float64 // times the square root of the expiry, at most 8

	// Heston, if it is not zero, makes the variance random. Volatility is then today's.
	Heston Heston

	// Basket, if it is not nil, gives the price from those of several stocks. Set only Rate beside it.
	Basket *Basket
}

// A Style says which price of the stock an option pays on, and when it pays at all.
type Style int

// The styles. A call pays the amount by which the price named here ends above the strike, and a put the amount below.
const (
	European        Style = iota // the price at expiry
	ArithmeticAsian              // the mean of the prices at the steps
	GeometricAsian               // their geometric mean

	// A barrier option is a European one that dies (out) or comes to life (in) when the price is at or below
	// the barrier (down), or at or above it (up). Today's price counts, and one that is
	// in already is simulated as a European option, in one step.
	DownAndOut
	UpAndOut
	DownAndIn
	UpAndIn

	// FixedLookback is the highest price for a call, and the lowest for a put. FloatingLookback is the price at
	// expiry, with the lowest price as a call's strike and the highest as a put's. Today's price counts.
	FixedLookback
	FloatingLookback

	ownPayoff // of PriceFunc
)

func (s Style) String() string {
	if s < European || s >= ownPayoff {
		return fmt.Sprintf("Style(%d)", int(s))
	}
	return [...]string{"European", "ArithmeticAsian", "GeometricAsian", "DownAndOut", "UpAndOut", "DownAndIn", "UpAndIn",
		"FixedLookback", "FloatingLookback"}[s]
}

func (s Style) isAsian() bool    { return s == ArithmeticAsian || s == GeometricAsian }
func (s Style) isBarrier() bool  { return s >= DownAndOut && s <= UpAndIn }
func (s Style) isDown() bool     { return s == DownAndOut || s == DownAndIn }
func (s Style) knocksOut() bool  { return s == DownAndOut || s == UpAndOut }
func (s Style) isLookback() bool { return s == FixedLookback || s == FloatingLookback }

// MaxSteps is the most steps in a path, counting those of each stock in a basket. A worker holds 64 paths at a time.
const MaxSteps = 100_000

// maxSpread bounds the standard deviation of the logarithm of the price at expiry. At a spread of s the paths
// that carry the stock's mean end near exp(s²/2 ± 6s) times the spot, and past this one those overflow float32.
const maxSpread = 8

// maxPlainSpread is that bound where there is no importance sampling. The price's skewness is then 12,000.
const maxPlainSpread = 2.5

// An Option is a contract on a stock. Setting a field that its style has no use for is an error.
type Option struct {
	_ struct{}

	Stock  Stock
	Style  Style
	Put    bool // otherwise it is a call
	Strike float64
	Expiry float64

	// Steps is the number of times that the stock is looked at, evenly spaced, the last at expiry.
	// A European option needs none, and takes one whatever this says, unless the stock has a [Heston] model.
	Steps int

	// FirstFixing, if it is not 0, is the time of an Asian option's first step. The rest follow evenly up to expiry.
	// It excludes Continuous and IncludeSpot.
	FirstFixing float64

	// Exercises, if it is not 0, lets an option of the European style be exercised on so many evenly spaced dates,
	// the last at expiry and none today. Many dates make it American. The limit is 1000.
	Exercises int

	// A knock-out's rebate is paid when the barrier is hit, and a knock-in's at expiry if it never was.
	Barrier, Rebate float64

	// Continuous watches a barrier between the steps too, by the Brownian bridge. That is exact for any number
	// of steps, but for a knock-out's rebate, which is taken as paid in the middle of a step. For an Asian option
	// it averages over all time, by the trapezoid rule, whose error falls with the square of Steps.
	Continuous bool

	// IncludeSpot counts today's price in an Asian option's mean, which then has Steps+1 prices.
	IncludeSpot bool
}

// A bound is what a number must be, besides finite.
type bound int

const (
	anySign bound = iota
	notNegative
	positive
)

func (b bound) admits(x float64) bool {
	return x-x == 0 && (b == anySign || x > 0 || b == notNegative && x == 0)
}

func (b bound) String() string {
	return [...]string{"finite", "finite and not negative", "finite and positive"}[b]
}

// A field is a number to check.
type field struct {
	name  string
	value float64
	bound bound
}

// faultIn returns what is wrong with the first bad field, or "".
func faultIn(fields ...field) string {
	for _, f := range fields {
		if !f.bound.admits(f.value) {
			return fmt.Sprintf("%s is %v; it must be %v", strings.Clone(f.name), f.value, f.bound) // a copy keeps fields off the heap
		}
	}
	return ""
}

func (s *Stock) fault() string {
	if s.Basket == nil {
		return cmp.Or(faultIn(field{"Spot", s.Spot, positive}, field{"Rate", s.Rate, anySign}, field{"Dividend", s.Dividend, anySign},
			field{"Volatility", s.Volatility, notNegative}), s.Heston.fault())
	}
	if *s != (Stock{Rate: s.Rate, Basket: s.Basket}) {
		return "a Stock with a Basket has only a Rate besides; its Spot, Dividend, Volatility and Heston must be zero"
	}
	return cmp.Or(faultIn(field{"Rate", s.Rate, anySign}), s.Basket.fault())
}

// fault returns what is wrong with the option, or "".
func (o *Option) fault() string {
	if fault := cmp.Or(o.Stock.fault(), faultIn(field{"Strike", o.Strike, notNegative}, field{"Expiry", o.Expiry, notNegative},
		field{"Barrier", o.Barrier, notNegative}, field{"Rebate", o.Rebate, notNegative},
		field{"FirstFixing", o.FirstFixing, notNegative})); fault != "" {
		return fault
	}
	switch style := o.Style; {
	case o.Steps < 0 || o.Steps > MaxSteps || o.Steps == 0 && style != European:
		return fmt.Sprintf("Steps is %d; it must be from 1 to %d", o.Steps, MaxSteps)
	case o.Stock.Volatility*math.Sqrt(o.Expiry) > maxSpread:
		return fmt.Sprintf("Volatility is %v and Expiry is %v, too wide a spread to sample: Volatility·√Expiry must be "+
			"at most %d; a volatility is a fraction, such as 0.2, and a time is in years", o.Stock.Volatility, o.Expiry, maxSpread)
	case style.isBarrier() && o.Barrier == 0:
		return fmt.Sprintf("Barrier is 0, and %v needs one", style)
	case !style.isBarrier() && (o.Barrier != 0 || o.Rebate != 0):
		return fmt.Sprintf("Barrier is %v and Rebate is %v, but %v has no barrier", o.Barrier, o.Rebate, style)
	case style == FloatingLookback && o.Strike != 0:
		return fmt.Sprintf("Strike is %v, but FloatingLookback has none", o.Strike)
	case o.Continuous && !style.isBarrier() && !style.isAsian():
		return fmt.Sprintf("Continuous is set, but only barrier and Asian options have it, not %v", style)
	case o.IncludeSpot && (!style.isAsian() || o.Continuous):
		return "IncludeSpot is set, but only an Asian option that is not Continuous has it"
	case o.FirstFixing > 0 && (!style.isAsian() || o.Continuous || o.IncludeSpot):
		return fmt.Sprintf("FirstFixing is %v, but only an Asian option without Continuous and IncludeSpot has it", o.FirstFixing)
	case o.FirstFixing > 0 && (o.FirstFixing > o.Expiry || (o.FirstFixing == o.Expiry) != (o.Steps == 1)):
		return fmt.Sprintf("FirstFixing is %v, Expiry %v and Steps %d; only the last step is at expiry, and none is later",
			o.FirstFixing, o.Expiry, o.Steps)
	case o.Exercises < 0 || o.Exercises > maxExercises:
		return fmt.Sprintf("Exercises is %d; it must be from 0 to %d", o.Exercises, maxExercises)
	case o.Exercises > 0 && style != European:
		return fmt.Sprintf("Exercises is %d, but only the European style has early exercise, not %v", o.Exercises, style)
	case o.Continuous && style.isBarrier() && o.Stock.Basket != nil:
		return "Continuous is set, but a basket's barrier is watched only at its steps"
	case o.Stock.Heston != Heston{} || o.Stock.Basket != nil || o.FirstFixing > 0 || o.Exercises > 0:
		c := newContract(o)
		return c.fault()
	}
	return ""
}
