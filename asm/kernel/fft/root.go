package main

import "math/big"

// root returns the sine and cosine of 2πk/n, correctly rounded, and so the same on every machine.
func root(k, n int) (sin, cos float64) {
	const (
		bits  = 200
		terms = 100
		tau   = "6.28318530717958647692528676655900576839433879875"
	)
	number := func(i int) *big.Float { return new(big.Float).SetPrec(bits).SetInt64(int64(i)) }
	angle, _ := number(0).SetString(tau)
	angle.Mul(angle, number(k%n)).Quo(angle, number(n))

	// Term i of the series of exp(i·angle) points along 1, i, -1 or -i.
	sums, term := [4]*big.Float{number(0), number(0), number(0), number(0)}, number(1)
	for i := range terms {
		sums[i%4].Add(sums[i%4], term)
		term.Mul(term, angle).Quo(term, number(i+1))
	}
	sin, _ = sums[1].Sub(sums[1], sums[3]).Float64()
	cos, _ = sums[0].Sub(sums[0], sums[2]).Float64()
	return sin, cos
}
