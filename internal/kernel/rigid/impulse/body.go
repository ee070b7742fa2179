// Package impulse is the arithmetic of package rigid's solver, in the subset of Go that asm/spmd compiles. The method is
// sequential impulses (Catto, "Iterative Dynamics with Temporal Coherence", 2005) in sub-steps, with soft constraints and
// a relaxing pass (Catto, "Solver2D", 2024; Macklin and others, "Small Steps in Physics Simulation", 2019).
//
// Rotation is measured along a body's principal axes, each scaled by the root of its inertia. In those units the inertia
// is 1, and one vector is both a row's angular Jacobian and the change of angular velocity that a unit impulse causes.
package impulse

import "github.com/throughput/throughput/geom"

// Tiny stands in for zero as a divisor.
const Tiny = 1e-37

// Rules are the options of one step. They fill the 64 bytes that a kernel can take by value.
type Rules struct {
	Time, Rate       float32 // the length of a sub-step, and its reciprocal
	Trust            float32 // the share of the usual step that this one is, up to 1
	Share            float32 // of the step, that a sub-step is
	Recovery         float32 // the speed at which an error of 1 is undone
	Firmness         float32 // 1/(1 + c), for an overlapping contact whose compliance is c times its inverse mass
	MaxRecoverySpeed float32
	Slop             float32 // the overlap that is left alone
	Skin             float32 // the gap that counts as touching
	BounceSpeed      float32
	Fall             geom.Vec3 // what gravity adds to a velocity in a sub-step
	LinearDecay      float32   // what damping leaves of a velocity in a step
	AngularDecay     float32
	Elapsed          float32 // the time for which the bodies have moved in this step
}

// A State is the bodies and joints of a step.
type State struct {
	Rules Rules
	Round Round
	Batch Batch // of the links

	Bodies   []Body
	Frames   []Frame
	Motions  []Motion
	Previous []Motion // the motions after the last sub-step
	Shifts   []Motion // the integrals of the motions over time
	Links    []Link
	Blocks   []Block  // one for each link, on a device
	Branches []Branch // one for each link of the trees, which come before the chains
	Nodes    []Node
	Loops    []Loop
	Chains   []int32 // where each chain's links begin, and where the last end
}

// A Body has the fields of rigid.Body.
type Body struct {
	Pose           geom.Pose
	Velocity, Spin geom.Vec3
	Mass           float32
	Inertia        geom.Vec3
}

// A Frame is a body at the start of a step.
type Frame struct {
	Position       geom.Vec3
	InverseMass    float32
	Velocity, Spin geom.Vec3
	Axes           matrix // the principal ones, each over the root of its inertia; zero for a static body
	_              float32
}

// A Motion is what gravity and the impulses so far have added to a body's velocity.
type Motion struct {
	Linear      geom.Vec3
	InverseMass float32
	Angular     geom.Vec3
	_           float32
}

// Begin sets up a body for the step, as a static one unless it moves.
func (s *State) Begin(i int32, moves bool) {
	b, f := &s.Bodies[i], &s.Frames[i]
	*f = Frame{Position: b.Pose.Position, Velocity: b.Velocity, Spin: b.Spin}
	s.Motions[i], s.Previous[i], s.Shifts[i] = Motion{}, Motion{}, Motion{}
	if moves {
		x, y, z := b.Pose.Rotation.Axes()
		f.Axes[0], f.Axes[1], f.Axes[2] = x.Scale(inverseRoot(b.Inertia.X)), y.Scale(inverseRoot(b.Inertia.Y)), z.Scale(inverseRoot(b.Inertia.Z))
		f.InverseMass, f.Velocity, f.Spin = 1/b.Mass, b.Velocity.Scale(s.Rules.LinearDecay), b.Spin.Scale(s.Rules.AngularDecay)
		s.Motions[i] = Motion{Linear: s.Rules.Fall, InverseMass: f.InverseMass}
		s.Previous[i].InverseMass = f.InverseMass
	}
}

// BeginBody sets up a body for the step.
func (s *State) BeginBody(i int32) { s.Begin(i, s.Bodies[i].Mass > 0) }

// MoveBody moves a body for a sub-step.
func (s *State) MoveBody(i int32) {
	m, shift := &s.Motions[i], &s.Shifts[i]
	shift.Linear, shift.Angular = shift.Linear.AddScaled(m.Linear, s.Rules.Time), shift.Angular.AddScaled(m.Angular, s.Rules.Time)
}

// WarmBody starts a sub-step with gravity and the impulses of the last one. Their sum on a body is how its motion changed
// then, so this takes no pass over the constraints.
func (s *State) WarmBody(i int32) {
	m, now, before := &s.Motions[i], s.Motions[i], &s.Previous[i]
	m.Linear, m.Angular = now.Linear.Add(now.Linear.Sub(before.Linear)), now.Angular.Add(now.Angular.Sub(before.Angular))
	*before = now
}

// CoastBody takes a body through all the sub-steps, as if nothing held it.
func (s *State) CoastBody(i int32) {
	m, subSteps := &s.Motions[i], 1/s.Rules.Share
	s.Shifts[i].Linear, m.Linear = m.Linear.Scale(s.Rules.Time*subSteps*(subSteps+1)/2), m.Linear.Scale(subSteps)
}

// RewindBody undoes that, for a body that moves.
func (s *State) RewindBody(i int32) {
	s.Shifts[i].Linear, s.Motions[i].Linear = geom.Vec3{}, s.Rules.Fall
}

// EndBody gives a body its new velocity and pose.
func (s *State) EndBody(i int32) {
	b := &s.Bodies[i]
	b.Velocity, b.Spin = s.Frames[i].Velocity.Add(s.Motions[i].Linear), s.spin(i)
	b.Pose.Position, b.Pose.Rotation = b.Pose.Position.Add(s.Frames[i].travel(&s.Shifts[i], s.Rules.Elapsed)), s.rotation(i)
}

func (s *State) spin(i int32) geom.Vec3 {
	return s.Frames[i].Spin.Add(s.Frames[i].Axes.combine(s.Motions[i].Angular))
}

// rotation returns a body's rotation by now.
func (s *State) rotation(i int32) geom.Quat {
	return s.Frames[i].rotation(s.Bodies[i].Pose.Rotation, &s.Shifts[i], s.Rules.Elapsed)
}

// travel returns how far a body has moved in this step.
func (f *Frame) travel(shift *Motion, elapsed float32) geom.Vec3 {
	return shift.Linear.AddScaled(f.Velocity, elapsed)
}

// rotation returns what has become of a body's rotation in this step.
func (f *Frame) rotation(q geom.Quat, shift *Motion, elapsed float32) geom.Quat {
	turn := f.Axes.combine(shift.Angular).AddScaled(f.Spin, elapsed)
	if square := min(turn.Dot(turn), 10); square > 0 {
		// The vector is the axis times the tangent of half the angle, by its series.
		turn = turn.Scale(0.5 + square*(1.0/24+square*(1.0/240)))
		q = geom.Quat{X: turn.X, Y: turn.Y, Z: turn.Z, W: 1}.Mul(q).Unit()
	}
	return q
}
