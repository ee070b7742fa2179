package simd

import (
	"strconv"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/x86"
	"github.com/throughput/throughput/asm/regalloc"
)

var (
	opAdd = op{
		name: "Add", f32: x86.VADDPS, f64: x86.VADDPD, commutative: true,
		signed: [4]form{x86.VPADDB, x86.VPADDW, x86.VPADDD, x86.VPADDQ},
		neon:   [3]string{"fadd", "add", "add"},
	}
	opSub = op{
		name: "Sub", f32: x86.VSUBPS, f64: x86.VSUBPD,
		signed: [4]form{x86.VPSUBB, x86.VPSUBW, x86.VPSUBD, x86.VPSUBQ},
		neon:   [3]string{"fsub", "sub", "sub"},
	}
	opMul = op{
		name: "Mul", f32: x86.VMULPS, f64: x86.VMULPD, commutative: true,
		signed: [4]form{nil, x86.VPMULLW, x86.VPMULLD, x86.VPMULLQ},
		neon:   [3]string{"fmul", "mul", "mul"},
	}
	opDiv  = op{name: "Div", f32: x86.VDIVPS, f64: x86.VDIVPD, neon: [3]string{"fdiv"}}
	opSqrt = op{name: "Sqrt", f32: x86.VSQRTPS, f64: x86.VSQRTPD, neon: [3]string{"fsqrt"}}
)

// Add returns x + y.
func (x Vec) Add(y Vec) Vec { return opAdd.binary(x, y) }

// Sub returns x - y.
func (x Vec) Sub(y Vec) Vec { return opSub.binary(x, y) }

// Mul returns x * y.
func (x Vec) Mul(y Vec) Vec { return opMul.binary(x, y) }

// Div returns x / y.
func (x Vec) Div(y Vec) Vec { return opDiv.binary(x, y) }

// Sqrt returns the square root of x.
func (x Vec) Sqrt() Vec { return opSqrt.unary(x) }

func (x Vec) signBit() uint64 { return 1 << (8*x.Elem.Size() - 1) }

// Abs returns the magnitude of a float.
func (x Vec) Abs() Vec {
	if x.b.Target == NEON {
		return op{name: "Abs", neon: [3]string{"fabs"}}.unary(x)
	}
	return x.And(x.b.Bits(x.Elem, x.signBit()-1))
}

// Neg returns the negative of a float.
func (x Vec) Neg() Vec {
	if x.b.Target == NEON {
		return op{name: "Neg", neon: [3]string{"fneg"}}.unary(x)
	}
	return x.Xor(x.b.Bits(x.Elem, x.signBit()))
}

// A fused operation has three x86 forms for each precision, named for the order
// in which they use their operands, and one NEON form.
type fused struct {
	f132, f213, f231 [2]form
	neon             string
}

var (
	fusedAdd = fused{
		[2]form{x86.VFMADD132PS, x86.VFMADD132PD},
		[2]form{x86.VFMADD213PS, x86.VFMADD213PD},
		[2]form{x86.VFMADD231PS, x86.VFMADD231PD},
		"fmla",
	}
	fusedSub = fused{
		[2]form{x86.VFNMADD132PS, x86.VFNMADD132PD},
		[2]form{x86.VFNMADD213PS, x86.VFNMADD213PD},
		[2]form{x86.VFNMADD231PS, x86.VFNMADD231PD},
		"fmls",
	}
)

func (f fused) apply(x, y, c Vec) Vec {
	sameElem("MulAdd", x, y, c)
	b, z := x.b, x.b.NewVec(x.Elem)
	if b.Target == NEON {
		z.Set(c)
		b.arm(f.neon+" v%m.T, v%r.T, v%r.T", z, x, y)
		return z
	}
	if x.isConstant() {
		x, y = y, x
	}
	choice := func(forms [2]form, first, second, overwritten Vec) *regalloc.Instr {
		in := b.fromAvo(byWidth(z.Elem, forms[0], forms[1])(first.Reg(), second.Reg(), z.Reg()))
		return overwriting(overwritten.variable, foldable(in))
	}
	overX := choice(f.f213, c, y, x)
	if y.isConstant() {
		overX = choice(f.f132, y, c, x)
	}
	b.emit(regalloc.NewChoice(z.value(), choice(f.f231, y, x, c), overX, choice(f.f213, c, x, y)))
	return z
}

// MulAdd returns x*y + c, rounded once.
func (x Vec) MulAdd(y, c Vec) Vec { return fusedAdd.apply(x, y, c) }

// NegMulAdd returns c - x*y, rounded once.
func (x Vec) NegMulAdd(y, c Vec) Vec { return fusedSub.apply(x, y, c) }

// SubAdd returns x - y in the even lanes, and x + y in the odd ones.
func (x Vec) SubAdd(y Vec) Vec {
	if x.b.Target == AVX2 {
		z := x.b.NewVec(x.Elem)
		x.b.x86(byWidth(x.Elem, x86.VADDSUBPS, x86.VADDSUBPD)(y.Reg(), x.Reg(), z.Reg()))
		return z
	}
	return y.MulAdd(x.b.Numbers(x.Elem, func(lane int) float64 { return float64(lane%2*2 - 1) }), x)
}

// AddProduct changes x to x + a*b, rounded once.
func (x Vec) AddProduct(a, b Vec) { x.Set(a.MulAdd(b, x)) }

func (x Vec) bitwise(y Vec, name string, amd64 form, arm64 string) Vec {
	sameElem(name, x, y)
	o := op{name: name, signed: [4]form{amd64}, neon: [3]string{"", "", arm64}, commutative: name != "AndNot"}
	return o.binary(x.As(U8), y.As(U8)).As(x.Elem)
}

// And returns the bits of x & y.
func (x Vec) And(y Vec) Vec { return x.bitwise(y, "And", x86.VANDPS, "and") }

// Or returns the bits of x | y.
func (x Vec) Or(y Vec) Vec { return x.bitwise(y, "Or", x86.VORPS, "orr") }

// Xor returns the bits of x ^ y.
func (x Vec) Xor(y Vec) Vec { return x.bitwise(y, "Xor", x86.VXORPS, "eor") }

// AndNot returns the bits of x &^ y.
func (x Vec) AndNot(y Vec) Vec {
	if x.b.Target != NEON {
		x, y = y, x // x86 inverts the other operand
	}
	return x.bitwise(y, "AndNot", x86.VANDNPS, "bic")
}

var (
	opShl = op{
		name:   "Shl",
		signed: [4]form{nil, x86.VPSLLW, x86.VPSLLD, x86.VPSLLQ},
		neon:   [3]string{"", "shl", "shl"},
	}
	opShr = op{
		name:     "Shr",
		signed:   [4]form{nil, x86.VPSRAW, x86.VPSRAD, x86.VPSRAQ},
		unsigned: [4]form{nil, x86.VPSRLW, x86.VPSRLD, x86.VPSRLQ},
		neon:     [3]string{"", "sshr", "ushr"},
	}
)

// Shl returns x << n.
func (x Vec) Shl(n int) Vec { return x.shift(opShl, n) }

// Shr returns x >> n. Signed lanes keep their sign.
func (x Vec) Shr(n int) Vec { return x.shift(opShr, n) }

func (x Vec) shift(o op, n int) Vec {
	z := x.b.NewVec(x.Elem)
	if x.b.Target == NEON {
		x.b.arm(o.arm(x.Elem)+" v%w.T, v%r.T, #"+strconv.Itoa(n), z, x)
	} else {
		x.b.x86(o.x86(x.Elem)(operand.U8(n), x.Reg(), z.Reg()))
	}
	return z
}
