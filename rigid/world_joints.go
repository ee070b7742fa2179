package rigid

import (
	"math"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/geom"
	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/kernel/collide/contact"
	"github.com/throughput/throughput/internal/kernel/collide/space"
	"github.com/throughput/throughput/internal/kernel/rigid/impulse"
	"github.com/throughput/throughput/internal/kernel/spmd"
	kernel "github.com/throughput/throughput/internal/kernel/world"
	"github.com/throughput/throughput/internal/scratch"
)

// A Hinge lets two objects of a [World] turn only about a common axis.
type Hinge struct {
	A, B int32 // indices of two different objects

	// The hinge holds the origins and z axes of these frames together, each of which is in its object's coordinates. Its
	// angle is that from A's x axis to B's. For a pivot in the world, a frame is object.Pose.Inverse().Mul(pivot).
	FrameA, FrameB geom.Pose

	// Lower and Upper limit the angle, within -π to π. If they are both 0 there is no limit.
	Lower, Upper float32

	// The motor drives the angle at MotorSpeed, with up to MaxTorque. At a speed of 0 it is friction.
	MotorSpeed, MaxTorque float32
}

func (h *Hinge) fault(bodies int) string {
	switch {
	case !validPair(bodies, h.A, h.B):
		return badBodies
	case !contact.ValidPose(h.FrameA) || !contact.ValidPose(h.FrameB):
		return "needs frames with finite positions and unit quaternions"
	case !(h.Lower >= -math.Pi && h.Lower < h.Upper && h.Upper <= math.Pi) && (h.Lower != 0 || h.Upper != 0):
		return "needs limits with -π ≤ Lower < Upper ≤ π, or both 0"
	case h.MotorSpeed*0 != 0 || !(h.MaxTorque >= 0):
		return "needs a finite motor speed, and a torque of at least 0"
	}
	return ""
}

// link returns the hinge between bodies that have the given poses within their objects.
func (h *Hinge) link(id int32, within [2]geom.Pose) impulse.Link {
	l := impulse.Link{Tie: impulse.Tie{ID: id, Kind: impulse.Hinged, Bodies: [2]int32{h.A, h.B}}}
	l.Hinge = impulse.Hinge{Lower: h.Lower, Upper: h.Upper, MotorSpeed: h.MotorSpeed, MaxTorque: min(h.MaxTorque, contact.Far)}
	for end, frame := range [2]geom.Pose{h.FrameA, h.FrameB} {
		frame = within[end].Inverse().Mul(frame)
		l.Tie.Anchors[end] = frame.Position
		l.Hinge.Marks[end], _, l.Hinge.Axes[end] = frame.Rotation.Axes()
	}
	return l
}

// SetJoints replaces all the joints and hinges, and wakes their objects. One that keeps its index and its objects keeps its
// impulse too, so this is also how to steer a motor. If one is invalid, nothing changes. A joint outlasts the removal of
// its object, and then holds the other to a fixed point. The world keeps copies, so it never sets a joint's Impulse.
func (w *World) SetJoints(joints []Joint, hinges []Hinge) error {
	return w.SetJointsBuffer(backend.Wrap(joints), backend.Wrap(hinges))
}

// SetJointsBuffer is [World.SetJoints] for buffers.
func (w *World) SetJointsBuffer(joints backend.Buffer[Joint], hinges backend.Buffer[Hinge]) error {
	return w.call("rigid.World.SetJoints", func(m *spmd.Machine) {
		j, h := dev.In(&m.Call, "joints", dev.Span[Joint](joints)), dev.In(&m.Call, "hinges", dev.Span[Hinge](hinges))
		if j.Len() > maxItems-h.Len() {
			m.Invalid("there are %d joints and %d hinges, want at most %d", j.Len(), h.Len(), maxItems)
		}
		if !m.OK() {
			return
		}
		newJoints, newHinges := scratch.Get[Joint](j.Len()), scratch.Get[Hinge](h.Len())
		defer newJoints.Put()
		defer newHinges.Put()
		dev.Read(&m.Call, newJoints.S, j, 0)
		dev.Read(&m.Call, newHinges.S, h, 0)
		for i := 0; i < len(newJoints.S) && m.OK(); i++ {
			if fault := newJoints.S[i].fault(w.Len()); fault != "" {
				refuse(&m.Call, "joint", i, newJoints.S[i], fault, w.Len())
			}
		}
		for i := 0; i < len(newHinges.S) && m.OK(); i++ {
			if fault := newHinges.S[i].fault(w.Len()); fault != "" {
				refuse(&m.Call, "hinge", i, newHinges.S[i], fault, w.Len())
			}
		}
		if m.OK() {
			w.rouseJoints()
			w.tie(newJoints.S, newHinges.S)
			w.rouseJoints()
		}
	})
}

func (w *World) rouseJoints() {
	w.all.Plan.Rouse = 1
	w.run(kernel.WakeLink, len(w.links), space.LightTask)
	w.all.Plan.Rouse = 0
}

// tie puts the joints and hinges in chains, which depend on the objects' shapes and on which of them are static.
func (w *World) tie(joints []Joint, hinges []Hinge) {
	m, n := &w.machine, w.Len()
	old, items := scratch.Get[impulse.Link](len(w.links)), scratch.Get[contact.Item](n)
	defer old.Put()
	defer items.Put()
	spmd.Read(m, w.links, &w.state.Links, 0)
	if spmd.Read(m, items.S, &w.all.Space.Items, 0); !m.OK() {
		return
	}
	for i := range w.links {
		old.S[w.links[i].Tie.ID] = w.links[i]
	}
	oldJoints, oldHinges := old.S[:len(w.joints)], old.S[len(w.joints):]
	w.joints, w.hinges, w.ends = append(w.joints[:0], joints...), append(w.hinges[:0], hinges...), w.ends[:0]
	slot := func(i int32) int32 {
		if items.S[i].Size == contact.Far {
			return int32(n)
		}
		return i
	}
	for _, j := range joints {
		w.ends = append(w.ends, bodyPair{slot(j.A), slot(j.B)})
	}
	for _, h := range hinges {
		w.ends = append(w.ends, bodyPair{slot(h.A), slot(h.B)})
	}
	w.chains.plan(w.ends, len(joints), n, true)
	w.links = w.links[:0]
	for _, id := range w.chains.order {
		var l impulse.Link
		before, index := oldJoints, int(id)
		if index < len(joints) {
			joints[id].tie(&l.Tie, id)
			for end, body := range l.Tie.Bodies {
				l.Tie.Anchors[end] = w.frameOf(&items.S[body]).Local(l.Tie.Anchors[end])
			}
		} else {
			before, index = oldHinges, index-len(joints)
			h := &hinges[index]
			l = h.link(id, [2]geom.Pose{w.frameOf(&items.S[h.A]), w.frameOf(&items.S[h.B])})
		}
		if index < len(before) && before[index].Tie.Bodies == l.Tie.Bodies {
			l.Resume(&before[index])
		}
		w.links = append(w.links, l)
	}
	w.uploadChains()
}
