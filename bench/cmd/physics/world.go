package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/bench/harness"
	"github.com/throughput/throughput/bench/peer/physics"
	"github.com/throughput/throughput/internal/measure/scene"
	"github.com/throughput/throughput/internal/measure/worlds"
	"github.com/throughput/throughput/rigid"
)

// A simulation is a scene, and how it is timed.
type simulation struct {
	build  func(bodies int) worlds.Scene
	bodies int

	// A scene that falls is timed over so many steps from its start. One that stands settles for so many, and is then timed
	// step by step.
	steps int
	falls bool
}

// An engine is one side of a row.
type engine struct {
	reset     func() error
	step      func() error
	positions func(into []rigid.Object) error
}

// ownWorld closes whichever world it holds last.
type ownWorld struct{ world *rigid.World }

func (o *ownWorld) Close() error { return o.world.Close() }

func ownEngine(e *harness.Env, on *backend.Backend, s worlds.Scene) engine {
	o := new(ownWorld)
	e.Keep(o)
	return engine{
		reset: func() (err error) {
			if err = o.Close(); err == nil {
				o.world, err = s.Open(on, rigid.WorldOptions{Options: rigid.Options{Gravity: scene.Gravity}, NoSleep: true})
			}
			return err
		},
		step:      func() error { return errors.Join(o.world.Step(scene.Step), on.Sync()) },
		positions: func(into []rigid.Object) error { return o.world.Get(into, 0) },
	}
}

func (g engine) run(steps int) (err error) {
	for ; steps > 0 && err == nil; steps-- {
		err = g.step()
	}
	return err
}

// outcome runs a scene from its start. It returns the drift of one that stands, and the mean height above the ground of
// one that falls, in which no object may have passed through.
func (m simulation) outcome(g engine, s worlds.Scene) (float32, error) {
	now := slices.Clone(s.Objects)
	if err := errors.Join(g.reset(), g.run(m.steps), g.positions(now)); err != nil || !m.falls {
		return s.Drift(now), err
	}
	var sum float32
	for i, o := range now[1:] {
		height := o.Pose.Position.Y - worlds.Height(o.Pose.Position.X, o.Pose.Position.Z)
		if sum += height; !(height > -0.2) {
			return 0, fmt.Errorf("object %d is at %v, under the ground", i+1, o.Pose.Position)
		}
	}
	return sum / float32(m.bodies), nil
}

func (m simulation) compare(e *harness.Env, s worlds.Scene, peer engine) (harness.Pair, error) {
	ours := ownEngine(e, e.Backend, s)
	got, errOurs := m.outcome(ours, s)
	want, errPeer := m.outcome(peer, s)
	pair := harness.Pair{Ours: harness.Loop(ours.step), Peer: harness.Loop(peer.step), Amount: 1}
	what, agree := "drift", got <= max(want, 0.005)
	if m.falls {
		whole := func(g engine) harness.Side {
			return harness.Fresh(g.reset, harness.Loop(func() error { return g.run(m.steps) }))
		}
		pair.Ours, pair.Peer, pair.Amount = whole(ours), whole(peer), float64(m.steps)
		what, agree = "mean height", got < 1.1*want && want < 1.1*got
	}
	text := fmt.Sprintf("after %d steps of %d bodies the %s is %.2g, and the peer's %.2g", m.steps, m.bodies, what, got, want)
	pair.Check = func() error {
		if !agree {
			return errors.New(text)
		}
		e.Note(text)
		return nil
	}
	return pair, errors.Join(errOurs, errPeer)
}

func (m simulation) besideJolt(e *harness.Env) (harness.Pair, error) {
	jolt, err := physics.LoadWorld()
	if err != nil {
		return harness.Pair{}, err
	}
	e.Keep(jolt)
	e.Describe(jolt.Version())
	s := m.build(m.bodies)
	return m.compare(e, s, engine{func() error { return jolt.Reset(s, e.Threads) }, func() error { return jolt.Step(scene.Step) }, jolt.Positions})
}

func (m simulation) beside(open rival) func(*harness.Env) (harness.Pair, error) {
	return func(e *harness.Env) (harness.Pair, error) {
		other, err := open()
		if err != nil {
			return harness.Pair{}, err
		}
		e.Keep(other)
		s := m.build(m.bodies)
		return m.compare(e, s, ownEngine(e, other, s))
	}
}
