package vec_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/testkit"
	"github.com/throughput/throughput/vec"
)

// everything returns a call of each function on short and on long rows, and the memory of its results.
func everything(t *testing.T) (testkit.Call, []float32) {
	const n, cols = 3 * 5 * 7001, 15
	results, index := make([]float32, 10*n), make([]int32, n)
	for i := range index {
		index[i] = int32(i * 97 % n)
	}
	x := backend.Wrap(testkit.Uniform[float32](testkit.Rand(t), n))
	row, out := x.Slice(0, cols), func(i int) backend.Buffer[float32] { return backend.Wrap(results[i*n:][:n]) }
	return func(b *backend.Backend) error {
		return errors.Join(vec.MapOn(b, out(0), x, vec.Sin), vec.ZipOn(b, out(1), x, row, vec.Hypot),
			vec.ReduceOn(b, out(2).Slice(0, n/cols), x, vec.SumSquares), vec.ReduceOn(b, out(3).Slice(0, 1), x, vec.Sum),
			vec.SoftmaxOn(b, out(4), x, cols), vec.SoftmaxOn(b, out(5), x, 7001), vec.ZipOn(b, out(9), x, x.Slice(0, 7001), vec.Sub),
			vec.LayerNormOn(b, out(6), x, row, row, 1e-5), vec.LayerNormOn(b, out(7), x, x, x, 1e-5),
			vec.GatherOn(b, out(8), x, backend.Wrap(index)))
	}, results
}

func TestPromises(t *testing.T) {
	call, results := everything(t)
	testkit.NoAllocs(t, call)
	testkit.NoGoroutines(t, call)
	testkit.Profiled(t, call)
	testkit.SameBits(t, func(b *backend.Backend) ([]float32, error) {
		err := call(b)
		return slices.Clone(results), err
	})
}

func TestStreamingStoresChangeNothing(t *testing.T) {
	testkit.CPUs(t, func(t *testing.T, b *backend.Backend) {
		call, results := everything(t)
		testkit.Check(t, call(b))
		want := slices.Clone(results)
		clear(results)
		vec.StreamAlways(t)
		testkit.Check(t, call(b))
		if at := testkit.FirstDifference(results, want); at >= 0 {
			t.Errorf("element %d is %v, want %v", at, results[at], want[at])
		}
	})
}

// The plain forms have a short cut on the CPU, which must refuse what the call scope does.
func TestBadArguments(t *testing.T) {
	memory := testkit.Uniform[float32](testkit.Rand(t), 24)
	before := slices.Clone(memory)
	dst, x, y := memory[:6], memory[8:14], memory[16:22]
	testkit.Check(t, vec.Map(x[:0], x[:0], vec.Abs)) // opens the default backend
	for phrase, errs := range map[string][]error{
		"dst has 5 elements": {
			vec.Map(dst[:5], x, vec.Exp), vec.Zip(dst[:5], x, y, vec.Add), vec.Softmax(dst[:5], x, 3), vec.LayerNorm(dst[:5], x, y, y, 0),
			vec.Gather(dst[:5], x, []int32{0}),
		},
		"overlaps": {
			vec.Map(memory[3:9], x, vec.Exp), vec.Map(memory[13:19], x, vec.Exp), vec.Zip(memory[9:15], x, y, vec.Add),
			vec.Zip(memory[15:21], x, y, vec.Add), vec.Zip(x, x, x[:1], vec.Div), vec.Zip(x, x, x[:3], vec.Div),
			vec.Reduce(x[:1], x, vec.Sum), vec.Softmax(memory[7:13], x, 3), vec.LayerNorm(y, x, y, dst, 0), vec.Gather(x, x, make([]int32, 6)),
			vec.Softmax(memory[7:13], x, 6), vec.LayerNorm(y, x, dst, y, 0), vec.LayerNorm(memory[9:15], x, y, y, 0), vec.Reduce(x[:2], x, vec.Sum),
			vec.Gather(dst, x, mem.Cast[int32](dst)),
		},
		"outside": {vec.Gather(dst[:2], x, []int32{0, 6}), vec.Gather(dst[:2], x, []int32{0, -1}), vec.Gather(dst[:1], nil, []int32{0})},
		"no multiple": {
			vec.Zip(dst, x, y[:4], vec.Add), vec.Zip(dst, x, nil, vec.Add), vec.Reduce(dst[:4], x, vec.Sum), vec.Reduce(nil, x, vec.Sum),
			vec.LayerNorm(dst, x, y[:4], y[:4], 0), vec.LayerNorm(dst, x, nil, nil, 0),
		},
		"cols is":               {vec.Softmax(dst, x, 4), vec.Softmax(dst, x, 0), vec.Softmax(dst, x, -3)},
		"bias has 2":            {vec.LayerNorm(dst, x, y[:3], y[:2], 0), vec.LayerNorm(dst, x, y, y[:2], 0)},
		"eps is":                {vec.LayerNorm(dst, x, y, y, -1), vec.LayerNorm(dst, x, y, y, float32(nan)), vec.LayerNorm(dst, x, y, y, float32(inf))},
		"none of the constants": {vec.Map(dst, x, -1), vec.Map(dst, x, vec.GELU+1), vec.Zip(dst, x, y, vec.Hypot+1), vec.Reduce(dst[:1], x, vec.Greatest+1)},
	} {
		for _, err := range errs {
			testkit.Invalid(t, err, phrase)
		}
	}
	if !slices.Equal(memory, before) {
		t.Error("a refused call wrote something")
	}
}

