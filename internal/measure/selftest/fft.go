package selftest

import (
	"errors"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/fft"
)

// The spectra are scaled to the size of the samples, which are at most 4. So a tolerance is some twenty roundings.
var fftChecks = []Check{
	{"fft", "a batch of a power of two", transform[complex64](1e-5, 9, 256)},
	{"fft", "two dimensions of mixed radix", transform[complex64](1e-5, 2, 21, 30)},
	{"fft", "a large batch of mixed radix", transform[complex64](1e-5, 41, 210)},
	{"fft", "a batch of a prime", transform[complex64](2e-5, 3, 127)},
	{"fft", "a prime across rows", transform[complex64](2e-5, 1, 67, 3)},
	{"fft", "a single point", transform[complex64](1e-5, 5, 1)},
	{"fft", "64-bit floats", transform[complex128](1e-13, 9, 256)},
	{"fft", "real, of even length", realTransform(60)},
	{"fft", "real, of a power of two", realTransform(512)},
	{"fft", "real, of twice a prime", realTransform(134)},
	{"fft", "real, of odd length", realTransform(45)},
	{"fft", "the power of windowed frames", agree(1e-5, spectrogram)},
	{"fft", "a convolver, directly and in frames", agree(2e-4, convolved)},
}

// transform returns a batch's spectra, and the inverse of their product with a pattern of ±1 and ±i.
func transform[C fft.Complex](tolerance float64, batch int, shape ...int) func(*backend.Backend) error {
	return agree(tolerance, func(b *backend.Backend) ([]float64, error) {
		plan, err := fft.NewPlanOn[C](b, shape, fft.Options{Norm: fft.NormOrtho})
		if err != nil {
			return nil, err
		}
		n := batch * plan.Len()
		parts, signal, turns := small[float64](2*n, 1), make([]C, n), make([]C, n)
		for i := range signal {
			signal[i], turns[i] = C(complex(parts[2*i], parts[2*i+1])), [...]C{1, 1i, -1, -1i}[i*i/3%4]
		}
		out := make([]C, 2*n)
		spectra, back := out[:n], out[n:]
		err = errors.Join(plan.Forward(spectra, signal),
			fft.MultiplyOn(b, backend.Wrap(back), backend.Wrap(spectra), backend.Wrap(turns)),
			plan.Inverse(back, back), plan.Close())
		return partsOf(out), err
	})
}

// realTransform returns the spectra of three lines, and their inverse.
func realTransform(n int) func(*backend.Backend) error {
	return agree(1e-5, func(b *backend.Backend) ([]float64, error) {
		plan, err := fft.NewRealPlan32On(b, []int{n}, fft.Options{Norm: fft.NormOrtho})
		if err != nil {
			return nil, err
		}
		spectra, back := make([]complex64, 3*plan.SpectrumLen()), make([]float32, 3*n)
		err = errors.Join(plan.Forward(spectra, small[float32](3*n, 1)), plan.Inverse(back, spectra), plan.Close())
		out := partsOf(spectra)
		for _, x := range back {
			out = append(out, float64(x))
		}
		return out, err
	})
}

func spectrogram(b *backend.Backend) ([]float32, error) {
	const n, window, hop, samples = 60, 50, 17, 200
	plan, err := fft.NewRealPlan32On(b, []int{n}, fft.Options{Norm: fft.NormForward})
	if err != nil {
		return nil, err
	}
	spectra := make([]complex64, fft.FrameCount(samples, window, hop)*plan.SpectrumLen())
	power := make([]float32, len(spectra))
	return power, errors.Join(plan.ForwardFrames(spectra, small[float32](samples, 1), small[float32](window, 2), hop),
		fft.PowerOn(b, backend.Wrap(power), backend.Wrap(spectra)), plan.Close())
}

// convolved filters a stream in place, in a short call, a long one and a short one.
func convolved(b *backend.Backend) ([]float32, error) {
	v, err := fft.NewConvolverOn(b, small[float32](100, 2))
	if err != nil {
		return nil, err
	}
	x := small[float32](1500, 1)
	return x, errors.Join(v.Process(x[:21], x[:21]), v.Process(x[21:1490], x[21:1490]), v.Process(x[1490:], x[1490:]), v.Close())
}

func partsOf[C fft.Complex](points []C) (parts []float64) {
	for _, z := range points {
		parts = append(parts, real(complex128(z)), imag(complex128(z)))
	}
	return parts
}
