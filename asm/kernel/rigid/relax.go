package main

import (
	"slices"

	"github.com/throughput/throughput/asm/simd"
	"github.com/throughput/throughput/asm/vmath/vec3"
	"github.com/throughput/throughput/internal/kernel/rigid/impulse"
)

var warm = simd.Kernel{
	Name:  "Warm",
	Doc:   "applies the impulses that the bundles start with.",
	Types: float32s,
	Body: func(b *simd.Builder) {
		b.Export("Lanes", "is the number of constraints in a bundle.", b.Lanes())
		eachPair(b, forward, func(p *pair) {
			for i := range constraint.Rows {
				r := &constraint.Rows[i]
				p.apply(r, field(p.bundle, &r.Impulse).Load())
			}
		})
	},
}

var relax = simd.Kernel{
	Name:  "Relax",
	Doc:   "satisfies the constraints of each bundle in turn, as impulse.Constraint.Relax does.",
	Types: float32s,
	Body:  func(b *simd.Builder) { eachPair(b, forward, (*pair).relax) },
}

var relaxBack = simd.Kernel{
	Name:  "RelaxBack",
	Doc:   "is Relax from the last bundle to the first.",
	Types: float32s,
	Body:  func(b *simd.Builder) { eachPair(b, backward, (*pair).relax) },
}

var totals = simd.Kernel{
	Name:  "Totals",
	Doc:   "writes the whole impulse of each constraint, from dst on.",
	Types: float32s,
	Body: func(b *simd.Builder) {
		dst := b.Pointer("dst", "*Total", simd.F32).Copy()
		eachBundle(b, b.Slice("bundles"), forward, func(c bundle) {
			sum := vec3.V{b.Zero(), b.Zero(), b.Zero()}
			for i := range constraint.Rows {
				r := &constraint.Rows[i]
				sum = sum.AddScaled(c.get(&r.Direction), field(c, &r.Impulse).Load())
			}
			scatter(b, append(sum[:], sum[2]), func(lane int) simd.Ptr { return dst.At(4 * lane) })
			dst.Advance(4 * b.Lanes())
		})
	},
}

// A pair is a bundle with the motions of its bodies.
type pair struct {
	bundle
	a, b moving
}

type moving struct {
	linear, angular vec3.V
	inverseMass     simd.Vec
}

func eachPair(b *simd.Builder, direction int, body func(p *pair)) {
	bundles, motions := b.Slice("bundles"), b.Pointer("motions", "*motion", simd.F32)
	eachBundle(b, bundles, direction, func(c bundle) {
		ahead := c.prefetcher(direction, 4*b.Lanes()) // each lane's two bodies are loaded and stored
		motionOf := func(slots *int32) func(lane int) simd.Ptr {
			at := indexed(motions, words(motion), field(c, slots))
			return func(lane int) simd.Ptr {
				ahead()
				return at(lane)
			}
		}
		load := func(slots *int32) moving {
			w := gather(b, words(motion), motionOf(slots))
			return moving{vec3.V(w[:3]), vec3.V(w[4:7]), w[3]}
		}
		store := func(slots *int32, m moving) {
			w := slices.Concat(m.linear[:], []simd.Vec{m.inverseMass}, m.angular[:], m.angular[2:])
			scatter(b, w, motionOf(slots))
		}
		p := pair{c, load(&constraint.A), load(&constraint.B)}
		body(&p)
		store(&constraint.A, p.a)
		store(&constraint.B, p.b)
	})
}

func (p *pair) relax() {
	normal, s, t := &constraint.Rows[0], &constraint.Rows[1], &constraint.Rows[2]
	floor := field(p.bundle, &constraint.Floor).Load()
	pressure := p.unclampedImpulse(normal).Max(floor)
	p.change(normal, pressure)

	limit := pressure.Mul(field(p.bundle, &constraint.Friction).Load()).Sub(floor)
	x, y := p.unclampedImpulse(s), p.unclampedImpulse(t)
	length := x.MulAdd(x, y.MulAdd(y, p.Const(impulse.Tiny))).Sqrt()
	scale := limit.Min(length).Div(length)
	p.change(s, x.Mul(scale))
	p.change(t, y.Mul(scale))
}

func (p *pair) unclampedImpulse(r *impulse.Row) simd.Vec {
	linear := p.b.linear.Sub(p.a.linear).Dot(p.get(&r.Direction))
	angular := p.b.angular.Dot(p.get(&r.AngularB)).Sub(p.a.angular.Dot(p.get(&r.AngularA)))
	speedError := field(p.bundle, &r.Target).Load().Sub(linear).Sub(angular)
	return speedError.MulAdd(field(p.bundle, &r.Mass).Load(), field(p.bundle, &r.Impulse).Load())
}

func (p *pair) change(r *impulse.Row, to simd.Vec) {
	stored := field(p.bundle, &r.Impulse)
	p.apply(r, to.Sub(stored.Load()))
	stored.Store(to)
}

func (p *pair) apply(r *impulse.Row, amount simd.Vec) {
	p.a.linear = p.a.linear.SubScaled(p.get(&r.Direction), amount.Mul(p.a.inverseMass))
	p.b.linear = p.b.linear.AddScaled(p.get(&r.Direction), amount.Mul(p.b.inverseMass))
	p.a.angular = p.a.angular.SubScaled(p.get(&r.AngularA), amount)
	p.b.angular = p.b.angular.AddScaled(p.get(&r.AngularB), amount)
}
