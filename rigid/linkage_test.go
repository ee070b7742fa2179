package rigid_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/geom"
	"github.com/throughput/throughput/internal/measure/scene"
	"github.com/throughput/throughput/internal/testkit"
	"github.com/throughput/throughput/rigid"
)

// ball joins two objects midway between them.
func (l *linkage) ball(a, b int32) {
	p, q := l.Objects[a].Pose, l.Objects[b].Pose
	at := p.Position.Add(q.Position).Scale(0.5)
	l.joints = append(l.joints, rigid.Joint{A: a, B: b, AnchorA: p.Local(at), AnchorB: q.Local(at)})
}

// randomLinkage returns a tree with some loops, and masses from 1 to ratio. Its joints are balls, or mostly free, braked and
// limited hinges.
func randomLinkage(r *rand.Rand, ratio float64, loops int, hinged bool) *linkage {
	l, rods := newLinkage(), 3+r.Int32N(10)
	for i := range rods {
		parent, reach := max(min(i, 1), i-r.Int32N(3)), scene.Direction(r).Scale(0.25)
		pivot := geom.Pose{Position: l.Objects[parent].Pose.Position.Add(reach), Rotation: scene.Rotation(r)}
		rod := l.rod(geom.Pose{Position: pivot.Position.Add(reach), Rotation: scene.Rotation(r)}, float32(math.Pow(ratio, r.Float64())))
		switch kind := r.IntN(5); {
		case !hinged || kind == 0:
			l.ball(parent, rod)
		case kind == 1:
			h := l.hinge(parent, rod, pivot)
			h.Lower, h.Upper = -0.5, 0.3
		case kind == 2:
			l.hinge(parent, rod, pivot).MaxTorque = 20 * r.Float32()
		default:
			l.hinge(parent, rod, pivot)
		}
	}
	for i := range loops {
		a := r.Int32N(rods)
		if b := a + 1 + r.Int32N(rods-a); i == 1 {
			l.joints = append(l.joints, rigid.Joint{Kind: rigid.Distance, A: a, B: b, Length: l.Objects[a].Pose.Position.Sub(l.Objects[b].Pose.Position).Len()})
		} else {
			l.ball(a, b)
		}
	}
	return l
}

// randomNet returns a level square of rods that hangs from two corners. It is taut while it is flat, so its forces are huge.
func randomNet(r *rand.Rand, ratio float64, side int32) *linkage {
	l := newLinkage()
	for i := range side * side {
		rod := l.rod(geom.Pose{Position: geom.V(float32(i%side), 0, float32(i/side)).Scale(0.5), Rotation: scene.Rotation(r)}, float32(math.Pow(ratio, r.Float64())))
		if i%side > 0 {
			l.ball(rod-1, rod)
		}
		if i >= side {
			l.ball(rod-side, rod)
		}
	}
	for _, corner := range []int32{1, side} {
		l.joints = append(l.joints, rigid.Joint{B: corner, AnchorA: l.Objects[corner].Pose.Position})
	}
	return l
}

// wheel returns a hub that swings from a fixed point, with rods on spokes around it, which a rim may join.
func wheel(spokes int, rim bool) *linkage {
	l := newLinkage()
	hub := l.rod(geom.At(1, 0, 0), 5)
	l.ball(0, hub)
	for i := range spokes {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(spokes))
		rod := l.rod(geom.At(1+float32(cos), -0.5, float32(sin)), 1)
		if l.ball(hub, rod); rim && i > 0 {
			l.ball(rod-1, rod)
		}
	}
	return l
}

func (l *linkage) bodies() []rigid.Body {
	bodies := make([]rigid.Body, len(l.Objects))
	for i, o := range l.Objects {
		bodies[i] = rigid.Body{Pose: o.Pose, Mass: o.Mass, Inertia: rigid.BoxInertia(o.Mass, l.Shapes[0].Size)}
	}
	return bodies
}

// stepWith returns a function for watch that uses a Solver.
func (l *linkage) stepWith(t *testing.T, s *rigid.Solver) func() []rigid.Object {
	bodies, now := l.bodies(), make([]rigid.Object, len(l.Objects))
	return func() []rigid.Object {
		for range 5 {
			testkit.Check(t, s.Step(bodies, nil, l.joints, dt))
		}
		for i, b := range bodies {
			now[i] = rigid.Object{Pose: b.Pose, Velocity: b.Velocity, Spin: b.Spin, Mass: b.Mass}
		}
		return now
	}
}

