package impulse

import (
	"math"

	"github.com/throughput/throughput/geom"
	"github.com/throughput/throughput/internal/kernel/spmd/lane"
)

// seam is how far past half a turn from the middle of its limits a hinge's angle is followed, in radians. Limits at ±π
// lie there, and a hinge that overshoots one must not be taken to be at the other.
const seam = 0.5

// What sets the torque about a hinge's axis. Each of the last two is negated for the lower side.
const (
	driven    = iota // the motor holds its speed
	saturated        // the hinge is faster than the motor, which gives all that it has, if any
	stopped          // the upper limit holds it
)

// A Hinge is what a hinged link adds to a ball joint.
type Hinge struct {
	Axes, Marks           [2]geom.Vec3 // unit vectors on each body. The marks are square to the axes, and meet at angle 0.
	Lower, Upper          float32      // equal for no limits
	MotorSpeed, MaxTorque float32

	Last Swivel
}

// A Swivel is the state of a hinge in its last sub-step. The torques are those on the second body.
type Swivel struct {
	Axis  geom.Vec3
	Angle float32   // from the middle of the limits
	Hold  geom.Vec3 // the torque that is square to the axis
	Drive float32   // and that about it
	Mode  int32
	Time  float32 // of the sub-step
}

// Speeds are the least and most that a hinge's limits allow in a sub-step, and the motor's within those.
type speeds struct{ least, most, motor float32 }

func (w *Swivel) torque() geom.Vec3 { return w.Hold.AddScaled(w.Axis, w.Drive) }

// keep scales the torques that the solver has to find.
func (w *Swivel) keep(share float32) {
	if w.Hold = w.Hold.Scale(share); w.holds() {
		w.Drive *= share
	}
}

// twist applies a torque to a link's bodies for a sub-step.
func (s *State) twist(l *Link, torque geom.Vec3) {
	for end := range 2 {
		if m := &s.Motions[l.Tie.Bodies[end]]; m.InverseMass > 0 {
			m.Angular = m.Angular.AddScaled(s.Frames[l.Tie.Bodies[end]].Axes.times(torque), sign(end)*s.Rules.Time)
		}
	}
}

// measure sets the axis and the angle for the given rotations of the bodies, and turns the torques with the axis. It returns
// the tilt, which is the small rotation from the first body's axis to the second's.
func (h *Hinge) measure(a, b geom.Quat) geom.Vec3 {
	w := &h.Last
	w.Axis = a.Rotate(h.Axes[0])
	w.Hold = w.Hold.AddScaled(w.Axis, -w.Hold.Dot(w.Axis))
	if h.Lower < h.Upper {
		markA, markB := a.Rotate(h.Marks[0]), b.Rotate(h.Marks[1])
		angle := float32(math.Atan2(float64(markA.Cross(markB).Dot(w.Axis)), float64(markA.Dot(markB)))) - (h.Lower+h.Upper)/2
		if lane.Abs(angle) > math.Pi {
			angle -= 2 * math.Pi * lane.Sign(angle)
		}
		if lane.Abs(angle) > math.Pi-seam && lane.Abs(angle-w.Angle) > 2*(math.Pi-seam) {
			angle -= 2 * math.Pi * lane.Sign(angle)
		}
		w.Angle = angle
	}
	return w.Axis.Cross(b.Rotate(h.Axes[1]))
}

func (s *State) speeds(h *Hinge) speeds {
	least, most := float32(-math.MaxFloat32), float32(math.MaxFloat32)
	if h.Lower < h.Upper {
		half, recovery := (h.Upper-h.Lower)/2, s.Round.Recovery*s.Rules.Recovery
		below, above := half+h.Last.Angle, half-h.Last.Angle
		least, most = -max(below, 0)*s.Rules.Rate-min(below, 0)*recovery, max(above, 0)*s.Rules.Rate+min(above, 0)*recovery
	}
	return speeds{least, most, max(least, min(h.MotorSpeed, most))}
}

// holds reports whether the speed about the axis is set, and the torque is unknown. Otherwise it is the other way round.
func (w *Swivel) holds() bool { return w.Mode != saturated && w.Mode != -saturated }

// target returns the speed of a hinge that holds.
func (v *speeds) target(mode int32) float32 {
	switch {
	case mode == stopped:
		return v.most
	case mode == -stopped:
		return v.least
	}
	return v.motor
}

// released returns the mode of a hinge that holds, if that takes the given torque.
func (h *Hinge) released(torque float32) int32 {
	mode := h.Last.Mode
	switch {
	case mode == driven && torque < -h.MaxTorque || mode == stopped && torque > -h.MaxTorque:
		return saturated
	case mode == driven && torque > h.MaxTorque || mode == -stopped && torque < h.MaxTorque:
		return -saturated
	}
	return mode
}

// caught returns the mode of a hinge that does not hold, if it then has the given speed.
func (h *Hinge) caught(speed float32, v speeds) int32 {
	switch {
	case h.MaxTorque > 0 && float32(h.Last.Mode)*(speed-v.motor) < 0:
		return driven
	case speed > v.most:
		return stopped
	case speed < v.least:
		return -stopped
	}
	return h.Last.Mode
}
