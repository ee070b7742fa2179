package lbm

import (
	"cmp"
	"math"

	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/kernel/lbm/d3q19"
)

// Float is the set of types that a simulation can compute in.
type Float interface{ ~float32 | ~float64 }

// MaxSpeed is the highest speed that may be imposed, in cells a step: about half the speed of sound.
const MaxSpeed = 0.3

// A Cell says what one place in the grid holds.
type Cell uint8

// The kinds of cell. Their numbers appear in VTK files.
const (
	Fluid      Cell = iota
	Solid           // a wall at rest
	MovingWall      // a wall whose surface slides at Config.WallVelocity
	Inlet           // fluid enters from it at Config.InletVelocity
	Outlet          // fluid leaves into it, at density 1
	Slip            // a wall without friction, where it is flat and lies along the grid's axes
)

// A Collision is a way for populations to relax toward equilibrium.
type Collision int

const (
	// BGK relaxes at one rate. Where its walls lie depends a little on the viscosity.
	BGK Collision = iota

	// TRT relaxes the odd part at a second rate, which Config.Magic sets, and costs no more.
	TRT
)

// A Profile gives a boundary's velocity at a point on its surface. The centre of cell (x, y, z) is at just
// those coordinates, so the point is half a cell off along one or two axes. It is called only during [New].
type Profile func(x, y, z float64) [3]float64

// Config describes a simulation. The sizes and Tau are required.
type Config struct {
	_ struct{}

	NX, NY, NZ int

	// Tau is the relaxation time: three times the kinematic viscosity, plus ½.
	Tau float64

	Collision Collision

	// Magic is TRT's product (τ⁺-½)(τ⁻-½). Zero means 3/16, which puts straight walls exactly half-way.
	Magic float64

	// Smagorinsky is the constant of the large-eddy model, usually 0.1 to 0.2. Zero turns the model off.
	Smagorinsky float64

	// Force acts on each fluid cell, by the method of Guo, Zheng and Shi (2002).
	Force [3]float64

	// Cells holds the kind of each cell. Nil means all fluid. New copies it.
	Cells []Cell

	// The profiles are required if there are MovingWall or Inlet cells.
	WallVelocity, InletVelocity Profile

	// WallDistance, if set, puts the surface of Solid cells where it really is, by interpolated bounce-back. It returns
	// the share, from 0 to 1, of the step from the fluid cell (x, y, z) to a Solid neighbour that lies in the fluid.
	// [Body.Distance] does so for a mesh. It is called only during [New].
	WallDistance func(x, y, z int, step [3]int) float64

	// InletRamp is the number of steps in which the inlets speed up smoothly from rest, counted as [Simulation.Steps]
	// does. With an OutletLayer, four times the length of the channel is enough.
	InletRamp int

	// OutletLayer is the thickness in cells, usually 16 to 32, of a layer before the outlet that absorbs sound and
	// eddies. The flow in it is drawn toward a uniform stream that carries what the inlets supply, and is not physical.
	// All outlets must face the same way along one axis.
	OutletLayer int

	// HalfStorage keeps the populations in 16 bits, which halves the memory of float32 and its traffic. The arithmetic
	// stays in T. Each step rounds the flow to three or four digits, without bias, which adds noise of about 0.1%.
	HalfStorage bool

	// Progress, if set, is called on Run's goroutine some tens of times a second (on a large grid, about once), and
	// after the last step, with that call's steps done and asked for. It may read the simulation.
	Progress func(done, total int64)
}

// Index returns the place of the cell at (x, y, z) in Cells and in a density field.
func (c Config) Index(x, y, z int) int { return x + c.NX*(y+c.NY*z) }

const defaultMagic = 3.0 / 16

// check returns the number of cells.
func (c *Config) check(call *dev.Call) int {
	size := [3]int{c.NX, c.NY, c.NZ}
	switch cells := float64(c.NX) * float64(c.NY) * float64(c.NZ); {
	case min(c.NX, c.NY, c.NZ) < 1:
		call.Invalid("NX, NY and NZ are %v; each must be at least 1, and a 2-D flow has NZ = 1", size)
	case cells > math.MaxInt32:
		call.Failf(dev.ErrOutOfMemory, "the grid %v has %.3g cells, and the limit is 2³¹-1; use a coarser grid", size, cells)
	case c.Cells != nil && len(c.Cells) != int(cells):
		call.Invalid("Cells has %d elements; make it NX·NY·NZ = %d long, or nil for no boundaries", len(c.Cells), int(cells))
	case c.Collision != BGK && c.Collision != TRT:
		call.Invalid("Collision is %d; use BGK or TRT", c.Collision)
	case !within(c.Magic, 0, maxParameter):
		call.Invalid("Magic is %v; use a positive number such as 0.25, or 0 for the default", c.Magic)
	case c.Magic != 0 && c.Collision != TRT:
		call.Invalid("Magic is %v, which only TRT uses; set Collision to TRT", c.Magic)
	case !within(c.Smagorinsky, 0, 1):
		call.Invalid("Smagorinsky is %v; use 0 to 1, and usually 0.1 to 0.2", c.Smagorinsky)
	case !(norm(c.Force) <= MaxSpeed):
		call.Invalid("Force is %v, which passes the speed limit of %v in one step; give it in lattice units", c.Force, MaxSpeed)
	case c.InletRamp < 0:
		call.Invalid("InletRamp is %d; give a number of steps, or 0 for none", c.InletRamp)
	case c.OutletLayer < 0:
		call.Invalid("OutletLayer is %d; give a number of cells, or 0 for none", c.OutletLayer)
	default:
		return int(cells)
	}
	return 0
}

// maxParameter keeps every product of parameters finite in float32.
const maxParameter = 1e6

func within(x, lo, hi float64) bool { return lo <= x && x <= hi }

func norm(v [3]float64) float64 { return math.Sqrt(v[0]*v[0] + v[1]*v[1] + v[2]*v[2]) }

// parameters are the numbers of a collision, at the indices that package d3q19 names.
type parameters[T Float] [d3q19.Parameters]T

func newParameters[T Float](call *dev.Call, c *Config) parameters[T] {
	if !(T(c.Tau) > 0.5 && c.Tau <= maxParameter) {
		call.Invalid("Tau is %v; it must be above 0.5 in %T and at most %g, as the viscosity is (Tau - 0.5)/3: "+
			"for a high Reynolds number use more cells", c.Tau, T(0), maxParameter)
	}
	p := parameters[T]{
		d3q19.Tau:      T(c.Tau),
		d3q19.OddShare: 1,
		d3q19.Eddy:     T(18 * math.Sqrt2 * c.Smagorinsky * c.Smagorinsky),
		d3q19.ForceX:   T(c.Force[0]),
		d3q19.ForceY:   T(c.Force[1]),
		d3q19.ForceZ:   T(c.Force[2]),
	}
	if c.Collision == TRT {
		p[d3q19.OddShare], p[d3q19.Magic] = 0, T(cmp.Or(c.Magic, defaultMagic))
	}
	return p
}

func (p *parameters[T]) force() [3]T { return [3]T(p[d3q19.ForceX:]) }
