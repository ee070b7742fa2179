package lbm

import (
	"math"

	"github.com/throughput/throughput/internal/kernel/lbm/d3q19"
	"github.com/throughput/throughput/internal/scratch"
)

// A naiveLattice is two arrays of cells: a step reads one and writes the other.
type naiveLattice[T Float] struct {
	now, next     []populations[T]
	cx, cy, cz, w populations[T] // the directions and their weights, as T
}

func newNaiveLattice[T Float](cells int) naiveLattice[T] {
	l := naiveLattice[T]{now: scratch.Slice[populations[T]](cells), next: scratch.Slice[populations[T]](cells)}
	for i, c := range d3q19.C {
		l.cx[i], l.cy[i], l.cz[i], l.w[i] = T(c[0]), T(c[1]), T(c[2]), T(d3q19.W[i])
	}
	return l
}

// stepNaive collides each fluid cell and sends its populations to the neighbours.
// It is given the number of steps before this one, and reports whether every cell was stable.
func (s *Simulation[T]) stepNaive(before int64) bool {
	step := s.stepAfter(before)
	now, next := s.naive.now, s.naive.next
	nx, ny, nz := s.grid[0], s.grid[1], s.grid[2]
	driven, force, unit := s.driven, s.parameters.force(), step.nextUnit()
	for z := s.ghosts; z < nz-s.ghosts; z++ {
		for y := range ny {
			var steps [d3q19.Q]int // from a cell to its neighbour in each direction
			for x := range nx {
				cell := x + nx*(y+ny*z)
				if x <= 1 || x == nx-1 { // they are the same between the ends of a row
					for i, c := range d3q19.C {
						steps[i] = wrap(x+c[0], nx) + nx*(wrap(y+c[1], ny)+ny*wrap(z+c[2], nz)) - cell
					}
				}
				if s.kinds[cell] != Fluid {
					continue
				}
				f := &now[cell]
				if s.layer.codes != nil && s.layer.codes[cell] < 0 {
					absorbNaive(f, T(s.layer.codes[cell]), &step)
				}
				excess, u := f.moments(force)
				if !(dot(u, u) < d3q19.SoundSquared && excess > -1) {
					return false
				}
				s.naive.collide(f, excess, u, &s.parameters)
				s.roundAll(f, unit)

				stream(next, s.kinds, f, cell, &steps)
				if len(driven) > 0 && int(driven[0].cell) == cell {
					driveNaive(&next[cell], &driven[0], u, step.ramp)
					s.roundAll(&next[cell], unit)
					driven = driven[1:]
				}
			}
		}
	}
	if s.halo != nil {
		s.exchangeNaive(next, now)
	}
	s.correctLinksNaive(next, now, unit)
	s.naive.now, s.naive.next = next, now
	return true
}

// round returns x as the simulation's storage would keep it.
func (s *Simulation[T]) round(x, unit T) T {
	if s.half {
		return T(d3q19.FromHalf(d3q19.ToHalf(float32(x*unit)))) / unit
	}
	return x
}

func (s *Simulation[T]) roundAll(f *populations[T], unit T) {
	for i := 0; s.half && i < len(f); i++ {
		f[i] = s.round(f[i], unit)
	}
}

// absorbNaive moves a cell of the absorbing layer toward the far field.
func absorbNaive[T Float](f *populations[T], depth T, step *step[T]) {
	share := depth * depth * step.parameters[d3q19.Damping]
	for i := range f {
		f[i] += share * (step.parameters[d3q19.FarField+i] - f[i])
	}
}

// correctLinksNaive applies curved and Slip walls to the populations that have arrived, given those that were sent,
// and adds to the sums of the mean force.
func (s *Simulation[T]) correctLinksNaive(arrived, sent []populations[T], unit T) {
	of := func(f []populations[T], l link) *T { return &f[l.cell][l.direction()] }
	for n, l := range s.near.links {
		*of(arrived, l) = s.round(mix(*of(arrived, l), *of(arrived, l.reversed()), s.near.values[n]), unit)
	}
	for n, l := range s.far.links {
		*of(arrived, l) = s.round(mix(*of(arrived, l), *of(sent, l), s.far.values[n]), unit)
	}
	for n, l := range s.slip.links {
		*of(arrived, l) = *of(sent, s.slip.links[s.slip.values[n]].reversed())
	}
	for n, l := range s.average.walls.links {
		s.average.walls.values[n].add(*of(sent, l.reversed()))
		s.average.walls.values[n].add(*of(arrived, l))
	}
}

