package montecarlo

import (
	"math"
	"slices"
	"testing"
	"unsafe"

	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/testkit"
)

// These are the bounds that asm/vmath states, here for the portable twins too. Package math is the oracle, and in float64 its own error of up
// to one eps is allowed on top.
func TestErrorBounds(t *testing.T) {
	for _, isa := range machine.Available() {
		t.Run(isa.String(), func(t *testing.T) {
			testExpAndLog[float32](t, isa, -87, 88.3, 0)
			testExpAndLog[float64](t, isa, -708, 709.4, 1)
			testNormals[float32](t, isa, 0)
			testNormals[float64](t, isa, 1)
		})
	}
}

func worst[T float](got, x []T, exact func(float64) float64) (inEps float64) {
	for i, v := range x {
		if want := exact(float64(v)); float64(got[i]) != want {
			inEps = max(inEps, math.Abs(float64(got[i])/want-1)/testkit.Epsilon[T]())
		}
	}
	return inEps
}

func testExpAndLog[T float](t *testing.T, isa machine.ISA, lo, hi, oracle float64) {
	random := testkit.Rand(t)
	x := []T{0, T(lo), T(hi)}
	for range testkit.Size(100000, 3000) {
		x = append(x, T(lo+(hi-lo)*random.Float64()), T(math.Ldexp(random.Float64()-0.5, 2-random.IntN(20))))
	}
	powers := testkit.Guard(t, x)
	Exp(isa, powers)
	logs := slices.Clone(powers)
	Log(isa, logs)
	expError, logError := worst(powers, x, math.Exp), worst(logs, powers, math.Log)
	t.Logf("%T: Exp is within %.2f eps, and Log within %.2f", x[0], expError, logError)
	if !(expError < 1+oracle && logError < 2+oracle) {
		t.Error("that passes a bound")
	}

	inf := T(math.Inf(1))
	tails := []T{-inf, -1e30, -800, 800, 1e30, inf, T(math.NaN())}
	Exp(isa, tails)
	if !slices.Equal(tails[:6], []T{0, 0, 0, inf, inf, inf}) || !math.IsNaN(float64(tails[6])) {
		t.Errorf("Exp's tails are %v", tails)
	}
}

// testNormals shifts words, and their complements, to reach both ends of the uniform numbers, all 0s and all 1s too.
func testNormals[T float](t *testing.T, isa machine.ISA, oracle float64) {
	random, largest := testkit.Rand(t), 0.0
	words, got := make([]uint32, 4*Width), make([]T, 2*Width)
	for range testkit.Size(2000, 50) {
		for i := range 2 * Width {
			bits := random.Uint64() >> (random.IntN(2) * random.IntN(70))
			if random.IntN(2) == 0 {
				bits = ^bits
			}
			if unsafe.Sizeof(got[0]) == 4 {
				words[i] = uint32(bits >> 32)
			} else {
				at := i/Width*2*Width + i%Width
				words[at], words[at+Width] = uint32(bits>>32), uint32(bits)
			}
		}
		uniform := make([]T, 2*Width)
		Convert(isa, 1, uniform, words, 0)
		Convert(isa, 1, got, words, 1)
		if slices.Min(uniform) <= 0 || slices.Max(uniform) >= 1 {
			t.Fatalf("uniform numbers reach from %v to %v", slices.Min(uniform), slices.Max(uniform))
		}
		for i := range Width {
			radius := math.Sqrt(-2 * math.Log(float64(uniform[i])))
			sin, cos := sincosOfTurns(float64(uniform[Width+i]))
			miss := max(math.Abs(float64(got[i])-radius*cos), math.Abs(float64(got[Width+i])-radius*sin))
			largest = max(largest, miss/radius/testkit.Epsilon[T]())
		}
	}
	t.Logf("%T: normal numbers are within %.2f eps of their radius", got[0], largest)
	if !(largest < 3+oracle) {
		t.Error("that passes the bound")
	}
}

// sincosOfTurns takes out the quarter turns exactly.
func sincosOfTurns(turns float64) (sin, cos float64) {
	quarters := math.Round(4 * turns)
	sin, cos = math.Sincos(2 * math.Pi * (turns - quarters/4))
	for range int(quarters) {
		sin, cos = cos, -sin
	}
	return sin, cos
}

// The quantile is checked through its inverse, at the ends of Sobol's uniform numbers and between them.
func TestQuantile(t *testing.T) {
	for _, isa := range machine.Available() {
		testQuantile[float32](t, isa, 24, 3e-6)
		testQuantile[float64](t, isa, 33, 1e-9)
	}
}

func testQuantile[T float](t *testing.T, isa machine.ISA, bits int, bound float64) {
	var u []T
	for i := range 8 * Width {
		tail := max(math.Round(math.Exp2(float64(i*(bits-1))/(8*Width))), 1) * math.Ldexp(1, -bits)
		u = append(u, T(tail), T(1-tail))
	}
	z := testkit.Guard(t, u)
	Quantile(isa, len(z)/Width, z, QuantileFit[T]())
	for i, got := range z {
		x, tail := math.Abs(float64(got)), min(float64(u[i]), 1-float64(u[i]))
		miss := (math.Erfc(x/math.Sqrt2)/2 - tail) * math.Sqrt(2*math.Pi) * math.Exp(x*x/2)
		if !(math.Abs(miss) < bound) || (got < 0) != (u[i] < 0.5) {
			t.Fatalf("%v: the quantile of %v is %v, which is off by %.2g", isa, u[i], got, miss)
		}
	}
}
