package fft_test

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/fft"
	"github.com/throughput/throughput/internal/testkit"
)

var (
	sweep = flag.Int("sweep", 2048, "test every length up to this")
	huge  = flag.Bool("huge", false, "test lengths around 2²⁴ too")
)

// A problem is a batch of random arrays and their transforms by the oracle.
type problem struct {
	shape, axes []int
	batch       int
}

var solved = map[string][2][]complex128{}

func (p problem) String() string { return fmt.Sprintf("%d of %v over %v", p.batch, p.shape, p.axes) }

// solve works each problem out once, for all the backends.
func (p problem) solve() (x, spectrum []complex128) {
	pair, ok := solved[p.String()]
	if !ok {
		pair[0] = noise(rand.New(rand.NewPCG(uint64(product(p.shape)), 1)), p.batch*product(p.shape))
		pair[1] = dft(pair[0], p.shape, p.axes)
		solved[p.String()] = pair
	}
	return pair[0], pair[1]
}

func line(n int) problem { return problem{[]int{n}, []int{0}, 1} }

// longestLine returns the end of the sweep over lengths.
func longestLine(b *backend.Backend) int {
	switch {
	case testkit.Simulated(b):
		return 12
	case testing.Short():
		return 100
	case strings.Contains(b.String(), "3 workers"): // one line of these lengths gets one worker
		return 100
	}
	return *sweep
}

func TestEveryLength(t *testing.T) { inBoth(t, everyLength[complex64], everyLength[complex128]) }

func everyLength[C fft.Complex](t *testing.T, b *backend.Backend) {
	for n := 1; n <= longestLine(b); n++ {
		p := newPlan[C](t, b, []int{n}, fft.Options{})
		x, want := line(n).solve()
		checkClose(t, fmt.Sprint("forward ", n), forward(t, p, x), want)

		back := convert[C](want)
		testkit.Check(t, p.Inverse(back, back))
		checkClose(t, fmt.Sprint("inverse in place ", n), back, x)

		impulse := make([]complex128, n)
		impulse[1%n] = 1
		checkClose(t, fmt.Sprint("impulse ", n), forward(t, p, impulse), unitRoots(n))
		testkit.Check(t, p.Close())
	}
}

// shapes reach every method, with whole and partial vectors.
var shapes = []problem{
	{[]int{1}, []int{0}, 5},
	{[]int{6}, []int{0}, 37},
	{[]int{64}, []int{0}, 3},
	{[]int{67}, []int{0}, 2},
	{[]int{5, 1, 7}, []int{0, 1, 2}, 2},
	{[]int{6, 5, 4}, []int{1}, 1},
	{[]int{32, 17}, []int{1, 0}, 1},
	{[]int{512}, []int{0}, 2},
	{[]int{3, 4, 5, 6}, []int{3, 0}, 2},
	{[]int{67, 11}, []int{0}, 1},
	{[]int{33, 19}, []int{0, 1}, 1},
	{[]int{61 * 2, 16}, []int{0}, 1},
	{[]int{1000}, []int{0}, 2},
	{[]int{17 * 19}, []int{0}, 2},
	{[]int{45 * 35}, []int{0}, 2},
	{[]int{4096}, []int{0}, 2}, // the last for short tests
	{[]int{100}, []int{0}, 1500},
	{[]int{8 * 21}, []int{0}, 3}, // in pairs of lines, with 16 lanes and with 8
	{[]int{4 * 21}, []int{0}, 3},
	{[]int{8 * 33}, []int{0}, 3},
	{[]int{4 * 49}, []int{0}, 3},
	{[]int{3, 8 * 17}, []int{0, 1}, 1},
	{[]int{3, 4 * 17}, []int{0, 1}, 1},
	{[]int{128, 2}, []int{0, 1}, 3}, // both axes in one gather
	{[]int{3, 67, 7}, []int{0, 1, 2}, 1},
	{[]int{80, 3, 1}, []int{0, 1, 2}, 2},
	{[]int{1024, 20}, []int{0}, 1},
	{[]int{1080, 9}, []int{0}, 1},
	{[]int{200, 301}, []int{0, 1}, 1},
	{[]int{40, 48, 50}, []int{0, 1, 2}, 1},
	{[]int{135, 75, 9}, []int{2, 0, 1}, 1},
}

func shapesFor(b *backend.Backend) []problem {
	if testkit.Simulated(b) {
		return shapes[:13]
	}
	return shapes[:testkit.Size(len(shapes), 16)]
}

func TestShapes(t *testing.T) { inBoth(t, testShapes[complex64], testShapes[complex128]) }

func testShapes[C fft.Complex](t *testing.T, b *backend.Backend) {
	for _, c := range shapesFor(b) {
		x, want := c.solve()
		p := newPlan[C](t, b, c.shape, fft.Options{Axes: c.axes})
		input, zeros := convert[C](x), make([]C, len(x))
		for _, place := range testkit.Placements {
			what := fmt.Sprint(c, ", ", place)
			src, dst := testkit.Place(t, b, place, input), testkit.Place(t, b, place, zeros)
			testkit.Check(t, p.ForwardBuffer(dst, src))
			checkClose(t, what, testkit.Download(t, dst), want)
			if !slices.Equal(testkit.Download(t, src), input) {
				t.Fatalf("%s: src changed", what)
			}
			testkit.Check(t, p.InverseBuffer(dst, dst))
			checkClose(t, what+", and back in place", testkit.Download(t, dst), x)
		}
	}
}

// One small array has short cuts of its own, which must tell a line from the columns of a matrix.
func TestEveryChoiceOfAxes(t *testing.T) {
	inBoth(t, everyChoiceOfAxes[complex64], everyChoiceOfAxes[complex128])
}

