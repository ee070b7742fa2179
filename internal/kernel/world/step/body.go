// Package step is what rigid.World adds to the kernels of packages contact and impulse, in the subset of Go that asm/spmd
// compiles: its bodies, sleeping, and the colouring of its contacts.
//
// A body's coordinates are those of its shape's principal frame. Only StoreObject and LoadObject know the user's.
package step

import (
	"github.com/throughput/throughput/geom"
	"github.com/throughput/throughput/internal/kernel/collide/contact"
	"github.com/throughput/throughput/internal/kernel/rigid/impulse"
	"github.com/throughput/throughput/internal/kernel/spmd/lane"
)

const (
	MinMass, MaxMass = 1e-12, 1e15 // friction squares an impulse, and that must stay within the range of a float32
	MinInertia       = 1e-30       // so that reciprocals and their sums stay finite
	MaxSpeed         = 1e12
)

// Patch is here so that it is compiled with this package.
type Patch = impulse.Patch

// A State is a whole world.
type State struct {
	Solver impulse.State
	Space  contact.State
	Plan   Plan

	Solids    []Solid // one for each shape
	Materials []Material
	Surfaces  []impulse.Surface
	Rests     []Rest
	Alarms    []int32 // for each island, not 0 if it must be awake
	Parents   []int32 // the forest of a union-find

	Taken  []int32 // two words for each body, with a bit for each colour of its pairs
	Claims []int32
	Fresh  []int32 // the pairs that need a colour
	Bins   []int32 // see FindBins and PlacePairs
	Order  []int32 // the pairs, colour after colour

	Signals   []int32 // what the kernels tell the host
	Arguments []Object
}

// A Plan is the numbers that the kernels share.
type Plan struct {
	Time       float32
	Fall       geom.Vec3 // what gravity adds to a velocity in a step
	SleepSpeed float32
	First      int32 // the body of the first argument
	Known      int32 // the bodies that there were before this call
	Asleep     int32 // 1 if some body may be asleep
	Rouse      int32 // 1 to wake every body that has a joint

	Pairs, Chunk, Chunks int32 // the pairs are counted in chunks
	Lanes                int32 // positions that an uncoloured pair takes
}

// The elements of State.Signals.
const (
	SignalCount  = iota // of fresh pairs, or of bodies that are awake
	SignalMore          // a pair has yet to be coloured; a body is calm; or a body has a new shape or role
	SignalAsleep        // some body is asleep
	SignalSize
)

// A Solid is how a shape's mass is spread.
type Solid struct {
	Frame   geom.Pose
	Inertia geom.Vec3 // for a mass of 1
}

// A Material is an object's friction and restitution, as it was given.
type Material struct{ Friction, Restitution float32 }

// An Object has the fields of rigid.Object.
type Object struct {
	Shape                 int32
	Pose                  geom.Pose
	Velocity, Spin        geom.Vec3
	Mass                  float32
	Friction, Restitution float32
	Group                 int32
}

// The ways in which an object can be invalid.
const (
	Sound = iota
	BadShape
	BadPose
	BadVelocity
	BadMass
	BadInertia
	BadMaterial
	BadGroup
)

// Fault returns what is wrong with an object, given the number of shapes and the least moment of its own.
func (o *Object) Fault(shapes int32, moment float32) int32 {
	switch {
	case o.Shape < contact.NoShape || o.Shape >= shapes:
		return BadShape
	case !contact.ValidPose(o.pose()):
		return BadPose
	case !(o.Velocity.Dot(o.Velocity) <= MaxSpeed*MaxSpeed && o.Spin.Dot(o.Spin) <= MaxSpeed*MaxSpeed):
		return BadVelocity
	case o.Mass != 0 && !(o.Mass >= MinMass && o.Mass <= MaxMass):
		return BadMass
	case o.Mass != 0 && !(o.Mass*moment >= MinInertia):
		return BadInertia
	case !(o.Friction >= 0 && o.Friction <= 1e6 && o.Restitution >= 0 && o.Restitution <= 1):
		return BadMaterial
	case o.Group < 0:
		return BadGroup
	}
	return Sound
}

// pose returns the object's pose. One without a shape may leave its rotation out.
func (o *Object) pose() geom.Pose {
	p := o.Pose
	if q := p.Rotation; o.Shape == contact.NoShape && q.X == 0 && q.Y == 0 && q.Z == 0 && q.W == 0 {
		p.Rotation.W = 1
	}
	return p
}

// Least returns the least moment of inertia.
func (s *Solid) Least() float32 { return min(s.Inertia.X, s.Inertia.Y, s.Inertia.Z) }

