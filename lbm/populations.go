package lbm

import (
	kernel "github.com/throughput/throughput/internal/kernel/lbm"
	"github.com/throughput/throughput/internal/kernel/lbm/d3q19"
)

// populations are the state of one cell: how much fluid moves along each direction, less the direction's weight.
// Between steps they are those that have just streamed in, on every backend.
type populations[T Float] [d3q19.Q]T

// along returns the dot product of v and direction i.
func along[T Float](i int, v [3]T) T {
	c := &d3q19.C[i]
	return T(c[0])*v[0] + T(c[1])*v[1] + T(c[2])*v[2]
}

func dot[T Float](a, b [3]T) T { return a[0]*b[0] + a[1]*b[1] + a[2]*b[2] }

// moving returns the sum of all but the rest population.
func (f *populations[T]) moving() T { return kernel.Moving((*[d3q19.Q]T)(f)) }

// moments returns the density less 1, and the velocity with half of the step's force applied.
func (f *populations[T]) moments(force [3]T) (excess T, u [3]T) {
	return kernel.CellMoments((*[d3q19.Q]T)(f), force)
}

// equilibrium returns population i of a fluid in equilibrium.
func equilibrium[T Float](i int, excess T, u [3]T) T {
	cu := along(i, u)
	return T(d3q19.W[i]) * (excess + (1+excess)*(3*cu+4.5*cu*cu-1.5*dot(u, u)))
}
