package walk

// Scramblings is the number of independent scramblings of Sobol's points. A quarter of a row holds one point under
// each. More would need more paths for the same error, and fewer would say too little of that error.
const Scramblings = 16

// The multipliers of the hash that scrambles a coordinate, from Vegdahl's improvement (2021) of Laine and Karras's.
const Hash1, Hash2, Hash3 = 0x3d20adea, 0x05526c56, 0x53a22864

// Two functions of the normal distribution Φ are polynomials in a variable that their range maps to [-1, 1].
const (
	// The quantile of u, over 2u-1, is fitted in √(QuantileLo² - ln(4u(1-u))), after Giles (2012), for u from 2⁻³³ on.
	QuantileLo, QuantileHi = 2, 5.05

	// -ln Φ(-z) - z²/2 is fitted in z. Below this range the exponential part of the QE scheme is 0.
	TailLo, TailHi = -0.875, 9.125
)

// FitTerms returns the even number of terms in those polynomials, for floats of so many bytes. In float64 they
// are within 3e-10, which is the spacing of Sobol's uniform numbers.
func FitTerms(size int) int { return 2*size + 8 }
