package suite

import (
	"fmt"
	"math"
	"os"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/blas/sparse"
	"github.com/throughput/throughput/internal/measure/matgen"
)

var spmv = Kernel{
	Name:      "spmv",
	About:     "y = A·x in float32 for a 27-point stencil on an n×n×n grid",
	Size:      100,
	TestSizes: []int{1, 7, 35},
	New: func(n int) (Case, error) {
		entries := 27 * math.Pow(float64(n), 3)
		if err := fits(4 * 8 * entries); err != nil {
			return nil, err
		}
		if entries > sparse.MaxEntries {
			return nil, fmt.Errorf("%w: this size has more than %d entries", backend.ErrInvalid, sparse.MaxEntries)
		}
		return spmvOf(matgen.Stencil[float32](n, 27)), nil
	},
	Load: func(path string) (Case, int, error) {
		file, err := os.Open(path)
		if err != nil {
			return nil, 0, err
		}
		defer file.Close()
		a, err := sparse.ReadMatrixMarket[float32](file)
		if err != nil {
			return nil, 0, fmt.Errorf("%s: %w", path, err)
		}
		if len(a.Values) == 0 {
			return nil, 0, fmt.Errorf("%s: the matrix has no entries to measure", path)
		}
		return spmvOf(a), a.Rows, nil
	},
}

type spmvCase struct {
	a *sparse.CSR[float32]
	x []float32

	matrix *sparse.Matrix[float32]
	xs, ys backend.Buffer[float32]
}

func spmvOf(a *sparse.CSR[float32]) Case { return &spmvCase{a: a, x: uniform[float32](a.Cols, 1)} }

// Cost counts CSR's bytes, which a layout with fewer indices can beat.
func (s *spmvCase) Cost() Cost {
	entries := float64(len(s.a.Values))
	bytes := 8*entries + 8*float64(s.a.Rows) + 4*float64(s.a.Cols)
	return Cost{Amount: 2 * entries / 1e9, Unit: "GFLOP/s", Flops: 2 * entries, Bytes: bytes, Footprint: int64(bytes)}
}

func (s *spmvCase) SetUp(stage *Stage) (err error) {
	if s.matrix, err = sparse.NewMatrixOn(stage.Backend, s.a); err != nil {
		return err
	}
	stage.keep(s.matrix)
	s.xs, s.ys = upload(stage, s.x), upload(stage, nans[float32](s.a.Rows))
	return nil
}

func (s *spmvCase) Run() error { return s.matrix.MulVecBuffer(1, s.xs, 0, s.ys) }

// Check allows a rounding for each term, and a device that flushes tiny terms to zero. It cannot
// judge a row of a user's matrix that leaves float32's range.
func (s *spmvCase) Check() error {
	const smallestNormal = 0x1p-126
	got, err := download(s.ys)
	if err != nil {
		return err
	}
	return checkParts(len(got), func(from, to int) error {
		for i := from; i < to; i++ {
			var want, size float64
			lo, hi := s.a.RowPtr[i], s.a.RowPtr[i+1]
			for k := lo; k < hi; k++ {
				term := float64(s.a.Values[k]) * float64(s.x[s.a.ColIdx[k]])
				want, size = want+term, size+math.Abs(term)
			}
			if size <= math.MaxFloat32 && !near(float64(got[i]), want, float64(hi-lo+2)*(eps32*size+smallestNormal)) {
				return fmt.Errorf("y[%d] is %v, want %v", i, got[i], want)
			}
		}
		return nil
	})
}
