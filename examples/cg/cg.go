package main

import (
	"errors"
	"fmt"
	"math"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/blas"
	"github.com/throughput/throughput/blas/sparse"
)

// maxStepsPerUnknown limits the iterations. Exact arithmetic would need one for each unknown.
const maxStepsPerUnknown = 100

// solve runs the method of Hestenes and Stiefel on the default backend. Only the two dot products
// of each step come back to the host.
func solve(a *sparse.Matrix[float64], b []float64, tolerance float64) (solution []float64, steps int, err error) {
	solution = make([]float64, len(b))
	var vectors [4]backend.Buffer[float64]
	for i, start := range [][]float64{solution, b, b, solution} {
		if vectors[i], err = backend.Upload(nil, start); err != nil {
			return nil, 0, err
		}
		defer vectors[i].Close()
	}
	x, r, p, ap := vectors[0], vectors[1], vectors[2], vectors[3]

	rr, err := blas.DotOn(nil, r, r)
	if err != nil {
		return nil, 0, err
	}
	if len(b) > 0 && !(rr > 0 && rr <= math.MaxFloat64) { // x = 0 would pass for the answer
		return nil, 0, fmt.Errorf("b·b is %v: the matrix is singular, or its values are out of range", rr)
	}
	for goal := tolerance * tolerance * rr; !(rr <= goal); steps++ {
		if steps/maxStepsPerUnknown == len(b) {
			return nil, steps, fmt.Errorf("no convergence in %d steps", steps)
		}
		if err := a.MulVecBuffer(1, p, 0, ap); err != nil {
			return nil, steps, err
		}
		curvature, err := blas.DotOn(nil, p, ap)
		if err != nil {
			return nil, steps, err
		}
		if !(curvature > 0) {
			return nil, steps, errors.New("the matrix is not positive definite")
		}
		alpha, before := rr/curvature, rr
		if err := errors.Join(blas.AxpyOn(nil, alpha, p, x), blas.AxpyOn(nil, -alpha, ap, r)); err != nil {
			return nil, steps, err
		}
		if rr, err = blas.DotOn(nil, r, r); err != nil {
			return nil, steps, err
		}
		if err := errors.Join(blas.ScalOn(nil, rr/before, p), blas.AxpyOn(nil, 1, r, p)); err != nil {
			return nil, steps, err
		}
	}
	return solution, steps, x.CopyTo(solution)
}
