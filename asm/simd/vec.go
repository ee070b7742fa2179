package simd

import (
	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
	"github.com/throughput/throughput/asm/regalloc"
)

// A Vec is a whole vector register.
type Vec struct {
	variable
	Elem Elem
}

// NewVec returns a vector that is yet to be set.
func (b *Builder) NewVec(e Elem) Vec { return Vec{b.newVariable(regalloc.Vector), e} }

// Reg is v as an operand for [Builder.X86].
func (v Vec) Reg() reg.Register { return v.Part(v.b.Target.Bytes()) }

// X is the first 16 bytes of v as an operand for [Builder.X86].
func (v Vec) X() reg.Register { return v.Part(16) }

// Part is the smallest register that holds the first bytes of v, as an operand for [Builder.X86].
func (v Vec) Part(bytes int) reg.Register {
	size := reg.S128
	if bytes > 32 {
		size = reg.S512
	} else if bytes > 16 {
		size = reg.S256
	}
	return v.virtual(reg.KindVector, size)
}

// As returns the same register, seen as lanes of e.
func (v Vec) As(e Elem) Vec { return Vec{v.variable, e} }

// Set changes v to w.
func (v Vec) Set(w Vec) { v.assign(w.variable) }

// Copy returns a new vector that starts equal to v.
func (v Vec) Copy() Vec {
	w := v.b.NewVec(v.Elem)
	w.Set(v)
	return w
}

func (v Vec) isConstant() bool { return v.value().Address != "" }

// A form is one of avo's constructors.
type form = func(...operand.Op) (*ir.Instruction, error)

// An op is a lane-wise operation, as each target spells it. A missing entry is
// an operation that the target lacks.
type op struct {
	name        string
	f32, f64    form
	signed      [4]form   // for lanes of 1, 2, 4 and 8 bytes
	unsigned    [4]form   // where it differs from signed
	neon        [3]string // float, signed, unsigned
	commutative bool
}

func (o op) x86(e Elem) form {
	f := o.signed[e.log2Size()]
	if e.IsFloat() {
		f = byWidth(e, o.f32, o.f64)
	} else if special := o.unsigned[e.log2Size()]; e.IsUnsigned() && special != nil {
		f = special
	}
	if f == nil {
		fail("x86 has no %s of %v", o.name, e)
	}
	return f
}

func (o op) arm(e Elem) string {
	name := byKind(e, o.neon[0], o.neon[1], o.neon[2])
	if name == "" {
		fail("NEON has no %s of %v", o.name, e)
	}
	return name
}

func (o op) unary(x Vec) Vec {
	b, z := x.b, x.b.NewVec(x.Elem)
	if b.Target == NEON {
		b.arm(o.arm(x.Elem)+" v%w.T, v%r.T", z, x)
	} else {
		b.x86(o.x86(x.Elem)(x.Reg(), z.Reg()))
	}
	return z
}

func (o op) binary(x, y Vec) Vec {
	sameElem(o.name, x, y)
	b, z := x.b, x.b.NewVec(x.Elem)
	if b.Target == NEON {
		b.arm(o.arm(x.Elem)+" v%w.T, v%r.T, v%r.T", z, x, y)
		return z
	}
	if o.commutative && x.isConstant() {
		x, y = y, x
	}
	b.emit(foldable(b.fromAvo(o.x86(x.Elem)(y.Reg(), x.Reg(), z.Reg()))))
	return z
}

func sameElem(name string, x Vec, others ...Vec) {
	for _, y := range others {
		if y.Elem != x.Elem {
			fail("%s of %v and %v", name, x.Elem, y.Elem)
		}
	}
}

func (v Vec) need(name string, e Elem) {
	if v.Elem != e {
		fail("%s needs lanes of %v, not %v", name, e, v.Elem)
	}
}
