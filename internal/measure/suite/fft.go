package suite

import (
	"fmt"
	"math"
	"math/cmplx"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/fft"
)

var fftKernel = Kernel{
	Name:      "fft",
	About:     "the Fourier transform of n complex64 points",
	Size:      1 << 23,
	TestSizes: []int{1, 1009, 48000},
	New: func(n int) (Case, error) {
		if err := fits(8 * 16 * float64(n)); err != nil {
			return nil, err
		}
		parts, signal := uniform[float32](2*n, 1), make([]complex64, n)
		for i := range signal {
			signal[i] = complex(parts[2*i], parts[2*i+1])
		}
		return &fftCase{signal: signal}, nil
	},
}

type fftCase struct {
	signal []complex64

	plan     *fft.Plan[complex64]
	src, dst backend.Buffer[complex64]
}

// Cost counts the customary 5·n·log₂n flops for the rate, and the split radix's fewer for the limit.
func (f *fftCase) Cost() Cost {
	n := float64(len(f.signal))
	levels := max(math.Log2(n), 1)
	return Cost{Amount: 5 * n * levels / 1e9, Unit: "GFLOP/s", Flops: max(4*n*levels-6*n, 0), Bytes: 16 * n, Footprint: int64(16 * n)}
}

func (f *fftCase) SetUp(stage *Stage) (err error) {
	if f.plan, err = fft.NewPlanOn[complex64](stage.Backend, []int{len(f.signal)}, fft.Options{}); err != nil {
		return err
	}
	stage.keep(f.plan)
	f.src, f.dst = upload(stage, f.signal), upload(stage, make([]complex64, len(f.signal)))
	return nil
}

func (f *fftCase) Run() error { return f.plan.ForwardBuffer(f.dst, f.src) }

// Check rebuilds a few samples from the spectrum by the definition. Every bin counts in each.
func (f *fftCase) Check() error {
	const samples, tolerance = 4, 4e-6 // four times the promised error of a typical sample
	spectrum, err := download(f.dst)
	if err != nil {
		return err
	}
	n := int64(len(spectrum))
	return checkParts(samples, func(from, to int) error {
		for s := int64(from); s < int64(to); s++ {
			j := (1 + s*n*38/100) % n
			if sum := fftSample(spectrum, j); !near(cmplx.Abs(sum-complex128(f.signal[j])), 0, tolerance) {
				return fmt.Errorf("the spectrum gives %v for sample %d, want %v", sum, j, f.signal[j])
			}
		}
		return nil
	})
}

// fftSample returns sample j of the inverse transform.
func fftSample(spectrum []complex64, j int64) (sum complex128) {
	const run = 256 // bins from one exact root to the next; those between are products
	n := int64(len(spectrum))
	root := func(k int64) complex128 { return cmplx.Rect(1, 2*math.Pi*float64(j*k%n)/float64(n)) }
	step := root(1)
	for k := int64(0); k < n; k += run {
		w := root(k)
		for _, z := range spectrum[k:min(k+run, n)] {
			sum, w = sum+complex128(z)*w, w*step
		}
	}
	return sum / complex(float64(n), 0)
}
