package rigid

import (
	"cmp"
	"math"

	"github.com/throughput/throughput/geom"
	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/kernel/rigid/impulse"
)

// Options are the choices for a [Solver], and for that of a [World]. The zero value works: a zero number means its default. For no recovery,
// or for every impact to bounce, give a tiny number such as 1e-30.
type Options struct {
	_ struct{}

	Gravity    geom.Vec3 // none by default
	Iterations int       // passes over the constraints in a step, two to a sub-step; 10

	Recovery         float32 // the share of an overlap, or of a joint's error, that a step undoes, up to 1; 0.2
	MaxRecoverySpeed float32 // the fastest that an overlap pushes bodies apart; 3
	Slop             float32 // the overlap or gap that counts as just touching; 0.005
	BounceSpeed      float32 // slower impacts do not bounce; 1

	// Velocities and spins decay by a factor of e in 1/LinearDamping and 1/AngularDamping seconds; not at all by default.
	LinearDamping, AngularDamping float32
}

// settled checks the options, and returns them with their defaults.
func (o Options) settled(call *dev.Call) Options {
	if !o.Gravity.IsFinite() {
		call.Invalid("Gravity is %v", o.Gravity)
	}
	if o.Iterations < 0 {
		call.Invalid("Iterations is %d", o.Iterations)
	}
	if o.Recovery > 1 {
		call.Invalid("Recovery is %v, want at most 1", o.Recovery)
	}
	o.Iterations = cmp.Or(o.Iterations, 10)
	settle := func(name string, value *float32, otherwise float32) {
		if !nonNegative(*value) {
			call.Invalid("%s is %v, want it finite and at least 0", name, *value)
		}
		*value = cmp.Or(*value, otherwise)
	}
	settle("Recovery", &o.Recovery, 0.2)
	settle("MaxRecoverySpeed", &o.MaxRecoverySpeed, 3)
	settle("Slop", &o.Slop, 0.005)
	settle("BounceSpeed", &o.BounceSpeed, 1)
	settle("LinearDamping", &o.LinearDamping, 0)
	settle("AngularDamping", &o.AngularDamping, 0)
	return o
}

// softness is an overlapping contact's compliance for each share of the overlap that a sub-step undoes. With 1, the
// contact is a spring that turns through a radian of its cycle in a sub-step.
const softness = 1

// rules returns the rules for a step of dt in the given number of sub-steps.
func (o *Options) rules(dt float32, subSteps int) impulse.Rules {
	n := float32(subSteps)
	share := float32(-math.Expm1(math.Log1p(-float64(o.Recovery)) / float64(n)))
	return impulse.Rules{
		Time: dt / n, Rate: n / dt, Share: 1 / n, Recovery: share * n / dt, Firmness: 1 / (1 + softness*share),
		MaxRecoverySpeed: o.MaxRecoverySpeed, Slop: o.Slop, Skin: o.Slop, Trust: 1, BounceSpeed: o.BounceSpeed, Fall: o.Gravity.Scale(dt / n),
		LinearDecay: float32(math.Exp(-float64(o.LinearDamping * dt))), AngularDecay: float32(math.Exp(-float64(o.AngularDamping * dt))),
	}
}
