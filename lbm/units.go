package lbm

import (
	"cmp"
	"math"

	"github.com/throughput/throughput/internal/dev"
)

// A Flow describes a physical flow, in any consistent units such as SI, and how finely to simulate it.
type Flow struct {
	_ struct{}

	Length float64 // a typical size, such as a cylinder's diameter
	Speed  float64 // a typical speed, such as the inlet's

	// Give one of the two: the kinematic viscosity, or the Reynolds number Speed·Length/Viscosity.
	Viscosity, Reynolds float64

	Density      float64 // 0 means 1
	Cells        float64 // how many cells Length spans
	LatticeSpeed float64 // what Speed becomes; 0 means 0.05. Lower is more accurate, and takes more steps.
}

// Units relate a [Flow] to the lattice.
type Units struct {
	_ struct{}

	Tau          float64 // for [Config]
	LatticeSpeed float64 // the flow's typical speed in cells a step
	Reynolds     float64

	// The physical size of one lattice unit: multiply a result by it, and divide an input.
	// Length is a cell's width, and Time a step's duration.
	Length, Time, Velocity, Density, Pressure, Force float64
}

const defaultLatticeSpeed = 0.05

// NewUnits returns the lattice units in which a simulation has the flow's Reynolds number.
func NewUnits(f Flow) (Units, error) {
	const op = "lbm.NewUnits"
	if (f.Viscosity == 0) == (f.Reynolds == 0) {
		return Units{}, dev.Errorf(op, dev.ErrInvalid, "Viscosity is %v and Reynolds is %v; give exactly one", f.Viscosity, f.Reynolds)
	}
	u := Units{LatticeSpeed: cmp.Or(f.LatticeSpeed, defaultLatticeSpeed), Density: cmp.Or(f.Density, 1)}
	for _, given := range []struct {
		name  string
		value float64
	}{
		{"Length", f.Length}, {"Speed", f.Speed}, {"Viscosity", cmp.Or(f.Viscosity, 1)}, {"Reynolds", cmp.Or(f.Reynolds, 1)},
		{"Density", u.Density}, {"Cells", f.Cells}, {"LatticeSpeed", u.LatticeSpeed},
	} {
		if !(given.value > 0) || math.IsInf(given.value, 0) {
			return Units{}, dev.Errorf(op, dev.ErrInvalid, "%s is %v; it must be positive and finite", given.name, given.value)
		}
	}
	if u.LatticeSpeed > MaxSpeed {
		return Units{}, dev.Errorf(op, dev.ErrInvalid, "LatticeSpeed is %v; lower it to at most %v", u.LatticeSpeed, MaxSpeed)
	}

	u.Reynolds = cmp.Or(f.Reynolds, f.Speed*f.Length/f.Viscosity)
	u.Tau = 0.5 + 3*u.LatticeSpeed*f.Cells/u.Reynolds
	u.Length, u.Velocity = f.Length/f.Cells, f.Speed/u.LatticeSpeed
	u.Time = u.Length / u.Velocity
	u.Pressure = u.Density * u.Velocity * u.Velocity
	u.Force = u.Pressure * u.Length * u.Length
	if !(u.Tau > 0.5) {
		return Units{}, dev.Errorf(op, dev.ErrInvalid, "the Reynolds number is %v, at which Tau rounds to 0.5; lower it, or use more Cells", u.Reynolds)
	}
	for _, unit := range []float64{u.Tau, u.Length, u.Time, u.Velocity, u.Pressure, u.Force} {
		if !(unit > 0) || math.IsInf(unit, 0) {
			return Units{}, dev.Errorf(op, dev.ErrInvalid, "the lattice units pass the range of float64, with Tau %v, Length %v, Time %v and Force %v; "+
				"rescale the flow", u.Tau, u.Length, u.Time, u.Force)
		}
	}
	return u, nil
}
