package suite

import (
	"fmt"
	"math"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/blas"
)

var sgemm = Kernel{
	Name:      "sgemm",
	About:     "the product of two n×n float32 matrices",
	Size:      1000, // at a power of two, cache conflicts would flatter the speed-up over naive
	TestSizes: []int{1, 37, 259},
	New: func(n int) (Case, error) {
		if err := fits(7 * 4 * float64(n) * float64(n)); err != nil {
			return nil, err
		}
		return &sgemmCase{n: n, a: uniform[float32](n*n, 1), b: uniform[float32](n*n, 2)}, nil
	},
}

// sgemmError times Σ|a||b| is the error that reference BLAS allows an element.
const sgemmError = 16 * eps32

type sgemmCase struct {
	n    int
	a, b []float32

	on         *backend.Backend
	as, bs, cs backend.Buffer[float32]
}

func (s *sgemmCase) Cost() Cost {
	n := float64(s.n)
	flops, bytes := 2*n*n*n, 12*n*n
	return Cost{Amount: flops / 1e9, Unit: "GFLOP/s", Flops: flops, Bytes: bytes, Footprint: int64(bytes)}
}

func (s *sgemmCase) SetUp(stage *Stage) error {
	s.on = stage.Backend
	s.as, s.bs, s.cs = upload(stage, s.a), upload(stage, s.b), upload(stage, nans[float32](s.n*s.n))
	return nil
}

func (s *sgemmCase) Run() error {
	n := s.n
	return blas.GemmOn(s.on, blas.NoTrans, blas.NoTrans, n, n, n, 1, s.as, n, s.bs, n, 0, s.cs, n)
}

// Check takes time in n², where a second product would take n³. It recomputes one element of each
// row and column, and holds all the others to the identity C·v = A·(B·v).
func (s *sgemmCase) Check() error {
	c, err := download(s.cs)
	if err != nil {
		return err
	}
	n := s.n
	for i := range n {
		j := (i + n/3) % n
		var want, scale float64
		for p := range n {
			product := float64(s.a[i*n+p]) * float64(s.b[p*n+j])
			want += product
			scale += math.Abs(product)
		}
		if !near(float64(c[i*n+j]), want, sgemmError*scale) {
			return fmt.Errorf("c[%d][%d] is %v, want %v", i, j, c[i*n+j], want)
		}
	}

	v, ones := uniform[float64](n, 3), make([]float64, n)
	for i := range v {
		v[i], ones[i] = math.Copysign(1, v[i]), 1
	}
	got, _ := sgemmApply(c, v, ones)
	bv, bScale := sgemmApply(s.b, v, ones)
	want, scale := sgemmApply(s.a, bv, bScale)
	for i := range got {
		if !near(got[i], want[i], sgemmError*scale[i]) {
			return fmt.Errorf("row %d of c has the checksum %v, want %v", i, got[i], want[i])
		}
	}
	return nil
}

// sgemmApply returns m·v and |m|·w for a square matrix m.
func sgemmApply(m []float32, v, w []float64) (mv, scale []float64) {
	n := len(v)
	mv, scale = make([]float64, n), make([]float64, n)
	for i := range n {
		for j, x := range m[i*n:][:n] {
			mv[i] += float64(x) * v[j]
			scale[i] += math.Abs(float64(x)) * w[j]
		}
	}
	return mv, scale
}
