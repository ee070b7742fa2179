package vec_test

import (
	"flag"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/testkit"
	"github.com/throughput/throughput/vec"
)

var (
	exhaustive = flag.Bool("exhaustive", false, "test every float32, which takes one to four minutes of a core for each function")
	samples    = flag.Int("samples", 0, "the number of random arguments of each kind, for each function")
)

// specials has the ends of each function's range, and of its methods', with both signs.
func specials[T vec.Float]() (x []T) {
	least, greatest := limits[T]()
	for _, v := range []float64{
		0, inf, nan, least, least / 8, least * testkit.Epsilon[T](), greatest, greatest / 3, 1, 0.5, 2, 1e-20, 1e20, 3.93, 5.94, 9.5, 20, 50,
		87.4, 88.72, 89, 103, 104, 708.5, 709.78, 710, 744, 746, 1e9, 0x1p17, 0x1p17 - 1, 0x1p40, 0x1p40 - 1,
		math.Pi, math.Pi / 2, 16367173 * 0x1p72, 6381956970095103 * 0x1p797, // the last two lie closest to multiples of π/2
	} {
		x = append(x, T(v), T(-v))
	}
	return x
}

// arguments returns the special values, and n random ones of each of several kinds.
func arguments[T vec.Float](n int) []T {
	r, x := rand.New(rand.NewPCG(1, 2)), specials[T]()
	_, greatest := limits[T]()
	for range n {
		anyBits := []uint64{r.Uint64()}
		u := 2*r.Float64() - 1
		x = append(x, mem.Cast[T](anyBits)[0], T(u), T(7*u), T(1.06*math.Log(greatest)*u), T(1+math.Ldexp(u, -r.IntN(20))),
			T(math.Ldexp(u, r.IntN(80)-35)), T(math.Round(math.Ldexp(u, r.IntN(42)))*math.Pi/2))
	}
	return x
}

// allowed returns the most ulps of error: 4, or on a device the bounds of section 7.4 of OpenCL 1.1.
func allowed(b *backend.Backend, f vec.Unary) float64 {
	switch {
	case f == vec.Abs || f == vec.ReLU:
		return 0
	case !onDevice(b):
		return 4
	}
	return [...]float64{vec.Sqrt: 3, vec.Exp: 3, vec.Log: 3, vec.Sin: 4, vec.Cos: 4, vec.Tanh: 5, vec.Sigmoid: 8, vec.Erf: 16, vec.GELU: 16}[f]
}

// mapError is ulps, but for GELU it counts in halves of eps·|x|.
func mapError[T vec.Float](f vec.Unary, x, got T, want float64) float64 {
	if math.IsInf(float64(x), 0) && ulps(got, want) > 0 { // a limit is exact
		return inf
	}
	if least, _ := limits[T](); f == vec.GELU && math.Abs(float64(x)) < inf {
		return math.Abs(float64(got)-want) / max(math.Abs(float64(x)), least) / testkit.Epsilon[T]() * 2
	}
	return ulps(got, want)
}

// answers returns the arguments for a type, and each function's results. It computes them once for all backends.
func answers[T vec.Float]() func() ([]T, [][]float64) {
	return sync.OnceValues(func() (x []T, want [][]float64) {
		x = arguments[T](max(*samples, testkit.Size(600, 20)))
		for f := vec.Abs; f <= vec.GELU; f++ {
			y := make([]float64, len(x))
			for i, v := range x {
				if y[i] = inFloat64[f](float64(v)); mem.SizeOf[T]() == 8 || math.Abs(y[i]) < 1e-6 {
					y[i] = precisely(f, float64(v))
				}
			}
			want = append(want, y)
		}
		return x, want
	})
}

func TestMapAccuracy(t *testing.T) { everywhere(t, mapAccuracy[float32](), mapAccuracy[float64]()) }

