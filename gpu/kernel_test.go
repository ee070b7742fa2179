package gpu_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/blas"
	"github.com/throughput/throughput/gpu"
	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/opencl"
	"github.com/throughput/throughput/internal/testkit"
)

// The source uses names that the library's own programs define.
const userSource = `
typedef struct { int scale, MAD; } elem;
#define HIDDEN(name) __global int *name

// void shift(int decoy) {
__kernel void shift(__global float *y, /* read, */ __global const float *x, const float by) {
	const size_t idx = get_global_id(0);
	y[idx] = x[idx] + by;
}

kernel void reverse_groups(global int2 pairs[], local int2 *shared, unsigned int n) {
	const uint i = get_global_id(0), item = get_local_id(0);
	shared[item] = i < n ? pairs[i] : (int2)(-1);
	barrier(CLK_LOCAL_MEM_FENCE);
	if (i < n) {
		pairs[i] = shared[get_local_size(0) - 1 - item];
	}
}

__kernel void number(HIDDEN(cells), const elem e, __constant int *none) {
	const int i = (get_global_id(2) * get_global_size(1) + get_global_id(1)) * get_global_size(0) + get_global_id(0);
	cells[i] = i * e.scale + e.MAD;
}`

var shift = gpu.NewKernel(userSource, "shift")

func items(n ...int) gpu.Grid { return gpu.Grid{Items: n} }

