package conv

import (
	"math"

	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/parallel"
	"github.com/throughput/throughput/internal/scratch"
)

// tableTask is the number of weights in one task, some 20 µs of work.
const tableTask = 1 << 12

// A table holds the windows and the weights of a scaling, for the CPU and for a device.
type table struct {
	scaling
	pitch   int
	windows scratch.Block[int64]   // each output's first source pixel, and their number
	weights scratch.Block[float32] // each output's, pitch apart
}

func newTable(workers int, s scaling) table {
	t := table{scaling: s, pitch: s.taps()}
	n, ok := mem.Mul(s.to, t.pitch)
	if !ok || s.to > math.MaxInt/2 {
		panic(scratch.Shortage(4 * float64(s.to) * float64(t.pitch)))
	}
	t.windows, t.weights = scratch.Get[int64](2*s.to), scratch.Get[float32](n)
	parallel.For(parallel.Workers(workers, int64(n), tableTask), mem.CeilDiv(s.to, t.perTask()), t)
	return t
}

func (t table) perTask() int { return mem.CeilDiv(tableTask, t.pitch) }

// Run fills some of the table. Lanczos's sines come from one angle that is rotated from tap to tap.
func (t table) Run(_, task int) {
	const angle = math.Pi / 3
	dx := 1 / t.stretch()
	turnSin, turnCos := math.Sincos(angle * dx)
	for i := task * t.perTask(); i < min((task+1)*t.perTask(), t.to); i++ {
		first, count, x := t.window(i)
		t.windows.S[2*i], t.windows.S[2*i+1] = int64(first), int64(count)
		weights, sum := t.weights.S[i*t.pitch:][:count], 0.0
		if t.how == Lanczos {
			sin, cos := math.Sincos(angle * x)
			for k := range weights {
				w := 1.0
				if at := x + float64(k)*dx; math.Abs(at) > 1e-4 {
					w = sin * sin * (3 - 4*sin*sin) / (angle * math.Pi * at * at)
				}
				weights[k], sum = float32(w), sum+w
				sin, cos = sin*turnCos+cos*turnSin, cos*turnCos-sin*turnSin
			}
		} else {
			for k := range weights {
				w := t.how.at(x + float64(k)*dx)
				weights[k], sum = float32(w), sum+w
			}
		}
		scale := float32(1 / sum)
		for k := range weights {
			weights[k] *= scale
		}
		clear(t.weights.S[i*t.pitch+count : (i+1)*t.pitch]) // a device finds a table that it already has by its contents
	}
}

// span returns the source pixels that the outputs from lo up to hi need.
func (t *table) span(lo, hi int) (first, end int) {
	return int(t.windows.S[2*lo]), int(t.windows.S[2*hi-2] + t.windows.S[2*hi-1])
}

// spanBound returns a bound on the length of the span of so many outputs.
func (t *table) spanBound(outputs int) int {
	return int(min(float64(outputs-1)*t.step()+float64(t.pitch+1), float64(t.from)))
}

func (t *table) free() {
	t.windows.Put()
	t.weights.Put()
}
