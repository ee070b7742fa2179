package suite

import (
	"errors"
	"fmt"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/geom"
	"github.com/throughput/throughput/internal/measure/scene"
	"github.com/throughput/throughput/rigid"
)

var solv = Kernel{
	Name:      "solv",
	About:     "ten solver iterations on n contacts in brick walls, set-up included",
	Size:      100_000,
	TestSizes: []int{1, 1003, 20_003},
	New: func(n int) (Case, error) {
		if err := fits(600 * float64(n)); err != nil {
			return nil, err
		}
		return &solvCase{Pile: scene.NewPile(n)}, nil
	},
}

type solvCase struct {
	scene.Pile

	solver   *rigid.Solver
	bodies   backend.Buffer[rigid.Body]
	contacts backend.Buffer[rigid.Contact]
}

// Cost counts three rows of about 40 operations in each iteration, and reading and writing the arguments once.
func (s *solvCase) Cost() Cost {
	n := float64(len(s.Contacts))
	bytes := 56*n + 68*float64(len(s.Bodies))
	return Cost{Amount: n / 1e6, Unit: "Mcontacts/s", Flops: 10 * 3 * 40 * n, Bytes: 2 * bytes, Footprint: int64(bytes + 160*n)}
}

func (s *solvCase) SetUp(stage *Stage) (err error) {
	if s.solver, err = rigid.NewSolverOn(stage.Backend, rigid.Options{Gravity: scene.Gravity}); err != nil {
		return err
	}
	stage.keep(s.solver)
	s.bodies, s.contacts = upload(stage, s.Bodies), upload(stage, s.Contacts)
	return nil
}

func (s *solvCase) Reset() error {
	return errors.Join(s.bodies.CopyFrom(s.Bodies), s.contacts.CopyFrom(s.Contacts))
}

func (s *solvCase) Run() error {
	return s.solver.SolveBuffer(s.bodies, s.contacts, backend.Buffer[rigid.Joint]{}, scene.Step)
}

// Check wants Newton's second law for each body, and the contacts to hold far better than free fall would.
func (s *solvCase) Check() error {
	bodies, err := download(s.bodies)
	if err != nil {
		return err
	}
	contacts, err := download(s.contacts)
	if err != nil {
		return err
	}
	received := make([]geom.Vec3, len(bodies))
	for _, c := range contacts {
		received[c.A], received[c.B] = received[c.A].Sub(c.Impulse), received[c.B].Add(c.Impulse)
	}
	for i := 1; i < len(bodies); i++ {
		want := s.Bodies[i].Velocity.AddScaled(scene.Gravity, scene.Step).AddScaled(received[i], 1/bodies[i].Mass)
		if !(bodies[i].Velocity.Sub(want).Len() < 1e-4) {
			return fmt.Errorf("body %d moves at %v, but its impulses give %v", i, bodies[i].Velocity, want)
		}
	}
	if residual := (scene.Pile{Bodies: bodies, Contacts: contacts}).Residual(); !(residual < 9.81*scene.Step/5) {
		return fmt.Errorf("the contacts are off by a speed of %v", residual)
	}
	return nil
}