// The plain forms' short cuts must give what the call scope does.
func TestShortCuts(t *testing.T) {
	r := testkit.Rand(t)
	testkit.Check(t, vec.Map[float32](nil, nil, vec.Abs)) // opens the default backend
	if onDevice(backend.Default()) {
		t.Skip("a device has none")
	}
	for n := 1; n <= 140; n++ {
		x, y := testkit.Guard(t, testkit.Uniform[float32](r, n)), testkit.Uniform[float32](r, n)
		x[r.IntN(n)] = float32([]float64{0.5, nan, inf, -inf, 1e9}[n%5])
		got, want := make([]float32, 2*n+5), make([]float32, 2*n+5)
		xs, out := testkit.Upload(t, nil, x), backend.Wrap(want)
		testkit.Check(t, errors.Join(vec.Map(got[:n], x, vec.Cos), vec.MapOn(nil, out.Slice(0, n), xs, vec.Cos),
			vec.Zip(got[n:2*n], x, y, vec.Max), vec.ZipOn(nil, out.Slice(n, 2*n), xs, backend.Wrap(y), vec.Max)))
		for f := vec.Sum; f <= vec.Greatest; f++ {
			at := 2*n + int(f)
			testkit.Check(t, errors.Join(vec.Reduce(got[at:at+1], x, f), vec.ReduceOn(nil, out.Slice(at, at+1), xs, f)))
		}
		if slices.Compare(got, want) != 0 {
			t.Fatalf("of %v: got %v, want %v", x, got, want)
		}

		ys, rows, index := backend.Wrap(y), n/(1+n%4), make([]int32, n)
		for i := range index {
			index[i] = r.Int32N(int32(n))
		}
		got, want = make([]float32, 3*n+rows), make([]float32, 3*n+rows)
		out = backend.Wrap(want)
		testkit.Check(t, errors.Join(vec.Softmax(got[:n], x, n), vec.SoftmaxOn(nil, out.Slice(0, n), xs, n),
			vec.LayerNorm(got[n:2*n], x, y, y, 1e-5), vec.LayerNormOn(nil, out.Slice(n, 2*n), xs, ys, ys, 1e-5),
			vec.Gather(got[2*n:3*n], x, index), vec.GatherOn(nil, out.Slice(2*n, 3*n), xs, backend.Wrap(index)),
			vec.Reduce(got[3*n:], x[:rows*(1+n%4)], vec.Sum), vec.ReduceOn(nil, out.Slice(3*n, 3*n+rows), xs.Slice(0, rows*(1+n%4)), vec.Sum)))
		if slices.Compare(got, want) != 0 {
			t.Fatalf("rows of %v: got %v, want %v", x, got, want)
		}
	}
}
