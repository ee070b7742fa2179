package rigid_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/collide"
	"github.com/throughput/throughput/geom"
	"github.com/throughput/throughput/internal/measure/worlds"
	"github.com/throughput/throughput/internal/testkit"
	"github.com/throughput/throughput/rigid"
)

var (
	restless   = rigid.WorldOptions{Options: earth, NoSleep: true}
	weightless = rigid.WorldOptions{NoSleep: true}
)

// A trial is a world under test.
type trial struct {
	*rigid.World
	t *testing.T
}

func open(t *testing.T, b *backend.Backend, s worlds.Scene, o rigid.WorldOptions) trial {
	w, err := s.Open(b, o)
	testkit.Check(t, err)
	t.Cleanup(func() { testkit.Check(t, w.Close()) })
	return trial{w, t}
}

// after takes some steps, and returns the objects.
func (w trial) after(steps int) []rigid.Object {
	for range steps {
		testkit.Check(w.t, w.Step(dt))
	}
	objects := make([]rigid.Object, w.Len())
	testkit.Check(w.t, w.Get(objects, 0))
	return objects
}

func (w trial) wantAwake(when string, want int) {
	w.t.Helper()
	if got, err := w.Awake(); got != want || err != nil {
		w.t.Fatalf("%s %d objects are awake, want %d; error %v", when, got, want, err)
	}
}

// eachKind runs a test on one backend of each kind, for the scenes that are too long to run on all.
func eachKind(t *testing.T, f func(t *testing.T, b *backend.Backend)) {
	t.Run("naive", func(t *testing.T) { f(t, backend.Naive()) })
	t.Run("cpu", func(t *testing.T) { f(t, testkit.CPU(t, backend.Best, 1)) })
	t.Run("opencl", func(t *testing.T) {
		if b := testkit.OpenCL(t); !testkit.Simulated(b) {
			f(t, b)
		}
	})
}

// rounds is testkit.Size for a long run of eachKind. The naive backend has the CPU's arithmetic and is several times
// slower, so it takes a fifth of the run.
func rounds(b *backend.Backend, full, short int) int {
	if b == backend.Naive() {
		full = max(full/5, short)
	}
	return testkit.Size(full, short)
}

func TestSleepAndWaking(t *testing.T) {
	eachKind(t, func(t *testing.T, b *backend.Backend) {
		s := worlds.Floor(20)
		for i := range 6 {
			s.AddCube(1, float32(i/3*5), 0.5+float32(i%3), 0)
		}
		w := open(t, b, s, rigid.WorldOptions{Options: earth})
		asleep := w.after(50)
		w.wantAwake("at rest,", 0)
		if !slices.Equal(w.after(2), asleep) {
			t.Error("objects moved in their sleep")
		}

		testkit.Check(t, w.Add(rigid.Object{Shape: 1, Pose: geom.At(0, 3.55, 0), Mass: 1, Friction: 0.6}))
		w.after(8)
		w.wantAwake("once a box has landed on one stack,", 4)
		w.after(60)
		w.wantAwake("later,", 0)

		testkit.Check(t, w.Set(4, rigid.Object{Shape: rigid.NoShape}))
		w.after(1)
		w.wantAwake("without the foot of the other stack,", 2)
		near(t, "its top", w.after(110)[6].Pose.Position, geom.V(5, 1.5, 0), 0.05)
		w.wantAwake("once that has fallen,", 0)

		testkit.Check(t, w.Add(rigid.Object{Shape: 1, Pose: geom.At(3.9, 0.6, 0), Velocity: geom.V(1, 0, 0)}))
		near(t, "a box that a static one has pushed", w.after(30)[5].Pose.Position, geom.V(5.4, 0.5, 0), 0.03)
	})
}

