package lbm

import (
	"errors"
	"fmt"
	"math"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/kernel/lbm/d3q19"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/scratch"
)

// A Simulation is a fluid on a grid. It belongs to one goroutine at a time.
type Simulation[T Float] struct {
	handle     *dev.Handle // nil unless the simulation is open
	parameters parameters[T]
	geometry[T]
	half     bool
	ramp     int64 // steps
	progress func(done, total int64)

	steps  int64
	burst  int   // steps that take about burstTime
	broken error // why the state is not usable, until it is set again

	average averages[T]
	halo    *halo // nil unless the grid is a slab

	// One of these holds the populations.
	naive  naiveLattice[T]
	cpu    cpuLattice[T]
	device deviceLattice[T]
}

// New returns a simulation on the default backend, with its fluid at density 1 and without momentum.
// A grid that does not fit is [backend.ErrOutOfMemory].
func New[T Float](c Config) (*Simulation[T], error) { return NewOn[T](nil, c) }

// NewOn is [New] on the given backend.
func NewOn[T Float](be *backend.Backend, c Config) (*Simulation[T], error) {
	const op = "lbm.New"
	s, outlets, err := newBoundaries[T](op, be, &c, slab{allPlanes: c.NZ}, nil)
	if err == nil {
		err = s.newLattice(op, c.OutletLayer, outlets, nil)
	}
	if err != nil {
		return nil, err
	}
	return s, nil
}

// newBoundaries is the first half of making a simulation, and needs nothing from other ranks. The profiles are the
// user's code, so it does not take the device's lock.
func newBoundaries[T Float](op string, be *backend.Backend, c *Config, place slab, cell cellFunc) (s *Simulation[T], o outflow, err error) {
	s = &Simulation[T]{handle: (*dev.Handle)(be).Resolve(), half: c.HalfStorage, ramp: int64(c.InletRamp), progress: c.Progress}
	host := dev.Begin(dev.NaiveHandle(), op)
	defer host.Recover(&err)
	cells := c.check(&host)
	s.parameters = newParameters[T](&host, c)
	if s.checkMemory(&host, cells) {
		s.geometry = newGeometry[T](&host, c, place, cell)
	}
	if c.OutletLayer > 0 && host.OK() {
		o = s.findOutflow()
	}
	return s, o, host.End()
}

// newLattice is the second half, given the whole grid's outflow.
func (s *Simulation[T]) newLattice(op string, layer int, o outflow, cell cellFunc) (err error) {
	host := dev.Begin(dev.NaiveHandle(), op)
	defer host.Recover(&err)
	if layer > 0 {
		s.findLayer(&host, layer, o, cell)
	}
	if err := host.End(); err != nil {
		return err
	}

	call := dev.Begin(s.handle, op)
	defer call.Recover(&err)
	switch {
	case !call.OK():
	case dev.OpenCL && call.Kind == dev.Device:
		s.device = s.newDeviceLattice(&call)
	case call.Kind == dev.Naive:
		s.naive = newNaiveLattice[T](s.cells())
	default:
		s.cpu = newCPULattice(&call, &s.geometry, s.half)
	}
	return call.End()
}

// checkMemory refuses a grid that cannot fit, before any of it is allocated.
func (s *Simulation[T]) checkMemory(call *dev.Call, cells int) bool {
	const geometryBytes = 5 // a cell's kind, and temporarily its link mask
	lattice := float64(d3q19.Q*storedSize[T](s.half)) * float64(cells)
	host := geometryBytes * float64(cells)
	const advice = "use a coarser grid, float32 or HalfStorage"
	switch s.handle.Kind() {
	case dev.Naive:
		host += 2 * float64(mem.SizeOf[populations[T]]()) * float64(cells)
	case dev.Tuned:
		host += lattice
	case dev.Device:
		if limit := float64(s.handle.Info().MaxAlloc); lattice > limit {
			call.Failf(dev.ErrOutOfMemory, "%d cells need a buffer of %s, and the device's largest is %s; %s",
				cells, gigabytes(lattice), gigabytes(limit), advice)
		}
	}
	if host >= math.MaxInt || !scratch.Fits[byte](int(host)) {
		call.Failf(dev.ErrOutOfMemory, "%d cells need %s, more than this machine has; %s", cells, gigabytes(host), advice)
	}
	return call.OK()
}

func gigabytes(bytes float64) string { return fmt.Sprintf("%.3g GB", bytes/1e9) }

// Steps returns the number of steps since the state was set, counting those before a checkpoint.
func (s *Simulation[T]) Steps() int64 { return s.steps }

// Close frees the simulation's memory. It may be repeated.
func (s *Simulation[T]) Close() error {
	if s == nil {
		return nil
	}
	if s.halo != nil {
		s.halo.Close()
	}
	err := errors.Join(s.device.close(), s.average.close())
	*s = Simulation[T]{steps: s.steps}
	return err
}

// check returns nil if the simulation and its backend are open and, if asked, its state is usable.
func (s *Simulation[T]) check(op string, needState bool) error {
	switch {
	case s.handle == nil:
		return dev.Errorf(op, dev.ErrClosed, "the simulation is closed, or did not come from New")
	case s.handle.Err() != nil:
		return fmt.Errorf("%s: %w", op, s.handle.Err())
	case needState && s.broken != nil:
		return fmt.Errorf("%s: %w", op, s.broken)
	}
	return nil
}

// batchCells is the number of cells that are copied between the lattice and the host's code at a time.
const batchCells = 1 << 14

// get reads the populations of the given fluid cells.
func (s *Simulation[T]) get(op string, dst []populations[T], cells []uint32) (err error) {
	call := dev.Begin(s.handle, op)
	defer call.Recover(&err)
	switch {
	case !call.OK():
	case dev.OpenCL && call.Kind == dev.Device:
		s.getOpenCL(&call, dst, cells)
	case call.Kind == dev.Naive:
		for n, cell := range cells {
			dst[n] = s.naive.now[cell]
		}
	default:
		for n, cell := range cells {
			s.getCPU(&dst[n], int(cell))
		}
	}
	return call.End()
}

// put sets the populations of the given fluid cells.
func (s *Simulation[T]) put(op string, cells []uint32, src []populations[T]) (err error) {
	call := dev.Begin(s.handle, op)
	defer call.Recover(&err)
	switch {
	case !call.OK():
	case dev.OpenCL && call.Kind == dev.Device:
		s.putOpenCL(&call, cells, src)
	case call.Kind == dev.Naive:
		for n, cell := range cells {
			s.naive.now[cell] = src[n]
			s.roundAll(&s.naive.now[cell], unitAfter[T](s.steps))
		}
	default:
		for n, cell := range cells {
			s.putCPU(int(cell), &src[n])
		}
	}
	return call.End()
}

// inBatches calls visit with the own fluid cells, in order and a batch at a time, and with a buffer for their
// populations.
func (s *Simulation[T]) inBatches(visit func(cells []uint32, f []populations[T]) error) error {
	size := min(batchCells, s.cells())
	list, buf := scratch.Get[uint32](size), scratch.Get[populations[T]](size)
	defer list.Put()
	defer buf.Put()
	for next, end := s.firstOwnCell(), s.firstOwnCell()+s.ownCells(); next < end; {
		cells := list.S[:0]
		for ; next < end && len(cells) < size; next++ {
			if s.kinds[next] == Fluid {
				cells = append(cells, uint32(next))
			}
		}
		if len(cells) == 0 {
			break
		}
		if err := visit(cells, buf.S[:len(cells)]); err != nil {
			return err
		}
	}
	return nil
}
