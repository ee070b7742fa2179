package main

import (
	"github.com/throughput/throughput/asm/simd"
	"github.com/throughput/throughput/internal/kernel/lbm/d3q19"
)

func moments(s storage) simd.Kernel {
	return simd.Kernel{
		Name: "Moments" + string(s),
		Doc: s.describe("Moments", "stores the velocity's three components and the density less 1 of the cells that Update\n"+
			"would take, in four arrays of d3q19.MomentCells. They are 0 where there is no fluid."),
		Types: simd.Floats,
		Body: func(b *simd.Builder) {
			r := newRows(b, s)
			m, dst := newModel(b, b.Slice("parameters"), s, false), b.Slice("dst")
			r.walk(func(v vector) {
				f := r.loadWrapping(v)
				store := func(array int, x simd.Vec) { dst.At(array * d3q19.MomentCells).Store(r.fluid(v).Keep(x)) }
				excess := sumMoving(f).Add(f[0])
				density := excess.Add(m.one())
				for axis := range 3 {
					store(axis, sumAlong(f, axis).Add(m.halfForce[axis]).Div(density))
				}
				if s == half {
					excess = excess.Div(m.one())
				}
				store(3, excess)
			}, dst)
		},
	}
}

// These sums go in the order of the scalar definition, and so give its bits.

func sumMoving(f [d3q19.Q]simd.Vec) simd.Vec {
	sum := f[1].Add(f[2])
	for i := 3; i < d3q19.Q; i += 2 {
		sum = sum.Add(f[i].Add(f[i+1]))
	}
	return sum
}

func sumAlong(f [d3q19.Q]simd.Vec, axis int) simd.Vec {
	first := 2*axis + 1
	sum := f[first]
	for i := first + 1; i < d3q19.Q; i++ {
		if c := d3q19.C[i][axis]; c > 0 {
			sum = sum.Add(f[i])
		} else if c < 0 {
			sum = sum.Sub(f[i])
		}
	}
	return sum
}
