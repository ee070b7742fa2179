package main

import (
	"github.com/throughput/throughput/asm/simd"
	"github.com/throughput/throughput/internal/kernel/lbm/d3q19"
)

// The collision works on pairs of opposite populations, through their sum and
// difference. With ω⁺ and ω⁻ the rates of the even and odd parts, u the
// velocity, m the momentum and F the body force, equilibrium and Guo's force
// term combine into
//
//	even = (1-ω⁺)·sum/2        + w·(ω⁺·(ρ-1) - P·u/3 + (c·P)(c·u))
//	odd  = (1-ω⁻)·difference/2 + w·(c·R)
//
// where P = 4.5·(ω⁺·m + (2-ω⁺)·F) and R = 3·(ω⁻·m + (1-ω⁻/2)·F). The new
// populations are even ± odd. BGK is the case ω⁺ = ω⁻.
//
// The code keeps P, R and the isotropic term multiplied by the weight w of the
// six diagonal pairs. The three pairs along the axes have twice that weight.

type vec3 [3]simd.Vec

func each(component func(axis int) simd.Vec) vec3 {
	return vec3{component(0), component(1), component(2)}
}

func (a vec3) dot(b vec3) simd.Vec { return a[2].MulAdd(b[2], a[1].MulAdd(b[1], a[0].Mul(b[0]))) }

// along returns c·a for an odd direction, whose first component that is not zero is 1.
func (a vec3) along(i int) simd.Vec {
	return signedSum(a[:], func(axis int) int { return d3q19.C[i][axis] })
}

// signedSum adds up the terms with the given signs. The first sign that is not 0 is 1.
func signedSum(terms []simd.Vec, sign func(term int) int) simd.Vec {
	var plus, minus []simd.Vec
	for t, v := range terms {
		if sign(t) > 0 {
			plus = append(plus, v)
		} else if sign(t) < 0 {
			minus = append(minus, v)
		}
	}
	if minus == nil {
		return simd.Fold(plus, simd.Vec.Add)
	}
	return simd.Fold(plus, simd.Vec.Add).Sub(simd.Fold(minus, simd.Vec.Add))
}

const pairs = d3q19.Q / 2

// direction returns the odd direction of a pair.
func direction(pair int) [3]int { return d3q19.C[2*pair+1] }

// rates are the factors of the collision that follow from the relaxation time.
type rates struct {
	keepEven, keepOdd simd.Vec
	excessScale       simd.Vec // of ρ-1 in the isotropic term
	pScale, rScale    simd.Vec // of the momentum in P and R
	pForce, rForce    vec3
}

// A model computes on populations as they are stored. In half storage, densities, momenta and forces are then larger by
// its unit, and the factors of the collision bring the results to the next step's.
type model struct {
	*simd.Builder
	parameters simd.Ptr
	storage    storage
	halfForce  vec3
	turbulent  bool
	laminar    rates
	factors    map[float64]simd.Vec // constants times the ratio of the two units, in half storage
}

func newModel(b *simd.Builder, parameters simd.Ptr, s storage, turbulent bool) model {
	m := model{Builder: b, parameters: parameters, storage: s, turbulent: turbulent, factors: map[float64]simd.Vec{}}
	m.halfForce = each(func(axis int) simd.Vec { return m.stored(d3q19.ForceX + axis).Mul(b.Const(0.5)) })
	if s == half {
		m.factors[1] = m.parameter(d3q19.NextUnit).Div(m.one())
	}
	m.laminar = m.rates(m.parameter(d3q19.Tau)) // which makes every other factor here, outside the loops
	return m
}

// one returns the stored value of 1.
func (m model) one() simd.Vec {
	if m.storage == full {
		return m.Const(1)
	}
	return m.parameter(d3q19.Unit)
}

// factor returns x, times the ratio of the next step's unit to this one's.
func (m model) factor(x float64) simd.Vec {
	if m.storage == full {
		return m.Const(x)
	}
	if _, ok := m.factors[x]; !ok {
		m.factors[x] = m.factors[1].Mul(m.Const(x))
	}
	return m.factors[x]
}

func (m model) parameter(index int) simd.Vec { return m.parameters.At(index).Broadcast() }

// stored returns a parameter that is a population, in the units of the stored ones.
func (m model) stored(index int) simd.Vec {
	if m.storage == full {
		return m.parameter(index)
	}
	return m.parameter(index).Mul(m.one())
}