// The plank has more contacts than there are colours.
func TestManyBoxesOnOneBody(t *testing.T) {
	realBackends(t, func(t *testing.T, b *backend.Backend) {
		s := worlds.Floor(20)
		s.Shapes = append(s.Shapes, worlds.Shape{Kind: worlds.Box, Size: geom.V(8, 0.5, 8)})
		s.Objects = append(s.Objects, rigid.Object{Shape: 2, Pose: geom.At(0, 0.5, 0), Mass: 100, Friction: 0.6})
		for i := range 81 {
			s.AddCube(1, 1.5*float32(i%9-4), 1.5, 1.5*float32(i/9-4))
		}
		if drift := s.Drift(open(t, b, s, restless).after(testkit.Size(30, 8))); !(drift < 0.005) {
			t.Errorf("the drift is %v", drift)
		}
	})
}

func TestGroupsAndRays(t *testing.T) {
	realBackends(t, func(t *testing.T, b *backend.Backend) {
		s := worlds.Floor(20)
		s.AddCube(1, 0, 0.5, 0)
		s.AddCube(1, 0.2, 0.6, 0)
		s.Objects[1].Group, s.Objects[2].Group = 7, 7
		w, hits, manifolds := open(t, b, s, restless), make([]collide.Hit, 1), make([]collide.Manifold, 3)
		for _, want := range []float32{3.9, 4} {
			testkit.Check(t, w.CastRays(hits, []collide.Ray{{Origin: geom.V(0.6, 5, 0), Direction: up.Neg(), Length: 9}}))
			near(t, "the ray's hit", hits[0].Normal.Scale(hits[0].Distance), up.Scale(want), 0.01)
			near(t, "a box within another of its group", w.after(20)[2].Pose.Position, geom.V(0.2, 0.5, 0), 0.01)
		}
		if n, err := w.Manifolds(manifolds); n != 2 || err != nil || manifolds[1].A != 0 || manifolds[1].Count != 4 {
			t.Errorf("got %d manifolds, %+v, and error %v", n, manifolds, err)
		}
		testkit.Check(t, w.Set(1, rigid.Object{Shape: rigid.NoShape}))
		if n, err := w.Manifolds(manifolds); n != 1 || err != nil || manifolds[0].B != 2 {
			t.Errorf("after a removal got %d manifolds, %+v, and error %v", n, manifolds, err)
		}
	})
}

func TestWorldRefusesBadInput(t *testing.T) {
	nan := float32(math.NaN())
	testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
		s := worlds.Pyramid(2)
		s.Shapes = append(s.Shapes, worlds.Grid(1, 1, worlds.Height))
		w, twin, good := open(t, b, s, restless), open(t, b, s, restless), s.Objects[1]
		w.after(1)
		for phrase, spoil := range map[string]func(o *rigid.Object){
			"the index of a shape": func(o *rigid.Object) { o.Shape = 3 },
			"the index":            func(o *rigid.Object) { o.Shape = -2 },
			"a position":           func(o *rigid.Object) { o.Pose.Position.Y = nan },
			"a position within":    func(o *rigid.Object) { o.Pose.Rotation = geom.Quat{} },
			"a velocity":           func(o *rigid.Object) { o.Spin.X = nan },
			"a mass of 0, or":      func(o *rigid.Object) { o.Mass = -1 },
			"a mass of 0, as":      func(o *rigid.Object) { o.Shape = 2 },
			"a mass of 0, as its":  func(o *rigid.Object) { o.Shape = rigid.NoShape },
			"a friction":           func(o *rigid.Object) { o.Restitution = 2 },
			"a group":              func(o *rigid.Object) { o.Group = -1 },
		} {
			bad := good
			spoil(&bad)
			testkit.Invalid(t, w.Set(3, good, bad), "object 4 needs "+phrase)
		}
		testkit.Invalid(t, w.Set(5, good), "start at 5")
		testkit.Invalid(t, w.Set(-1, good), "start at -1")
		testkit.Invalid(t, w.Get(make([]rigid.Object, 2), 3), "2 objects from index 3")
		testkit.Invalid(t, w.Add(rigid.Object{}), "World.Add", "object 4")
		for _, step := range []float32{nan, 0, 1e-30, 1e30} {
			testkit.Invalid(t, w.Step(step), "dt")
		}
		testkit.Invalid(t, w.SetJoints([]rigid.Joint{{B: 1}, {B: 4}}, nil), "joint 1 needs the indices")
		testkit.Invalid(t, w.SetJoints(nil, []rigid.Hinge{{B: 1}}), "hinge 0 needs frames")
		testkit.Invalid(t, w.SetJoints(nil, []rigid.Hinge{{B: 1, FrameA: good.Pose, FrameB: good.Pose, Lower: 1}}), "hinge 0 needs limits")
		testkit.Invalid(t, w.SetJoints(nil, []rigid.Hinge{{B: 1, FrameA: good.Pose, FrameB: good.Pose, MaxTorque: nan}}), "hinge 0 needs a finite motor")
		if !slices.Equal(w.after(1), twin.after(2)) {
			t.Error("the refused calls changed the world")
		}
		_, err := rigid.NewWorldOn(b, []collide.Shape{collide.Sphere(1), collide.Hull([]geom.Vec3{{}, up})}, restless)
		testkit.Invalid(t, err, "shape 1", "without a volume")
		_, err = rigid.NewWorldOn(b, nil, rigid.WorldOptions{SleepSpeed: -1})
		testkit.Invalid(t, err, "SleepSpeed")
		open(t, b, worlds.Scene{}, restless).after(1)
		testkit.Check(t, w.Close())
		for _, closed := range []*rigid.World{w.World, nil, {}} {
			if err := closed.Add(good); !errors.Is(err, backend.ErrClosed) {
				t.Errorf("got %v, want ErrClosed", err)
			}
		}
	})
}

