package lbm

import (
	"github.com/throughput/throughput/internal/kernel/lbm/d3q19"
	"github.com/throughput/throughput/internal/scratch"
)

// Force returns the force that the fluid put on solids and moving walls during the last step, as the momentum
// that it exchanged with them. It counts the cells for which body returns true, or all of them if body is nil.
// The pressure of fluid at rest, which cancels around a free body, is left out.
//
// With Tau near ½ and no WallDistance, it can alternate widely between steps. [Simulation.MeanForce] does not.
func (s *Simulation[T]) Force(body func(x, y, z int) bool) ([3]float64, error) {
	const op = "lbm.Force"
	if err := s.check(op, true); err != nil || s.steps == 0 {
		return [3]float64{}, err
	}
	size := min(batchCells, (d3q19.Q-1)*min(s.cells(), batchCells))
	cells, terms, buf := scratch.Get[uint32](size), scratch.Get[forceTerm](size), scratch.Get[populations[T]](size)
	defer cells.Put()
	defer terms.Put()
	defer buf.Put()
	sum := forceSum[T]{op: op, s: s, cells: cells.S[:0:size], terms: terms.S[:0], buf: buf.S}

	// What a link receives is what it sent, except for a moving wall's term.
	for l, from := range s.linksFrom(Solid, MovingWall) {
		if from.in(body) {
			term := forceTerm{population: l.direction(), direction: from.direction, weight: 2}
			if from.kind == MovingWall {
				term.constant = -float64(s.drivenAt(l.cell).wallTerm[l.direction()])
			}
			sum.add(l.cell, term)
		}
	}
	// At a curved wall, what it sent follows from undoing the mix with the other population.
	unmix := func(l, other link, share T) {
		if s.sourceOf(l).in(body) {
			weight := float64(share) / (1 - float64(share))
			sum.add(l.cell, forceTerm{population: l.direction(), direction: l.direction(), weight: weight})
			sum.add(other.cell, forceTerm{population: other.direction(), direction: l.direction(), weight: -weight})
		}
	}
	for n, l := range s.near.links {
		unmix(l, l.reversed(), s.near.values[n])
	}
	for n, l := range s.far.links {
		i := l.direction()
		unmix(l, s.link(s.neighbour(s.position(int(l.cell)), i), i), s.far.values[n])
	}
	if sum.flush(); sum.err != nil {
		return [3]float64{}, sum.err
	}
	return sum.total, nil
}

// in reports whether the source is part of a body, which is every wall if nil.
func (s source) in(body func(x, y, z int) bool) bool {
	return body == nil || body(s.at[0], s.at[1], s.at[2])
}

// A forceTerm is the mass weight·f + constant, where f is one of a cell's populations. A wall exchanges it with the
// fluid along the given direction.
type forceTerm struct {
	population, direction int
	weight, constant      float64
}

// A forceSum adds up terms, and fetches their populations a batch at a time. It keeps its first error.
type forceSum[T Float] struct {
	op    string
	s     *Simulation[T]
	cells []uint32
	terms []forceTerm
	buf   []populations[T]
	total [3]float64
	err   error
}

func (f *forceSum[T]) add(cell uint32, term forceTerm) {
	if len(f.cells) == cap(f.cells) {
		f.flush()
	}
	f.cells, f.terms = append(f.cells, cell), append(f.terms, term)
}

func (f *forceSum[T]) flush() {
	if f.err == nil && len(f.cells) > 0 {
		f.err = f.s.get(f.op, f.buf[:len(f.cells)], f.cells)
	}
	for n, term := range f.terms {
		push(&f.total, term.direction, term.weight*float64(f.buf[n][term.population])+term.constant)
	}
	f.cells, f.terms = f.cells[:0], f.terms[:0]
}

// push adds to the force on a wall that exchanges the given mass with the fluid in direction i from it.
func push(force *[3]float64, i int, mass float64) {
	for axis, c := range d3q19.C[i] {
		force[axis] -= float64(c) * mass
	}
}
