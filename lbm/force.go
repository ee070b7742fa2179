package lbm

import (
	"github.com/throughput/throughput/internal/kernel/lbm/d3q19"
	"github.com/throughput/throughput/internal/scratch"
)

// Force returns the force that the fluid put on solids and moving walls during the last step, as the momentum
// that it exchanged with them. It counts the cells for which body returns true, or all of them if body is nil.
// The pressure of fluid at rest, which cancels around a free body, is left out.
func (s *Simulation[T]) Force(body func(x, y, z int) bool) ([3]float64, error) {
	const op = "lbm.Force"
	var total [3]float64
	if err := s.check(op, true); err != nil || s.steps == 0 {
		return total, err
	}
	size := min(batchCells, (d3q19.Q-1)*min(s.cells(), batchCells))
	cells, directions, buf := scratch.Get[uint32](size), scratch.Get[uint8](size), scratch.Get[populations[T]](size)
	defer cells.Put()
	defer directions.Put()
	defer buf.Put()
	for next := 0; next < len(s.kinds); {
		n := 0 // links from the body to the fluid
		for ; next < len(s.kinds) && n+d3q19.Q-1 <= size; next++ {
			if kind := s.kinds[next]; kind == Solid || kind == MovingWall {
				n += s.linksFrom(next, body, cells.S[n:], directions.S[n:])
			}
		}
		if n == 0 {
			break
		}
		if err := s.get(op, buf.S[:n], cells.S[:n]); err != nil {
			return [3]float64{}, err
		}
		for link, cell := range cells.S[:n] {
			i := directions.S[link]
			exchanged := 2 * float64(buf.S[link][i]) // the incoming and the reflected populations are equal, except for a moving wall's term
			if driven := s.drivenFrom(int(cell)); len(driven) > 0 && driven[0].cell == cell {
				exchanged -= float64(driven[0].wallTerm[i])
			}
			for axis, c := range d3q19.C[i] {
				total[axis] -= float64(c) * exchanged
			}
		}
	}
	return total, nil
}

// linksFrom lists the fluid neighbours of a wall's cell and the directions to them, if it is part of the body.
func (s *Simulation[T]) linksFrom(wall int, body func(x, y, z int) bool, cells []uint32, directions []uint8) (n int) {
	at := s.position(wall)
	if body != nil && !body(at[0], at[1], at[2]) {
		return 0
	}
	for i := 1; i < d3q19.Q; i++ {
		if cell := s.index(s.neighbour(at, i)); s.kinds[cell] == Fluid {
			cells[n], directions[n] = uint32(cell), uint8(i)
			n++
		}
	}
	return n
}
