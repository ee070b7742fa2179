package main

import (
	"errors"
	"math"

	"github.com/throughput/throughput/collide"
	"github.com/throughput/throughput/geom"
	"github.com/throughput/throughput/rigid"
)

// The shapes.
const (
	ground = iota
	box
	ball
	link
	paddle
	rock
)

const (
	courses = 7
	links   = 8
)

var pivot = geom.V(-2, 9.5, 0) // of the chain

// hills returns terrain that is flat around the origin.
func hills() collide.Shape {
	const side, cell = 41, 2
	var vertices []geom.Vec3
	var triangles [][3]int32
	for i := range int32(side * side) {
		x, z := cell*float64(i%side-side/2), cell*float64(i/side-side/2)
		rise := max(math.Hypot(x, z)-11, 0) / 6
		vertices = append(vertices, geom.V(float32(x), float32(rise*(1+math.Sin(x/4)*math.Cos(z/5)/2)), float32(z)))
		if i%side < side-1 && i/side < side-1 {
			triangles = append(triangles, [3]int32{i, i + side, i + 1}, [3]int32{i + 1, i + side, i + side + 1})
		}
	}
	return collide.Mesh(vertices, triangles)
}

// newWorld returns a pyramid, a ball on a chain that is about to swing into it, and a paddle that turns among rocks.
func newWorld() (*rigid.World, error) {
	world, err := rigid.NewWorld([]collide.Shape{
		ground: hills(),
		box:    collide.Box(geom.V(0.5, 0.5, 0.5)),
		ball:   collide.Sphere(0.9),
		link:   collide.Capsule(0.1, 0.3),
		paddle: collide.Box(geom.V(2, 0.3, 0.1)),
		rock:   collide.Hull([]geom.Vec3{{X: 0.5}, {X: -0.4, Y: 0.1}, {Y: 0.4}, {Y: -0.3, Z: 0.1}, {Z: 0.5}, {X: 0.1, Z: -0.4}, {X: 0.3, Y: 0.3, Z: 0.3}}),
	}, rigid.WorldOptions{Options: rigid.Options{Gravity: geom.V(0, -9.81, 0), AngularDamping: 0.1}})
	if err != nil {
		return nil, err
	}
	var objects []rigid.Object
	add := func(shape int32, pose geom.Pose, mass float32, group int32) int32 {
		objects = append(objects, rigid.Object{Shape: shape, Pose: pose, Mass: mass, Friction: 0.5, Restitution: 0.1, Group: group})
		return int32(len(objects) - 1)
	}
	floor := add(ground, geom.At(0, 0, 0), 0, 0)
	for course := range courses {
		for i := range courses - course {
			add(box, geom.At(1.15*(float32(i)-float32(courses-course-1)/2), 0.5+float32(course), 0), 1, 0)
		}
	}

	// The chain starts level. Its parts are in one group, so that they do not collide at their joints.
	var joints []rigid.Joint
	chain, last, end := geom.Pose{Position: pivot, Rotation: geom.AxisAngle(geom.V(0, 0, 1), -math.Pi/2)}, floor, pivot
	for i := range links {
		next := add(link, chain.Mul(geom.At(0, -0.4-0.8*float32(i), 0)), 1, 1)
		joints = append(joints, rigid.Joint{A: last, B: next, AnchorA: end, AnchorB: geom.V(0, 0.4, 0)})
		last, end = next, geom.V(0, -0.4, 0)
	}
	weight := add(ball, chain.Mul(geom.At(0, -0.9-0.8*links, 0)), 40, 1)
	joints = append(joints, rigid.Joint{A: last, B: weight, AnchorA: end, AnchorB: geom.V(0, 0.9, 0)})

	hub, upright := geom.At(-4, 0.35, 5), geom.Pose{Rotation: geom.AxisAngle(geom.V(1, 0, 0), -math.Pi/2)}
	motor := rigid.Hinge{A: floor, B: add(paddle, hub, 5, 0), FrameA: hub.Mul(upright), FrameB: upright, MotorSpeed: 2, MaxTorque: 200}
	for i := range 12 {
		add(rock, geom.At(-5.2+0.8*float32(i%4), 1.5+1.1*float32(i), 4.4+0.6*float32(i%3)), 1, 0)
	}
	if err := errors.Join(world.Add(objects...), world.SetJoints(joints, []rigid.Hinge{motor})); err != nil {
		return nil, errors.Join(err, world.Close())
	}
	return world, nil
}
