package physics

import (
	"errors"
	"fmt"

	"github.com/throughput/throughput/bench/peer/native"
	"github.com/throughput/throughput/geom"
	"github.com/throughput/throughput/internal/measure/worlds"
	"github.com/throughput/throughput/rigid"
)

// A World is a scene in Jolt, under the Earth's gravity.
type World struct {
	Version func() string

	handle    uintptr
	open      func(bodies, threads int32) uintptr
	addShape  func(world uintptr, kind worlds.Kind, size *geom.Vec3, points []geom.Vec3, nPoints int32, triangles [][3]int32, nTriangles int32)
	add       func(world uintptr, objects []rigid.Object, n int32)
	step      func(world uintptr, dt float32) int32
	positions func(world uintptr, objects []rigid.Object)
	free      func(world uintptr)
}

// LoadWorld returns a world that has yet to be reset.
func LoadWorld() (*World, error) {
	so, err := native.Open("libpeer_joltworld.so")
	if err != nil {
		return nil, err
	}
	w := new(World)
	return w, errors.Join(native.Bind(so, &w.Version, "world_version"), native.Bind(so, &w.open, "world_new"),
		native.Bind(so, &w.addShape, "world_add_shape"), native.Bind(so, &w.add, "world_add"), native.Bind(so, &w.step, "world_step"),
		native.Bind(so, &w.positions, "world_positions"), native.Bind(so, &w.free, "world_free"))
}

// Reset starts a scene.
func (w *World) Reset(s worlds.Scene, threads int) error {
	err := w.Close()
	w.handle = w.open(int32(len(s.Objects)), int32(threads))
	for _, shape := range s.Shapes {
		w.addShape(w.handle, shape.Kind, &shape.Size, shape.Points, int32(len(shape.Points)), shape.Triangles, int32(len(shape.Triangles)))
	}
	w.add(w.handle, s.Objects, int32(len(s.Objects)))
	return err
}

// Step advances the world.
func (w *World) Step(dt float32) error {
	if full := w.step(w.handle, dt); full != 0 {
		return fmt.Errorf("the peer dropped contacts, with error %d", full)
	}
	return nil
}

// Positions sets the position of each object.
func (w *World) Positions(objects []rigid.Object) error {
	w.positions(w.handle, objects)
	return nil
}

// Close frees the scene.
func (w *World) Close() error {
	if w.handle != 0 {
		w.free(w.handle)
		w.handle = 0
	}
	return nil
}
