package main

import (
	"github.com/throughput/throughput/collide"
	"github.com/throughput/throughput/geom"
	"github.com/throughput/throughput/rigid"
)

// margin is the widest gap that gets a contact: more than anything moves in a step.
const margin = 0.1

// A feature identifies a contact from one step to the next, so that its impulse can warm-start the solver.
type feature struct {
	pair  collide.Pair
	point int // a corner of A (0 to 7), a corner of B (8 to 15), or closest
}

const closest = -1

// findPairs is the broad phase: it keeps the pairs whose bounding spheres are near.
func (w *world) findPairs() {
	w.pairs = w.pairs[:0]
	for b, second := range w.objects {
		for a, first := range w.objects[:b] {
			if second.Pose.Position.Sub(first.Pose.Position).Len() < halves[first.Shape].Len()+halves[second.Shape].Len()+margin {
				w.pairs = append(w.pairs, collide.Pair{A: int32(a), B: int32(b)})
			}
		}
	}
}

// findContacts turns each result into contacts. A box cannot rest on the single point that a result has, so the corners
// of either box that lie on the other join it, with the same normal.
func (w *world) findContacts() {
	w.contacts, w.features = w.contacts[:0], w.features[:0]
	for i, r := range w.results {
		if r.Distance > margin {
			continue
		}
		pair, before := w.pairs[i], len(w.contacts)
		add := func(point int, at geom.Vec3, depth float32) {
			f := feature{pair, point}
			w.features = append(w.features, f)
			w.contacts = append(w.contacts, rigid.Contact{
				A: pair.A, B: pair.B, Point: at, Normal: r.Normal, Depth: depth,
				Friction: 0.5, Restitution: 0.2, Impulse: w.impulses[f],
			})
		}
		for corner := range 8 {
			if at, ok := cornerOn(w.objects[pair.A], corner, w.objects[pair.B]); ok {
				add(corner, at, at.Sub(r.PointB).Dot(r.Normal))
			}
			if at, ok := cornerOn(w.objects[pair.B], corner, w.objects[pair.A]); ok {
				add(8+corner, at, r.PointA.Sub(at).Dot(r.Normal))
			}
		}
		if len(w.contacts) < before+4 {
			add(closest, r.PointB, -r.Distance)
		}
	}
}

// cornerOn returns where a corner of one box is, and whether it is on another.
func cornerOn(own collide.Object, corner int, other collide.Object) (geom.Vec3, bool) {
	side := func(bit int, half float32) float32 { return half * float32(corner>>bit&1*2-1) }
	within := func(x, half float32) bool { return max(x, -x) < half+margin/2 }
	h, limit := halves[own.Shape], halves[other.Shape]
	at := own.Pose.Apply(geom.V(side(0, h.X), side(1, h.Y), side(2, h.Z)))
	p := other.Pose.Local(at)
	return at, own.Shape != ball && other.Shape != ball && within(p.X, limit.X) && within(p.Y, limit.Y) && within(p.Z, limit.Z)
}

func (w *world) rememberImpulses() {
	clear(w.impulses)
	for i, f := range w.features {
		w.impulses[f] = w.contacts[i].Impulse
	}
}
