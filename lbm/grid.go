package lbm

import (
	"github.com/throughput/throughput/internal/kernel/lbm/d3q19"
	"github.com/throughput/throughput/internal/scratch"
)

// A grid is the number of cells along each axis.
type grid [3]int

func (g grid) cells() int { return g[0] * g[1] * g[2] }

// rows returns the number of lines of cells along x.
func (g grid) rows() int { return g[1] * g[2] }

func (g grid) index(at [3]int) int { return at[0] + g[0]*(at[1]+g[1]*at[2]) }

func (g grid) position(cell int) [3]int {
	row := cell / g[0]
	return [3]int{cell - row*g[0], row % g[1], row / g[1]}
}

// neighbour returns the position one step along direction i, around the edges.
func (g grid) neighbour(at [3]int, i int) [3]int {
	for axis, size := range g {
		at[axis] += d3q19.C[i][axis]
		if at[axis] < 0 {
			at[axis] = size - 1
		} else if at[axis] == size {
			at[axis] = 0
		}
	}
	return at
}

// An edges value has two bits for each axis, set for a cell at its low and its high end.
type edges uint8

const (
	lowEnd edges = 1 << iota
	highEnd
	rowEnds  = lowEnd | highEnd
	allEdges = 1 << 6
)

func (g grid) edges(at [3]int) edges {
	return endsOf(at[0], g[0]) | endsOf(at[1], g[1])<<2 | endsOf(at[2], g[2])<<4
}

// endsOf returns the ends of one axis that a position is on.
func endsOf(at, size int) (e edges) {
	if at == 0 {
		e |= lowEnd
	}
	if at == size-1 {
		e |= highEnd
	}
	return e
}

// toSender returns the distance in cells from one on the given edges to the neighbour that sends it population i.
func (g grid) toSender(e edges, i int) int {
	var step [3]int
	for axis, size := range g {
		step[axis] = -d3q19.C[i][axis]
		if end := e >> (2 * axis); step[axis] < 0 && end&lowEnd != 0 || step[axis] > 0 && end&highEnd != 0 {
			step[axis] *= 1 - size
		}
	}
	return g.index(step)
}

// A rowIndex says where each row starts in a list that is in order of cell. That of an empty list is nil.
type rowIndex []int

func (g grid) indexRows(length int, cell func(n int) uint32) rowIndex {
	if length == 0 {
		return nil
	}
	starts := scratch.Slice[int](g.rows() + 1)
	for n := range length {
		starts[int(cell(n))/g[0]+1]++
	}
	for row := range g.rows() {
		starts[row+1] += starts[row]
	}
	return starts
}

// between returns the part of the list that lies in the rows from first to end.
func (x rowIndex) between(first, end int) (lo, hi int) {
	if x == nil {
		return 0, 0
	}
	return x[first], x[end]
}
