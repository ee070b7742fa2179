package impulse

import (
	"testing"

	"github.com/throughput/throughput/geom"
)

// Inexact division once left a point with an impulse just below zero, and the next line search then ran backward without end.
func TestPressAfterANegativeImpulse(t *testing.T) {
	p := Patch{Normal: geom.V(0, 1, 0)}
	p.Stops[0].Row = Row{Mass: 1, Impulse: -1e-20}
	a, b := Motion{}, Motion{InverseMass: 1}
	p.press(&a, &b, &[4]float32{-1})
	if impulse := p.Stops[0].Row.Impulse; !(impulse >= -1e-20 && b.Linear.Len() <= 1e-20) {
		t.Errorf("a point that is leaving gets an impulse of %v, and its body a velocity of %v", impulse, b.Linear)
	}
}
