package lbm

import (
	"math"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/parallel"
)

// SetState puts the fluid in equilibrium at the given density and velocity, and counts steps from 0 again.
// A nil density is 1 everywhere, and a nil velocity is rest. Values at cells that hold no fluid are ignored.
func (s *Simulation[T]) SetState(density, velocity []T) error {
	const op = "lbm.SetState"
	if err := s.check(op, false); err != nil {
		return err
	}
	state := func(cell int) (rho T, u [3]T) {
		rho = 1
		if density != nil {
			rho = density[cell]
		}
		if velocity != nil {
			u = [3]T(velocity[3*cell:])
		}
		return rho, u
	}
	if err := s.checkState(op, density, velocity, state); err != nil {
		return err
	}

	force := s.parameters.force()
	s.steps = 0
	s.broken = s.inBatches(func(cells []uint32, f []populations[T]) error {
		for n, cell := range cells {
			rho, u := state(int(cell))
			for axis := range u {
				u[axis] -= force[axis] / (2 * rho) // which reading the velocity adds back
			}
			for i := range f[n] {
				f[n][i] = equilibrium(i, rho-1, u)
			}
		}
		return s.put(op, cells, f)
	})
	return s.broken
}

func (s *Simulation[T]) checkState(op string, density, velocity []T, state func(cell int) (T, [3]T)) error {
	if density != nil && len(density) != s.cells() {
		return s.lengthError(op, "density", len(density), 1)
	}
	if velocity != nil && int64(len(velocity)) != 3*int64(s.cells()) {
		return s.lengthError(op, "velocity", len(velocity), 3)
	}
	const slack = 1 + 1e-6 // MaxSpeed itself may round up in float32
	for cell, kind := range s.kinds {
		switch rho, u := state(cell); {
		case kind != Fluid:
		case !(rho-1 > -1 && rho <= maxParameter):
			return dev.Errorf(op, dev.ErrInvalid, "density is %v at %v; it must be positive, and should be near 1",
				rho, s.position(cell))
		case !(math.Sqrt(float64(dot(u, u))) <= MaxSpeed*slack):
			return dev.Errorf(op, dev.ErrInvalid, "velocity is %v at %v; %s", u, s.position(cell), speedAdvice)
		}
	}
	return nil
}

func (s *Simulation[T]) lengthError(op, name string, length, perCell int) error {
	return dev.Errorf(op, dev.ErrInvalid, "%s has %d elements; make it %d long, %d for each cell",
		name, length, int64(perCell)*int64(s.cells()), perCell)
}

// Density stores each cell's density in dst. It is 1 where there is no fluid.
func (s *Simulation[T]) Density(dst []T) error { return s.DensityBuffer(backend.Wrap(dst)) }

// DensityBuffer is [Simulation.Density] into a buffer.
func (s *Simulation[T]) DensityBuffer(dst backend.Buffer[T]) error {
	return s.readWhole("lbm.Density", densityField, dev.Span[T](dst))
}

// Velocity stores the x, y and z of each cell's velocity in dst. It is 0 where there is no fluid.
func (s *Simulation[T]) Velocity(dst []T) error { return s.VelocityBuffer(backend.Wrap(dst)) }

// VelocityBuffer is [Simulation.Velocity] into a buffer.
func (s *Simulation[T]) VelocityBuffer(dst backend.Buffer[T]) error {
	return s.readWhole("lbm.Velocity", velocityField, dev.Span[T](dst))
}

// A field is known by its number of values for each cell.
type field int

const (
	densityField  field = 1
	velocityField field = 3
)

func (s *Simulation[T]) readWhole(op string, f field, dst dev.Span[T]) error {
	if err := s.check(op, true); err != nil {
		return err
	}
	if dst.Valid() && int64(dst.Len()) != int64(f)*int64(s.cells()) {
		return s.lengthError(op, "dst", dst.Len(), int(f))
	}
	return s.read(op, f, dst, 0)
}

// read fills dst with the field, from the cell first on.
func (s *Simulation[T]) read(op string, f field, dst dev.Span[T], first int) (err error) {
	call := dev.Begin(s.handle, op)
	defer call.Recover(&err)
	out := dev.Out(&call, "dst", dst)
	switch cells := dst.Len() / int(f); {
	case !call.OK():
	case dev.OpenCL && call.Kind == dev.Device:
		s.readOpenCL(&call, f, out, first)
	default:
		parallel.For(call.CPU.Workers, mem.CeilDiv(cells, taskCells), readJob[T]{s, call.Kind, f, out.Host, first})
	}
	return call.End()
}

type readJob[T Float] struct {
	s     *Simulation[T]
	kind  dev.Kind
	field field
	dst   []T
	first int
}

func (j readJob[T]) Run(_, task int) {
	var f populations[T]
	force := j.s.parameters.force()
	start := task * taskCells
	for n := range min(taskCells, len(j.dst)/int(j.field)-start) {
		n += start
		var excess T
		var u [3]T
		if j.s.kinds[j.first+n] == Fluid {
			j.s.getHost(j.kind, &f, j.first+n)
			excess, u = f.moments(force)
		}
		if j.field == densityField {
			j.dst[n] = 1 + excess
		} else {
			*(*[3]T)(j.dst[3*n:]) = u
		}
	}
}
