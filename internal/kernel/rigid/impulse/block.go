package impulse

import "github.com/throughput/throughput/geom"

const (
	// compliance, relative to a link's inverse mass, keeps a taut chain between two anchors from being singular.
	compliance = 1e-5

	// driftShare is how much of the error that arises within a step, as bodies move along tangents, a sub-step undoes.
	driftShare = 0.5
)

// A Block is a link's part of its chain's equations, in world coordinates. Its first body is the one that it shares with the
// block before it.
type Block struct {
	Link               int32 // the caller sets it
	Bodies, Pair       Pair  // the second is the slots of their motions
	Kind               int32
	Anchors            [2]geom.Vec3
	Length             float32
	Way, Follows, Keep float32

	Along   matrix    // the projection on the directions that the link holds; zero if no body can move
	Angular [2]matrix // the Jacobians, with their signs
	Inverse matrix    // of the pivot
	Lower   matrix    // the multiple of the previous block that elimination takes from this one
	Closing geom.Vec3 // the velocity of the frames along the rows, negated
	Bias    geom.Vec3 // the velocity that undoes the error
	Plan    geom.Vec3 // the error that is to be left by now
	Impulse geom.Vec3 // in this sub-step
	Change  geom.Vec3 // the right-hand side, after elimination
	Total   geom.Vec3 // of the sub-steps that are over, on the link's own second body
}

// A Carry is what a pass along a chain takes from one block to the next. It starts as zero.
type Carry struct {
	Value                   geom.Vec3
	Along, Angular, Inverse matrix
}

// An end is a body at the end of a link, as it now is.
type end struct {
	frame       Frame
	arm, travel geom.Vec3
}

// Warm sets up the block, and applies the impulse that it starts with.
func (k *Block) Warm(links []Link, bodies []Body, frames []Frame, motions []Motion, batch *Batch) {
	t := links[min(k.Link, batch.Last)].Tie
	k.Bodies, k.Anchors = Pair{t.Bodies[0], t.Bodies[1]}, t.Anchors
	if t.Way < 0 {
		k.Bodies, k.Anchors = Pair{t.Bodies[1], t.Bodies[0]}, [2]geom.Vec3{t.Anchors[1], t.Anchors[0]}
	}
	k.Pair, k.Kind, k.Length, k.Way, k.Follows, k.Total = k.Bodies, t.Kind, t.Length, t.Way, min(t.Rank, 1), geom.Vec3{}
	k.Keep = t.Keep
	var a, b end
	a.frame, b.frame = k.Pair.frames(k.Link, frames, batch)
	a.arm, b.arm = bodies[k.Bodies.A].Pose.Rotation.Rotate(k.Anchors[0]), bodies[k.Bodies.B].Pose.Rotation.Rotate(k.Anchors[1])
	k.Plan = k.linearize(&a, &b)
	k.Impulse = k.Along.times(t.Impulse.Scale(batch.Warm * t.Way))
	motionA, motionB := motions[k.Pair.A], motions[k.Pair.B]
	k.pull(&motionA, &motionB, k.Impulse)
	k.Pair.store(motions, &motionA, &motionB)
}

func (e *end) place(rotation geom.Quat, shift Motion, anchor geom.Vec3, inverseMass float32, rules *Rules) {
	e.arm, e.travel = e.frame.rotation(rotation, &shift, rules.Elapsed).Rotate(anchor), e.frame.travel(&shift, rules.Elapsed)
	e.frame.InverseMass = inverseMass // that of padding is 0
}

// Aim turns the rows, and the impulse along them, to where the bodies now are. It returns their inverse masses.
func (k *Block) Aim(bodies []Body, frames []Frame, motions, shifts []Motion, rules *Rules) [2]float32 {
	motionA, motionB := motions[k.Pair.A], motions[k.Pair.B]
	k.pull(&motionA, &motionB, k.Impulse.Neg())
	var a, b end
	a.frame = frames[k.Bodies.A]
	a.place(bodies[k.Bodies.A].Pose.Rotation, shifts[k.Pair.A], k.Anchors[0], motionA.InverseMass, rules)
	b.frame = frames[k.Bodies.B]
	b.place(bodies[k.Bodies.B].Pose.Rotation, shifts[k.Pair.B], k.Anchors[1], motionB.InverseMass, rules)
	fault := k.linearize(&a, &b)
	k.Impulse, k.Plan = k.Along.times(k.Impulse.Scale(k.Keep)), k.Along.times(k.Plan)
	k.pull(&motionA, &motionB, k.Impulse)
	k.Pair.store(motions, &motionA, &motionB)
	k.Bias = correction(&k.Plan, fault, rules)
	return [2]float32{motionA.InverseMass, motionB.InverseMass}
}

// correction returns the velocity that undoes an error in this sub-step, and lowers the plan to what that should leave.
func correction(plan *geom.Vec3, fault geom.Vec3, rules *Rules) geom.Vec3 {
	before := *plan
	*plan = before.Scale(1 - rules.Recovery*rules.Time)
	return before.Scale(-rules.Recovery).AddScaled(before.Sub(fault), driftShare*rules.Trust*rules.Rate)
}

// Factor aims the block, and is then one step of the block LDLᵀ factorisation.
func (k *Block) Factor(carry *Carry, bodies []Body, frames []Frame, motions, shifts []Motion, rules *Rules) {
	inverseMass := k.Aim(bodies, frames, motions, shifts, rules)
	k.Eliminate(&carry.Inverse, k.Diagonal(inverseMass), k.Coupling(&carry.Along, &carry.Angular, inverseMass[0]))
	carry.Along, carry.Angular, carry.Inverse = k.Along, k.Angular[1], k.Inverse
}

