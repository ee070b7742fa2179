package main

import (
	"errors"
	"fmt"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/bench/harness"
	"github.com/throughput/throughput/bench/peer/physics"
	"github.com/throughput/throughput/internal/measure/scene"
	"github.com/throughput/throughput/rigid"
)

const iterations = 10

// A pile is a number of contacts for scene.NewPile.
type pile int

// A solution is one side of a row. Every call starts cold from the same scene, and read copies out what it found.
type solution struct {
	side harness.Side
	read func(into scene.Pile) error
}

func solveOn(e *harness.Env, on *backend.Backend, p scene.Pile) (solution, error) {
	solver, err := rigid.NewSolverOn(on, rigid.Options{Gravity: scene.Gravity, Iterations: iterations})
	if err != nil {
		return solution{}, err
	}
	bodies, errBodies := backend.Upload(on, p.Bodies)
	contacts, errContacts := backend.Upload(on, p.Contacts)
	e.Keep(solver)
	e.Keep(bodies)
	e.Keep(contacts)
	reset := func() error { return errors.Join(bodies.CopyFrom(p.Bodies), contacts.CopyFrom(p.Contacts)) }
	solve := func() error { return solver.SolveBuffer(bodies, contacts, backend.Buffer[rigid.Joint]{}, scene.Step) }
	read := func(into scene.Pile) error {
		return errors.Join(bodies.CopyTo(into.Bodies), contacts.CopyTo(into.Contacts))
	}
	return solution{harness.Fresh(reset, harness.Queued(on, solve)), read}, errors.Join(errBodies, errContacts)
}

func (s solution) residual(p scene.Pile) (float64, error) {
	p = p.Clone()
	_, err := s.side(1)
	err = errors.Join(err, s.read(p))
	return p.Residual(), err
}

// compare checks that each side leaves a residual within 1.5 times the other's.
func compare(e *harness.Env, p scene.Pile, peer solution) (harness.Pair, error) {
	ours, err := solveOn(e, e.Backend, p)
	check := func() error {
		got, errOurs := ours.residual(p)
		want, errPeer := peer.residual(p)
		if err := errors.Join(errOurs, errPeer); err != nil || got <= 1.5*want && want <= 1.5*got {
			return err
		}
		return fmt.Errorf("the residual is %v, and the peer's %v", got, want)
	}
	return harness.Pair{Ours: ours.side, Peer: peer.side, Amount: float64(len(p.Contacts)) / 1e6, Check: check}, err
}

func (n pile) beside(open rival) func(*harness.Env) (harness.Pair, error) {
	return func(e *harness.Env) (harness.Pair, error) {
		other, err := open()
		if err != nil {
			return harness.Pair{}, err
		}
		e.Keep(other)
		p := scene.NewPile(int(n))
		peer, err := solveOn(e, other, p)
		if err != nil {
			return harness.Pair{}, err
		}
		return compare(e, p, peer)
	}
}

func (n pile) besideEngine(e *harness.Env, name string) (harness.Pair, error) {
	engine, err := physics.Load(name)
	if err != nil {
		return harness.Pair{}, err
	}
	p := scene.NewPile(int(n))
	peer := engine.NewPile(p.Bodies, p.Contacts, scene.Gravity)
	e.Keep(peer)
	e.Describe(engine.Version())
	reset := func() error {
		peer.Reset(p.Bodies)
		return nil
	}
	solve := func() error {
		peer.Solve(iterations, scene.Step)
		return nil
	}
	return compare(e, p, solution{harness.Fresh(reset, harness.Loop(solve)), func(into scene.Pile) error {
		peer.Read(into.Bodies, into.Contacts)
		return nil
	}})
}
