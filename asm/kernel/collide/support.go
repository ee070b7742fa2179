package main

import (
	"github.com/throughput/throughput/asm/simd"
	"github.com/throughput/throughput/asm/vmath/vec3"
	"github.com/throughput/throughput/internal/kernel/collide/convex"
)

var farthest = simd.Kernel{
	Name:  "Farthest",
	Doc:   "returns the index in blocks of the x of the vertex that lies furthest along (x, y, z).",
	Types: []simd.Elem{simd.F32},
	Body: func(b *simd.Builder) {
		b.Export("Lanes", "is the number of vertices in a block.", b.Lanes())
		blocks := b.Slice("blocks")
		d := vec3.V{b.Scalar("x"), b.Scalar("y"), b.Scalar("z")}
		b.ReturnInt(scan(b, blocks, blocks.Index(blocks.Len()).Copy(), d))
	},
}

// scan returns the index of the vertex between first and end that lies furthest along d.
func scan(b *simd.Builder, first, end simd.Ptr, d vec3.V) simd.Int {
	size, found := 3*b.Lanes(), b.NewInt()
	best, block := d.Dot(vec3.Load(first, b.Lanes())), first.At(size).Copy()
	leaders := func() simd.Mask { return best.Equal(best.Reduce(simd.Vec.Max)) }
	b.IfElse(block.Less(end), func() {
		winner := b.Iota(simd.I32).Copy()
		index := winner.Copy()
		b.DoWhile(func() simd.Cond {
			reach := d.Dot(vec3.Load(block, b.Lanes()))
			index.Set(index.Add(b.ConstOf(simd.I32, float64(size))))
			winner.Set(winner.Max(best.Less(reach).Keep(index)))
			best.Set(best.Max(reach))
			block.Advance(size)
			return block.Less(end)
		})
		found.Set(leaders().Keep(winner).Reduce(simd.Vec.Max).First())
	}, func() { found.Set(leaders().Last()) })
	return found
}

// setQueries initialises the new lanes, and sets each lane's support queries on its two shapes.
func (w wave) setQueries() {
	fresh := field(w, &layout.Steps).Load().Equal(w.Zero())
	start := w.get(&layout.Shift).Scale(field(w, &layout.Scale).Load())
	for _, p := range []*convex.Points{&layout.Corners[0], &layout.Corners[1], &layout.Corners[2], &layout.Nearest} {
		w.set(&p.At, vec3.Select(fresh, start, w.get(&p.At)))
		w.set(&p.OnA, vec3.Keep(fresh.Not(), w.get(&p.OnA)))
	}
	v := w.get(&layout.Nearest.At)
	w.setProbe(&layout.A, v)
	var back vec3.V
	for i := range back {
		back[i] = v.Dot(w.get(&layout.Axes[i])).Neg()
	}
	w.setProbe(&layout.B, back)
}

// setProbe sets a probe's direction, and its cell as convex.Cell does.
func (w wave) setProbe(p *convex.Probe, d vec3.V) {
	w.set(&p.Direction, d)
	face, rotated := w.Zero(), d
	for axis := 1; axis < 3; axis++ {
		larger := rotated[0].Abs().Less(d[axis].Abs())
		face = larger.Select(w.Const(float64(axis)), face)
		rotated = vec3.Select(larger, vec3.V{d[axis], d[(axis+1)%3], d[(axis+2)%3]}, rotated)
	}
	cell := face.Add(rotated[0].Less(w.Zero()).Keep(w.Const(3)))
	scale := w.Const(convex.HalfFace).Div(rotated[0].Abs().Add(w.Const(convex.Tiny)))
	resolution := field(w, &p.Resolution).Load()
	for _, x := range []simd.Vec{rotated[2], rotated[1]} {
		x = x.MulAdd(scale, w.Const(0.5))
		x = x.Abs().Less(w.Const(1)).Keep(x) // so that not even a NaN leads outside the table
		cell = cell.MulAdd(resolution, x.Mul(resolution).Floor())
	}
	field(w, &p.Cell).As(simd.I32).Store(cell.TruncateToInt().Add(field(w, &p.FirstCell).As(simd.I32).Load()))
}

// prefetch asks for the start of one lane's cell, so that all the lanes' misses in the support maps overlap.
func (w wave) prefetch(p *convex.Probe, cells, vertices simd.Ptr) {
	first := vertices.Index(cells.Index(field(w, &p.Cell).As(simd.I32).LoadInt()).LoadInt()).Copy()
	for line := range 3 {
		first.At(16 * line).Prefetch()
	}
}

// search answers one lane's probe.
func (w wave) search(p *convex.Probe, cells, vertices simd.Ptr) {
	bounds := cells.Index(field(w, &p.Cell).As(simd.I32).LoadInt())
	first, end := vertices.Index(bounds.LoadInt()).Copy(), vertices.Index(bounds.At(1).LoadInt()).Copy()
	var d vec3.V
	for i := range d {
		d[i] = field(w, &p.Direction).At(i * convex.Width).Broadcast()
	}
	vertex := first.Index(scan(w.Builder, first, end, d)).As(simd.U32)
	for i := range d {
		field(w, &p.Found).As(simd.U32).At(i * convex.Width).StoreInt(vertex.At(i * w.Lanes()).LoadInt())
	}
}
