package simd

import (
	"fmt"

	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
	"github.com/mmcloughlin/avo/x86"
	"github.com/throughput/throughput/asm/regalloc"
)

// An Int is a signed 64-bit scalar.
type Int struct{ variable }

// NewInt returns an Int that is yet to be set.
func (b *Builder) NewInt() Int { return Int{b.newVariable(regalloc.Integer)} }

// Reg is x as an operand for [Builder.X86].
func (x Int) Reg() reg.Register { return x.virtual(reg.KindGP, reg.S64) }

// Low is the part of x that holds an e, as an operand for [Builder.X86].
func (x Int) Low(e Elem) reg.Register {
	return x.virtual(reg.KindGP, bySize(e, reg.S8, reg.S16, reg.S32, reg.S64))
}

// Number returns the constant n.
func (b *Builder) Number(n int) Int {
	x := b.NewInt()
	b.emit(parse(fmt.Sprintf("%s $%d, R%%w", b.byArch("MOVQ", "MOVD"), n), x))
	x.reloadable()
	return x
}

// Set changes x to y.
func (x Int) Set(y Int) { x.assign(y.variable) }

// Copy returns a new Int that starts equal to x.
func (x Int) Copy() Int {
	y := x.b.NewInt()
	y.Set(x)
	return y
}

type twoOperands = func(src, dst operand.Op) (*ir.Instruction, error)

func (x Int) with(y Int, amd64 twoOperands, arm64 string) Int {
	if x.b.Target == NEON {
		z := x.b.NewInt()
		x.b.arm(arm64+" R%r, R%r, R%w", y, x, z)
		return z
	}
	z := x.Copy()
	x.b.x86(amd64(y.Reg(), z.Reg()))
	return z
}

func (x Int) withConst(n operand.Constant, amd64 twoOperands, arm64 string) Int {
	if x.b.Target == NEON {
		z := x.b.NewInt()
		x.b.arm(arm64+" "+n.Asm()+", R%r, R%w", x, z)
		return z
	}
	z := x.Copy()
	x.b.x86(amd64(n, z.Reg()))
	return z
}

func immediate(n int) operand.Constant {
	if int(int32(n)) != n {
		fail("the constant %d does not fit in 32 bits", n)
	}
	return operand.I32(n)
}

// Add returns x + y.
func (x Int) Add(y Int) Int { return x.with(y, x86.ADDQ, "ADD") }

// Sub returns x - y.
func (x Int) Sub(y Int) Int { return x.with(y, x86.SUBQ, "SUB") }

// Mul returns x * y.
func (x Int) Mul(y Int) Int {
	return x.with(y, func(src, dst operand.Op) (*ir.Instruction, error) { return x86.IMULQ(src, dst) }, "MUL")
}

// Plus returns x + n.
func (x Int) Plus(n int) Int {
	if n < 0 && x.b.Target == NEON { // its constants have no sign
		return x.withConst(immediate(-n), nil, "SUB")
	}
	return x.withConst(immediate(n), x86.ADDQ, "ADD")
}

// Masked returns x & n.
func (x Int) Masked(n int) Int { return x.withConst(immediate(n), x86.ANDQ, "AND") }

// Shl returns x << n.
func (x Int) Shl(n int) Int {
	shl := func(src, dst operand.Op) (*ir.Instruction, error) { return x86.SHLQ(src, dst) }
	return x.withConst(operand.U8(n), shl, "LSL")
}

// Shr returns x >> n, keeping the sign.
func (x Int) Shr(n int) Int { return x.withConst(operand.U8(n), x86.SARQ, "ASR") }

// ShrBy returns x >> n without a sign, for n from 0 to 63.
func (x Int) ShrBy(n Int) Int {
	z := x.b.NewInt()
	x.b.emit(parse(x.b.byArch("SHRXQ", "LSR")+" R%r, R%r, R%w", n, x, z))
	return z
}

// Unsigned returns as many low bits of x as e has, zero-extended.
func (x Int) Unsigned(e Elem) Int {
	amd64, arm64 := bySize(e, "MOVBLZX", "MOVWLZX", "MOVL", "MOVQ"), bySize(e, "MOVBU", "MOVHU", "MOVWU", "MOVD")
	z := x.b.NewInt()
	x.b.emit(parse(x.b.byArch(amd64, arm64)+" R%r, R%w", x, z))
	return z
}

// Times returns x * n.
func (x Int) Times(n int) Int { return x.Mul(x.b.Number(n)) }

// Min returns the smaller of x and y.
func (x Int) Min(y Int) Int {
	z := x.Copy()
	if x.b.Target == NEON {
		x.b.arm("CMP R%r, R%r\nCSEL GT, R%r, R%m, R%m", y, z, y, z, z)
	} else {
		x.b.emit(parse("CMPQ R%r, R%r\nCMOVQLT R%r, R%m", y, z, y, z))
	}
	return z
}

// Splat returns x, cut to the integer type e, in every lane.
func (x Int) Splat(e Elem) Vec {
	b, v := x.b, x.b.NewVec(e)
	if b.Target == NEON {
		b.arm("dup v%w.T, "+bySize(e, "w", "w", "w", "x")+"%r", v, x)
		return v
	}
	first := b.NewVec(e)
	b.x86(x86.VMOVQ(x.Reg(), first.X()))
	b.x86(bySize(e, x86.VPBROADCASTB, x86.VPBROADCASTW, x86.VPBROADCASTD, x86.VPBROADCASTQ)(first.X(), v.Reg()))
	return v
}
