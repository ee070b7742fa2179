//go:build opencl

package opencl_test

import (
	"bytes"
	"slices"
	"testing"

	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/opencl/cl"
)

func axpyInChunks[T any](h *dev.Handle, alpha T, x, y []T) error {
	return do(h, func(c *dev.Call) {
		c.AllowInPlace()
		xs, ys := dev.In(c, "x", dev.Wrap(x)), dev.InOut(c, "y", dev.Wrap(y))
		c.InChunks(len(x), func() { launchAxpy(c, alpha, xs, ys) }, xs.Operand(), ys.Operand())
	})
}

func TestChunksOfEverySize(t *testing.T) {
	h := shrinkRing(open(t, discrete))
	for n := 1; n < 500; n += 1 + n/12 {
		x, y := noise(n, uint64(n)), noise(n+2, 1)
		want := slices.Clone(y)
		for i := range x {
			want[i+1] = 4 * (want[i+1] + 5*x[i])
		}
		must(t, axpyInChunks(h, 5, x, y[1:n+1]))
		must(t, axpyInChunks(h, 3, y[1:n+1], y[1:n+1]))
		if !bytes.Equal(y, want) {
			t.Fatalf("%d elements are wrong", n)
		}
	}
}

// A row that all chunks share is staged while the ring is in use, and each chunk takes a temporary.
func TestChunksShareAnOperand(t *testing.T) {
	const rows, cols = 9, 20
	h, row, y, launches := shrinkRing(open(t, discrete)), noise(cols, 1), noise(rows*cols, 2), 0
	want := slices.Clone(y)
	for i := range want {
		want[i] += row[i%cols]
	}
	calls := counting(func() {
		must(t, do(h, func(c *dev.Call) {
			shared, ys := dev.In(c, "row", dev.Wrap(row)), dev.InOut(c, "y", dev.Wrap(y))
			c.InChunks(rows, func() {
				launches++
				sum := dev.Temp[byte](c, cols)
				dev.Copy(c, sum, ys)
				launchAxpy(c, 1, shared, sum)
				dev.Copy(c, ys, sum)
			}, ys.Operand())
		}))
	})
	if !bytes.Equal(y, want) || launches != rows || calls[cl.CreateBuffer] >= rows {
		t.Errorf("got %v from %d launches and %d buffers, want %v", y, launches, calls[cl.CreateBuffer], want)
	}
}

func TestChunksOverlap(t *testing.T) {
	h, y := shrinkRing(open(t, discrete)), noise(5*11, 1)
	letters, trace := map[cl.Func]string{cl.EnqueueWriteBuffer: "W", cl.EnqueueNDRangeKernel: "K", cl.EnqueueReadBuffer: "R"}, ""
	defer cl.Intercept(func(f cl.Func) cl.Status {
		trace += letters[f]
		return cl.Success
	})()
	must(t, axpyInChunks(h, 1, y, y))
	if want := "WWKRWKRWKRWKRKR"; trace != want {
		t.Errorf("the driver saw %s, want %s", trace, want)
	}
}
