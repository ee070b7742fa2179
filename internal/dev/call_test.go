package dev

import (
	"errors"
	"math"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"

	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
)

func wantError(t *testing.T, err, kind error, text string) {
	t.Helper()
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want %v with %q", err, kind, text)
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// do runs body in a call named "test".
func do(h *Handle, body func(c *Call)) error {
	c := Begin(h, "test")
	body(&c)
	return c.End()
}

func TestFirstErrorIsKept(t *testing.T) {
	err := do(NaiveHandle(), func(c *Call) {
		c.Invalid("n is %d", -1)
		c.Unsupported("later")
		if v := In(c, "x", Wrap([]int{1})); v.Host != nil {
			t.Error("a failed call hands out data")
		}
	})
	wantError(t, err, ErrInvalid, "test: invalid argument: n is -1")
}

// TestOverlap compares the verdict on random pairs of matrices with marking their elements.
func TestOverlap(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	data := make([]int16, 100)
	for range 50000 {
		var marks [100]int
		var shapes [2][4]int
		shared := false
		err := do(NaiveHandle(), func(c *Call) {
			for m := range shapes {
				start, rows, cols := r.IntN(20), r.IntN(6), r.IntN(5)
				stride := cols + r.IntN(8)
				shapes[m] = [4]int{start, rows, cols, stride}
				for i := range rows * cols {
					at := start + i/cols*stride + i%cols
					marks[at]++
					shared = shared || marks[at] > 1
				}
				OutMatrix(c, "m", Wrap(data[start:]), rows, cols, stride)
			}
		})
		if errors.Is(err, ErrInvalid) != shared {
			t.Fatalf("start, rows, cols, stride %v: overlap is %v, got %v", shapes, shared, err)
		}
	}
}

func TestAliases(t *testing.T) {
	h, s := NaiveHandle(), Wrap(make([]float32, 20))
	pair := func(inPlace bool, lo, hi int) error {
		return do(h, func(c *Call) {
			if inPlace {
				c.AllowInPlace()
			}
			In(c, "x", s.Slice(0, 4))
			In(c, "again", s.Slice(0, 4))
			Out(c, "y", s.Slice(lo, hi))
		})
	}
	must(t, pair(false, 4, 8))
	must(t, pair(false, 2, 2))
	must(t, pair(true, 0, 4))
	wantError(t, pair(false, 0, 4), ErrInvalid, "y overlaps x")
	wantError(t, pair(true, 0, 3), ErrInvalid, "y overlaps x")
	wantError(t, pair(true, 3, 7), ErrInvalid, "y overlaps x")

	wantError(t, do(h, func(c *Call) {
		for i, name := range strings.Fields("a b c d e f g h") {
			Out(c, name, s.Slice(i, i+1))
		}
		In(c, "last", s.Slice(6, 7))
	}), ErrInvalid, "last overlaps g")
}

// growStack moves the goroutine's stack.
func growStack(depth int) byte {
	var frame [1024]byte
	if depth > 0 {
		frame[depth] = growStack(depth - 1)
	}
	return frame[depth]
}

func TestOverlapSurvivesStackGrowth(t *testing.T) {
	var local [8]float32
	c := Begin(NaiveHandle(), "test")
	In(&c, "x", Wrap(local[:]))
	growStack(1000)
	Out(&c, "y", Wrap(local[:]))
	wantError(t, c.End(), ErrInvalid, "overlaps")
}

func TestMatrixSizes(t *testing.T) {
	s := Wrap(make([]float64, 10))
	for text, d := range map[string][3]int{
		"negative size: -1×2":        {-1, 2, 2},
		"stride of a is 1":           {2, 2, 1},
		"overflow":                   {3, 1, math.MaxInt/2 + 1},
		"has 10 elements, but 3×3 w": {3, 3, 4},
	} {
		wantError(t, do(NaiveHandle(), func(c *Call) { InMatrix(c, "a", s, d[0], d[1], d[2]) }), ErrInvalid, text)
	}
	must(t, do(NaiveHandle(), func(c *Call) {
		if n := InMatrix(c, "a", s, 2, 3, 5).Len(); n != 8 {
			t.Errorf("the view has %d elements, want 8", n)
		}
	}))
}

func TestSize(t *testing.T) {
	const big = math.MaxInt/2 + 1
	for _, test := range []struct {
		dims []int
		want int
		ok   bool
	}{
		{[]int{2, 3, 4}, 24, true},
		{[]int{big, big, 0}, 0, true},
		{[]int{big, 2}, 0, false},
		{[]int{big, 4, 1}, 0, false},
		{[]int{0, -1}, 0, false},
	} {
		c := Begin(NaiveHandle(), "test")
		if got := c.Size("grid", test.dims...); got != test.want || (c.End() == nil) != test.ok {
			t.Errorf("Size(%v) = %d, %v", test.dims, got, c.End())
		}
	}
}

func TestWorkersFollowGOMAXPROCS(t *testing.T) {
	h := NewCPU(CPU{})
	defer refreshProcs()
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	must(t, do(h, func(c *Call) {
		if In(c, "x", Wrap(make([]byte, largeCall))); c.CPU.Workers != 1 {
			t.Errorf("%d workers, want 1", c.CPU.Workers)
		}
	}))
}

func TestPinnedDefault(t *testing.T) {
	t.Setenv("THROUGHPUT_ISA", "")
	if h := openDefault("naive"); h.Kind() != Naive {
		t.Errorf("naive opens %v", h)
	}
	if h := openDefault(" CPU "); h.Kind() != Tuned || h.CPU().ISA != machine.Best() || h.Close() != nil || h.Sync() != nil {
		t.Errorf("cpu opens %v: %v", h, h.Sync())
	}
	for _, pin := range []string{"cuda", "cpu:2", "opencl:no such device"} {
		wantError(t, openDefault(pin).Sync(), ErrUnavailable, "THROUGHPUT_BACKEND="+pin)
	}
	for limit, want := range map[string]machine.ISA{"portable": machine.Portable, "AVX512": machine.Best()} {
		t.Setenv("THROUGHPUT_ISA", limit)
		if got := openDefault("cpu").CPU().ISA; got != want {
			t.Errorf("a limit of %s gives %v", limit, got)
		}
	}
	t.Setenv("THROUGHPUT_ISA", "mmx")
	wantError(t, openDefault("cpu").Sync(), ErrInvalid, "THROUGHPUT_ISA=mmx")
}

// scope is a two-vector kernel without the arithmetic.
//
//go:noinline
func scope[T any](h *Handle, x, y Span[T]) error {
	c := Begin(h, "test")
	xs := In(&c, "x", x)
	ys := InOut(&c, "y", y)
	if len(xs.Host) != len(ys.Host) {
		c.Invalid("x has %d elements and y has %d", x.Len(), y.Len())
	}
	return c.End()
}

func TestScopeDoesNotAllocate(t *testing.T) {
	h, s := NewCPU(CPU{}), Wrap(make([]float32, 1000))
	n := testing.AllocsPerRun(200, func() {
		must(t, scope(h, s.Slice(0, 500), s.Slice(500, 1000)))
		c := Begin(h, "test")
		for i := range c.Size("columns", 2, 4) {
			OutMatrix(&c, "column", s.Slice(i, 1000), 10, 1, 100)
		}
		must(t, c.End())
	})
	if n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func BenchmarkScope(b *testing.B) {
	h, x, y := NewCPU(CPU{}), Wrap(make([]float32, 16)), Wrap(make([]float32, 16))
	b.ReportAllocs()
	for b.Loop() {
		if err := scope(h, x, y); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkShortCall(b *testing.B) {
	h, x, y := NewCPU(CPU{}), Wrap(make([]float32, 8)), Wrap(make([]float32, 8))
	for b.Loop() {
		if _, ok := ShortCall(h); !ok || !mem.Apart(x.Wrapped(), y.Wrapped()) {
			b.Fatal("refused")
		}
	}
}
