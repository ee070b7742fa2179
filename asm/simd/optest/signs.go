package optest

import (
	"math"

	"github.com/throughput/throughput/asm/simd"
)

// signs has the operations that care for the signs of floats, and for their exponents. Targets differ in the bits of a
// NaN, so each row turns one into a number.
func signs[T float32 | float64]() []ExactOp {
	const forNaN, limit = 77, 1.5
	e := elemOf[T]()
	number := func(b *simd.Builder, x vec) vec { return x.Equal(x).Select(x, b.ConstOf(e, forNaN)) }
	wantNumber := func(x T) T { return either(x == x, x, forNaN) }
	row := func(name string, build func(b *simd.Builder, x, y vec) vec, want func(x, y T) T) ExactOp {
		return each(name,
			func(b *simd.Builder, x, y, _ vec) vec { return number(b, build(b, x, y)) },
			func(x, y, _ T) T { return wantNumber(want(x, y)) })
	}
	// The tables' row gives back |x| on any target: it splits x, and undoes an entry's power of two while it joins the parts.
	tables := func(b *simd.Builder, x, _ vec) vec {
		x = x.Abs()
		if !b.Target.HasTables() {
			return x
		}
		powers := make([]float64, b.TableLen(e))
		for i := range powers {
			powers[i] = math.Ldexp(1, i)
		}
		index := b.Numbers(e.Unsigned(), func(lane int) float64 { return float64(2*lane + 1) })
		m, n := x.Frexp()
		return m.Mul(b.Lookup(e, powers, index)).Scale(n.Sub(b.Numbers(e, func(lane int) float64 { return float64(2*lane + 1) })))
	}
	return []ExactOp{
		row("Minimum", func(_ *simd.Builder, x, y vec) vec { return x.Minimum(y) }, func(x, y T) T { return min(x, y) }),
		row("Maximum", func(_ *simd.Builder, x, y vec) vec { return x.Maximum(y) }, func(x, y T) T { return max(x, y) }),
		row("Exchange", func(b *simd.Builder, x, y vec) vec { return exchanged(number(b, x), number(b, y)).Abs() },
			func(x, y T) T { return T(math.Abs(float64(wantNumber(x) - wantNumber(y)))) }),
		row("Unordered", func(b *simd.Builder, x, y vec) vec { return simd.Unordered(x, y).Keep(b.ConstOf(e, 1)) },
			func(x, y T) T { return either[T](x != x || y != y, 1, 0) }),
		row("CopySign", func(b *simd.Builder, x, y vec) vec { return x.CopySign(number(b, y)) },
			func(x, y T) T { return T(math.Copysign(float64(x), float64(wantNumber(y)))) }),
		row("Clamp", func(b *simd.Builder, x, _ vec) vec { return number(b, x).Clamp(limit) },
			func(x, _ T) T { return max(min(wantNumber(x), limit), -limit) }),
		exact("LoadAsFloat64",
			func(_ *simd.Builder, out, in simd.Ptr) {
				x := in.LoadAsFloat64()
				out.Store(x.Equal(x).Keep(x))
			},
			func(out []float64, in [][]T) {
				for l := range len(out) / ExactVectors {
					out[l] = float64(either(in[0][l] == in[0][l], in[0][l], 0))
				}
			}),
		row("FrexpLookupScale", tables, func(x, _ T) T { return T(math.Abs(float64(x))) }),
	}
}
