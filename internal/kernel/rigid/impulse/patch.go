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
		p.Stops[i].set(&a, &b, p.Normal, armA, arms[i], gap, max(onA.Restitution, onB.Restitution), m.Load.Push[i]*batch.Warm, rules)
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
	p.Grip.set(&a, &b, p.Normal, centreA, centreB, m.Load.Friction.Scale(batch.Warm))
	p.Twist.set(&a, &b, geom.Vec3{}, p.Normal, p.Normal, m.Load.Twist*batch.Warm)
}

// overshoot lengthens the step of press before its line search, which can only shorten it. A thin plate needs 1.75.
const overshoot = 2

// press moves the points' impulses toward those that each would want alone, as far as is best for all: a projected Jacobi
// step with an exact line search. Taking the points in turn would tip a box that lands flat, and sway a stack.
func (p *Patch) press(a, b *Motion, wanted *[4]float32) {
	var changes [4]float32
	var turnA, turnB geom.Vec3
	var sum, slope float32
	for i := range 4 {
		r := &p.Stops[i].Row
		lack := wanted[i] - r.Impulse
		changes[i] = max(overshoot*lack, -r.Impulse)
		sum, slope = sum+changes[i], slope+changes[i]*(lack/(r.Mass+Tiny))
		turnA, turnB = turnA.AddScaled(r.AngularA, changes[i]), turnB.AddScaled(r.AngularB, changes[i])
	}
	curvature := sum*(sum*(a.InverseMass+b.InverseMass)) + turnA.Dot(turnA) + turnB.Dot(turnB)
	// A GPU may round a quotient up past 1. That would leave a negative impulse, and the next slope could then be negative.
	step := min(max(slope, 0)/(max(curvature, slope)+Tiny), 1)
	for i := range 4 {
		p.Stops[i].Row.Impulse = p.Stops[i].Row.Impulse + step*changes[i]
	}
	a.Linear, a.Angular = a.Linear.AddScaled(p.Normal, -step*sum*a.InverseMass), a.Angular.AddScaled(turnA, -step)
	b.Linear, b.Angular = b.Linear.AddScaled(p.Normal, step*sum*b.InverseMass), b.Angular.AddScaled(turnB, step)
}

// Warm applies the impulses that the constraint starts with.
func (p *Patch) Warm(motions []Motion) {
	a, b := motions[p.Pair.A], motions[p.Pair.B]
	for i := range 4 {
		p.Stops[i].Row.apply(p.Normal, &a, &b, p.Stops[i].Row.Impulse)
	}
	p.Grip.warm(&a, &b, p.Normal)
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
	p.Grip.solve(a, b, p.Normal, p.Friction*pressure)
}

// Solve is Point.Solve.
func (p *Patch) Solve(motions []Motion, rules *Rules) {
	a, b := motions[p.Pair.A], motions[p.Pair.B]
	linear := p.Normal.Dot(b.Linear.Sub(a.Linear))
	var wanted [4]float32
	for i := range 4 {
		wanted[i] = p.Stops[i].solved(linear+p.Stops[i].Row.turning(&a, &b), rules)
	}
	p.press(&a, &b, &wanted)
	p.rub(&a, &b)
	p.Pair.store(motions, &a, &b)
}

// Relax is Point.Relax.
func (p *Patch) Relax(motions, shifts []Motion, rules *Rules) {
	a, b := motions[p.Pair.A], motions[p.Pair.B]
	linear := p.Normal.Dot(b.Linear.Sub(a.Linear))
	var wanted [4]float32
	for i := range 4 {
		wanted[i] = p.Stops[i].relaxed(linear + p.Stops[i].Row.turning(&a, &b))
	}
	p.press(&a, &b, &wanted)
	p.rub(&a, &b)
	p.Pair.store(motions, &a, &b)
	a, b = shifts[p.Pair.A], shifts[p.Pair.B]
	linear = p.Normal.Dot(b.Linear.Sub(a.Linear))
	for i := range 4 {
		p.Stops[i].follow(linear+p.Stops[i].Row.turning(&a, &b), rules)
	}
}

// Finish leaves the forces of the last sub-step in the manifold. Those of a short step are mixed with the old ones.
func (p *Patch) Finish(manifolds []contact.Manifold, rules *Rules) {
	load, rate, doubt := manifolds[p.Slot].Load, rules.Trust*rules.Rate, 1-rules.Trust
	load.Friction = load.Friction.Scale(doubt).AddScaled(p.Grip.impulse(p.Normal), rate)
	load.Twist = load.Twist*doubt + p.Twist.Impulse*rate
	for i := range 4 {
		load.Push[i] = load.Push[i]*doubt + p.Stops[i].Row.Impulse*rate
	}
	manifolds[p.Slot].Load = load
}
