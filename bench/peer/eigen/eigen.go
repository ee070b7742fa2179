// Package eigen calls the sparse matrix-vector product of Eigen.
package eigen

import (
	"errors"
	"sync"

	"github.com/throughput/throughput/bench/peer/native"
	"github.com/throughput/throughput/blas/sparse"
)

// A Library is the loaded shim.
type Library struct {
	Version func() string // Eigen's, and how it is built
	spmv    func(times, rows, cols int32, rowPtr, colIdx []int32, values, x, y []float64)
}

// Load returns the library.
var Load = sync.OnceValues(func() (*Library, error) {
	so, err := native.Open("libpeer_eigen.so")
	if err != nil {
		return nil, err
	}
	l := new(Library)
	return l, errors.Join(native.Bind(so, &l.Version, "eigen_version"), native.Bind(so, &l.spmv, "eigen_spmv"))
})

// MulVec sets y to a·x, the given number of times, on one thread.
func (l *Library) MulVec(times int, a *sparse.CSR[float64], x, y []float64) {
	l.spmv(int32(times), int32(a.Rows), int32(a.Cols), a.RowPtr, a.ColIdx, a.Values, x, y)
}
