package probe

import (
	"math/bits"
	"time"

	"github.com/throughput/throughput/internal/opencl/cl"
)

// wavefrontCounts ends at the most that a compute unit of a large GPU holds.
var wavefrontCounts = []int{1, 2, 4, 8, 12, 16, 24, 32, 48, 64}

const (
	groupsPerUnit = 16 // the fewest that a current GPU's compute unit can hold
	mostSteps     = 1 << 20
)

// Hiding is how far wavefronts hide the latency of memory, when each does some work between its loads.
type Hiding struct {
	Latency float64 // seconds that a lone wavefront waits for a load
	Work    float64 // seconds of a compute unit that one wavefront's arithmetic takes between two loads
	Points  []Point
}

// A Point is the throughput with so many wavefronts on each compute unit, as a share of that without any loads.
type Point struct {
	Wavefronts int
	Share      float64
}

// Needed estimates the wavefronts that keep a compute unit busy: the others must work for as long as one waits.
func (h Hiding) Needed() float64 { return h.Latency / h.Work }

// Hiding walks through at most size bytes, which should be far more than the caches hold. Each launch takes about
// the given time.
func (b *Bare) Hiding(size int, launch time.Duration) (Hiding, error) {
	width := b.info.Wavefront
	rows := 1 << (bits.Len(uint(max(size/4/width, 1))) - 1)
	maze := b.Buffer(4*rows*width, false)
	build := b.Kernel("build_maze", maze)
	b.setLast(build, rows, width)
	b.Launch(build, rows*width, fittingGroup(build, rows*width, 64))

	seed := 0
	stepTime := func(k *cl.Kernel, wavefronts int) float64 {
		items := b.info.ComputeUnits * wavefronts * width
		group := fittingGroup(k, wavefronts*width, width*((wavefronts+groupsPerUnit-1)/groupsPerUnit))
		run := func(steps int) {
			seed += items // a new path, which is in no cache
			b.setLast(k, rows, width, steps, seed)
			b.Launch(k, items, group)
			b.Finish()
		}
		run(1) // a driver may finish compiling here
		steps := 4
		for b.err == nil && steps < mostSteps && timed(func() { run(steps) }) < launch/2 {
			steps *= 2
		}
		return typical(0, func() { run(steps) }).Seconds() / float64(steps)
	}

	most := wavefrontCounts[len(wavefrontCounts)-1]
	h := Hiding{
		Latency: stepTime(b.Kernel("only_load", maze), 1),
		Work:    stepTime(b.Kernel("only_work", maze), most) / float64(most),
	}
	both := b.Kernel("load_and_work", maze)
	for _, n := range wavefrontCounts {
		h.Points = append(h.Points, Point{n, float64(n) * h.Work / stepTime(both, n)})
	}
	return h, b.err
}

// fittingGroup returns the largest group of at most want items that the kernel allows and that divides items.
func fittingGroup(k *cl.Kernel, items, want int) int {
	group := min(want, k.MaxGroup)
	for items%group != 0 {
		group--
	}
	return group
}
