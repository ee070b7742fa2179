package main

import (
	"github.com/throughput/throughput/asm/simd"
	"github.com/throughput/throughput/asm/vmath/vec3"
	"github.com/throughput/throughput/geom"
)

var fetch = simd.Kernel{
	Name:  "Fetch",
	Doc:   "asks for the contacts that order lists, up to last, and does not wait for them.",
	Types: float32s,
	Body: func(b *simd.Builder) {
		order := b.SliceOf("order", simd.I32)
		contacts, last := b.Pointer("contacts", "*contact", simd.F32), b.Int("last")
		b.Blocks(order.Len(), 1, func() {
			k := contacts.Index(order.LoadInt().Min(last).Times(words(contact)))
			k.Prefetch()
			k.At(words(contact) - 1).Prefetch()
			order.Advance(1)
		})
	},
}

var prepare = simd.Kernel{
	Name: "Prepare",
	Doc: "fills the bundles with the contacts that order lists; an entry above last counts as last.\n" +
		"Static bodies get the motion numbered spare.",
	Types: float32s,
	Body: func(b *simd.Builder) {
		bundles, order := b.Slice("bundles"), b.SliceOf("order", simd.I32).Copy()
		contacts, last := b.Pointer("contacts", "*contact", simd.F32), b.Int("last")
		frames, given, spare := b.Pointer("frames", "*frame", simd.F32), b.Pointer("rules", "*rules", simd.F32), b.Int("spare")
		eachBundle(b, bundles, forward, func(c bundle) {
			ahead := c.prefetcher(forward, b.Lanes())
			w := gather(b, words(contact), func(lane int) simd.Ptr {
				ahead()
				return contacts.Index(order.At(lane).LoadInt().Min(last).Times(words(contact)))
			})
			order.Advance(b.Lanes())
			k := contactBundle{bundle: c, words: w, rules: given}
			a := k.end(&constraint.A, &contact.A, frames, spare)
			k.finish(a, k.end(&constraint.B, &contact.B, frames, spare))
		})
	},
}

// A contactBundle holds the contacts that become one bundle of constraints, as in impulse.Constraint.SetContact.
type contactBundle struct {
	bundle
	words []simd.Vec
	rules simd.Ptr
}

func (k contactBundle) number(f *float32) simd.Vec { return k.words[wordOf(&contact, f)] }
func (k contactBundle) vector(f *geom.Vec3) vec3.V { return vec3.V(k.words[wordOf(&contact, f):]) }
func (k contactBundle) rule(f *float32) simd.Vec   { return k.rules.At(wordOf(&rules, f)).Broadcast() }

// An end is one of a contact's two bodies.
type end struct {
	inverseMass   simd.Vec
	arm, velocity vec3.V
	axes          [3]vec3.V
}

// end fetches one body of each contact, and stores its slot.
func (k contactBundle) end(slot, body *int32, frames simd.Ptr, spare simd.Int) end {
	slots, index := field(k.bundle, slot).As(simd.I32), k.words[wordOf(&contact, body)].As(simd.I32)
	slots.Store(index)
	w := gather(k.Builder, words(frame), indexed(frames, words(frame), slots))
	vector := func(f *geom.Vec3) vec3.V { return vec3.V(w[wordOf(&frame, f):]) }

	e := end{inverseMass: w[wordOf(&frame, &frame.InverseMass)], arm: k.vector(&contact.Point).Sub(vector(&frame.Position))}
	e.velocity = vector(&frame.Velocity).Add(vector(&frame.Spin).Cross(e.arm))
	for i := range e.axes {
		e.axes[i] = vector(&frame.Axes[i])
	}
	slots.Store(e.inverseMass.Equal(k.Zero()).Select(spare.Splat(simd.I32), index))
	return e
}

func (e end) angularJacobian(d vec3.V) vec3.V {
	torque := e.arm.Cross(d)
	return vec3.V{torque.Dot(e.axes[0]), torque.Dot(e.axes[1]), torque.Dot(e.axes[2])}
}

func (k contactBundle) finish(a, b end) {
	inverseMass, closing := a.inverseMass.Add(b.inverseMass), a.velocity.Sub(b.velocity)
	movable := func(v simd.Vec) simd.Vec { return k.Zero().Less(inverseMass).Keep(v) }
	var yield [3]simd.Vec
	for i, d := range k.basis(k.vector(&contact.Normal)) {
		r, angularA, angularB, target := &constraint.Rows[i], a.angularJacobian(d), b.angularJacobian(d), closing.Dot(d)
		k.set(&r.Direction, d)
		k.set(&r.AngularA, angularA)
		k.set(&r.AngularB, angularB)
		yield[i] = inverseMass.Add(angularA.Dot(angularA)).Add(angularB.Dot(angularB))
		if i == 0 {
			target = target.Add(k.separationSpeed(target, a, b))
		}
		field(k.bundle, &r.Target).Store(target)
		field(k.bundle, &r.Impulse).Store(movable(k.vector(&contact.Impulse).Dot(d)))
	}
	sideways := movable(k.Const(1).Div(yield[1].Max(yield[2])))
	for i, mass := range []simd.Vec{movable(k.Const(1).Div(yield[0])), sideways, sideways} {
		field(k.bundle, &constraint.Rows[i].Mass).Store(mass)
	}
	field(k.bundle, &constraint.Friction).Store(k.number(&contact.Friction))
	field(k.bundle, &constraint.Floor).Store(k.Zero())
}

// separationSpeed returns the least speed at which the bodies must move apart.
func (k contactBundle) separationSpeed(closing simd.Vec, a, b end) simd.Vec {
	zero, depth, restitution := k.Zero(), k.number(&contact.Depth), k.number(&contact.Restitution)
	recovery := depth.Sub(k.rule(&rules.Slop)).Max(zero).Mul(k.rule(&rules.Recovery)).Min(k.rule(&rules.MaxRecoverySpeed))
	speed := depth.Add(k.rule(&rules.Slop)).Min(zero).MulAdd(k.rule(&rules.Rate), recovery)
	fall := vec3.V{k.rule(&rules.Fall.X), k.rule(&rules.Fall.Y), k.rule(&rules.Fall.Z)}.Dot(k.vector(&contact.Normal))
	impact := closing.Sub(zero.Less(a.inverseMass).Keep(fall)).Add(zero.Less(b.inverseMass).Keep(fall))
	bounces := zero.Less(restitution).And(k.rule(&rules.BounceSpeed).Less(impact)).And(speed.Neg().Less(closing))
	return bounces.Select(speed.Max(restitution.Mul(impact)), speed)
}

// basis returns n and the two vectors of geom.Vec3.Basis.
func (k contactBundle) basis(n vec3.V) [3]vec3.V {
	x, y, z := n[0], n[1], n[2]
	sign := z.And(k.Bits(simd.F32, 1<<31)).Or(k.Const(1))
	a := k.Const(-1).Div(sign.Add(z))
	signedX, ya := sign.Mul(x), y.Mul(a)
	return [3]vec3.V{
		n,
		{signedX.MulAdd(x.Mul(a), k.Const(1)), signedX.Mul(ya), signedX.Neg()},
		{x.Mul(ya), y.MulAdd(ya, sign), y.Neg()},
	}
}
