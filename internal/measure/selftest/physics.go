package selftest

import (
	"errors"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/geom"
	"github.com/throughput/throughput/internal/measure/scene"
	"github.com/throughput/throughput/rigid"
)

// pendulum swings two links beside a cube that lands on one corner.
func pendulum(b *backend.Backend) (out []float32, err error) {
	solver, err := rigid.NewSolverOn(b, rigid.Options{Gravity: scene.Gravity, Iterations: 4})
	if err != nil {
		return nil, err
	}
	bodies := []rigid.Body{scene.Ground(), scene.Cube(1, 1, 0, 0), scene.Cube(2, 2, 0, 0), scene.Cube(1, 0, 0.4, 5)}
	contacts := []rigid.Contact{{B: 3, Point: geom.V(0.5, 0, 5.5), Normal: geom.V(0, 1, 0), Depth: 0.1, Friction: 0.5}}
	joints := []rigid.Joint{{B: 1, AnchorB: geom.V(-1, 0, 0)}, {Kind: rigid.Distance, A: 1, B: 2, Length: 1}}
	err = errors.Join(solver.Step(bodies, contacts, joints, 0.05), solver.Solve(bodies, contacts, joints, 0.05), solver.Close())
	for _, body := range bodies {
		out = append(out, body.Pose.Position.Y, body.Velocity.X, body.Velocity.Y, body.Spin.Z)
	}
	return out, err
}
