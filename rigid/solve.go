package rigid

import (
	"cmp"
	"sync/atomic"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/geom"
	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/kernel/rigid/impulse"
	"github.com/throughput/throughput/internal/scratch"
)

// maxItems bounds the bodies and the constraints of a step, so that positions still fit an int32 after padding.
const maxItems = 1 << 26

// Options are the choices for a [Solver]. The zero value works: a zero number means its default. For no recovery,
// or for every impact to bounce, give a tiny number such as 1e-30.
type Options struct {
	_ struct{}

	Gravity    geom.Vec3 // none by default
	Iterations int       // passes over the constraints in a step; 10

	Recovery         float32 // the share of an overlap, or of a joint's error, that a step undoes, up to 1; 0.2
	MaxRecoverySpeed float32 // the fastest that an overlap pushes bodies apart; 3
	Slop             float32 // the overlap or gap that counts as just touching; 0.005. Well below gravity·dt², tall stacks rock and fall
	BounceSpeed      float32 // slower impacts do not bounce; 1
}

// forward returns how many iterations take the constraints in order; the rest go back through them. Sweeps in one
// direction always leave the same corner of a box with too much of the load, and that keeps a tall stack swaying.
func (o *Options) forward() int { return o.Iterations - o.Iterations/2 }

// A Solver steps bodies. It keeps only working memory between steps, so the bodies and constraints may change freely.
// It belongs to one goroutine at a time.
type Solver struct {
	backend *dev.Handle // nil once it is closed
	options Options

	frames      []impulse.Frame
	motions     []impulse.Motion
	constraints []impulse.Constraint // on the naive backend
	bundles     []float32            // on the CPU
	schedule    schedule
	faulty      atomic.Bool
}

// NewSolver returns a solver on the default backend.
func NewSolver(o Options) (*Solver, error) { return NewSolverOn(nil, o) }

// NewSolverOn is [NewSolver] on the given backend.
func NewSolverOn(be *backend.Backend, o Options) (_ *Solver, err error) {
	call := dev.Begin((*dev.Handle)(be), "rigid.NewSolver")
	defer call.Recover(&err)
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
	s := &Solver{backend: call.Handle(), options: o}
	if err := call.End(); err != nil {
		return nil, err
	}
	return s, nil
}

// Close frees the solver's memory. It may be repeated.
func (s *Solver) Close() error {
	if s != nil {
		*s = Solver{}
	}
	return nil
}

// Step advances the bodies by the time dt, and sets each constraint's impulse. It takes up to 2²⁶ bodies, and as many
// constraints. If an item is invalid, nothing changes.
func (s *Solver) Step(bodies []Body, contacts []Contact, joints []Joint, dt float32) error {
	return s.StepBuffer(backend.Wrap(bodies), backend.Wrap(contacts), backend.Wrap(joints), dt)
}

// StepBuffer is [Solver.Step] for buffers.
func (s *Solver) StepBuffer(bodies backend.Buffer[Body], contacts backend.Buffer[Contact], joints backend.Buffer[Joint], dt float32) error {
	return s.run("rigid.Solver.Step", bodies, contacts, joints, dt, dt)
}

// Solve is [Solver.Step] without the move: it sets the velocities and impulses, for an engine with its own integrator.
func (s *Solver) Solve(bodies []Body, contacts []Contact, joints []Joint, dt float32) error {
	return s.SolveBuffer(backend.Wrap(bodies), backend.Wrap(contacts), backend.Wrap(joints), dt)
}

// SolveBuffer is [Solver.Solve] for buffers.
func (s *Solver) SolveBuffer(bodies backend.Buffer[Body], contacts backend.Buffer[Contact], joints backend.Buffer[Joint], dt float32) error {
	return s.run("rigid.Solver.Solve", bodies, contacts, joints, dt, 0)
}

// A step holds the parameters of one call.
type step struct {
	rules  impulse.Rules
	travel float32 // the time for which the bodies move
}

// A world is one call's arguments in host memory. Constraints are numbered with the contacts first, and then the
// joints.
type world struct {
	*Solver
	step
	bodies   []Body
	contacts []Contact
	joints   []Joint
}

func (s *Solver) run(op string, bodies backend.Buffer[Body], contacts backend.Buffer[Contact], joints backend.Buffer[Joint], dt, travel float32) (err error) {
	if s == nil || s.backend == nil {
		return dev.Errorf(op, dev.ErrClosed, "the solver is closed, or did not come from NewSolver")
	}
	call := dev.Begin(s.backend, op)
	defer call.Recover(&err)
	b := dev.InOut(&call, "bodies", dev.Span[Body](bodies))
	c := dev.InOut(&call, "contacts", dev.Span[Contact](contacts))
	j := dev.InOut(&call, "joints", dev.Span[Joint](joints))
	switch {
	case !(dt >= 1e-30 && nonNegative(dt)):
		call.Invalid("dt is %v, want it positive and finite", dt)
	case b.Len() > maxItems || c.Len() > maxItems-j.Len():
		call.Invalid("there are %d bodies and %d constraints, want at most %d", b.Len(), c.Len()+j.Len(), maxItems)
	}
	o := &s.options
	rules := impulse.Rules{
		Rate: 1 / dt, Recovery: o.Recovery / dt, MaxRecoverySpeed: o.MaxRecoverySpeed,
		Slop: o.Slop, BounceSpeed: o.BounceSpeed, Fall: o.Gravity.Scale(dt),
	}
	w := world{s, step{rules, travel}, b.Host, c.Host, j.Host}
	switch {
	case !call.OK():
	case dev.OpenCL && call.Kind == dev.Device:
		s.stepOpenCL(&call, w.step, b, c, j)
	case call.Kind == dev.Naive:
		w.stepNaive(&call)
	default:
		w.stepCPU(&call)
	}
	return call.End()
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
