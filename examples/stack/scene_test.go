package main

import (
	"slices"
	"testing"

	"github.com/throughput/throughput/geom"
	"github.com/throughput/throughput/internal/testkit"
	"github.com/throughput/throughput/rigid"
)

func TestPyramidStandsAndFalls(t *testing.T) {
	const second, top = framesPerSecond * stepsPerFrame, courses * (courses + 1) / 2
	world, err := newWorld()
	testkit.Check(t, err)
	defer world.Close()
	topAfter := func(steps int) geom.Vec3 {
		objects := make([]rigid.Object, 1)
		testkit.Check(t, advance(world, steps))
		testkit.Check(t, world.Get(objects, top))
		return objects[0].Pose.Position
	}
	if at := topAfter(second / 2); !(at.Sub(geom.V(0, courses-0.5, 0)).Len() < 0.01) {
		t.Fatalf("before the ball arrives, the top box moved to %v", at)
	}
	if testing.Short() {
		return
	}
	if at := topAfter(5 * second); at.Y > courses/2 || at.Y < 0.45 {
		t.Errorf("after the hit, the top box is at %v", at)
	}
	picture, err := draw(world)
	testkit.Check(t, err)
	for shape := range uint8(sky) {
		if !slices.ContainsFunc(picture.Pix, func(p uint8) bool { return p/shades == shape }) {
			t.Errorf("the picture does not show shape %d", shape)
		}
	}
}