func TestTooManyPairsLeaveTheWorldUsable(t *testing.T) {
	if testing.Short() {
		t.Skip("it finds 2²⁶ pairs")
	}
	s := worlds.Pyramid(3)
	w, heap := open(t, testkit.CPU(t, backend.Best, 2), s, restless), slices.Repeat(s.Objects[1:2], 1<<16+1<<10)
	for i := 1 << 10; i < len(heap); i++ { // these are static, so each pair is found from one side only
		heap[i].Mass = 0
	}
	before := w.after(5)
	testkit.Check(t, w.Add(heap...))
	testkit.Invalid(t, w.Step(dt), "pairs of objects overlap")
	if !slices.Equal(w.after(0)[:len(before)], before) {
		t.Error("the refused step moved the objects")
	}
	for i := range heap {
		heap[i] = rigid.Object{Shape: rigid.NoShape, Pose: geom.At(0, 0, 0)}
	}
	testkit.Check(t, w.Set(len(before), heap...))
	if drift := s.Drift(w.after(20)[:len(before)]); !(drift < 0.005) {
		t.Errorf("afterwards the drift is %v", drift)
	}
}

// Objects that are added as the world runs make every array grow.
func TestGrowingKeepsTheState(t *testing.T) {
	eachKind(t, func(t *testing.T, b *backend.Backend) {
		s := worlds.Floor(50)
		w := open(t, b, s, rigid.WorldOptions{Options: earth})
		for i := range testkit.Size(80, 12) {
			s.AddCube(1, 2*float32(i/2)-40, 0.5+float32(i%2), 0)
			testkit.Check(t, w.SetBuffer(w.Len(), testkit.Upload(t, b, s.Objects[i+1:])))
			if drift := s.Drift(w.after(1)); !(drift < 0.005) {
				t.Fatalf("with %d cubes the drift is %v", i+1, drift)
			}
		}
	})
}

