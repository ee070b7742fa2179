// Package optest checks each operation of the vector builder, on the processor
// that runs the test, against a definition in scalar Go.
package optest

import (
	"math"

	"github.com/throughput/throughput/asm/simd"
)

//go:generate go run ./gen

// Inputs is the number of vectors that an operation may read.
const Inputs = 48

// An Op is one operation, as vector code and as a definition of each lane.
type Op struct {
	Name  string
	Types []simd.Elem
	Build func(b *simd.Builder, in simd.Ptr) simd.Vec
	Want  func(in [][]float64, lane int) float64 // in[v][l] is lane l of input vector v
}

// Types are the element types under test.
var Types = []simd.Elem{simd.U8, simd.I16, simd.U32, simd.I32, simd.I64, simd.F32, simd.F64}

var (
	floats = simd.Floats
	wide   = []simd.Elem{simd.I32, simd.I64, simd.F32, simd.F64}
	whole  = []simd.Elem{simd.I16, simd.I32}
	single = []simd.Elem{simd.F32}
	int32s = []simd.Elem{simd.I32}
)

type vec = simd.Vec

func lanewise(name string, types []simd.Elem, build func(x, y, z vec) vec, want func(x, y, z float64) float64) Op {
	return Op{name, types,
		func(_ *simd.Builder, in simd.Ptr) vec {
			return build(in.Load(), in.AtVector(1).Load(), in.AtVector(2).Load())
		},
		func(in [][]float64, l int) float64 { return want(in[0][l], in[1][l], in[2][l]) },
	}
}

func binary(name string, types []simd.Elem, build func(x, y vec) vec, want func(x, y float64) float64) Op {
	return lanewise(name, types,
		func(x, y, _ vec) vec { return build(x, y) },
		func(x, y, _ float64) float64 { return want(x, y) })
}

func bitwise(name string, build func(x, y vec) vec, want func(x, y int) int) Op {
	return binary(name, whole, build, func(x, y float64) float64 { return float64(want(int(x), int(y))) })
}

// fraction tests a function of x/y, which is rarely whole.
func fraction(name string, types []simd.Elem, build func(x vec) vec, want func(x float64) float64) Op {
	return binary(name, types,
		func(x, y vec) vec { return build(x.Div(y)) },
		func(x, y float64) float64 { return want(x / y) })
}

func condition(name string, build func(x, y, z vec) simd.Mask, want func(x, y, z float64) bool) Op {
	return lanewise(name, Types,
		func(x, y, z vec) vec { return build(x, y, z).Select(z, x.Add(y)) },
		func(x, y, z float64) float64 { return choose(want(x, y, z), z, x+y) })
}

func choose(c bool, yes, no float64) float64 {
	if c {
		return yes
	}
	return no
}

// All lists the operations. Its order numbers them.
var All = append([]Op{
	binary("Add", Types, vec.Add, func(x, y float64) float64 { return x + y }),
	binary("Sub", Types, vec.Sub, func(x, y float64) float64 { return x - y }),
	binary("Mul", append(whole, floats...), vec.Mul, func(x, y float64) float64 { return x * y }),
	binary("Div", floats, vec.Div, func(x, y float64) float64 { return x / y }),
	binary("Min", Types, vec.Min, math.Min),
	binary("Max", Types, vec.Max, math.Max),
	binary("AbsSqrtNeg", floats,
		func(x, _ vec) vec { return x.Abs().Sqrt().Neg() },
		func(x, _ float64) float64 { return -math.Sqrt(math.Abs(x)) }),
	lanewise("MulAdd", floats, vec.MulAdd, math.FMA),
	lanewise("NegMulAddKeepingInputs", floats,
		func(x, y, z vec) vec { return x.NegMulAdd(y, z).NegMulAdd(x, z).Add(x).MulAdd(z, z) },
		func(x, y, z float64) float64 { return (z-(z-x*y)*x+x)*z + z }),
	bitwise("And", vec.And, func(x, y int) int { return x & y }),
	bitwise("Or", vec.Or, func(x, y int) int { return x | y }),
	bitwise("Xor", vec.Xor, func(x, y int) int { return x ^ y }),
	bitwise("AndNot", vec.AndNot, func(x, y int) int { return x &^ y }),
	bitwise("Shifts", func(x, y vec) vec { return x.Shl(3).Add(y.Shr(2)) }, func(x, y int) int { return x<<3 + y>>2 }),
	binary("UnsignedShr", []simd.Elem{simd.U32},
		func(x, _ vec) vec { return x.Shr(2) },
		func(x, _ float64) float64 { return math.Floor(x / 4) }),
	fraction("Floor", floats, vec.Floor, math.Floor),
	fraction("RoundToInt", single, func(x vec) vec { return x.RoundToInt().ToFloat() }, math.RoundToEven),
	fraction("TruncateToInt", single, func(x vec) vec { return x.TruncateToInt().ToFloat() }, math.Trunc),
	condition("Equal", func(x, y, _ vec) simd.Mask { return x.Equal(y) }, func(x, y, _ float64) bool { return x == y }),
	condition("LessOr",
		func(x, y, z vec) simd.Mask { return x.Less(y).Or(y.Less(z)) },
		func(x, y, z float64) bool { return x < y || y < z }),
	condition("LessEqualAndNot",
		func(x, y, z vec) simd.Mask { return x.LessEqual(y).And(y.Less(z).Not()).AndNot(x.Equal(z)) },
		func(x, y, z float64) bool { return x <= y && y >= z && x != z }),
	binary("Keep", Types,
		func(x, y vec) vec { return x.Less(y).Keep(x) },
		func(x, y float64) float64 { return choose(x < y, x, 0) }),
}, acrossLanes...)
