package lbm

import (
	"math"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/kernel/lbm/d3q19"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/parallel"
	"github.com/throughput/throughput/internal/scratch"
)

// SetState puts the fluid in equilibrium at the given density and velocity, and counts steps from 0 again.
// A nil density is 1 everywhere, and a nil velocity is rest. Values at cells that hold no fluid are ignored.
func (s *Simulation[T]) SetState(density, velocity []T) error {
	if err := s.checkState(density, velocity); err != nil {
		return err
	}
	return s.setState(density, velocity)
}

const setStateOp = "lbm.SetState"

// stateAt returns an element of SetState's arguments.
func stateAt[T Float](density, velocity []T, n int) (rho T, u [3]T) {
	rho = 1
	if density != nil {
		rho = density[n]
	}
	if velocity != nil {
		u = [3]T(velocity[3*n:])
	}
	return rho, u
}

func (s *Simulation[T]) setState(density, velocity []T) error {
	if err := s.average.close(); err != nil {
		return err
	}

	force := s.parameters.force()
	s.steps = 0
	s.broken = s.inBatches(func(cells []uint32, f []populations[T]) error {
		for n, cell := range cells {
			rho, u := stateAt(density, velocity, int(cell)-s.firstOwnCell())
			for axis := range u {
				u[axis] -= force[axis] / (2 * rho) // which reading the velocity adds back
			}
			for i := range f[n] {
				f[n][i] = equilibrium(i, rho-1, u)
			}
		}
		return s.put(setStateOp, cells, f)
	})
	return s.broken
}

// maxHalfDensity keeps every population within d3q19.HalfLimit.
const maxHalfDensity = 6

func (s *Simulation[T]) checkState(density, velocity []T) error {
	const op = setStateOp
	if err := s.check(op, false); err != nil {
		return err
	}
	if density != nil && len(density) != s.ownCells() {
		return s.lengthError(op, "density", len(density), 1)
	}
	if velocity != nil && int64(len(velocity)) != 3*int64(s.ownCells()) {
		return s.lengthError(op, "velocity", len(velocity), 3)
	}
	const slack = 1 + 1e-6 // MaxSpeed itself may round up in float32
	place := func(n int) [3]int { return s.global(s.position(s.firstOwnCell() + n)) }
	for n, kind := range s.ownKinds() {
		switch rho, u := stateAt(density, velocity, n); {
		case kind != Fluid:
		case !(rho-1 > -1 && rho <= maxParameter):
			return dev.Errorf(op, dev.ErrInvalid, "density is %v at %v; it must be positive, and should be near 1",
				rho, place(n))
		case s.half && rho > maxHalfDensity:
			return dev.Errorf(op, dev.ErrInvalid, "density is %v at %v; HalfStorage holds at most %v", rho, place(n), maxHalfDensity)
		case !(math.Sqrt(float64(dot(u, u))) <= MaxSpeed*slack):
			return dev.Errorf(op, dev.ErrInvalid, "velocity is %v at %v; %s", u, place(n), speedAdvice)
		}
	}
	return nil
}

func (s *Simulation[T]) lengthError(op, name string, length, perCell int) error {
	return dev.Errorf(op, dev.ErrInvalid, "%s has %d elements; make it %d long, %d for each cell",
		name, length, int64(perCell)*int64(s.ownCells()), perCell)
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

// A field is a quantity that every cell has, now or on average.
type field struct {
	components int // 1 for the density, and 3 for the velocity
	mean       bool
}

var (
	densityField      = field{components: 1}
	velocityField     = field{components: 3}
	meanDensityField  = field{components: 1, mean: true}
	meanVelocityField = field{components: 3, mean: true}
)

func (s *Simulation[T]) readWhole(op string, f field, dst dev.Span[T]) error {
	if err := s.checkField(op, f); err != nil {
		return err
	}
	if dst.Valid() && int64(dst.Len()) != int64(f.components)*int64(s.ownCells()) {
		return s.lengthError(op, "dst", dst.Len(), f.components)
	}
	first, _ := s.ownRows()
	return s.read(op, f, dst, first)
}

func (s *Simulation[T]) checkField(op string, f field) error {
	err := s.check(op, true)
	if err == nil && f.mean && s.average.samples() == 0 {
		return dev.Errorf(op, dev.ErrInvalid, "the fields have no mean yet; call StartAveraging with a FieldInterval, and run that many steps")
	}
	return err
}

// read fills dst with whole rows of the field, from the given row on.
func (s *Simulation[T]) read(op string, f field, dst dev.Span[T], row int) (err error) {
	call := dev.Begin(s.handle, op)
	defer call.Recover(&err)
	out, first := dev.Out(&call, "dst", dst), row*s.grid[0]
	switch cells := dst.Len() / f.components; {
	case !call.OK():
	case dev.OpenCL && call.Kind == dev.Device:
		s.readOpenCL(&call, f, out, first)
	case f.mean:
		for n, m := range s.average.fields[first : first+cells] {
			if f.components == 1 {
				out.Host[n] = 1 + m[3]
			} else {
				*(*[3]T)(out.Host[3*n:]) = [3]T(m[:])
			}
		}
	default:
		eachMoments(&call, s, row, row+cells/s.grid[0], fieldWriter[T]{f.components, out.Host, first})
	}
	return call.End()
}

// A momentBlock holds the velocity's three components and the density less 1 of some consecutive cells.
type momentBlock[T Float] [4][d3q19.MomentCells]T

// A momentSink takes the moments of n cells, from the given one on.
type momentSink[T Float] interface {
	take(cell, n int, m *momentBlock[T])
}

// A fieldWriter stores the density or the velocity in dst, which starts at the cell first.
type fieldWriter[T Float] struct {
	components int
	dst        []T
	first      int
}

func (w fieldWriter[T]) take(cell, n int, m *momentBlock[T]) {
	dst := w.dst[w.components*(cell-w.first):]
	if w.components == 1 {
		for i, excess := range m[3][:n] {
			dst[i] = 1 + excess
		}
		return
	}
	velocities := mem.Cast[[3]T](dst)[:n]
	for i := range m[0][:n] {
		u := &velocities[i]
		u[0], u[1], u[2] = m[0][i], m[1][i], m[2][i]
	}
}

// eachMoments gives the sink the moments of the rows from first to end, on the host.
func eachMoments[T Float, S momentSink[T]](call *dev.Call, s *Simulation[T], first, end int, sink S) {
	job := momentJob[T, S]{s, sink, call.Kind, call.CPU.ISA, first, end, max(4*taskCells/s.grid[0], 1)}
	parallel.For(call.CPU.Workers, mem.CeilDiv(end-first, job.rowsPerTask), job)
}

type momentJob[T Float, S momentSink[T]] struct {
	s                       *Simulation[T]
	sink                    S
	kind                    dev.Kind
	isa                     machine.ISA
	first, end, rowsPerTask int
}

func (j momentJob[T, S]) Run(_, task int) {
	block := scratch.Get[momentBlock[T]](1)
	defer block.Put()
	m, first := &block.S[0], j.first+task*j.rowsPerTask
	end := first + min(j.rowsPerTask, j.end-first)
	take := func(cell, n int) { j.sink.take(cell, n, m) }
	if j.kind == dev.Naive {
		j.s.momentsNaive(first, end, m, take)
	} else {
		j.s.momentsCPU(j.isa, first, end, m, take)
	}
}