func mapAccuracy[T vec.Float]() func(*testing.T, *backend.Backend) {
	known := answers[T]()
	return func(t *testing.T, b *backend.Backend) {
		x, want := known()
		for f := vec.Abs; f <= vec.GELU; f++ {
			got := apply(t, b, testkit.BeforeGuard, x, func(dst, x backend.Buffer[T]) error { return vec.MapOn(b, dst, x, f) })
			worst, at := 0.0, 0
			for i := range x {
				if e := mapError(f, x[i], got[i], want[f][i]); !(e <= worst) && worst == worst {
					worst, at = e, i
				}
			}
			if t.Logf("%v: %.2f ulp", f, worst); !(worst <= allowed(b, f)) {
				t.Errorf("%v(%v) = %v, want %v: %.2f ulp", f, x[at], got[at], want[f][at], worst)
			}
		}
	}
}

func TestEveryFloat32(t *testing.T) {
	if !*exhaustive {
		t.Skip("run with -exhaustive")
	}
	var cpus []*backend.Backend
	for _, isa := range []backend.ISA{backend.Portable, backend.AVX2, backend.AVX512, backend.NEON} {
		if b, err := backend.CPU(backend.Options{ISA: isa, Workers: 1}); err == nil {
			cpus = append(cpus, b)
		}
	}
	if len(cpus) > 1 {
		cpus = cpus[1:] // the portable code rounds what package math gives
	}
	for f := vec.Abs; f <= vec.GELU; f++ {
		t.Run(f.String(), func(t *testing.T) {
			const parts = 64
			worst := make([][parts]float64, len(cpus))
			var group sync.WaitGroup
			for part := range parts {
				group.Go(func() {
					for i, e := range worstErrors(t, cpus, f, uint32(part)<<26, 1<<26) {
						worst[i][part] = e
					}
				})
			}
			group.Wait()
			for i, b := range cpus {
				t.Logf("%v: at most %.2f ulp", b, max(slices.Max(worst[i][:]), 0.5))
			}
		})
	}
}

// worstErrors returns each backend's greatest error over the n numbers from the given bits on.
func worstErrors(t *testing.T, cpus []*backend.Backend, f vec.Unary, first, n uint32) []float64 {
	const block = 1 << 11
	x, got, want, worst := make([]float32, block), make([]float32, block), make([]float64, block), make([]float64, len(cpus))
	for done := uint32(0); done < n; done += block {
		for i := range x {
			x[i] = math.Float32frombits(first + done + uint32(i))
			want[i] = inFloat64[f](float64(x[i]))
		}
		for c, b := range cpus {
			if err := vec.MapOn(b, backend.Wrap(got), backend.Wrap(x), f); err != nil {
				t.Error(err)
				return worst
			}
			for i := range x { // most results are correctly rounded
				if math.Float32bits(got[i]) == math.Float32bits(float32(want[i])) {
					continue
				}
				if worst[c] = max(worst[c], mapError(f, x[i], got[i], want[i])); !(worst[c] <= allowed(b, f)) {
					t.Errorf("%v: %v(%v) = %v, want %v", b, f, x[i], got[i], want[i])
					return worst
				}
			}
		}
	}
	return worst
}

// An element's result must not depend on its neighbours or its place, and nothing beside dst may change.
func TestMapAtEveryLengthAndOffset(t *testing.T) {
	everywhere(t, mapAtEveryLength[float32], mapAtEveryLength[float64])
}

func mapAtEveryLength[T vec.Float](t *testing.T, b *backend.Backend) {
	const untouched = 7
	x := testkit.Uniform[T](testkit.Rand(t), 90)
	x[40], x[61] = 1e18, T(inf)
	for _, f := range []vec.Unary{vec.Abs, vec.Log, vec.Sin, vec.GELU} {
		call := func(dst, x backend.Buffer[T]) error { return vec.MapOn(b, dst, x, f) }
		all := convert[float64](apply(t, b, testkit.Resident, x, call))
		for n := 0; n <= 70; n += testkit.Size(1, 7) {
			offset := n * 5 % 17
			near(t, f.String(), apply(t, b, placement(n), x[offset:offset+n], call), all[offset:offset+n], func(int) float64 { return 0 })

			want := slices.Repeat([]float64{untouched}, len(x))
			dst := testkit.Upload(t, b, convert[T](want))
			copy(want[offset:offset+n], all[offset:])
			testkit.Check(t, call(dst.Slice(offset, offset+n), backend.Wrap(x[offset:offset+n])))
			near(t, f.String(), testkit.Download(t, dst), want, func(int) float64 { return 0 })
		}
	}
}
