package main

import (
	"slices"
	"testing"

	"github.com/throughput/throughput/geom"
	"github.com/throughput/throughput/internal/testkit"
)

func TestPyramidStandsAndFalls(t *testing.T) {
	const second = framesPerSecond * stepsPerFrame
	w, err := newWorld()
	testkit.Check(t, err)
	defer w.close()
	top := len(w.bodies) - 1

	testkit.Check(t, w.advance(testkit.Size(10*second, second/4)))
	if at := w.bodies[top].Pose.Position; !(at.Sub(geom.V(0, courses-0.5, 0)).Len() < 0.05) {
		t.Fatalf("left alone, the top box moved to %v", at)
	}
	if testing.Short() {
		return
	}
	w.throwBall()
	testkit.Check(t, w.advance(3*second))
	if at := w.bodies[top].Pose.Position; at.Y > courses/2 || at.Y < 0.45 {
		t.Errorf("after the hit, the top box is at %v", at)
	}
	if !slices.ContainsFunc(w.draw().Pix, func(p uint8) bool { return p/shades == boxMaterial }) {
		t.Error("the picture shows no box")
	}
}
