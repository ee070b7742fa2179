package selftest

import (
	"errors"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/collide"
	"github.com/throughput/throughput/geom"
	"github.com/throughput/throughput/internal/measure/scene"
	"github.com/throughput/throughput/internal/measure/worlds"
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
	joints := []rigid.Joint{{B: 1, AnchorB: geom.V(-1, 0, 0)}, {Kind: rigid.Distance, A: 2, B: 1, Length: 1}}
	err = errors.Join(solver.Step(bodies, contacts, joints, 0.05), solver.Solve(bodies, contacts, joints, 0.05),
		solver.Step(bodies, nil, joints, 0.05), solver.Solve(bodies, contacts, nil, 0.05), solver.Close())
	for _, body := range bodies {
		out = append(out, body.Pose.Position.Y, body.Velocity.X, body.Velocity.Y, body.Spin.Z)
	}
	return out, err
}

func longChain(b *backend.Backend) (out []float32, err error) {
	solver, err := rigid.NewSolverOn(b, rigid.Options{Iterations: 1})
	if err != nil {
		return nil, err
	}
	bodies, joints := []rigid.Body{scene.Ground()}, []rigid.Joint(nil)
	for i := range int32(260) {
		link := scene.Cube(1, float32(i+1), 0, 0)
		link.Velocity.Y = float32(i % 3)
		bodies, joints = append(bodies, link), append(joints, rigid.Joint{A: i, B: i + 1, AnchorA: geom.V(0.5, 0.5, 0), AnchorB: geom.V(-0.5, 0.5, 0)})
	}
	err = errors.Join(solver.Solve(bodies, nil, joints, 0.05), solver.Close())
	for _, body := range bodies {
		out = append(out, body.Velocity.Y, body.Spin.Z)
	}
	return out, err
}

// onTerrain returns one of each shape on the ground, and a box on another.
func onTerrain() worlds.Scene {
	s := worlds.Terrain(0)
	s.Shapes[0] = worlds.Grid(3, 8, func(x, _ float32) float32 { return x / 100 })
	for i, height := range []float32{0.5, 0.7, 0.3, 0.4, 0.9} {
		s.Objects = append(s.Objects, rigid.Object{Shape: []int32{1, 2, 3, 4, 3}[i], Pose: geom.At(0, height, []float32{-9, -6, 2, 7, 2}[i]), Mass: 1, Friction: 0.5})
	}
	return s
}

func sceneQueries(b *backend.Backend) (out []float32, err error) {
	s := onTerrain()
	for i := range 70 { // enough for two levels of the tree and of a prefix sum
		s.Objects = append(s.Objects, rigid.Object{Shape: 1, Pose: geom.At(float32(i/2)*3, 5+float32(i%2)*0.9, 0)})
	}
	var objects []collide.Object
	var rays []collide.Ray
	for i, o := range s.Objects {
		if objects = append(objects, collide.Object{Shape: o.Shape, Pose: o.Pose}); i < 6 {
			rays = append(rays, collide.Ray{Origin: o.Pose.Position.Add(geom.V(0.1, 2, 0.1)), Direction: geom.V(0, -1, 0), Length: 9})
		}
	}
	world, err := collide.NewSceneOn(b, s.BuildShapes(), collide.SceneOptions{})
	if err != nil {
		return nil, err
	}
	pairs, manifolds, hits := make([]collide.Pair, 50), make([]collide.Manifold, 50), make([]collide.Hit, len(rays))
	err = world.Update(objects)
	_, errPairs := world.Pairs(pairs)
	_, errManifolds := world.Manifolds(manifolds)
	err = errors.Join(err, errPairs, errManifolds, world.CastRays(hits, rays), world.Close())
	for i, m := range manifolds {
		out = append(out, float32(pairs[i].B), float32(m.B), m.Normal.Y, m.Points[0].Distance, hits[i%len(hits)].Distance)
	}
	return out, err
}

// smallWorld stops a body, which falls asleep, and then changes another.
func smallWorld(b *backend.Backend) (out []float32, err error) {
	s := onTerrain()
	s.Objects[4].Pose.Position.Y, s.Objects[5].Pose.Position.Z, s.Objects[5].Velocity.X = 5, 20, 1
	world, err := s.Open(b, rigid.WorldOptions{Options: rigid.Options{Gravity: geom.V(0, -0.02, 0), Iterations: 4}})
	if err != nil {
		return nil, err
	}
	hinge := rigid.Hinge{B: 4, FrameA: geom.At(0, 5, 7), FrameB: geom.At(0, 0, 0), Lower: -1, Upper: 1, MotorSpeed: 0.2, MaxTorque: 1}
	loop := []rigid.Joint{{Kind: rigid.Distance, A: 4, B: 5}, {Kind: rigid.Distance, A: 5, B: 4, AnchorB: geom.V(0, 1, 0)}}
	for i, j := range loop {
		loop[i].Length = s.Objects[j.A].Pose.Position.Sub(s.Objects[j.B].Pose.Apply(j.AnchorB)).Len()
	}
	err = errors.Join(world.SetJoints(loop, []rigid.Hinge{hinge}), world.Step(0.6), world.Set(1, s.Objects[1]), world.Step(0.1), world.Get(s.Objects, 0))
	awake, errAwake := world.Awake()
	for _, o := range s.Objects {
		out = append(out, o.Pose.Position.X, o.Pose.Position.Y, o.Pose.Rotation.Z)
	}
	return append(out, float32(awake)), errors.Join(err, errAwake, world.Close())
}
