package lbm

import (
	"errors"
	"math"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/scratch"
)

// AverageOptions say what [Simulation.StartAveraging] averages beside the force.
type AverageOptions struct {
	_ struct{}

	// FieldInterval is the number of steps between samples of the density and the velocity. Zero takes none.
	// A sample costs about two steps, and the means take four values for each cell. An odd interval is best, as it
	// cancels what alternates between steps.
	FieldInterval int
}

// averages are the sums since StartAveraging. The zero value averages nothing.
type averages[T Float] struct {
	started  bool
	steps    int64
	interval int64

	walls  linkList[compensatedSum[T]] // of what each link to a wall has sent and received
	fields [][4]T                      // the running means of what a momentBlock holds

	// A device keeps them here instead.
	deviceWalls  deviceList[compensatedSum[T]]
	deviceFields dev.Span[[4]T]
}

// A compensatedSum is Kahan's: its error does not grow with the number of terms. The device has this struct too.
type compensatedSum[T Float] struct{ sum, excess T }

func (s *compensatedSum[T]) add(x T) {
	term := x - s.excess
	sum := s.sum + term
	s.sum, s.excess = sum, (sum-s.sum)-term
}

func (a *averages[T]) close() error {
	err := errors.Join(a.deviceWalls.close(), a.deviceFields.Close())
	*a = averages[T]{}
	return err
}

func (a *averages[T]) samples() int64 {
	if a.interval == 0 {
		return 0
	}
	return a.steps / a.interval
}

// untilSample returns the number of steps before the fields are sampled next.
func (a *averages[T]) untilSample() int {
	if a.interval == 0 {
		return math.MaxInt
	}
	return int(a.interval - a.steps%a.interval)
}

// StartAveraging makes [Simulation.Run] average the force on the walls over every step from now on, and the fields
// if asked. The sums stay on the backend. Calling it again starts anew; [Simulation.SetState] and [Simulation.Load]
// stop it.
func (s *Simulation[T]) StartAveraging(o AverageOptions) (err error) {
	const op = "lbm.StartAveraging"
	if err := s.check(op, true); err != nil {
		return err
	}
	if o.FieldInterval < 0 {
		return dev.Errorf(op, dev.ErrInvalid, "FieldInterval is %d; give a number of steps, or 0 for the force alone", o.FieldInterval)
	}
	if err := s.average.close(); err != nil {
		return err
	}
	call := dev.Begin(s.handle, op)
	defer call.Recover(&err)
	var links []link
	for l := range s.linksFrom(Solid, MovingWall) {
		links = scratch.Append(links, l)
	}
	a := averages[T]{started: true, interval: int64(o.FieldInterval), walls: newLinkList[compensatedSum[T]](s.grid, links)}
	cells := s.cells() * min(o.FieldInterval, 1)
	if dev.OpenCL && call.Kind == dev.Device {
		a.deviceWalls, a.deviceFields = newDeviceList(&call, &a.walls), dev.New[[4]T](&call, cells)
	} else {
		a.fields = scratch.Slice[[4]T](cells)
	}
	if err := call.End(); err != nil {
		return err
	}
	s.average = a
	return nil
}

// addToAverages counts the steps just taken, and samples the fields if that is due.
func (s *Simulation[T]) addToAverages(op string, steps int) (err error) {
	a := &s.average
	if !a.started {
		return nil
	}
	a.steps += int64(steps)
	if a.interval == 0 || a.steps%a.interval != 0 {
		return nil
	}
	call := dev.Begin(s.handle, op)
	defer call.Recover(&err)
	switch weight := 1 / T(a.samples()); {
	case !call.OK():
	case dev.OpenCL && call.Kind == dev.Device:
		s.sampleOpenCL(&call, weight)
	default:
		first, end := s.ownRows()
		eachMoments(&call, s, first, end, meanUpdater[T]{a.fields, weight})
	}
	return call.End()
}

// A meanUpdater mixes a sample into the running means.
type meanUpdater[T Float] struct {
	means  [][4]T
	weight T
}

func (u meanUpdater[T]) take(cell, n int, m *momentBlock[T]) {
	for i := range m[0][:n] {
		mean := &u.means[cell+i]
		for k := range mean {
			mean[k] = mix(mean[k], m[k][i], u.weight)
		}
	}
}

// MeanForce returns the mean of [Simulation.Force] over all the steps since [Simulation.StartAveraging].
// Over an even number of them, whatever alternates between steps cancels.
func (s *Simulation[T]) MeanForce(body func(x, y, z int) bool) ([3]float64, error) {
	force, err := s.ownMeanForce("lbm.MeanForce", body)
	return force.value(), err
}

func (s *Simulation[T]) ownMeanForce(op string, body func(x, y, z int) bool) (force exactForce, err error) {
	if err := s.check(op, true); err != nil {
		return force, err
	}
	a := &s.average
	if a.steps == 0 {
		return force, dev.Errorf(op, dev.ErrInvalid, "the force has no mean yet; call StartAveraging, and then Run")
	}
	if dev.OpenCL && s.handle.Kind() == dev.Device {
		if err := s.fetchSums(op); err != nil {
			return force, err
		}
	}
	for n, l := range a.walls.links {
		if from, mass := s.sourceOf(l), a.walls.values[n]; s.inBody(from, body) {
			force.push(from.direction, (float64(mass.sum)-float64(mass.excess))/float64(a.steps))
		}
	}
	return force, nil
}

// MeanDensity stores in dst the mean of the samples of [Simulation.Density] since [Simulation.StartAveraging].
func (s *Simulation[T]) MeanDensity(dst []T) error { return s.MeanDensityBuffer(backend.Wrap(dst)) }

// MeanDensityBuffer is [Simulation.MeanDensity] into a buffer.
func (s *Simulation[T]) MeanDensityBuffer(dst backend.Buffer[T]) error {
	return s.readWhole("lbm.MeanDensity", meanDensityField, dev.Span[T](dst))
}

// MeanVelocity stores in dst the mean of the samples of [Simulation.Velocity] since [Simulation.StartAveraging].
func (s *Simulation[T]) MeanVelocity(dst []T) error { return s.MeanVelocityBuffer(backend.Wrap(dst)) }

// MeanVelocityBuffer is [Simulation.MeanVelocity] into a buffer.
func (s *Simulation[T]) MeanVelocityBuffer(dst backend.Buffer[T]) error {
	return s.readWhole("lbm.MeanVelocity", meanVelocityField, dev.Span[T](dst))
}
