// Package vec3 is the algebra of three-dimensional vectors for the builder, with one such vector in each lane.
package vec3

import "github.com/throughput/throughput/asm/simd"

// A V is the x, y and z of a vector in each lane.
type V [3]simd.Vec

func each(f func(i int) simd.Vec) V { return V{f(0), f(1), f(2)} }

// Load reads components that lie stride elements apart.
func Load(p simd.Ptr, stride int) V {
	return each(func(i int) simd.Vec { return p.At(i * stride).Load() })
}

// Store writes the components stride elements apart.
func (v V) Store(p simd.Ptr, stride int) {
	for i := range v {
		p.At(i * stride).Store(v[i])
	}
}

// Select returns yes where m holds and no elsewhere.
func Select(m simd.Mask, yes, no V) V {
	return each(func(i int) simd.Vec { return m.Select(yes[i], no[i]) })
}

// Keep returns v where m holds and zero elsewhere.
func Keep(m simd.Mask, v V) V { return each(func(i int) simd.Vec { return m.Keep(v[i]) }) }

// Sub returns v - w.
func (v V) Sub(w V) V { return each(func(i int) simd.Vec { return v[i].Sub(w[i]) }) }

// Add returns v + w.
func (v V) Add(w V) V { return each(func(i int) simd.Vec { return v[i].Add(w[i]) }) }

// Scale returns s·v.
func (v V) Scale(s simd.Vec) V { return each(func(i int) simd.Vec { return v[i].Mul(s) }) }

// AddScaled returns v + s·w.
func (v V) AddScaled(w V, s simd.Vec) V {
	return each(func(i int) simd.Vec { return s.MulAdd(w[i], v[i]) })
}

// SubScaled returns v - s·w.
func (v V) SubScaled(w V, s simd.Vec) V {
	return each(func(i int) simd.Vec { return s.NegMulAdd(w[i], v[i]) })
}

// Dot returns v·w.
func (v V) Dot(w V) simd.Vec { return v[2].MulAdd(w[2], v[1].MulAdd(w[1], v[0].Mul(w[0]))) }

// Cross returns v × w.
func (v V) Cross(w V) V {
	return each(func(i int) simd.Vec {
		j, k := (i+1)%3, (i+2)%3
		return v[k].NegMulAdd(w[j], v[j].Mul(w[k]))
	})
}