func everyChoiceOfAxes[C fft.Complex](t *testing.T, b *backend.Backend) {
	for _, shape := range [][]int{{2, 2}, {2, 7}, {4, 8}, {3, 1, 2}, {1, 5, 3}, {8, 8}, {3, 4, 5}} {
		for chosen := 1; chosen < 1<<len(shape); chosen++ {
			c := problem{shape: shape, batch: 1}
			for axis := range shape {
				if chosen>>axis&1 != 0 {
					c.axes = append(c.axes, axis)
				}
			}
			x, want := c.solve()
			checkClose(t, c.String(), forward(t, newPlan[C](t, b, shape, fft.Options{Axes: c.axes}), x), want)
		}
	}
}

func TestLongLines(t *testing.T) { inBoth(t, longLines[complex64], longLines[complex128]) }

// longLines transforms a few impulses of random size, whose whole spectrum is cheap to compute from the definition,
// and checks a round trip of noise.
func longLines[C fft.Complex](t *testing.T, b *backend.Backend) {
	lengths := []int{1 << 13, 4099, 44100, 48000, 1 << 16, 65537, 59 * 61 * 53, 177147, 1 << 19}
	switch {
	case testkit.Simulated(b):
		lengths = lengths[:1]
	case testing.Short():
		lengths = lengths[:2]
	case *huge && !strings.Contains(t.Name(), "workers=1"):
		lengths = append(lengths, 1<<24, 1<<24-3, 61*61*61*61, 14348907)
	}
	for _, n := range lengths {
		p, c := newPlan[C](t, b, []int{n}, fft.Options{}), longLineOf(n)
		checkClose(t, fmt.Sprint("impulses in ", n), forward(t, p, c.impulses), c.spectrum)

		y := forward(t, p, c.noise)
		testkit.Check(t, p.Inverse(y, y))
		checkClose(t, fmt.Sprint("there and back in ", n), y, c.noise)
		testkit.Check(t, p.Close())
	}
}

// A longLine is a few impulses with their spectrum, and some noise.
type longLine struct{ impulses, spectrum, noise []complex128 }

var longLineOf = testkit.Memo(func(n int) longLine {
	r, roots := rand.New(rand.NewPCG(uint64(n), 2)), unitRoots(n)
	c := longLine{make([]complex128, n), make([]complex128, n), noise(r, n)}
	for _, size := range noise(r, 3) {
		j := r.Int64N(int64(n))
		c.impulses[j] += size
		for k := range c.spectrum {
			c.spectrum[k] += size * roots[j*int64(k)%int64(n)]
		}
	}
	return c
})

func TestLongStridedAxis(t *testing.T) {
	if testing.Short() {
		t.Skip("the axis is long")
	}
	const n, inner = 1 << 16, 9
	x, want, roots := make([]complex128, n*inner), make([]complex128, n*inner), unitRoots(n)
	for i := range inner {
		x[i*inner+i] = 1
		for k := range n {
			want[k*inner+i] = roots[i*k%n]
		}
	}
	testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
		p := newPlan[complex64](t, b, []int{n, inner}, fft.Options{Axes: []int{-2}})
		checkClose(t, "impulses", forward(t, p, x), want)
	})
}

func TestNorms(t *testing.T) {
	testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
		c := problem{[]int{6, 3, 10}, []int{0, 2}, 2}
		x, unscaled := c.solve()
		for norm, scale := range map[fft.Norm]float64{fft.NormBackward: 1, fft.NormOrtho: 1 / math.Sqrt(60), fft.NormForward: 1.0 / 60} {
			p := newPlan[complex64](t, b, c.shape, fft.Options{Axes: []int{0, -1}, Norm: norm})
			y := forward(t, p, x)
			checkClose(t, fmt.Sprint("forward with norm ", norm), y, scaled(unscaled, scale))
			testkit.Check(t, p.Inverse(y, y))
			checkClose(t, fmt.Sprint("inverse with norm ", norm), y, x)
		}
	})
}

func TestProperties(t *testing.T) { inBoth(t, properties[complex64], properties[complex128]) }

func properties[C fft.Complex](t *testing.T, b *backend.Backend) {
	r := testkit.Rand(t)
	for range testkit.Size(20, 3) {
		n := 1 + r.IntN(10*longestLine(b))
		p := newPlan[C](t, b, []int{n}, fft.Options{})
		x, y, delay, roots := noise(r, n), noise(r, n), r.IntN(n), unitRoots(n)
		fx, fy := convert[complex128](forward(t, p, x)), convert[complex128](forward(t, p, y))

		mixed, mixedSpectrum, delayedSpectrum := make([]complex128, n), make([]complex128, n), make([]complex128, n)
		for k := range n {
			mixed[k], mixedSpectrum[k] = 2*x[k]-1i*y[k], 2*fx[k]-1i*fy[k]
			delayedSpectrum[k] = fx[k] * roots[int64(k)*int64(delay)%int64(n)]
		}
		checkClose(t, fmt.Sprint("linearity at ", n), forward(t, p, mixed), mixedSpectrum)
		checkClose(t, fmt.Sprint("shift at ", n), forward(t, p, slices.Concat(x[n-delay:], x[:n-delay])), delayedSpectrum)
		inTime, inFrequency := totalEnergy(x), totalEnergy(fx)/float64(n)
		if math.Abs(inFrequency/inTime-1) > 2*tolerance[C]() {
			t.Errorf("Parseval at %d: energy %v in time and %v in frequency", n, inTime, inFrequency)
		}
	}
}
