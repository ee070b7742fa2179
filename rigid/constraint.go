package rigid

import (
	"github.com/throughput/throughput/geom"
	"github.com/throughput/throughput/internal/kernel/rigid/impulse"
)

// A Contact keeps two bodies from moving into each other at one point.
type Contact struct {
	A, B   int32 // indices of two different bodies
	Point  geom.Vec3
	Normal geom.Vec3 // the unit vector along which B moves away from A

	// Depth is how far the bodies overlap. A negative one is a gap, which they may close in this step but not cross.
	Depth float32

	Friction    float32 // Coulomb's μ
	Restitution float32 // from 0, for no bounce, to 1

	// Impulse is what B receives in a step, and A gives. The solver starts from it and replaces it.
	Impulse geom.Vec3
}

// A JointKind says what a joint holds.
type JointKind int32

// The kinds of joint.
const (
	Ball     JointKind = iota // holds the anchors together
	Distance                  // holds them Length apart
)

// A Joint ties a point of one body to a point of another.
type Joint struct {
	Kind             JointKind
	A, B             int32     // indices of two different bodies
	AnchorA, AnchorB geom.Vec3 // each in its body's coordinates
	Length           float32   // of a Distance joint

	// Impulse is what B receives in a step, and A gives. The solver starts from it and replaces it.
	Impulse geom.Vec3
}

// tie describes the joint to the kernels.
func (j *Joint) tie(t *impulse.Tie, id int32) {
	t.ID, t.Kind, t.Bodies[0], t.Bodies[1] = id, int32(j.Kind), j.A, j.B
	t.Anchors[0], t.Anchors[1], t.Length, t.Impulse = j.AnchorA, j.AnchorB, j.Length, j.Impulse
}
