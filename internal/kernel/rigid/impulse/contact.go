package impulse

import "github.com/throughput/throughput/geom"

// A Contact has the fields of rigid.Contact.
type Contact struct {
	A, B                         int32
	Point, Normal                geom.Vec3
	Depth, Friction, Restitution float32
	Impulse                      geom.Vec3
}

// A Point is the constraint of one contact.
type Point struct {
	ID       int32 // of the contact; the caller sets it
	Pair     Pair
	Normal   geom.Vec3
	Stop     Stop
	Grip     Grip
	Friction float32
	Total    geom.Vec3 // the impulses of the sub-steps that are over
}

// Prepare sets up the constraint.
func (p *Point) Prepare(contacts []Contact, frames []Frame, batch *Batch, rules *Rules) {
	c := contacts[min(p.ID, batch.Last)]
	p.Pair = Pair{c.A, c.B}
	a, b := p.Pair.frames(p.ID, frames, batch)
	armA, armB, warm := c.Point.Sub(a.Position), c.Point.Sub(b.Position), c.Impulse.Scale(rules.Share)
	p.Normal, p.Friction, p.Total = c.Normal, c.Friction, geom.Vec3{}
	p.Stop.set(&a, &b, c.Normal, armA, armB, -c.Depth, c.Restitution, warm.Dot(c.Normal), rules)
	p.Grip.set(&a, &b, c.Normal, armA, armB, warm)
}

// Warm applies the impulses that the constraint starts with.
func (p *Point) Warm(motions []Motion) {
	a, b := motions[p.Pair.A], motions[p.Pair.B]
	p.Stop.Row.apply(p.Normal, &a, &b, p.Stop.Row.Impulse)
	p.Grip.warm(&a, &b, p.Normal)
	p.Pair.store(motions, &a, &b)
}

// Solve satisfies the constraint as if it were the only one, and undoes its share of an overlap.
func (p *Point) Solve(motions []Motion, rules *Rules) {
	a, b := motions[p.Pair.A], motions[p.Pair.B]
	p.SolveFor(&a, &b, rules)
	p.Pair.store(motions, &a, &b)
}

// SolveFor is Solve on the two motions themselves.
func (p *Point) SolveFor(a, b *Motion, rules *Rules) {
	p.Stop.Row.change(p.Normal, a, b, max(p.Stop.solved(p.Stop.Row.speed(p.Normal, a, b), rules), 0))
	p.Grip.solve(a, b, p.Normal, p.Friction*p.Stop.Row.Impulse)
}

// Relax ends a sub-step once the bodies have moved. It is Solve without the recovery.
func (p *Point) Relax(motions, shifts []Motion, rules *Rules) {
	a, b := motions[p.Pair.A], motions[p.Pair.B]
	p.Stop.Row.change(p.Normal, &a, &b, max(p.Stop.relaxed(p.Stop.Row.speed(p.Normal, &a, &b)), 0))
	p.Grip.solve(&a, &b, p.Normal, p.Friction*p.Stop.Row.Impulse)
	p.Pair.store(motions, &a, &b)
	a, b = shifts[p.Pair.A], shifts[p.Pair.B]
	p.Stop.follow(p.Stop.Row.speed(p.Normal, &a, &b), rules)
	p.Finish(rules)
}

// Finish adds the sub-step's impulse to the total.
func (p *Point) Finish(rules *Rules) {
	p.Total = p.Total.Add(p.Grip.impulse(p.Normal)).AddScaled(p.Normal, p.Stop.Row.Impulse)
}
