//go:build opencl

package selftest_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/blas"
	"github.com/throughput/throughput/fft"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/opencl"
	"github.com/throughput/throughput/internal/opencl/cl"
	"github.com/throughput/throughput/internal/testkit"
	"github.com/throughput/throughput/sort"
	"github.com/throughput/throughput/vec"
)

// Large slices go through a discrete card in chunks. Each kernel that allows that must agree with the CPU.
func TestLargeSlicesGoInChunks(t *testing.T) {
	if testing.Short() {
		t.Skip("short")
	}
	const rows, cols = 4099, 260
	device, random := testkit.OpenAs(t, func(d *opencl.Info) { d.UnifiedMemory = false }), rand.New(rand.NewPCG(1, 2))
	cpu, err := backend.CPU(backend.Options{})
	testkit.Check(t, err)
	x := make([]float32, rows*cols)
	for i := range x {
		x[i] = random.Float32()
	}
	xs, row := backend.Wrap(x), backend.Wrap(x[:cols])
	realPlan := func(b *backend.Backend) *fft.RealPlan[float32, complex64] {
		p, err := fft.NewRealPlan32On(b, []int{cols}, fft.Options{})
		testkit.Check(t, err)
		t.Cleanup(func() { p.Close() })
		return p
	}
	type job func(b *backend.Backend, y backend.Buffer[float32], host []float32) error
	for name, run := range map[string]job{
		"Axpy": func(b *backend.Backend, y backend.Buffer[float32], _ []float32) error {
			return blas.AxpyOn(b, 2, xs, y)
		},
		"Map": func(b *backend.Backend, y backend.Buffer[float32], _ []float32) error {
			return vec.MapOn(b, y, xs, vec.Exp)
		},
		"Zip": func(b *backend.Backend, y backend.Buffer[float32], _ []float32) error {
			return vec.ZipOn(b, y, xs, y, vec.Sub)
		},
		"Zip with a row": func(b *backend.Backend, y backend.Buffer[float32], _ []float32) error {
			return vec.ZipOn(b, y, y, row, vec.Mul)
		},
		"Zip with a number": func(b *backend.Backend, y backend.Buffer[float32], _ []float32) error {
			return vec.ZipOn(b, y, xs, row.Slice(0, 1), vec.Mul)
		},
		"Softmax": func(b *backend.Backend, y backend.Buffer[float32], _ []float32) error {
			return vec.SoftmaxOn(b, y, xs, rows)
		},
		"LayerNorm": func(b *backend.Backend, y backend.Buffer[float32], _ []float32) error {
			return vec.LayerNormOn(b, y, xs, row, row, 1e-5)
		},
		"Forward": func(b *backend.Backend, _ backend.Buffer[float32], y []float32) error {
			p, err := fft.NewPlanOn[complex64](b, []int{cols / 2}, fft.Options{})
			testkit.Check(t, err)
			defer p.Close()
			return p.Forward(mem.Cast[complex64](y), mem.Cast[complex64](y))
		},
		"real Forward and Inverse": func(b *backend.Backend, _ backend.Buffer[float32], y []float32) error {
			p, spectra := realPlan(b), make([]complex64, rows*(cols/2+1))
			testkit.Check(t, p.Forward(spectra, x))
			return p.Inverse(y, spectra)
		},
		"LowerBounds": func(b *backend.Backend, _ backend.Buffer[float32], y []float32) error {
			tree, err := sort.NewTreeOn(b, backend.Wrap([]float32{0.1, 0.2, 0.5, 0.9}))
			testkit.Check(t, err)
			defer tree.Close()
			ranks := make([]int32, len(x))
			err = tree.LowerBounds(ranks, x)
			for i, rank := range ranks {
				y[i] = float32(rank)
			}
			return err
		},
	} {
		want := slices.Clone(x)
		slices.Reverse(want)
		got := slices.Clone(want)
		testkit.Check(t, run(cpu, backend.Wrap(want), want))
		launches := 0
		restore := cl.Intercept(func(f cl.Func) cl.Status {
			if f == cl.EnqueueNDRangeKernel {
				launches++
			}
			return cl.Success
		})
		err := run(device, backend.Wrap(got), got)
		restore()
		if err != nil || launches < 8 {
			t.Errorf("%s: %d launches, and the error %v", name, launches, err)
		}
		tolerance := 1e-5 * float64(slices.Max(want))
		for i := range want {
			if !(math.Abs(float64(got[i]-want[i])) <= tolerance) {
				t.Errorf("%s: element %d is %v, want %v", name, i, got[i], want[i])
				break
			}
		}
	}
}
