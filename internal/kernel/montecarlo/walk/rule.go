package walk

// A rule of early exercise has these fields for each date. Its x is a walk's x less Level.
const (
	RuleLow = iota // the option is exercised only at an x strictly between these two
	RuleHigh
	RuleDate     // counted from 1
	RuleDiscount // from the date to today

	// From the date to expiry: the stock's expected growth, and the standard deviation of its logarithm.
	RuleGrowth
	RuleSpread

	// A polynomial estimates what waiting gains over exercising. Its variables are u, from x, and w, from the square
	// root of the extra row's size: each less its mean, times its scale, and limited to ±RuleReach. There are two
	// polynomials, the second for where the extra row is negative.
	RuleMeanU
	RuleScaleU
	RuleMeanW
	RuleScaleW
	RulePolynomial
	RuleFields = RulePolynomial + 2*RuleCoefficients
)

// RuleTerms is how many powers of u, from the 0th up, multiply each power of w. The coefficients are in that order.
var RuleTerms = [...]int{6, 5, 3, 1}

const (
	RuleCoefficients = 6 + 5 + 3 + 1

	// RuleReach is in standard deviations. Further out there are too few paths to hold a polynomial in place.
	RuleReach = 3.5
)
