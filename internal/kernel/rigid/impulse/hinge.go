package impulse

import (
	"math"

	"github.com/throughput/throughput/geom"
	"github.com/throughput/throughput/internal/kernel/spmd/lane"
)

// A Hinge is what a hinged link adds to a ball joint.
type Hinge struct {
	Axes, Marks           [2]geom.Vec3 // unit vectors on each body. The marks are square to the axes, and meet at angle 0.
	Lower, Upper          float32      // equal for no limits
	MotorSpeed, MaxTorque float32

	// The torques on the second body in the last sub-step.
	Hold         geom.Vec3 // square to the axis
	Motor, Limit float32

	Swivel Swivel
}

// A Swivel is a hinge in the current sub-step.
type Swivel struct {
	Axis, Tilt geom.Vec3 // the tilt is the small rotation from the first body's axis to the second's
	Angle      float32   // from the middle of the limits
}

func (s *State) twist(l *Link, impulse geom.Vec3) {
	for end := range 2 {
		if m := &s.Motions[l.Tie.Bodies[end]]; m.InverseMass > 0 {
			m.Angular = m.Angular.AddScaled(s.Frames[l.Tie.Bodies[end]].Axes.times(impulse), sign(end))
		}
	}
}

func (h *Hinge) torque(axis geom.Vec3) geom.Vec3 { return h.Hold.AddScaled(axis, h.Motor+h.Limit) }

func (s *State) warmHinge(l *Link) {
	w := &l.Hinge.Swivel
	w.Axis = s.rotation(l.Tie.Bodies[0]).Rotate(l.Hinge.Axes[0])
	s.twist(l, l.Hinge.torque(w.Axis).Scale(s.Rules.Time))
}

// aimHinge measures the hinge, and turns its impulses with its axis.
func (s *State) aimHinge(l *Link) {
	w := &l.Hinge.Swivel
	h, a, b := &l.Hinge, s.rotation(l.Tie.Bodies[0]), s.rotation(l.Tie.Bodies[1])
	before, markA, markB := h.torque(w.Axis), a.Rotate(h.Marks[0]), b.Rotate(h.Marks[1])
	w.Axis = a.Rotate(h.Axes[0])
	w.Tilt = w.Axis.Cross(b.Rotate(h.Axes[1]))
	w.Angle = float32(math.Atan2(float64(markA.Cross(markB).Dot(w.Axis)), float64(markA.Dot(markB)))) - (h.Lower+h.Upper)/2
	if lane.Abs(w.Angle) > math.Pi {
		w.Angle -= 2 * math.Pi * lane.Sign(w.Angle)
	}
	h.Hold = h.Hold.AddScaled(w.Axis, -h.Hold.Dot(w.Axis))
	s.twist(l, h.torque(w.Axis).Sub(before).Scale(s.Rules.Time))
}

// torqueFor returns the torque about d that gives the bodies a relative spin of target about it within a sub-step.
func (s *State) torqueFor(l *Link, d geom.Vec3, target float32) float32 {
	a, b := s.Frames[l.Tie.Bodies[0]].Axes.times(d), s.Frames[l.Tie.Bodies[1]].Axes.times(d)
	if yield := a.Dot(a) + b.Dot(b); yield > 1e-30 {
		return (target - s.spin(l.Tie.Bodies[1]).Sub(s.spin(l.Tie.Bodies[0])).Dot(d)) * s.Rules.Rate / yield
	}
	return 0
}

func (s *State) solveHinge(l *Link) {
	h, w, time, recovery := &l.Hinge, &l.Hinge.Swivel, s.Rules.Time, s.Round.Recovery*s.Rules.Recovery
	motor := max(-h.MaxTorque, min(h.Motor+s.torqueFor(l, w.Axis, h.MotorSpeed), h.MaxTorque))
	s.twist(l, w.Axis.Scale((motor-h.Motor)*time))
	h.Motor = motor
	if h.Lower < h.Upper {
		// Only the nearer limit is a constraint.
		inward, gap := -lane.Sign(w.Angle), (h.Upper-h.Lower)/2-lane.Abs(w.Angle)
		target := -max(gap, 0)*s.Rules.Rate - min(gap, 0)*recovery
		limit := inward * max(inward*h.Limit+s.torqueFor(l, w.Axis.Scale(inward), target), 0)
		s.twist(l, w.Axis.Scale((limit-h.Limit)*time))
		h.Limit = limit
	}
	var across [2]geom.Vec3
	across[0], across[1] = w.Axis.Basis()
	for i := range 2 {
		torque := across[i].Scale(s.torqueFor(l, across[i], -recovery*w.Tilt.Dot(across[i])))
		s.twist(l, torque.Scale(time))
		h.Hold = h.Hold.Add(torque)
	}
}

// WarmHinges applies the torques that a chain's hinges start with.
func (s *State) WarmHinges(chain int32) {
	for i, end := s.links(chain); i < end; i++ {
		if s.Links[i].Tie.Kind == Hinged {
			s.warmHinge(&s.Links[i])
		}
	}
}

// AimHinges measures a chain's hinges.
func (s *State) AimHinges(chain int32) {
	for i, end := s.links(chain); i < end; i++ {
		if s.Links[i].Tie.Kind == Hinged {
			s.aimHinge(&s.Links[i])
		}
	}
}

// SolveHinges makes one pass over the rotations that a chain's hinges hold.
func (s *State) SolveHinges(chain int32) {
	for i, end := s.links(chain); i < end; i++ {
		if s.Links[i].Tie.Kind == Hinged {
			s.solveHinge(&s.Links[i])
		}
	}
}
