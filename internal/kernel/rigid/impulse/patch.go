package impulse

import (
	"github.com/throughput/throughput/geom"
	"github.com/throughput/throughput/internal/kernel/collide/contact"
)

// A Surface is what a manifold needs of a body beyond its frame.
type Surface struct {
	Rotation          geom.Quat
	Grip, Restitution float32 // the grip is the root of the friction
	_, _              float32
}

// A Patch is the constraint of a manifold. Each point pushes, but friction acts once, at their centre, with a torque
// about the normal. That takes seven rows where separate points would take twelve.
type Patch struct {
	ID       int32 // of the pair; the caller sets it
	Slot     int32 // of its manifold
	Pair     Pair
	Normal   geom.Vec3
	Stops    [4]Stop
	Levers   [4]float32 // each point's distance from the centre
	Grip     Grip
	Twist    Row
	Friction float32
}

// Prepare sets up the constraint. Padding takes the spare pair after the last, and the spare manifold.
func (p *Patch) Prepare(pairs []contact.Pair, manifolds []contact.Manifold, frames []Frame, surfaces []Surface, batch *Batch, rules *Rules) {
	p.ID = min(p.ID, batch.Last+1)
	pair := pairs[p.ID]
	p.Pair, p.Normal = Pair{pair.A, pair.B}, pair.Normal
	if p.Slot = pair.Slot; p.ID > batch.Last {
		p.Slot = 0
	}
	onA, onB, m := surfaces[p.Pair.A], surfaces[p.Pair.B], manifolds[p.Slot]
	axesA, axesB := contact.AxesOf(onA.Rotation), contact.AxesOf(onB.Rotation)
	a, b := p.Pair.frames(p.ID, frames, batch)
	start := b.Position.Sub(a.Position).Dot(p.Normal)
	p.Friction = onA.Grip * onB.Grip

	var arms [4]geom.Vec3
	var centreA, centreB geom.Vec3
	var weights float32
	for i := range int32(4) {
		armA := axesA.Out(m.Anchors[i].OnA).AddScaled(p.Normal, m.Radii[0])
		arms[i] = axesB.Out(m.Anchors[i].OnB).AddScaled(p.Normal, -m.Radii[1])
		gap := start + arms[i].Sub(armA).Dot(p.Normal)
		p.Stops[i].set(&a, &b, p.Normal, armA, arms[i], gap, max(onA.Restitution, onB.Restitution), m.Load.Push[i]*rules.Time, rules)
		// A point that does not yet touch has little say in where friction acts.
		distance := max(gap, rules.Slop+1e-9)
		weight := 1 / (distance * distance)
		if i >= pair.Count {
			p.Stops[i].Row.Mass, weight = 0, 0
		}
		centreA, centreB, weights = centreA.AddScaled(armA, weight), centreB.AddScaled(arms[i], weight), weights+weight
	}
	weights = 1 / (weights + Tiny)
	centreA, centreB = centreA.Scale(weights), centreB.Scale(weights)
	for i := range 4 {
		p.Levers[i] = arms[i].Sub(centreB).Cross(p.Normal).Len()
	}
	p.Grip.set(&a, &b, p.Normal, centreA, centreB, m.Load.Friction.Scale(rules.Time))
	p.Twist.set(&a, &b, geom.Vec3{}, p.Normal, p.Normal, m.Load.Twist*rules.Time)
}

func (p *Patch) push(a, b *Motion, impulse float32) {
	a.Linear, b.Linear = a.Linear.AddScaled(p.Normal, -impulse*a.InverseMass), b.Linear.AddScaled(p.Normal, impulse*b.InverseMass)
}

// Warm applies the impulses that the constraint starts with.
func (p *Patch) Warm(motions []Motion) {
	a, b := motions[p.Pair.A], motions[p.Pair.B]
	for i := range 4 {
		p.Stops[i].Row.apply(p.Normal, &a, &b, p.Stops[i].Row.Impulse)
	}
	p.Grip.warm(&a, &b)
	a.Angular, b.Angular = a.Angular.AddScaled(p.Twist.AngularA, -p.Twist.Impulse), b.Angular.AddScaled(p.Twist.AngularB, p.Twist.Impulse)
	p.Pair.store(motions, &a, &b)
}

func (p *Patch) rub(a, b *Motion) {
	var pressure, torque float32
	for i := range 4 {
		pressure, torque = pressure+p.Stops[i].Row.Impulse, torque+p.Stops[i].Row.Impulse*p.Levers[i]
	}
	torque *= p.Friction
	p.Twist.turn(a, b, max(min(p.Twist.wanted(p.Twist.turning(a, b), 0), torque), -torque))
	p.Grip.solve(a, b, p.Friction*pressure)
}

// Solve is Point.Solve. The points share a normal, so their linear impulses are applied together.
func (p *Patch) Solve(motions []Motion, rules *Rules) {
	a, b := motions[p.Pair.A], motions[p.Pair.B]
	linear, inverseMass, sum := p.Normal.Dot(b.Linear.Sub(a.Linear)), a.InverseMass+b.InverseMass, float32(0)
	for i := range 4 {
		s := &p.Stops[i]
		sum += s.Row.turn(&a, &b, s.solved(s.Row.turning(&a, &b)+(linear+sum*inverseMass), rules))
	}
	p.push(&a, &b, sum)
	p.rub(&a, &b)
	p.Pair.store(motions, &a, &b)
}

// Relax is Point.Relax. It takes the points in the opposite order, so that none keeps too much of the load.
func (p *Patch) Relax(motions, shifts []Motion, rules *Rules) {
	a, b := motions[p.Pair.A], motions[p.Pair.B]
	linear, inverseMass, sum := p.Normal.Dot(b.Linear.Sub(a.Linear)), a.InverseMass+b.InverseMass, float32(0)
	for i := range 4 {
		s := &p.Stops[3-i]
		sum += s.Row.turn(&a, &b, s.relaxed(s.Row.turning(&a, &b)+(linear+sum*inverseMass), rules))
	}
	p.push(&a, &b, sum)
	p.rub(&a, &b)
	p.Pair.store(motions, &a, &b)
	a, b = shifts[p.Pair.A], shifts[p.Pair.B]
	linear = p.Normal.Dot(b.Linear.Sub(a.Linear))
	for i := range 4 {
		p.Stops[i].follow(linear+p.Stops[i].Row.turning(&a, &b), rules)
	}
}

// Finish leaves the forces of the last sub-step in the manifold.
func (p *Patch) Finish(manifolds []contact.Manifold, rules *Rules) {
	load := contact.Load{Friction: p.Grip.impulse().Scale(rules.Rate), Twist: p.Twist.Impulse * rules.Rate}
	for i := range 4 {
		load.Push[i] = p.Stops[i].Row.Impulse * rules.Rate
	}
	manifolds[p.Slot].Load = load
}
