package main

import (
	"math"

	"github.com/throughput/throughput/asm/simd"
	"github.com/throughput/throughput/asm/vmath/vec3"
	"github.com/throughput/throughput/internal/kernel/collide/convex"
)

// advance is convex.Simplex.Advance without branches. It returns the lanes that have finished.
func (w wave) advance() simd.Mask {
	onA, onB, at := w.get(&layout.A.Found), w.get(&layout.B.Found), w.get(&layout.Shift)
	for i := range onB {
		at = at.AddScaled(w.get(&layout.Axes[i]), onB[i])
	}
	at = at.Sub(onA).Scale(field(w, &layout.Scale).Load())

	var edges [3]vec3.V
	for i := range edges {
		edges[i] = w.get(&layout.Corners[i].At).Sub(at)
	}
	best, first := w.nearestOnSide(at, edges[0], edges[1], edges[2]), w.Zero()
	inside := best.inside
	for i := 1; i < 3; i++ {
		next := w.nearestOnSide(at, edges[i], edges[(i+1)%3], edges[(i+2)%3])
		better := next.excess.Less(best.excess)
		best, first, inside = choose(better, next, best), better.Select(w.Const(float64(i)), first), inside.Min(next.inside)
	}

	v := w.get(&layout.Nearest.At)
	enclosed := v.Dot(at).Less(w.Zero()).And(w.Zero().Less(inside)).And(w.Zero().Less(best.excess))
	nearest := vec3.Keep(enclosed.Not(), best.nearest)
	converged := v.Dot(v.Sub(at)).LessEqual(v.Dot(v).Sqrt().Mul(w.Const(convex.Tolerance)))
	w.set(&layout.Nearest.At, vec3.Select(converged, v, nearest))
	touches := nearest.Dot(nearest).LessEqual(w.Const(convex.Tolerance * convex.Tolerance))

	c := &layout.Corners
	w.replace(first, at, &c[0].At, &c[1].At, &c[2].At)
	p, q := w.replace(first, onA, &c[0].OnA, &c[1].OnA, &c[2].OnA)
	onA = onA.AddScaled(p.Sub(onA), best.s).AddScaled(q.Sub(onA), best.t)
	w.set(&layout.Nearest.OnA, vec3.Select(converged, w.get(&layout.Nearest.OnA), onA))

	steps := field(w, &layout.Steps).Load().Add(w.Const(1))
	field(w, &layout.Steps).Store(steps)
	return converged.Or(touches).Or(w.Const(convex.MaxSteps).LessEqual(steps))
}

// replace makes the corners fresh, corner first and the one after it, and returns the last two.
func (w wave) replace(first simd.Vec, fresh vec3.V, corners ...*convex.Vectors) (p, q vec3.V) {
	is1, is2 := first.Equal(w.Const(1)), first.Equal(w.Const(2))
	a, b, c := w.get(corners[0]), w.get(corners[1]), w.get(corners[2])
	p, q = vec3.Select(is2, c, vec3.Select(is1, b, a)), vec3.Select(is2, a, vec3.Select(is1, c, b))
	for i, v := range []vec3.V{fresh, p, q} {
		w.set(corners[i], v)
	}
	return p, q
}

// A side is its namesake in package convex.
type side struct {
	nearest      vec3.V
	s, t, excess simd.Vec
	inside       simd.Vec // above 0 where the side faces away from the origin
}

func choose(m simd.Mask, yes, no side) side {
	return side{
		nearest: vec3.Select(m, yes.nearest, no.nearest),
		s:       m.Select(yes.s, no.s),
		t:       m.Select(yes.t, no.t),
		excess:  m.Select(yes.excess, no.excess),
	}
}

func (w wave) nearestOnSide(at, e, f, g vec3.V) side {
	zero, one := w.Zero(), w.Const(1)
	perLength := one.Div(e.Dot(e).Add(w.Const(convex.Tiny)))
	along, foot := at.Dot(e).Mul(perLength).Neg(), e.Cross(at.Cross(e)).Scale(perLength)

	edge := side{s: along.Max(zero).Min(one), t: zero}
	edge.nearest = vec3.Select(zero.Less(along).And(along.LessEqual(w.Const(convex.EdgeEnd))), foot, at.AddScaled(e, edge.s))
	own := edge.nearest.Dot(e)
	edge.excess = own.Mul(edge.s).Sub(own.Min(zero).Min(edge.nearest.Dot(f).Min(edge.nearest.Dot(g))))

	lean := e.Dot(f).Mul(perLength)
	up := f.SubScaled(e, lean)
	height, normal := up.Dot(up), e.Cross(up)
	face := side{nearest: normal.Scale(normal.Dot(foot).Div(normal.Dot(normal))), t: foot.Dot(up).Div(height).Neg()}
	face.s, face.excess = lean.NegMulAdd(face.t, along), face.nearest.Dot(g).Neg()
	proper := f.Dot(f).Mul(w.Const(convex.Sliver)).Less(height).And(face.excess.Abs().Less(w.Const(math.MaxFloat32)))
	within := zero.LessEqual(face.s.Min(face.t)).And(face.s.Add(face.t).LessEqual(one))

	nearer := choose(proper.And(within), face, edge)
	nearer.inside = proper.Keep(face.nearest.Dot(face.nearest).NegMulAdd(w.Const(0.5), face.excess))
	return nearer
}
