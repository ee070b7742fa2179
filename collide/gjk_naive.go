package collide

import (
	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/kernel/collide/convex"
)

// clearance is the gap, as a fraction of a pair's size, at which its deepest points are sought.
const clearance = 1e-3

func (b batch) runNaive(call *dev.Call) {
	if b.check(call) {
		b.oneByOne()
	}
}

func (b *batch) oneByOne() {
	var d difference
	for i, pair := range b.pairs {
		b.place(&d, &b.objects[pair.A], &b.objects[pair.B])
		b.conclude(&b.dst[i], &d, b.gjk(&d))
	}
}

// gjk returns the point of the difference that is nearest the origin.
func (b *batch) gjk(d *difference) convex.Point {
	centre := convex.Point{At: d.shift.Scale(1 / d.size)}
	s := convex.Simplex{Corners: [3]convex.Point{centre, centre, centre}, Nearest: centre}
	best := centre
	for range convex.MaxSteps {
		if s.Advance(b.support(d, s.Nearest.At)) {
			return s.Nearest
		}
		if s.Nearest.At.Dot(s.Nearest.At) < best.At.Dot(best.At) {
			best = s.Nearest
		}
	}
	return best // rounding has led the search in a circle
}

// conclude turns GJK's answer into a result, and measures the depth if that answer is the origin.
func (b *batch) conclude(r *Result, d *difference, nearest convex.Point) {
	if distance := nearest.At.Len(); distance > convex.Tolerance {
		d.worldResult(r, distance, nearest.At.Scale(1/distance), nearest.OnA)
		return
	}
	depth, normal := b.epa(d)
	// The deepest points are the closest ones once the shapes are pulled just apart. EPA's last face cannot
	// tell: it may be any of several in one plane.
	d.shift = d.shift.AddScaled(normal, (depth+clearance)*d.size)
	d.worldResult(r, -max(depth, 0), normal, b.gjk(d).OnA)
}