// watch fails if the objects, which after advances by five steps, gain the energy to rise by more than lift, or if a joint
// opens by more than gap.
func (l *linkage) watch(t *testing.T, trial int, lift float64, gap float32, after func() []rigid.Object) {
	t.Helper()
	total, weight := energyMeter(t, l.Scene), 0.0
	for _, o := range l.Objects {
		weight += 9.81 * float64(o.Mass)
	}
	for step := 0; step < testkit.Size(180, 10); step += 5 {
		now := after()
		if gain := (total(now) - total(l.Objects)) / weight; !(gain < lift) {
			t.Errorf("trial %d, step %d: it has gained the energy to lift it by %v", trial, step, gain)
			return
		}
		for i, j := range l.joints {
			if off := now[j.A].Pose.Apply(j.AnchorA).Sub(now[j.B].Pose.Apply(j.AnchorB)).Len() - j.Length; !(max(off, -off) < gap) {
				t.Errorf("trial %d, step %d: joint %d is off by %v", trial, step, i, off)
				return
			}
		}
	}
}

// Some steps take next to no time.
func TestNoLinkageGainsEnergy(t *testing.T) {
	eachKind(t, func(t *testing.T, b *backend.Backend) {
		r := testkit.Rand(t)
		for trial := range rounds(b, 20, 5) {
			ratio := []float64{10, 1000}[trial/10]
			l := randomLinkage(r, ratio, trial%5, trial%2 == 1)
			if trial%5 == 4 {
				l = randomNet(r, ratio, 2+int32(trial%2))
			}
			w := l.open(t, b)
			l.watch(t, trial, 0.005, 0.06, func() []rigid.Object {
				testkit.Check(t, w.Step(1e-9))
				return w.after(5)
			})
		}
	})
}

// A Solver iterates on branches and loops, as a World does on nets. Light links then give, but must not feed a swing.
func TestIteratedJointsGainNoEnergy(t *testing.T) {
	eachKind(t, func(t *testing.T, b *backend.Backend) {
		r, s := testkit.Rand(t), newSolver(t, b, earth)
		for trial := range rounds(b, 15, 2) {
			l := randomLinkage(r, 1000, trial%5, false)
			if trial%5 == 4 {
				l = randomNet(r, 1000, 5)
			}
			l.watch(t, trial, 0.02, 1, l.stepWith(t, s))
		}
	})
}

func TestHubsGainNoEnergy(t *testing.T) {
	eachKind(t, func(t *testing.T, b *backend.Backend) {
		s := newSolver(t, b, earth)
		for trial, l := range []*linkage{wheel(40, true), wheel(20, false)}[:rounds(b, 2, 1)] {
			w := l.open(t, b)
			l.watch(t, trial, 0.005, 0.1, func() []rigid.Object { return w.after(5) })
			l.watch(t, trial, 0.005, 0.1, l.stepWith(t, s))
		}
	})
}

// The scene changes in place, gains and loses its hub, and is sometimes refused.
func TestUsedSolverMatchesNewOne(t *testing.T) {
	eachKind(t, func(t *testing.T, b *backend.Backend) {
		r, used, l := testkit.Rand(t), newSolver(t, b, earth), wheel(9, true)
		bodies := l.bodies()
		for step := range testkit.Size(60, 12) {
			joints := l.joints[:len(l.joints)-step/6%3*3]
			j, k := &joints[r.IntN(len(joints))], &joints[r.IntN(len(joints))]
			switch step % 6 {
			case 1:
				*j, *k = *k, *j
			case 2:
				j.AnchorA.X += 0.01
			case 3:
				bodies[j.B].Mass = l.Objects[j.B].Mass - bodies[j.B].Mass
			case 4:
				testkit.Invalid(t, used.Step(bodies[:2], nil, joints, dt), "joint")
			case 5:
				bodies = append(bodies, bodies[1])
			}
			wantBodies, wantJoints := slices.Clone(bodies), slices.Clone(joints)
			testkit.Check(t, newSolver(t, b, earth).Step(wantBodies, nil, wantJoints, dt))
			testkit.Check(t, used.Step(bodies, nil, joints, dt))
			if !slices.Equal(bodies, wantBodies) || !slices.Equal(joints, wantJoints) {
				t.Fatalf("step %d differs", step)
			}
		}
	})
}
