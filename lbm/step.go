package lbm

import (
	"math"

	"github.com/throughput/throughput/internal/kernel/lbm/d3q19"
)

// A step holds the numbers that change from one step to the next.
type step[T Float] struct {
	parameters [d3q19.StepParameters]T
	ramp       T    // the inlets' share of their full speed
	farField   [3]T // the velocity that the absorbing layer draws toward
}

// stepAfter returns the step that follows so many.
func (s *Simulation[T]) stepAfter(steps int64) step[T] {
	next := step[T]{ramp: 1}
	if steps < s.ramp {
		next.ramp = T(0.5 - 0.5*math.Cos(math.Pi*float64(steps+1)/float64(s.ramp)))
	}
	copy(next.parameters[:], s.parameters[:])
	next.parameters[d3q19.Unit], next.parameters[d3q19.NextUnit] = unitAfter[T](steps), unitAfter[T](steps+1)
	if s.layer.codes != nil {
		next.parameters[d3q19.Damping] = T(s.layer.damping)
		for axis, u := range s.layer.velocity {
			next.farField[axis] = next.ramp * T(u)
		}
		for i := range d3q19.Q {
			next.parameters[d3q19.FarField+i] = equilibrium(i, 0, next.farField)
		}
	}
	return next
}

// unitAfter returns the value that half storage has for 1 after so many steps. Full storage ignores it.
func unitAfter[T Float](steps int64) T { return T(d3q19.HalfUnit(steps)) }

func (s *step[T]) unit() T     { return s.parameters[d3q19.Unit] }
func (s *step[T]) nextUnit() T { return s.parameters[d3q19.NextUnit] }