// CheckObject reports an invalid argument.
func (s *State) CheckObject(i int32) {
	o, moment := &s.Arguments[i], float32(0)
	if uint32(o.Shape) < uint32(s.Space.Settings.Shapes) {
		moment = s.Solids[o.Shape].Least()
	}
	if o.Fault(s.Space.Settings.Shapes, moment) != Sound {
		lane.AtomicMin(&s.Space.Tally[contact.TallyFault], i)
	}
}

// StoreObject makes a body of an argument.
func (s *State) StoreObject(argument int32) {
	o, i := &s.Arguments[argument], s.Plan.First+argument
	b := impulse.Body{Pose: o.pose(), Velocity: o.Velocity, Spin: o.Spin, Mass: o.Mass}
	if o.Shape != contact.NoShape {
		b.Pose, b.Inertia = o.Pose.Mul(s.Solids[o.Shape].Frame), s.Solids[o.Shape].Inertia.Scale(o.Mass)
	}
	if i >= s.Plan.Known {
		s.Alarms[i], s.Space.Paces[i] = 0, contact.Pace{}
	} else {
		s.wake(i)
		if o.Shape != s.Space.Items[i].Shape || (o.Mass == 0) != (s.Solver.Bodies[i].Mass == 0) {
			lane.AtomicOr(&s.Signals[SignalMore], 1)
		}
	}
	s.Solver.Bodies[i], s.Materials[i], s.Rests[i] = b, Material{o.Friction, o.Restitution}, Rest{Island: awake}
	s.Space.Replace(i, o.Shape, o.Group, b.Pose, o.Mass == 0)
}

// LoadObject undoes StoreObject.
func (s *State) LoadObject(argument int32) {
	i := s.Plan.First + argument
	b, item := &s.Solver.Bodies[i], &s.Space.Items[i]
	o := Object{item.Shape, b.Pose, b.Velocity, b.Spin, b.Mass, s.Materials[i].Friction, s.Materials[i].Restitution, item.Group}
	if item.Shape != contact.NoShape {
		o.Pose = b.Pose.Mul(s.Solids[item.Shape].Frame.Inverse())
	}
	s.Arguments[argument] = o
}

// moves reports whether impulses can move a body.
func (s *State) moves(i int32) bool { return s.Solver.Bodies[i].Mass > 0 && s.Rests[i].Island == awake }

func (s *State) isStill(i int32) bool {
	b := &s.Solver.Bodies[i]
	return !s.moves(i) && b.Velocity.Dot(b.Velocity)+b.Spin.Dot(b.Spin) == 0
}

// PredictBody tells the broad phase where a body is going.
func (s *State) PredictBody(i int32) {
	b, pace := &s.Solver.Bodies[i], s.Space.Paces[i]
	switch {
	case s.moves(i):
		s.Space.Predict(i, b.Velocity.Add(s.Plan.Fall).Scale(s.Plan.Time), b.Spin.Len()*s.Plan.Time)
	case s.isStill(i) && pace.Past+pace.Next == 0 && !s.Space.IsNew(i):
		s.Space.Bounds[i].Moved = 0
	default:
		s.Space.Predict(i, b.Velocity.Scale(s.Plan.Time), b.Spin.Len()*s.Plan.Time)
	}
}

// BeginBody wakes a body whose island is disturbed, and sets it up for the solver.
func (s *State) BeginBody(i int32) {
	if island := s.Rests[i].Island; island != awake && s.Alarms[island] != 0 {
		s.Rests[i] = Rest{Island: awake}
	}
	s.Solver.Begin(i, s.moves(i))
	s.Surfaces[i] = impulse.Surface{Rotation: s.Solver.Bodies[i].Pose.Rotation, Grip: lane.Sqrt(s.Materials[i].Friction), Restitution: s.Materials[i].Restitution}
	s.Taken[2*i], s.Taken[2*i+1], s.Claims[i] = 0, 0, unclaimed
}

// EndBody moves a body, and times how long it has been calm.
func (s *State) EndBody(i int32) {
	if s.isStill(i) {
		s.Space.Paces[i].Past = 0
		return
	}
	s.Solver.EndBody(i)
	b, rest := &s.Solver.Bodies[i], &s.Rests[i]
	if b.Mass > 0 {
		b.Pose.Position = s.Space.Reachable(i, b.Pose.Position)
	}
	s.Space.Move(i, b.Pose)
	// A body that is being pushed out of an overlap moves without a velocity.
	size := s.Space.Items[i].Size
	if rest.Calm += s.Plan.Time; !(b.Velocity.Len()+b.Spin.Len()*size < s.Plan.SleepSpeed && s.Space.Paces[i].Past < s.Plan.SleepSpeed*s.Plan.Time) {
		rest.Calm = 0
	}
}
