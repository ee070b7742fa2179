// Package collide holds the inner loops of the public package of that name:
// assembly generated from asm/kernel/collide, and its portable twin.
//
// Vertices come in blocks of Lanes: all their x, then all their y, then all their z. The blocks of cell i are
// vertices[cells[i]:cells[i+1]], and are never empty.
package collide

import (
	"math"

	"github.com/throughput/throughput/geom"
	"github.com/throughput/throughput/internal/kernel/collide/convex"
)

type wave = convex.Wave

const lanesGo = 1

func farthestGo(blocks []float32, x, y, z float32) (index int) {
	best := float32(-math.MaxFloat32)
	for i := 0; i+2 < len(blocks); i += 3 {
		if reach := blocks[i]*x + blocks[i+1]*y + blocks[i+2]*z; reach > best {
			best, index = reach, i
		}
	}
	return index
}

func stepGo(w *wave, cells []int32, vertices []float32) (done int) {
	for lane := range convex.Width {
		support := func(p *convex.Probe, d geom.Vec3) geom.Vec3 {
			cell := p.FirstCell[lane] + convex.Cell(d, p.Resolution[lane])
			blocks := vertices[cells[cell]:cells[cell+1]]
			i := farthestGo(blocks, d.X, d.Y, d.Z)
			return geom.V(blocks[i], blocks[i+1], blocks[i+2])
		}
		shift, scale := w.Shift.Get(lane), w.Scale[lane]
		s := convex.Simplex{Nearest: w.Nearest.Get(lane)}
		for i := range s.Corners {
			s.Corners[i] = w.Corners[i].Get(lane)
		}
		if w.Steps[lane] == 0 {
			start := convex.Point{At: shift.Scale(scale)}
			s = convex.Simplex{Corners: [3]convex.Point{start, start, start}, Nearest: start}
		}

		v, x, y, z := s.Nearest.At, w.Axes[0].Get(lane), w.Axes[1].Get(lane), w.Axes[2].Get(lane)
		a, b := support(&w.A, v), support(&w.B, geom.V(-x.Dot(v), -y.Dot(v), -z.Dot(v)))
		at := shift.AddScaled(x, b.X).AddScaled(y, b.Y).AddScaled(z, b.Z).Sub(a).Scale(scale)
		w.Steps[lane]++
		if s.Advance(convex.Point{At: at, OnA: a}) || w.Steps[lane] >= convex.MaxSteps {
			done |= 1 << lane
		}

		w.Nearest.Set(lane, s.Nearest)
		for i, corner := range s.Corners {
			w.Corners[i].Set(lane, corner)
		}
	}
	return done
}

type solo = convex.Solo

// aloneGo takes no step, which leaves the pair to the caller's scalar loop.
func aloneGo(*solo, []float32, []float32) int { return 1 }