func wantText[T any](t *testing.T, b backend.Buffer[T], want string) {
	t.Helper()
	if got := fmt.Sprint(testkit.Download(t, b)); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestKernelRunsInOrderWithTheLibrary(t *testing.T) {
	b := testkit.OpenCL(t)
	for _, px := range testkit.Placements {
		for _, py := range testkit.Placements {
			x, y := testkit.Place(t, b, px, []float32{1, 2, 3}), testkit.Place(t, b, py, []float32{9, 9, 9})
			testkit.Check(t, errors.Join(
				blas.ScalOn(b, 2, x),
				shift.RunOn(b, items(3), gpu.Out(y), gpu.In(x), gpu.Value[float32](1)),
				shift.RunOn(b, items(3), gpu.Out(y), gpu.In(y), gpu.Value[float32](10)),
				shift.RunOn(b, items(1), gpu.InOut(y), gpu.In(y), gpu.Value[float32](100)),
				shift.RunOn(b, items(0), gpu.Out(y), gpu.In(x), gpu.Value[float32](5)),
				blas.AxpyOn(b, 1, x, y)))
			wantText(t, y, "[115 19 23]")
		}
	}

	all := testkit.Upload(t, b, []float32{1, 2, 3, 4, 5})
	testkit.Check(t, shift.Run(items(2), gpu.Out(all.Slice(1, 3)), gpu.In(all.Slice(3, 5)), gpu.Value[float32](10)))
	wantText(t, all, "[1 14 15 4 5]")

	pinned, host, err := backend.AllocHost[float32](b, 3)
	testkit.Check(t, err)
	defer pinned.Close()
	testkit.Check(t, shift.Run(items(2), gpu.Out(pinned.Slice(1, 3)), gpu.In(all.Slice(0, 2)), gpu.Value[float32](1)))
	testkit.Check(t, shift.Run(items(3), gpu.Out(pinned), gpu.In(pinned), gpu.Value[float32](1)))
	if !slices.Equal(host, []float32{1, 3, 16}) {
		t.Errorf("in host memory: %v", host)
	}
}

func TestKernelGridsAndArguments(t *testing.T) {
	b := testkit.OpenCL(t)
	pairs := testkit.Upload(t, b, [][2]int32{{0, 1}, {2, 3}, {4, 5}})
	testkit.Check(t, gpu.NewKernel(userSource, "reverse_groups").Run(gpu.Grid{Items: []int{3}, Group: []int{2}},
		gpu.InOut(pairs), gpu.Local[[2]int32](2), gpu.Value[uint32](3)))
	wantText(t, pairs, "[[2 3] [0 1] [-1 -1]]")

	cells := make([]int32, 3*257*2)
	testkit.Check(t, gpu.NewKernel(userSource, "number").Run(items(3, 257, 2),
		gpu.Out(backend.Wrap(cells)), gpu.Value(struct{ scale, offset int32 }{2, 7}), gpu.In(backend.Buffer[int32]{})))
	for i, got := range cells {
		if got != int32(2*i+7) {
			t.Fatalf("cell %d is %d", i, got)
		}
	}

	built := slices.DeleteFunc((*dev.Handle)(b).Device().Programs(), func(p opencl.Program) bool { return p.Source != userSource })
	if len(built) != 1 {
		t.Errorf("the source was compiled %d times", len(built))
	}
}

func TestKernelFromManyGoroutines(t *testing.T) {
	b := testkit.OpenCL(t)
	testkit.Concurrently(t, func(g int) error {
		x := []float32{1}
		err := shift.RunOn(b, items(1), gpu.Out(backend.Wrap(x)), gpu.In(backend.Wrap(x)), gpu.Value(float32(g)))
		if x[0] != float32(g+1) {
			return fmt.Errorf("got %v, %v", x, err)
		}
		return err
	})
}

func TestKernelErrors(t *testing.T) {
	b := testkit.OpenCL(t)
	x := testkit.Upload(t, b, []float32{1, 2, 3})
	out, in, by := gpu.Out(x), gpu.In(x), gpu.Value[float32](1)
	number, reverse := gpu.NewKernel(userSource, "number"), gpu.NewKernel(userSource, "reverse_groups")
	pairs, three := gpu.InOut(backend.Wrap(make([]int32, 6))), gpu.Value[uint32](3)
	for phrase, err := range map[string]error{
		"no_such_name":       gpu.NewKernel("__kernel void f(__global int *x) {\n*x = no_such_name;\n}", "f").Run(items(0)),
		`no kernel "absent"`: gpu.NewKernel(userSource, "absent").Run(items(1)),
		"no source":          new(gpu.Kernel).Run(items(1)),
		"was given 2":        shift.Run(items(3), out, in),
		"was given 4":        shift.Run(items(3), out, in, by, by),
		"zero Arg":           shift.Run(items(3), out, in, gpu.Arg{}),
		"OpenCL's int":       shift.Run(items(3), out, in, gpu.Value[int32](1)),
		"OpenCL's double":    shift.Run(items(3), out, gpu.In(backend.Wrap([]float64{1, 2, 3})), by),
		"not Value":          shift.Run(items(3), out, gpu.Value[int64](1), by),
		"not In":             shift.Run(items(3), in, in, by),
		"not Out":            shift.Run(items(3), out, out, by),
		"overlaps":           shift.Run(items(2), gpu.Out(x.Slice(0, 2)), gpu.In(x.Slice(1, 3)), by),
		"the slice [0:4]":    shift.Run(items(3), out, gpu.In(x.Slice(0, 4)), by),
		"another backend":    shift.Run(items(3), out, gpu.In(testkit.Upload(t, backend.Naive(), []float32{1, 2, 3})), by),
		"holds pointers":     number.Run(items(1), pairs, gpu.Value(&x), in),
		"in a buffer":        number.Run(items(1), pairs, gpu.Value([17]int32{}), in),
		"Local of -1":        reverse.Run(items(1), pairs, gpu.Local[int32](-1), three),
		"items []":           shift.Run(items(), out, in, by),
		"items [-1]":         shift.Run(items(-1), out, in, by),
		"group [0]":          shift.Run(gpu.Grid{Items: []int{3}, Group: []int{0}}, out, in, by),
	} {
		testkit.Invalid(t, err, phrase)
	}
	for _, err := range []error{
		shift.Run(gpu.Grid{Items: []int{3}, Group: []int{1 << 20}}, out, in, by),
		reverse.Run(items(1), pairs, gpu.Local[[2]int32](1<<29), three),
	} {
		if !errors.Is(err, errors.ErrUnsupported) {
			t.Errorf("beyond the device's limits: %v", err)
		}
	}
	wantText(t, x, "[1 2 3]")
	testkit.Check(t, x.Close())
	if err := shift.Run(items(3), out, in, by); !errors.Is(err, backend.ErrClosed) {
		t.Errorf("after Close: %v", err)
	}
}

func TestKernelDeclarations(t *testing.T) {
	const source = `
	typedef float real;
	#define COUNT unsigned int
	#ifdef NEVER
	typedef long either;
	#define short long
	#else
	typedef int either;
	#endif
	__kernel __attribute__((reqd_work_group_size(2, 1, 1)))
	void f(__global real3 *y, real scale, float3 v, COUNT n, either e, short s) {
		y[get_global_id(0)] = scale * v + (float)(n + e + s + get_local_size(0));
	}`
	b, k := testkit.OpenCL(t), gpu.NewKernel("#define real3 float3 // padded"+source, "f")
	y := testkit.Upload(t, b, make([][4]float32, 4))
	run := func(g gpu.Grid, i int, a gpu.Arg) error {
		args := []gpu.Arg{gpu.InOut(y), gpu.Value[float32](2), gpu.Value([4]float32{1, 2, 3}), gpu.Value[uint32](10), gpu.Value[int32](100),
			gpu.Value[int16](1000)}
		args[i] = a
		return k.RunOn(b, g, args...)
	}
	testkit.Check(t, run(items(4), 0, gpu.InOut(y)))
	if got := testkit.Download(t, y)[3]; [3]float32(got[:]) != [3]float32{1114, 1116, 1118} {
		t.Errorf("got %v", got)
	}
	for phrase, err := range map[string]error{
		`"real scale" was given float64`: run(items(4), 1, gpu.Value(2.0)),
		`"COUNT n" was given int32`:      run(items(4), 3, gpu.Value[int32](1)),
		"[3]float32; a vector of three":  run(items(4), 0, gpu.InOut(backend.Wrap(make([][3]float32, 6)))),
		"float32, which has another":     run(items(4), 2, gpu.Value[float32](1)),
		"complex64, which has another":   run(items(4), 1, gpu.Value[complex64](1)),
		"group [], and the kernel":       run(items(3), 0, gpu.InOut(y)),
		"group [4], and the kernel":      run(gpu.Grid{Items: []int{4}, Group: []int{4}}, 0, gpu.InOut(y)),
	} {
		testkit.Invalid(t, err, phrase)
	}
	if err := run(items(1<<30, 1<<30), 0, gpu.InOut(y)); !errors.Is(err, errors.ErrUnsupported) {
		t.Errorf("2⁵⁹ groups gave %v", err)
	}
}

func TestKernelNeedsADevice(t *testing.T) {
	x := backend.Wrap([]float32{1})
	for _, b := range []*backend.Backend{backend.Naive(), testkit.CPU(t, backend.Best, 1)} {
		if err := shift.RunOn(b, items(1), gpu.Out(x), gpu.In(x), gpu.Value[float32](1)); !errors.Is(err, errors.ErrUnsupported) {
			t.Errorf("on %v: %v", b, err)
		}
	}
}