// stream sends each of a cell's populations to its neighbour in that direction, or back from one that is not fluid.
func stream[T Float](next []populations[T], kinds []Cell, f *populations[T], cell int, steps *[d3q19.Q]int) {
	kinds = kinds[:len(next)]
	for i := range f {
		if target := cell + steps[i]; kinds[target] == Fluid {
			next[target][i] = f[i]
		} else {
			next[cell][d3q19.Opposite(i)] = f[i]
		}
	}
}

func wrap(x, n int) int {
	if x < 0 {
		return n - 1
	}
	if x == n {
		return 0
	}
	return x
}

// collide relaxes f toward equilibrium, and adds the body force.
func (l *naiveLattice[T]) collide(f *populations[T], excess T, u [3]T, p *parameters[T]) {
	ux, uy, uz, density := u[0], u[1], u[2], 1+excess
	still := excess - 1.5*density*(ux*ux+uy*uy+uz*uz)
	off := func(i int) T { // how far a population is from equilibrium
		cu := l.cx[i]*ux + l.cy[i]*uy + l.cz[i]*uz
		return f[i] - l.w[i]*(still+density*cu*(3+4.5*cu))
	}
	tau := p[d3q19.Tau]
	if p[d3q19.Eddy] != 0 {
		var all populations[T]
		for i := range all {
			all[i] = off(i)
		}
		tau = (tau + sqrt(tau*tau+p[d3q19.Eddy]*stress(&all)/density)) / 2
	}
	even := 1 / tau
	odd := even
	if p[d3q19.OddShare] == 1 { // BGK has one rate
		for i := 1; i < len(f); i++ {
			f[i] -= even * off(i)
		}
	} else { // TRT has another for the odd part of each pair of opposite populations
		odd = 1 / (0.5 + p[d3q19.Magic]/(tau-0.5))
		for i := 1; i < len(f); i += 2 {
			a, b := off(i), off(i+1)
			f[i] -= even*(a+b)/2 + odd*(a-b)/2
			f[i+1] -= even*(a+b)/2 - odd*(a-b)/2
		}
	}
	if force := p.force(); force != [3]T{} {
		power := dot(u, force)
		for i := range f {
			cu := l.cx[i]*u[0] + l.cy[i]*u[1] + l.cz[i]*u[2]
			cf := l.cx[i]*force[0] + l.cy[i]*force[1] + l.cz[i]*force[2]
			f[i] += l.w[i] * ((1-even/2)*(9*cu*cf-3*power) + (1-odd/2)*3*cf)
		}
	}
	// The rounded weights do not add up to 1, so the rest population takes whatever keeps the mass.
	f[0] = excess - f.moving()
}

// stress returns the size of the momentum flux that the populations carry.
func stress[T Float](f *populations[T]) T {
	var squares T
	for a := range 3 {
		for b := range 3 {
			var flux T
			for i := range f {
				flux += T(d3q19.C[i][a]*d3q19.C[i][b]) * f[i]
			}
			squares += flux * flux
		}
	}
	return sqrt(squares)
}

func sqrt[T Float](x T) T { return T(math.Sqrt(float64(x))) }

// driveNaive changes the populations that came back from moving walls, inlets and outlets.
func driveNaive[T Float](f *populations[T], d *driven[T], u [3]T, ramp T) {
	for i := range f {
		if d.outlets>>i&1 != 0 {
			f[i] = equilibrium(i, 0, u)
		}
		f[i] += d.term(i, ramp)
	}
}

// momentsNaive fills m with the moments of each cell of some rows in turn, and calls take.
func (s *Simulation[T]) momentsNaive(first, end int, m *momentBlock[T], take func(cell, n int)) {
	for cell := first * s.grid[0]; cell < end*s.grid[0]; cell++ {
		var excess T
		var u [3]T
		if s.kinds[cell] == Fluid {
			excess, u = s.naive.now[cell].moments(s.parameters.force())
		}
		m[0][0], m[1][0], m[2][0], m[3][0] = u[0], u[1], u[2], excess
		take(cell, 1)
	}
}
