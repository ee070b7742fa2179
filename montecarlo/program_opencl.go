package montecarlo

import (
	_ "embed"
	"unsafe"

	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/kernel/montecarlo/walk"
	"github.com/throughput/throughput/internal/opencl"
)

var (
	//go:embed normals.cl
	normalsSource string
	//go:embed sobol.cl
	sobolSource string
	//go:embed tilt.cl
	tiltSource string
	//go:embed models.cl
	modelsSource string
	//go:embed walk.cl
	walkSource string
	//go:embed price.cl
	priceSource string
)

// priceGroup is the work-items of a group, whose moments fit 8 KB of local memory in float64.
const priceGroup = 64

// A variant is what a contract's program is compiled for.
type variant struct {
	model                          model
	stocks, combination            int
	tilted, exercise, record, late bool
}

func (c *contract) variant() variant {
	return variant{c.model, c.series() - 1, c.combination, c.tilted(), c.exercisable(), c.mode == walk.Record, c.late}
}

func (p *pricing[T]) buildPrice(call *dev.Call, v variant) *opencl.Kernel {
	_, mirrors := p.walks()
	define, flag := opencl.Define, opencl.DefineBool
	options := []opencl.Option{
		define("MIRRORS", mirrors), flag("TILTED", v.tilted), flag("SOBOL", p.Sobol), define("MODEL", int(v.model)),
		define("STOCKS", v.stocks), define("COMBINATION", v.combination), flag("EXERCISE", v.exercise), flag("RECORD", v.record),
		flag("PLAIN", v == variant{tilted: v.tilted}), define("GROUP", priceGroup), define("WIDTH", width), define("SCRAMBLINGS", scramblings),
		define("CONSTANT_MODEL", int(constantModel)), define("HESTON_MODEL", int(hestonModel)), define("BASKET_MODEL", int(basketModel)),
		define("SUM", walk.Sum), define("SUM_EXP", walk.SumExp), define("EXTREME", walk.Extreme), define("WATCH", walk.Watch), define("BRIDGE", walk.Bridge),
		define("EUROPEAN", int(European)), define("ARITHMETIC_ASIAN", int(ArithmeticAsian)), define("GEOMETRIC_ASIAN", int(GeometricAsian)),
		define("DOWN_AND_IN", int(DownAndIn)), define("UP_AND_IN", int(UpAndIn)),
		define("FIXED_LOOKBACK", int(FixedLookback)), define("FLOATING_LOOKBACK", int(FloatingLookback)),
	}
	switch v.model {
	case hestonModel:
		options = append(options, define("HESTON_VARIANCE", walk.HestonVariance), define("HESTON_LONG", walk.HestonLong),
			define("HESTON_PULL", walk.HestonPull), define("HESTON_SPREAD_PER_VARIANCE", walk.HestonSpreadPerVariance),
			define("HESTON_SPREAD", walk.HestonSpread), define("HESTON_XI", walk.HestonXi), define("HESTON_PER_XI", walk.HestonPerXi),
			define("HESTON_LOADING", walk.HestonLoading), define("HESTON_INDEPENDENT", walk.HestonIndependent),
			define("HESTON_CARRY", walk.HestonCarry), define("CRITICAL_TENTHS", 10*walk.Critical))
	case basketModel:
		options = append(options, define("STOCK_SHARE", walk.StockShare), define("STOCK_SPOT", walk.StockSpot),
			define("STOCK_VOLATILITY", walk.StockVolatility), define("STOCK_DRIFT", walk.StockDrift), define("STOCK_LOADINGS", walk.StockLoadings),
			define("STOCK_SIGN", walk.StockSign), define("SUM_OF", walk.BasketSum),
			define("BEST_OF", walk.BasketBest), define("WORST_OF", walk.BasketWorst))
	}
	if v.exercise {
		options = append(options, define("RULE_LOW", walk.RuleLow), define("RULE_HIGH", walk.RuleHigh), define("RULE_DISCOUNT", walk.RuleDiscount),
			define("RULE_GROWTH", walk.RuleGrowth), define("RULE_SPREAD", walk.RuleSpread), define("RULE_FIELDS", walk.RuleFields),
			define("RULE_MEAN_U", walk.RuleMeanU), define("RULE_SCALE_U", walk.RuleScaleU), define("RULE_MEAN_W", walk.RuleMeanW),
			define("RULE_SCALE_W", walk.RuleScaleW), define("RULE_REACH_TENTHS", 10*walk.RuleReach),
			define("RULE_TERMS_0", walk.RuleTerms[0]), define("RULE_TERMS_1", walk.RuleTerms[1]),
			define("RULE_TERMS_2", walk.RuleTerms[2]), define("RULE_TERMS_3", walk.RuleTerms[3]), define("RULE_COEFFICIENTS", walk.RuleCoefficients))
	}
	name := "price"
	if v.record {
		name = "record_prices"
	}
	return opencl.Build[T](call.CL, call.CL.Join(randomSource, normalsSource, tiltSource, modelsSource, walkSource, priceSource), name, options...)
}

func buildSobol[T Float](call *dev.Call) *opencl.Kernel {
	return opencl.Build[T](call.CL, call.CL.Join(randomSource, normalsSource, sobolSource), "sobol",
		opencl.Define("SOBOL", 0), opencl.Define("SCRAMBLINGS", scramblings), opencl.Define("SOBOL_DIMENSIONS", sobolDimensions),
		opencl.Define("FIT_TERMS", walk.FitTerms(int(unsafe.Sizeof(T(0))))))
}