func (m model) rates(tau simd.Vec) rates {
	half := m.Const(0.5)
	excess := tau.Sub(half)
	// The odd relaxation time is OddShare·excess + ½ + Magic/excess. One division gives its reciprocal.
	oddTauTimesExcess := m.parameter(d3q19.OddShare).MulAdd(excess, half).MulAdd(excess, m.parameter(d3q19.Magic))
	even, odd := m.Const(1).Div(tau), excess.Div(oddTauTimesExcess)
	weighted := func(x float64) simd.Vec { return m.factor(x * d3q19.Diagonal) }
	pShare, rShare := even.NegMulAdd(weighted(9), weighted(18)), odd.NegMulAdd(weighted(3), weighted(6))
	return rates{
		excessScale: even.Mul(weighted(1)),
		keepEven:    even.NegMulAdd(m.factor(0.5), m.factor(0.5)),
		keepOdd:     odd.NegMulAdd(m.factor(0.5), m.factor(0.5)),
		pScale:      even.Mul(weighted(4.5)),
		rScale:      odd.Mul(weighted(3)),
		pForce:      each(func(axis int) simd.Vec { return pShare.Mul(m.halfForce[axis]) }),
		rForce:      each(func(axis int) simd.Vec { return rShare.Mul(m.halfForce[axis]) }),
	}
}

// collide loads every population, stores its new value, and returns the lanes that have not diverged.
func (m model) collide(load func(i int) simd.Vec, store func(i int, f simd.Vec)) (stable simd.Mask) {
	sums, differences := make([]simd.Vec, pairs), make([]simd.Vec, pairs)
	excess := load(0) // the density less 1
	for pair := range pairs {
		along, against := load(2*pair+1), load(2*pair+2)
		sums[pair], differences[pair] = along.Add(against), along.Sub(against)
		excess = excess.Add(sums[pair])
	}
	density := excess.Add(m.one())
	volume := m.Const(1).Div(density)
	momentum := each(func(axis int) simd.Vec {
		return signedSum(differences, func(pair int) int { return direction(pair)[axis] }).Add(m.halfForce[axis])
	})
	u := each(func(axis int) simd.Vec { return momentum[axis].Mul(volume) })
	stable = u.dot(u).Less(m.Const(d3q19.SoundSquared)).And(m.Zero().Less(density))

	k := m.laminar
	if m.turbulent {
		k = m.rates(m.eddyTau(sums, excess, volume, momentum, u))
	}
	p := each(func(axis int) simd.Vec { return momentum[axis].MulAdd(k.pScale, k.pForce[axis]) })
	r := each(func(axis int) simd.Vec { return momentum[axis].MulAdd(k.rScale, k.rForce[axis]) })
	isotropic := p.dot(u).NegMulAdd(m.Const(1.0/3), excess.Mul(k.excessScale))

	var moving simd.Vec
	for pair := range pairs {
		i := 2*pair + 1
		weigh := func(x simd.Vec) simd.Vec {
			if d3q19.W[i] == d3q19.Diagonal {
				return x
			}
			return x.Add(x)
		}
		even := sums[pair].MulAdd(k.keepEven, weigh(p.along(i).MulAdd(u.along(i), isotropic)))
		odd := differences[pair].MulAdd(k.keepOdd, weigh(r.along(i)))
		store(i, even.Add(odd))
		store(i+1, even.Sub(odd))
		if pair == 0 {
			moving = even
		} else {
			moving = moving.Add(even)
		}
	}
	if m.storage == half {
		excess = excess.Mul(m.factor(1))
	}
	store(0, moving.NegMulAdd(m.Const(2), excess)) // whatever keeps the mass
	return stable
}

// eddyTau returns the relaxation time with Smagorinsky's eddy viscosity, which
// follows from the stress out of equilibrium (Hou and others, 1996).
func (m model) eddyTau(sums []simd.Vec, excess, volume simd.Vec, momentum, u vec3) simd.Vec {
	squares := m.Zero()
	for a := range 3 {
		for b := a; b < 3; b++ {
			flux := signedSum(sums, func(pair int) int { return direction(pair)[a] * direction(pair)[b] })
			stress := momentum[a].NegMulAdd(u[b], flux)
			if a == b {
				stress = excess.NegMulAdd(m.Const(1.0/3), stress)
				squares = stress.MulAdd(stress, squares)
			} else {
				squares = stress.MulAdd(stress.Add(stress), squares)
			}
		}
	}
	// The roots and the division after them are one long dependency chain, so the other factors stay outside it.
	halfTau, factor := m.parameter(d3q19.Tau).Mul(m.Const(0.5)), volume.Mul(m.parameter(d3q19.Eddy)).Mul(m.Const(0.25))
	return squares.Sqrt().MulAdd(factor, halfTau.Mul(halfTau)).Sqrt().Add(halfTau)
}
