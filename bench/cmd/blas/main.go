// Command blas times package blas beside MKL, OpenBLAS, libxsmm, tphakala/simd, gonum and plain loops and, with the opencl
// tag, beside CLBlast, cuBLAS and the device's copy bandwidth. Run it with -h for the flags.
package main

import (
	"sync"

	"github.com/throughput/throughput/bench/harness"
	"github.com/throughput/throughput/bench/peer/cblas"
	"github.com/throughput/throughput/bench/peer/mkl"
	"github.com/throughput/throughput/bench/peer/openblas"
)

func main() {
	harness.Main(func(t *harness.Table) error {
		for _, l := range []library{
			{"MKL", mkl.Load},
			{"OpenBLAS", sync.OnceValues(func() (cblas.Library, error) { return openblas.Load(t.ISA) })},
		} {
			gemmRows(t, l)
			axpyRows(t, l)
		}
		xsmmRows(t)
		gonumRows(t)
		plainRows(t)
		shortVectorRows(t)
		serverRows(t)
		deviceRows(t)
		return nil
	})
}

// A library is a whole BLAS.
type library struct {
	name string
	load func() (cblas.Library, error)
}

// use gives the library as many threads as we have.
func (l library) use(e *harness.Env) (cblas.Library, error) {
	loaded, err := l.load()
	if err == nil {
		loaded.SetThreads(int32(e.Threads))
		e.Describe(loaded.Version)
	}
	return loaded, err
}
