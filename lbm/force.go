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
	force, _, err := s.ownForce("lbm.Force", body)
	return force.value(), err
}

// ownForce returns the force on a slab's links, but for the terms whose populations another rank holds.
func (s *Simulation[T]) ownForce(op string, body func(x, y, z int) bool) (force exactForce, foreign []foreignTerm, err error) {
	if err := s.check(op, true); err != nil || s.steps == 0 {
		return force, nil, err
	}
	sum := s.newForceSum(op)

	// What a link receives is what it sent, except for a moving wall's term.
	for l, from := range s.linksFrom(Solid, MovingWall) {
		if s.inBody(from, body) {
			term := forceTerm{population: l.direction(), direction: from.direction, weight: 2}
			if from.kind == MovingWall {
				term.constant = -float64(s.drivenAt(l.cell).wallTerm[l.direction()])
			}
			sum.add(l.cell, term)
		}
	}
	// At a curved wall, what it sent follows from undoing the mix with the other population.
	unmix := func(l, other link, share T) {
		if s.inBody(s.sourceOf(l), body) {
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
	force, err = sum.close()
	return force, sum.foreign, err
}

// inBody reports whether a source is part of a body, which is every wall if nil.
func (g *geometry[T]) inBody(from source, body func(x, y, z int) bool) bool {
	at := g.global(from.at)
	return body == nil || body(at[0], at[1], at[2])
}

// A forceTerm is the mass weight·f + constant, where f is one of a cell's populations. A wall exchanges it with the
// fluid along the given direction.
type forceTerm struct {
	population, direction int
	weight, constant      float64
}

// A foreignTerm is one of a cell in another rank's slab, with its place in the whole grid.
type foreignTerm struct {
	at [3]int
	forceTerm
}

// A forceSum adds up terms, and fetches their populations a batch at a time. It keeps its first error.
type forceSum[T Float] struct {
	op      string
	s       *Simulation[T]
	cells   scratch.Block[uint32]
	terms   scratch.Block[forceTerm]
	buf     scratch.Block[populations[T]]
	len     int
	total   exactForce
	foreign []foreignTerm
	err     error
}

func (s *Simulation[T]) newForceSum(op string) forceSum[T] {
	size := min(batchCells, (d3q19.Q-1)*min(s.cells(), batchCells))
	return forceSum[T]{op: op, s: s, cells: scratch.Get[uint32](size), terms: scratch.Get[forceTerm](size), buf: scratch.Get[populations[T]](size)}
}

func (f *forceSum[T]) add(cell uint32, term forceTerm) {
	if !f.s.ownsCell(int(cell)) {
		f.foreign = append(f.foreign, foreignTerm{f.s.global(f.s.position(int(cell))), term})
		return
	}
	if f.len == len(f.cells.S) {
		f.flush()
	}
	f.cells.S[f.len], f.terms.S[f.len] = cell, term
	f.len++
}

func (f *forceSum[T]) flush() {
	if f.err == nil && f.len > 0 {
		f.err = f.s.get(f.op, f.buf.S[:f.len], f.cells.S[:f.len])
	}
	for n, term := range f.terms.S[:f.len] {
		f.total.push(term.direction, term.weight*float64(f.buf.S[n][term.population])+term.constant)
	}
	f.len = 0
}

// close returns the sum, and gives its memory back.
func (f *forceSum[T]) close() (exactForce, error) {
	f.flush()
	f.cells.Put()
	f.terms.Put()
	f.buf.Put()
	if f.err != nil {
		return exactForce{}, f.err
	}
	return f.total, nil
}

// push adds to the force on a wall that exchanges the given mass with the fluid in direction i from it.
func (f *exactForce) push(i int, mass float64) {
	for axis, c := range d3q19.C[i] {
		if c != 0 {
			f[axis].add(-float64(c) * mass)
		}
	}
}