func TestWorldPromises(t *testing.T) {
	s := worlds.Terrain(testkit.Size(600, 300))
	var joints []rigid.Joint
	for i := int32(1); int(i) < len(s.Objects); i++ {
		if (i-1)%5 > 2 {
			joints = append(joints, rigid.Joint{Kind: rigid.Distance, A: i - 1, B: i, Length: 0.8})
		}
		at := &s.Objects[i].Pose.Position
		at.Y = worlds.Height(at.X, at.Z) + 0.4 + 0.8*float32((i-1)%5)
	}
	testkit.SameBits(t, func(b *backend.Backend) ([]rigid.Object, error) {
		w := open(t, b, s, rigid.WorldOptions{Options: earth})
		err := w.SetJoints(joints, nil)
		return w.after(testkit.Size(16, 2)), err
	})
	piles, opened := worlds.Piles(300), map[*backend.Backend]trial{}
	call := func(b *backend.Backend) error {
		if opened[b].World == nil {
			opened[b] = open(t, b, piles, rigid.WorldOptions{Options: rigid.Options{Gravity: earth.Gravity, Iterations: 2}})
			testkit.Check(t, opened[b].SetJoints([]rigid.Joint{{Kind: rigid.Distance, A: 1, B: 2, Length: 1.25}}, nil))
		}
		return errors.Join(opened[b].Set(3, piles.Objects[3:4]...), opened[b].Step(dt))
	}
	testkit.NoAllocs(t, call)
	testkit.NoGoroutines(t, call)
	testkit.Profiled(t, call)
}

func ExampleWorld() {
	shapes := []collide.Shape{collide.Box(geom.V(10, 1, 10)), collide.Sphere(0.5)}
	world, err := rigid.NewWorld(shapes, rigid.WorldOptions{Options: rigid.Options{Gravity: geom.V(0, -9.81, 0)}})
	if err != nil {
		panic(err)
	}
	defer world.Close()
	objects := []rigid.Object{{Shape: 0, Pose: geom.At(0, -1, 0)}, {Shape: 1, Pose: geom.At(0, 2, 0), Mass: 3}}
	err = world.Add(objects...)
	for i := 0; i < 60 && err == nil; i++ {
		err = world.Step(1.0 / 60)
	}
	if err == nil {
		err = world.Get(objects, 0)
	}
	if err != nil {
		panic(err)
	}
	fmt.Printf("the ball rests at a height of %.1f\n", objects[1].Pose.Position.Y)
	// Output: the ball rests at a height of 0.5
}

// A box falls asleep on a shelf, and wakes when that is removed.
func ExampleWorld_Set() {
	options := rigid.WorldOptions{Options: rigid.Options{Gravity: geom.V(0, -9.81, 0), LinearDamping: 0.1}, Margin: 0.03, SleepSpeed: 0.02}
	world, err := rigid.NewWorld([]collide.Shape{collide.Box(geom.V(1, 1, 1))}, options)
	if err != nil {
		panic(err)
	}
	defer world.Close()
	run := func(err error) {
		for range 60 {
			err = errors.Join(err, world.Step(1.0/60))
		}
		awake, errAwake := world.Awake()
		touching, errTouching := world.Manifolds(nil)
		if err := errors.Join(err, errAwake, errTouching); err != nil {
			panic(err)
		}
		fmt.Println(awake, "awake and", touching, "touching")
	}
	run(world.Add(rigid.Object{Pose: geom.At(0, 0, 0)}, rigid.Object{Pose: geom.At(0, 2, 0), Mass: 1}))
	run(world.Set(0, rigid.Object{Shape: rigid.NoShape}))
	// Output:
	// 0 awake and 1 touching
	// 1 awake and 0 touching
}

// An object drifts too slowly to stay awake by default. It goes in and out of the world in a buffer.
func ExampleNewWorldOn() {
	be := backend.Default()
	world, err := rigid.NewWorldOn(be, []collide.Shape{collide.Sphere(0.5)}, rigid.WorldOptions{NoSleep: true})
	if err != nil {
		panic(err)
	}
	defer world.Close()
	objects := []rigid.Object{{Pose: geom.At(0, 0, 0), Velocity: geom.V(0.01, 0, 0), Mass: 1}}
	buffer, err := backend.Upload(be, objects)
	if err != nil {
		panic(err)
	}
	defer buffer.Close()
	err = world.SetBuffer(0, buffer)
	for i := 0; i < 120 && err == nil; i++ {
		err = world.Step(1.0 / 60)
	}
	if err := errors.Join(err, world.GetBuffer(buffer, 0), buffer.CopyTo(objects)); err != nil {
		panic(err)
	}
	fmt.Printf("it has drifted %.2f\n", objects[0].Pose.Position.X)
	// Output: it has drifted 0.02
}
