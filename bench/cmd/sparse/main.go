// Command sparse times package sparse beside MKL, Eigen and the memory's bandwidth and, with the opencl
// tag, beside cuSPARSE. The real matrices come from the folder that THROUGHPUT_TESTDATA names. Run
// it with -h for the flags.
package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/throughput/throughput/bench/harness"
	"github.com/throughput/throughput/blas/sparse"
	"github.com/throughput/throughput/internal/measure/matgen"
)

// An input is a matrix that is made when a row first needs it.
type input struct {
	name string
	load func() (*sparse.CSR[float64], error)
}

func generated(name string, build func() *sparse.CSR[float64]) input {
	return input{name, sync.OnceValues(func() (*sparse.CSR[float64], error) { return build(), nil })}
}

var (
	// These fit in a cache, as the real ones do, for a machine that lacks those.
	small = []input{
		generated("7-point 16³", func() *sparse.CSR[float64] { return matgen.Stencil[float64](16, 7) }),
		generated("power-law 2¹²", func() *sparse.CSR[float64] { return matgen.PowerLaw[float64](1 << 12) }),
	}
	stencils = []input{
		generated("7-point 200³", func() *sparse.CSR[float64] { return matgen.Stencil[float64](200, 7) }),
		generated("27-point 128³", func() *sparse.CSR[float64] { return matgen.Stencil[float64](128, 27) }),
	}
	powerLaw = generated("power-law 2²¹", func() *sparse.CSR[float64] { return matgen.PowerLaw[float64](1 << 21) })
	files    = []string{"1138_bus", "adder_dcop_05", "bcsstk13", "lp_e226", "rajat01"}
)

func main() {
	harness.Main(func(t *harness.Table) error {
		t.Kernel = "spmv"
		for _, name := range files {
			libraryRows(t, input{name, func() (*sparse.CSR[float64], error) {
				text, err := readFile(name)
				if err != nil {
					return nil, err
				}
				return sparse.ReadMatrixMarket[float64](bytes.NewReader(text))
			}})
			readRow(t, name)
		}
		for _, in := range small {
			libraryRows(t, in)
		}
		for _, in := range stencils {
			libraryRows(t, in)
			bandwidthRow(t, in, 0.85)
			deviceRow(t, in)
		}
		libraryRows(t, powerLaw)
		bandwidthRow(t, powerLaw, 0)
		scalingRow(t, powerLaw)
		deviceRow(t, powerLaw)
		return nil
	})
}

func readFile(name string) ([]byte, error) {
	folder := os.Getenv("THROUGHPUT_TESTDATA")
	if folder == "" {
		return nil, fmt.Errorf("%w: THROUGHPUT_TESTDATA is not set", harness.ErrNoPeer)
	}
	return os.ReadFile(filepath.Join(folder, name+".mtx"))
}
