package fft_test

import (
	"errors"
	"fmt"
	"log"
	"math"
	"math/cmplx"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/fft"
)

// Find the pitch of a tone.
func ExampleRealPlan() {
	const n, rate = 800, 8000
	signal := make([]float32, n)
	for i := range signal {
		signal[i] = float32(math.Sin(2 * math.Pi * 440 * float64(i) / rate))
	}
	plan, err := fft.NewRealPlan32([]int{n}, fft.Options{Norm: fft.NormForward})
	if err != nil {
		log.Fatal(err)
	}
	defer plan.Close()

	spectrum := make([]complex64, plan.SpectrumLen())
	if err := plan.Forward(spectrum, signal); err != nil {
		log.Fatal(err)
	}
	for k, z := range spectrum {
		if amplitude := 2 * cmplx.Abs(complex128(z)); amplitude > 0.1 {
			fmt.Printf("%.0f Hz, amplitude %.2f\n", fft.RealFrequency(k, n, rate), amplitude)
		}
	}
	// Output: 440 Hz, amplitude 1.00
}

// Multiply two polynomials by convolving their coefficients.
func ExampleMultiply() {
	x, y := []complex64{1, 2, 3, 0}, []complex64{4, 5, 0, 0}
	plan, err := fft.NewPlan[complex64]([]int{len(x)}, fft.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer plan.Close()

	if err := errors.Join(plan.Forward(x, x), plan.Forward(y, y), fft.Multiply(x, x, y), plan.Inverse(x, x)); err != nil {
		log.Fatal(err)
	}
	fmt.Println(real(x[0]), real(x[1]), real(x[2]), real(x[3]))
	// Output: 4 13 22 15
}

func ExampleFrequency() {
	fmt.Println(fft.Frequency(1, 4, 8), fft.Frequency(2, 4, 8), fft.Frequency(2, 5, 10), fft.Frequency(3, 5, 10))
	// Output: 2 -4 4 -4
}

// Add an echo to a stream, which arrives in blocks of any size.
func ExampleConvolver() {
	echo, err := fft.NewConvolver([]float32{1, 0, 0, 0.5})
	if err != nil {
		log.Fatal(err)
	}
	defer echo.Close()

	for _, block := range [][]float32{{8, 4}, {0}, {0, 0, 0}} {
		if err := echo.Process(block, block); err != nil {
			log.Fatal(err)
		}
		fmt.Print(block)
	}
	// Output: [8 4][0][4 2 0]
}

// A spectrogram, in which a constant gives way to the highest frequency.
func ExampleRealPlan_ForwardFrames() {
	signal, window, hop := []float32{1, 1, 1, 1, 1, -1, 1, -1}, []float32{1, 1, 1, 1}, 2
	plan, err := fft.NewRealPlan32([]int{len(window)}, fft.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer plan.Close()

	spectra := make([]complex64, fft.FrameCount(len(signal), len(window), hop)*plan.SpectrumLen())
	power := make([]float32, len(spectra))
	if err := plan.ForwardFrames(spectra, signal, window, hop); err != nil {
		log.Fatal(err)
	}
	if err := fft.Power(power, spectra); err != nil {
		log.Fatal(err)
	}
	fmt.Println(power[:3], power[3:6], power[6:])
	// Output: [16 0 0] [4 4 4] [0 0 16]
}

// The spectrum of an image with one bright pixel is flat.
func Example() {
	image, spectrum := make([]complex64, 48*64), make([]complex64, 48*64)
	image[0] = 1
	plan, err := fft.NewPlan[complex64]([]int{48, 64}, fft.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer plan.Close()
	if err := plan.Forward(spectrum, image); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.1f\n", cmplx.Abs(complex128(spectrum[100])))
	// Output: 1.0
}

func ExampleNextFastReal() {
	fmt.Println(fft.NextFast(1121), fft.NextFastReal(1121))
	// Output: 1125 1134
}

// After Reset, the echo of one recording does not reach the next.
func ExampleConvolver_Reset() {
	echo, err := fft.NewConvolver([]float32{1, 0.5})
	if err != nil {
		log.Fatal(err)
	}
	defer echo.Close()
	first, second := []float32{8}, []float32{2, 0}
	err = errors.Join(echo.Process(first, first), echo.Reset(), echo.Process(second, second))
	fmt.Println(second, err)
	// Output: [2 1] <nil>
}

// Two filters in a row, with the samples between them on the backend.
func ExampleConvolver_ProcessBuffer() {
	be := backend.Default()
	smooth, err := fft.NewConvolverOn(be, []float32{0.5, 0.5})
	if err != nil {
		log.Fatal(err)
	}
	defer smooth.Close()
	echo, err := fft.NewConvolverOn(be, []float32{1, 0, 0.5})
	if err != nil {
		log.Fatal(err)
	}
	defer echo.Close()
	block, err := backend.Upload(be, []float32{8, 0, 0, 0})
	if err != nil {
		log.Fatal(err)
	}
	defer block.Close()
	out := make([]float32, block.Len())
	err = errors.Join(smooth.ProcessBuffer(block, block), echo.ProcessBuffer(block, block), block.CopyTo(out))
	fmt.Printf("%.1f %v\n", out, err)
	// Output: [4.0 4.0 2.0 2.0] <nil>
}
