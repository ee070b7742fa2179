package rigid

import (
	"math"

	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/kernel/world/step"
)

const minMass, maxMass, minInertia = step.MinMass, step.MaxMass, step.MinInertia

func nonNegative(x float32) bool { return x >= 0 && x <= math.MaxFloat32 }

// Each fault method returns what is wrong with an item, or "".

func (b *Body) fault() string {
	switch {
	case !b.Pose.Position.IsFinite() || !b.Pose.Rotation.IsUnit():
		return "needs a pose with a finite position and a unit quaternion"
	case !b.Velocity.IsFinite() || !b.Spin.IsFinite():
		return "needs a finite velocity and spin"
	case b.Mass != 0 && !(b.Mass >= minMass && b.Mass <= maxMass):
		return "needs a mass of 0, or from 1e-12 to 1e15"
	case b.Mass != 0 && !(b.Inertia.X >= minInertia && b.Inertia.Y >= minInertia && b.Inertia.Z >= minInertia):
		return "needs moments of inertia of at least 1e-30"
	}
	return ""
}

const badBodies = "needs the indices of two different bodies"

func validPair(bodies int, a, b int32) bool {
	return a != b && uint(a) < uint(bodies) && uint(b) < uint(bodies)
}

func (c *Contact) fault(bodies int) string {
	switch norm := c.Normal.Dot(c.Normal); {
	case !validPair(bodies, c.A, c.B):
		return badBodies
	case !(norm > 0.998 && norm < 1.002):
		return "needs a unit normal"
	case !c.Point.AddScaled(c.Impulse, 0).IsFinite() || c.Depth*0 != 0:
		return "needs a finite point, depth and impulse"
	case !nonNegative(c.Friction) || !(c.Restitution >= 0 && c.Restitution <= 1):
		return "needs a finite friction of at least 0, and a restitution from 0 to 1"
	}
	return ""
}

func (j *Joint) fault(bodies int) string {
	switch {
	case !validPair(bodies, j.A, j.B):
		return badBodies
	case j.Kind != Ball && j.Kind != Distance:
		return "needs the kind Ball or Distance"
	case !j.AnchorA.IsFinite() || !j.AnchorB.IsFinite() || !j.Impulse.IsFinite() || !nonNegative(j.Length):
		return "needs finite anchors and impulse, and a finite length of at least 0"
	}
	return ""
}

func refuse[T Body | Contact | Joint | Hinge](call *dev.Call, name string, index int, item T, fault string, bodies int) {
	call.Invalid("%s %d %s: it is %+v, and there are %d bodies", name, index, fault, item, bodies)
}

// check fails the call at the first bad item, and reports whether there is none.
func (s *Solver) check(call *dev.Call) bool {
	n := len(s.bodies)
	for i := 0; i < n && call.OK(); i++ {
		if fault := s.bodies[i].fault(); fault != "" {
			refuse(call, "body", i, s.bodies[i], fault, n)
		}
	}
	for i := 0; i < len(s.contacts) && call.OK(); i++ {
		if fault := s.contacts[i].fault(n); fault != "" {
			refuse(call, "contact", i, s.contacts[i], fault, n)
		}
	}
	for i := 0; i < len(s.joints) && call.OK(); i++ {
		if fault := s.joints[i].fault(n); fault != "" {
			refuse(call, "joint", i, s.joints[i], fault, n)
		}
	}
	return call.OK()
}
