package fft_test

import (
	"fmt"
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/fft"
	"github.com/throughput/throughput/internal/testkit"
)

// A realPlanner is one of the two constructors. Its methods are tests.
type realPlanner[F fft.Float, C fft.Complex] func(*backend.Backend, []int, fft.Options) (*fft.RealPlan[F, C], error)

var (
	real32 realPlanner[float32, complex64]  = fft.NewRealPlan32On
	real64 realPlanner[float64, complex128] = fft.NewRealPlan64On
)

func (planner realPlanner[F, C]) plan(tb testing.TB, b *backend.Backend, shape []int, o fft.Options) *fft.RealPlan[F, C] {
	tb.Helper()
	p, err := planner(b, shape, o)
	testkit.Check(tb, err)
	tb.Cleanup(func() { testkit.Check(tb, p.Close()) })
	return p
}

func TestRealEveryLength(t *testing.T) { inBoth(t, real32.everyLength, real64.everyLength) }

func (planner realPlanner[F, C]) everyLength(t *testing.T, b *backend.Backend) {
	for n := 1; n <= longestLine(b); n++ {
		// The spectrum of the real parts is the conjugate-symmetric part of the whole.
		x, full := line(n).solve()
		want := make([]complex128, n/2+1)
		for k := range want {
			want[k] = (full[k] + cmplx.Conj(full[(n-k)%n])) / 2
		}
		p := planner.plan(t, b, []int{n}, fft.Options{})
		spectrum, back := make([]C, p.SpectrumLen()), make([]F, p.Len())
		testkit.Check(t, p.Forward(spectrum, realParts[F](x)))
		checkClose(t, fmt.Sprint("forward ", n), spectrum, want)

		// The imaginary parts that a real signal cannot give are ignored.
		spectrum[0] += 1e9i
		if n%2 == 0 {
			spectrum[n/2] += 1e9i
		}
		testkit.Check(t, p.Inverse(back, spectrum))
		checkClose(t, fmt.Sprint("inverse ", n), widen[C](back), widen[complex128](realParts[F](x)))
		testkit.Check(t, p.Close())
	}
}

func TestRealShapes(t *testing.T) { inBoth(t, real32.shapes, real64.shapes) }

var realSolved = map[string][]complex128{}

func (planner realPlanner[F, C]) shapes(t *testing.T, b *backend.Backend) {
	for _, c := range shapesFor(b) {
		x, _ := c.solve()
		signal, last, points := realParts[F](x), c.axes[len(c.axes)-1], 1.0
		for _, a := range c.axes {
			points *= float64(c.shape[a])
		}
		wide := widen[complex128](signal)
		if realSolved[c.String()] == nil {
			realSolved[c.String()] = halve(dft(wide, c.shape, c.axes), c.shape, last)
		}
		want := scaled(realSolved[c.String()], 1/math.Sqrt(points))

		p := planner.plan(t, b, c.shape, fft.Options{Axes: c.axes, Norm: fft.NormOrtho})
		if got := p.SpectrumShape(); got[last] != c.shape[last]/2+1 || c.batch*product(got) != len(want) {
			t.Fatalf("%v: the spectrum has shape %v", c, got)
		}
		for _, place := range testkit.Placements {
			what := fmt.Sprint(c, ", ", place)
			spectrum, back := testkit.Place(t, b, place, make([]C, len(want))), testkit.Place(t, b, place, make([]F, len(signal)))
			testkit.Check(t, p.ForwardBuffer(spectrum, testkit.Place(t, b, place, signal)))
			testkit.Check(t, p.InverseBuffer(back, spectrum))
			checkClose(t, what, testkit.Download(t, spectrum), want)
			checkClose(t, what+", and back", widen[C](testkit.Download(t, back)), wide)
		}
	}
}

func TestRealLongLines(t *testing.T) { inBoth(t, real32.longLines, real64.longLines) }

var longSpectra = map[int][]complex128{}

// longLines relies on the complex transform, which TestLongLines checks.
func (planner realPlanner[F, C]) longLines(t *testing.T, b *backend.Backend) {
	if testing.Short() {
		t.Skip("the lines are long")
	}
	for _, n := range []int{44100, 2 * 4099, 177147, 1 << 19} {
		signal := realParts[F](longLineOf(n).noise)
		wide := widen[complex128](signal)
		if longSpectra[n] == nil {
			longSpectra[n] = forward(t, newPlan[complex128](t, backend.Naive(), []int{n}, fft.Options{}), wide)
		}
		p := planner.plan(t, b, []int{n}, fft.Options{})
		spectrum, back := make([]C, p.SpectrumLen()), make([]F, n)
		testkit.Check(t, p.Forward(spectrum, signal))
		checkClose(t, fmt.Sprint("forward ", n), spectrum, longSpectra[n][:n/2+1])
		testkit.Check(t, p.Inverse(back, spectrum))
		checkClose(t, fmt.Sprint("inverse ", n), widen[C](back), wide)
	}
}

func TestRealInPlace(t *testing.T) { inBoth(t, real32.inPlace, real64.inPlace) }

func (planner realPlanner[F, C]) inPlace(t *testing.T, b *backend.Backend) {
	for _, shape := range [][]int{{34}, {17}, {2, 17}, {17, 2}} {
		p := planner.plan(t, b, shape, fft.Options{})
		spectra := make([]C, 34/p.Len()*p.SpectrumLen())
		signal := p.InPlace(spectra)
		for i := range signal {
			signal[i] = F(i + 1)
		}
		want := slices.Clone(signal)
		testkit.Check(t, p.Forward(spectra, signal))
		testkit.Check(t, p.Inverse(signal, spectra))
		if len(signal) != 34 {
			t.Fatalf("%v: InPlace gave %d elements, want 34", shape, len(signal))
		}
		checkClose(t, fmt.Sprint("1…34 as ", shape), widen[C](signal), widen[complex128](want))
	}
}
