package simd

import (
	"fmt"

	"github.com/mmcloughlin/avo/x86"
)

// A Factor is a float that is only multiplied by. NEON needs no broadcast for that, as it multiplies by one
// lane of a register.
type Factor struct {
	v    Vec
	lane int
}

// Factor loads the element at p.
func (p Ptr) Factor() Factor {
	if p.b.Target != NEON {
		return Factor{v: p.Broadcast()}
	}
	return Factor{v: p.loadLow(byWidth(p.Elem, 4, 8))}
}

// FactorPair loads the element at p and the next one, such as the parts of a complex number.
func (p Ptr) FactorPair() (first, second Factor) {
	if p.b.Target != NEON {
		return p.Factor(), p.At(1).Factor()
	}
	v := p.loadLow(byWidth(p.Elem, 8, 16))
	return Factor{v, 0}, Factor{v, 1}
}

// byLane is the end of a NEON instruction that multiplies a vector by f.
func (f Factor) byLane() string {
	return fmt.Sprintf(".T, v%%r.T, v%%r.%s[%d]", byWidth(f.v.Elem, "s", "d"), f.lane)
}

// Mul returns x*f.
func (f Factor) Mul(x Vec) Vec {
	if x.b.Target != NEON {
		return x.Mul(f.v)
	}
	z := x.b.NewVec(x.Elem)
	x.b.arm("fmul v%w"+f.byLane(), z, x, f.v)
	return z
}

// MulAdd returns x*f + c, rounded once.
func (f Factor) MulAdd(x, c Vec) Vec { return f.fuse(fusedAdd, x, c) }

// NegMulAdd returns c - x*f, rounded once.
func (f Factor) NegMulAdd(x, c Vec) Vec { return f.fuse(fusedSub, x, c) }

func (f Factor) fuse(o fused, x, c Vec) Vec {
	if x.b.Target != NEON {
		return o.apply(x, f.v, c)
	}
	z := c.Copy()
	x.b.arm(o.neon+" v%m"+f.byLane(), z, x, f.v)
	return z
}

// AddScaledBy is AddScaled with the factor at p. AVX-512 reads it as part of the multiplication, which suits a factor
// that is used once.
func (x Vec) AddScaledBy(a Vec, p Ptr) {
	if x.b.Target != AVX512 {
		x.AddScaled(a, p.Factor())
		return
	}
	x.b.x86(byWidth(x.Elem, x86.VFMADD231PS_BCST, x86.VFMADD231PD_BCST)(p.Mem(), a.Reg(), x.Reg()))
}

// AddScaled changes x to x + a*f, rounded once.
func (x Vec) AddScaled(a Vec, f Factor) { x.Set(f.MulAdd(a, x)) }
