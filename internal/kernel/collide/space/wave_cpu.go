package space

import (
	"math/bits"
	"slices"

	"github.com/throughput/throughput/geom"
	kernel "github.com/throughput/throughput/internal/kernel/collide"
	"github.com/throughput/throughput/internal/kernel/collide/contact"
	"github.com/throughput/throughput/internal/kernel/collide/convex"
	"github.com/throughput/throughput/internal/kernel/collide/shape"
)

// cores are vertices in the blocks that the SIMD form of GJK reads. Each shape has a cell. After those, each lane of each
// worker has one for its current triangle.
type cores struct {
	lanes    int
	cells    []int32
	vertices []float32
}

var origin = []geom.Vec3{{}}

func newCores(t *shape.Table, lanes int) cores {
	c := cores{lanes: lanes, cells: []int32{0}}
	for _, s := range t.Shapes {
		if s.Kind == contact.Mesh {
			c.add(origin) // a lane that has never been used reads cell 0, which must not be empty
		} else {
			c.add(t.Points[s.Core.Vertex:][:s.Core.Vertices])
		}
	}
	return c
}

// add appends a cell, and fills up its last block by repeating a point.
func (c *cores) add(points []geom.Vec3) {
	for chunk := range slices.Chunk(points, c.lanes) {
		c.vertices = append(c.vertices, make([]float32, 3*c.lanes)...)
		block := c.vertices[len(c.vertices)-3*c.lanes:]
		for lane := range c.lanes {
			p := chunk[min(lane, len(chunk)-1)]
			block[lane], block[c.lanes+lane], block[2*c.lanes+lane] = p.X, p.Y, p.Z
		}
	}
	c.cells = append(c.cells, int32(len(c.vertices)))
}

// addTriangles adds a worker's cells, and returns the first.
func (c *cores) addTriangles() int32 {
	for range convex.Width {
		c.add(origin)
	}
	return int32(len(c.cells) - 1 - convex.Width)
}

// setTriangle stores a triangle whose first corner is the origin, which the rest of the block holds already.
func (c *cores) setTriangle(cell int32, second, third geom.Vec3) {
	block := c.vertices[c.cells[cell]:]
	block[0], block[c.lanes], block[2*c.lanes] = second.X, second.Y, second.Z
	block[1], block[c.lanes+1], block[2*c.lanes+1] = third.X, third.Y, third.Z
}

// A wave runs the general test of many pairs, with the GJK of each in a lane.
type wave struct {
	gjk       convex.Wave
	busy      uint32
	firstCell int32
	tests     [convex.Width]struct {
		query  contact.Query
		result contact.Result
		gauge  contact.Gauge
		origin geom.Vec3 // of the vertices of A
	}
}

// add gives a pair the next free lane, and steps until there is another.
func (w *wave) add(s *Space, q *contact.Query) {
	lane, state := bits.TrailingZeros32(^w.busy), s.State
	t := &w.tests[lane]
	if !state.Approach(q, &t.result, &t.gauge) {
		state.Conclude(q, &t.result, true)
		return
	}
	t.query, t.origin = *q, geom.Vec3{}
	w.gjk.A.FirstCell[lane], w.gjk.B.FirstCell[lane] = t.gauge.Shapes[0], t.gauge.Shapes[1]
	if q.Side != 0 {
		corners := state.Points[t.gauge.A.Vertex:][:3]
		t.origin, w.gjk.A.FirstCell[lane] = corners[0], w.firstCell+int32(lane)
		s.cores.setTriangle(w.firstCell+int32(lane), corners[1].Sub(t.origin), corners[2].Sub(t.origin))
	}
	w.gjk.Axes[0].Set(lane, q.Axes.X)
	w.gjk.Axes[1].Set(lane, q.Axes.Y)
	w.gjk.Axes[2].Set(lane, q.Axes.Z)
	w.start(lane)
	for w.busy |= 1 << lane; ^w.busy == 0; {
		w.step(s)
	}
}

func (w *wave) start(lane int) {
	t := &w.tests[lane]
	first := convex.Point{At: t.gauge.Start.At, OnA: t.gauge.Start.OnA.Sub(t.origin)}
	for i := range w.gjk.Corners {
		w.gjk.Corners[i].Set(lane, first)
	}
	w.gjk.Nearest.Set(lane, first)
	w.gjk.Shift.Set(lane, t.query.Shift.Sub(t.origin).Add(t.gauge.Lift))
	w.gjk.Scale[lane], w.gjk.Steps[lane] = 1/t.gauge.Size, convex.MaxSteps-contact.MaxSteps
}

func (w *wave) step(s *Space) {
	for done := w.busy & uint32(kernel.Step(s.Machine.CPU.ISA, &w.gjk, s.cores.cells, s.cores.vertices)); done != 0; done &= done - 1 {
		lane := bits.TrailingZeros32(done)
		t, nearest := &w.tests[lane], w.gjk.Nearest.Get(lane)
		if nearest.OnA = nearest.OnA.Add(t.origin); s.State.Refine(&t.query, &t.result, &t.gauge, nearest) {
			w.start(lane)
			continue
		}
		s.State.Touch(&t.query, &t.result, &t.gauge)
		s.State.Conclude(&t.query, &t.result, true)
		w.busy &^= 1 << lane
	}
}
