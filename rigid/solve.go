package rigid

import (
	"slices"
	"sync/atomic"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/kernel/rigid/impulse"
	"github.com/throughput/throughput/internal/kernel/spmd"
	"github.com/throughput/throughput/internal/scratch"
)

// maxItems bounds the bodies and the constraints of a step, so that positions still fit an int32 after padding.
const maxItems = 1 << 26

// A Solver steps bodies. It keeps only working memory between steps, so the bodies and constraints may change freely.
// It belongs to one goroutine at a time.
type Solver struct {
	stepper

	// The current call's arguments, on the host.
	bodies   []Body
	contacts []Contact
	joints   []Joint
	faulty   atomic.Bool

	list    []bodyPair // the bodies of the contacts, and then of the joints
	planned []bodyPair // those of the joints that the chains were made for
	static  int        // the index that stands for static bodies there, or 0 if the chains are of no use
}

// NewSolver returns a solver on the default backend.
func NewSolver(o Options) (*Solver, error) { return NewSolverOn(nil, o) }

// NewSolverOn is [NewSolver] on the given backend.
func NewSolverOn(be *backend.Backend, o Options) (_ *Solver, err error) {
	call := dev.Begin((*dev.Handle)(be), "rigid.NewSolver")
	defer call.Recover(&err)
	s := &Solver{stepper: stepper{backend: call.Handle(), options: o.settled(&call), state: new(impulse.State)}}
	if err := call.End(); err != nil {
		return nil, err
	}
	return s, nil
}

// Close frees the solver's memory. It may be repeated.
func (s *Solver) Close() error {
	if s == nil {
		return nil
	}
	err := s.machine.Close()
	*s = Solver{}
	return err
}

// Step advances the bodies by the time dt, and sets each constraint's impulse. It takes up to 2²⁶ bodies, and as many
// constraints. If an item is invalid, nothing changes.
func (s *Solver) Step(bodies []Body, contacts []Contact, joints []Joint, dt float32) error {
	return s.StepBuffer(backend.Wrap(bodies), backend.Wrap(contacts), backend.Wrap(joints), dt)
}

// StepBuffer is [Solver.Step] for buffers.
func (s *Solver) StepBuffer(bodies backend.Buffer[Body], contacts backend.Buffer[Contact], joints backend.Buffer[Joint], dt float32) error {
	return s.run("rigid.Solver.Step", bodies, contacts, joints, dt, true)
}

// Solve sets the velocities and impulses and moves nothing, for an engine with its own integrator. So it cannot take
// sub-steps, and the bodies keep the speed that undoes an overlap.
func (s *Solver) Solve(bodies []Body, contacts []Contact, joints []Joint, dt float32) error {
	return s.SolveBuffer(backend.Wrap(bodies), backend.Wrap(contacts), backend.Wrap(joints), dt)
}

// SolveBuffer is [Solver.Solve] for buffers.
func (s *Solver) SolveBuffer(bodies backend.Buffer[Body], contacts backend.Buffer[Contact], joints backend.Buffer[Joint], dt float32) error {
	return s.run("rigid.Solver.Solve", bodies, contacts, joints, dt, false)
}

func (s *Solver) run(op string, bodies backend.Buffer[Body], contacts backend.Buffer[Contact], joints backend.Buffer[Joint], dt float32, move bool) (err error) {
	if s == nil || s.backend == nil {
		return dev.Errorf(op, dev.ErrClosed, "the solver is closed, or did not come from NewSolver")
	}
	m := &s.machine
	m.Begin(s.backend, op)
	defer m.Recover(&err)
	b := dev.InOut(&m.Call, "bodies", dev.Span[Body](bodies))
	c := dev.InOut(&m.Call, "contacts", dev.Span[Contact](contacts))
	j := dev.InOut(&m.Call, "joints", dev.Span[Joint](joints))
	if b.Len() > maxItems || c.Len() > maxItems-j.Len() {
		m.Invalid("there are %d bodies and %d constraints, want at most %d", b.Len(), c.Len()+j.Len(), maxItems)
	}
	m.Share(b.Len()+c.Len()+jointWeight*j.Len(), workerGrain)
	s.begin(b.Len(), dt, move)
	spmd.Bind(m, &s.state.Bodies, b)
	s.bodies, s.contacts, s.joints = b.Host, c.Host, j.Host
	switch {
	case !m.OK():
	case dev.OpenCL && m.Kind == dev.Device:
		s.stepOpenCL(b, c, j)
	default:
		s.stepHost()
	}
	s.state.Bodies, s.bodies, s.contacts, s.joints = nil, nil, nil, nil
	if err = m.Finish(); err != nil {
		s.static = 0
	}
	return err
}

// planChains puts joints with the given bodies in chains. Those are usually the last call's.
func (s *Solver) planChains(ends []bodyPair) {
	if s.static == s.nBodies && slices.Equal(ends, s.planned) {
		return
	}
	s.static, s.planned = 0, append(s.planned[:0], ends...)
	s.chains.plan(ends, len(ends), s.nBodies, false)
	s.links = slices.Grow(s.links[:0], len(ends))[:len(ends)]
	for i, id := range s.chains.order {
		s.links[i].Tie.ID = id
	}
	s.uploadChains()
	s.static = s.nBodies
}

// resize gives working memory n elements, with arbitrary contents, and reports whether the call is OK. It allocates
// extra capacity, since the number of contacts varies from step to step.
func resize[T any](call *dev.Call, s *[]T, n int) bool {
	if n > cap(*s) && dev.Fits[T](call, n+n/8) {
		*s = scratch.Make[T](n + n/8)
	}
	if call.OK() {
		*s = (*s)[:n]
	}
	return call.OK()
}
