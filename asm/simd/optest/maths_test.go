package optest

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/throughput/throughput/asm/simd/optest/apply"
	"github.com/throughput/throughput/internal/machine"
)

// Package math is the oracle. In float64 its own error of up to one eps is allowed on top of each bound.
func TestFunctions(t *testing.T) {
	eachTarget(t, func(t *testing.T, isa machine.ISA) {
		for number := range Functions {
			checkFunction[float32](t, isa, number, 0)
			checkFunction[float64](t, isa, number, 1)
		}
	})
}

// arguments returns special values, the limits of overflow and underflow, and seeded numbers of every size.
func arguments[T float32 | float64]() []T {
	e, random := elemOf[T](), rand.New(rand.NewPCG(1, 2))
	bias, fraction := float64(e.Bias()), float64(e.FractionBits())
	var all []T
	add := func(xs ...float64) {
		for _, x := range xs {
			all = append(all, T(x), T(-x))
		}
	}
	add(0, 1, 50, 60, 88.7, 89, 104, 709.7, 710, 746, 1e9, 1e30, math.Inf(1), math.NaN())
	add(math.Exp2(1-bias-fraction), math.Exp2(1-bias), math.Exp2(bias)*(2-math.Exp2(-fraction)))
	add(math.Float64frombits(1<<63 - 1)) // a NaN with a payload
	for range 6000 {
		u := random.Float64()
		add(u*(bias+fraction+5), 2*u, 1+(u-0.5)/64, (bias+1+(u-0.5))*math.Ln2)
		add(math.Ldexp(1+u, random.IntN(30)-20), math.Ldexp(1+u, e.Bias()-random.IntN(2*e.Bias()+e.FractionBits())))
	}
	return all
}

func checkFunction[T float32 | float64](t *testing.T, isa machine.ISA, number int, oracleEps float64) {
	f, e := Functions[number], elemOf[T]()
	eps, leastNormal := math.Ldexp(1, -e.FractionBits()), math.Ldexp(1, 1-e.Bias())
	outside := func(x T) bool { return f.Domain != nil && !f.Domain(float64(x), float64(e.Bias())) }
	xs := slices.DeleteFunc(arguments[T](), outside)
	ys := slices.Clone(xs)
	apply.Function(isa, number, ys)

	bound, worst := (f.Eps+oracleEps)*eps+f.Fixed, 0.0
	for i, x := range xs {
		got, want := float64(ys[i]), f.Want(float64(x))
		miss := math.Abs(got-want) / choose(f.Absolute, 1, max(math.Abs(want), leastNormal))
		switch rounded := float64(T(want)); {
		case math.IsNaN(want):
			miss = choose(math.IsNaN(got), 0, math.Inf(1))
		case math.IsInf(rounded, 0) || want == 0 && !f.Absolute:
			miss = choose(math.Float64bits(got) == math.Float64bits(rounded), 0, math.Inf(1))
		}
		if !(miss < bound) {
			t.Fatalf("%s of the %v %v is %v, want %v", f.Name, e, x, got, want)
		}
		worst = max(worst, miss)
	}
	t.Logf("%s of %v: the worst error is %.2f of the bound", f.Name, e, worst/bound)
}
