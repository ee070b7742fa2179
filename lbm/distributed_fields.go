package lbm

import "github.com/throughput/throughput/backend"

// Density is [Simulation.Density], for this rank's planes.
func (d *Distributed[T]) Density(dst []T) error { return d.simulation().Density(dst) }

// DensityBuffer is [Distributed.Density] into a buffer.
func (d *Distributed[T]) DensityBuffer(dst backend.Buffer[T]) error {
	return d.simulation().DensityBuffer(dst)
}

// Velocity is [Simulation.Velocity], for this rank's planes.
func (d *Distributed[T]) Velocity(dst []T) error { return d.simulation().Velocity(dst) }

// VelocityBuffer is [Distributed.Velocity] into a buffer.
func (d *Distributed[T]) VelocityBuffer(dst backend.Buffer[T]) error {
	return d.simulation().VelocityBuffer(dst)
}

// MeanDensity is [Simulation.MeanDensity], for this rank's planes.
func (d *Distributed[T]) MeanDensity(dst []T) error { return d.simulation().MeanDensity(dst) }

// MeanDensityBuffer is [Distributed.MeanDensity] into a buffer.
func (d *Distributed[T]) MeanDensityBuffer(dst backend.Buffer[T]) error {
	return d.simulation().MeanDensityBuffer(dst)
}

// MeanVelocity is [Simulation.MeanVelocity], for this rank's planes.
func (d *Distributed[T]) MeanVelocity(dst []T) error { return d.simulation().MeanVelocity(dst) }

// MeanVelocityBuffer is [Distributed.MeanVelocity] into a buffer.
func (d *Distributed[T]) MeanVelocityBuffer(dst backend.Buffer[T]) error {
	return d.simulation().MeanVelocityBuffer(dst)
}