// Diagonal returns the block's own part of the chain's matrix.
func (k *Block) Diagonal(inverseMass [2]float32) matrix {
	pivot := k.Angular[0].symmetricProduct(&k.Angular[0])
	pivot.add(k.Angular[1].symmetricProduct(&k.Angular[1]), 1)
	pivot.add(k.Along, inverseMass[0]+inverseMass[1])
	// The directions that the link leaves free get a pivot too, which nothing couples to.
	size, free := pivot.trace(), diagonal(1)
	free.add(k.Along, -1)
	pivot.add(free, size)
	pivot.add(diagonal(1), compliance*size)
	return pivot
}

// Coupling returns the part that it shares with the previous block, given that one's Jacobians on their common body.
func (k *Block) Coupling(along, angular *matrix, inverseMass float32) matrix {
	var coupling matrix
	coupling.add(k.Along.timesTransposed(along), -inverseMass*k.Follows)
	coupling.add(k.Angular[0].timesTransposed(angular), k.Follows)
	return coupling
}

// Eliminate takes those parts, and the inverse of the previous pivot. It writes to the block last: a device passes the
// block's own fields, and NVIDIA's compiler does not copy them.
func (k *Block) Eliminate(previous *matrix, pivot, coupling matrix) {
	lower := coupling.timesTransposed(previous)
	pivot.add(lower.symmetricProduct(&coupling), -1)
	k.Lower, k.Inverse = lower, pivot.inverse()
}

// linearize sets the Jacobians, and returns the link's error.
func (k *Block) linearize(a, b *end) geom.Vec3 {
	gap := b.arm.Add(b.travel).Sub(a.arm.Add(a.travel)).Add(b.frame.Position.Sub(a.frame.Position))
	along := diagonal(1)
	if k.Kind == Distance {
		length, direction := gap.Len(), geom.V(0, 1, 0)
		if length > 1e-15 {
			direction = gap.Scale(1 / length)
		}
		along, gap = outer(direction), direction.Scale(length-k.Length)
	}
	if a.frame.InverseMass+b.frame.InverseMass == 0 {
		along = matrix{}
	}
	for row := range 3 {
		k.Angular[0][row], k.Angular[1][row] = a.frame.Axes.times(along[row].Cross(a.arm)), b.frame.Axes.times(b.arm.Cross(along[row]))
	}
	k.Along, k.Closing = along, along.times(a.frame.Velocity.Add(a.frame.Spin.Cross(a.arm)).Sub(b.frame.Velocity.Add(b.frame.Spin.Cross(b.arm))))
	return gap
}

func (k *Block) pull(a, b *Motion, impulse geom.Vec3) {
	a.Linear, a.Angular = a.Linear.AddScaled(impulse, -a.InverseMass), a.Angular.Add(k.Angular[0].combine(impulse))
	b.Linear, b.Angular = b.Linear.AddScaled(impulse, b.InverseMass), b.Angular.Add(k.Angular[1].combine(impulse))
}

// Forward is a step of forward substitution.
func (k *Block) Forward(carry *Carry, motions []Motion, round *Round) {
	k.Reduce(&carry.Value, k.Residual(motions, round))
}

// Residual returns the change of velocity that the rows need in this pass.
func (k *Block) Residual(motions []Motion, round *Round) geom.Vec3 {
	lack := k.lack(motions)
	k.replan(lack, round)
	return lack.AddScaled(k.Bias, round.Recovery)
}

// lack returns the change of velocity that would stop the rows.
func (k *Block) lack(motions []Motion) geom.Vec3 {
	a, b := motions[k.Pair.A], motions[k.Pair.B]
	speed := k.Along.times(b.Linear.Sub(a.Linear)).Add(k.Angular[0].times(a.Angular)).Add(k.Angular[1].times(b.Angular))
	return k.Closing.Sub(speed)
}

// replan adds to the plan the error that comes from having moved with that lack.
func (k *Block) replan(lack geom.Vec3, round *Round) {
	if k.Keep == 1 {
		k.Plan = k.Plan.AddScaled(lack.Add(k.Bias), -round.Moved)
	}
}

// Reduce is the part of Forward that needs the previous block's value, which it replaces.
func (k *Block) Reduce(value *geom.Vec3, residual geom.Vec3) {
	k.Change = residual.Sub(k.Lower.times(*value))
	*value = k.Change
}

// Back is a step of back substitution, and applies the block's new impulse.
func (k *Block) Back(carry *Carry, motions []Motion, round *Round) {
	k.Apply(k.Substitute(&carry.Value), motions, round)
}

// Substitute returns the change of the impulse. It needs the next block's value, which it replaces.
func (k *Block) Substitute(value *geom.Vec3) geom.Vec3 {
	change := k.Along.times(k.Inverse.times(k.Change).Sub(*value))
	*value = k.Lower.combine(change)
	return change
}

// Apply applies that change.
func (k *Block) Apply(change geom.Vec3, motions []Motion, round *Round) {
	a, b := motions[k.Pair.A], motions[k.Pair.B]
	k.pull(&a, &b, change)
	k.Pair.store(motions, &a, &b)
	k.Impulse = k.Impulse.Add(change)
	k.Total = k.Total.AddScaled(k.Impulse, round.Ends*k.Way)
}
