#include <ql/exercise.hpp>
#include <ql/instruments/vanillaoption.hpp>
#include <ql/pricingengines/vanilla/mcamericanengine.hpp>
#include <ql/quotes/simplequote.hpp>
#include <ql/termstructures/volatility/equityfx/blackconstantvol.hpp>
#include <ql/termstructures/yield/flatforward.hpp>
#include <ql/time/calendars/nullcalendar.hpp>
#include <ql/time/daycounters/actual365fixed.hpp>
#include <ql/version.hpp>

using namespace QuantLib;

// Antithetic paths make this engine reach an error sooner. Its control variate makes it later or no sooner, and is off.
extern "C" void quantlib_american_put(double spot, double strike, double rate, double volatility, int dates, double error, double *result) {
	const Date today(1, January, 2025);
	Settings::instance().evaluationDate() = today;
	const auto flat = [&](double yield) { return Handle<YieldTermStructure>(ext::make_shared<FlatForward>(today, yield, Actual365Fixed())); };
	const auto process = ext::make_shared<BlackScholesMertonProcess>(Handle<Quote>(ext::make_shared<SimpleQuote>(spot)), flat(0), flat(rate),
		Handle<BlackVolTermStructure>(ext::make_shared<BlackConstantVol>(today, NullCalendar(), volatility, Actual365Fixed())));
	VanillaOption option(ext::make_shared<PlainVanillaPayoff>(Option::Put, strike), ext::make_shared<AmericanExercise>(today, today + 365));
	option.setPricingEngine(MakeMCAmericanEngine<PseudoRandom>(process).withSteps(dates).withAntitheticVariate().withAbsoluteTolerance(error).withSeed(1));
	result[0] = option.NPV();
	result[1] = option.errorEstimate();
}

extern "C" const char *quantlib_version(void) { return "QuantLib " QL_VERSION ", MCAmericanEngine with antithetic paths"; }
