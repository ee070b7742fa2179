package lbm

import (
	"math"

	"github.com/throughput/throughput/internal/kernel/lbm/d3q19"
)

type rates[T float] struct{ even, odd T }

func newRates[T float](parameters []T, tau T) rates[T] {
	excess := tau - 0.5
	return rates[T]{1 / tau, 1 / (0.5 + parameters[d3q19.OddShare]*excess + parameters[d3q19.Magic]/excess)}
}

// collide leaves each new population in the place of its opposite, and reports whether the cell is stable.
func collide[T float](f *[d3q19.Q]T, laminar *rates[T], parameters []T) bool {
	var s, d [d3q19.Q / 2]T // sums and differences of the pairs
	excess := f[0]
	for pair := range s {
		s[pair], d[pair] = f[2*pair+1]+f[2*pair+2], f[2*pair+1]-f[2*pair+2]
		excess += s[pair]
	}
	fx, fy, fz := parameters[d3q19.ForceX], parameters[d3q19.ForceY], parameters[d3q19.ForceZ]
	mx := d[0] + d[3] + d[4] + d[6] + d[7] + 0.5*fx
	my := d[1] + d[3] + d[5] - d[6] + d[8] + 0.5*fy
	mz := d[2] + d[4] + d[5] - d[7] - d[8] + 0.5*fz
	volume := 1 / (1 + excess)
	ux, uy, uz := mx*volume, my*volume, mz*volume

	k := *laminar
	if eddy := parameters[d3q19.Eddy]; eddy != 0 {
		xx := s[0] + s[3] + s[4] + s[6] + s[7] - mx*ux - excess/3
		yy := s[1] + s[3] + s[5] + s[6] + s[8] - my*uy - excess/3
		zz := s[2] + s[4] + s[5] + s[7] + s[8] - mz*uz - excess/3
		xy, xz, yz := s[3]-s[6]-mx*uy, s[4]-s[7]-mx*uz, s[5]-s[8]-my*uz
		stress, tau := sqrt(xx*xx+yy*yy+zz*zz+2*(xy*xy+xz*xz+yz*yz)), parameters[d3q19.Tau]
		k = newRates(parameters, 0.5*(tau+sqrt(tau*tau+eddy*stress*volume)))
	}
	pm, pf, rm, rf := 4.5*k.even, 9-4.5*k.even, 3*k.odd, 3-1.5*k.odd
	px, py, pz := pm*mx+pf*fx, pm*my+pf*fy, pm*mz+pf*fz
	rx, ry, rz := rm*mx+rf*fx, rm*my+rf*fy, rm*mz+rf*fz
	isotropic := k.even*excess - (px*ux+py*uy+pz*uz)*(1.0/3)
	keepEven, keepOdd := 0.5-0.5*k.even, 0.5-0.5*k.odd

	var moving T
	relax := func(pair int, w, p, u, r T) {
		even, odd := keepEven*s[pair]+w*(isotropic+p*u), keepOdd*d[pair]+w*r
		f[2*pair+1], f[2*pair+2] = even-odd, even+odd
		moving += even
	}
	relax(0, d3q19.Axis, px, ux, rx)
	relax(1, d3q19.Axis, py, uy, ry)
	relax(2, d3q19.Axis, pz, uz, rz)
	relax(3, d3q19.Diagonal, px+py, ux+uy, rx+ry)
	relax(4, d3q19.Diagonal, px+pz, ux+uz, rx+rz)
	relax(5, d3q19.Diagonal, py+pz, uy+uz, ry+rz)
	relax(6, d3q19.Diagonal, px-py, ux-uy, rx-ry)
	relax(7, d3q19.Diagonal, px-pz, ux-uz, rx-rz)
	relax(8, d3q19.Diagonal, py-pz, uy-uz, ry-rz)
	f[0] = excess - 2*moving
	return ux*ux+uy*uy+uz*uz < d3q19.SoundSquared && excess > -1
}

func sqrt[T float](x T) T { return T(math.Sqrt(float64(x))) }
