package lbm

import (
	"cmp"
	"context"
	"hash/crc32"
	"math"
	"slices"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/cluster"
	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/mpi"
	"github.com/throughput/throughput/internal/parallel"
)

// A Distributed is a [Simulation] whose planes of z are divided among the ranks of a job. Each holds one slab of them.
// Its results have the same bits as a Simulation's on the same kind of backend, for any number of ranks.
//
// Steps, Planes, Close and the methods that read a field concern only this rank. The others are collective, as package
// cluster describes. The fields that it takes and returns hold only this rank's planes, and every position is one in
// the whole grid.
type Distributed[T Float] struct {
	sim    *Simulation[T]
	world  *mpi.World
	number int // among the job's simulations
}

// NewDistributed returns a simulation of the whole grid that c describes, with this rank's slab on the given backend,
// or the default one if that is nil. Every rank needs at least one plane of z, and may hold up to 2³¹-1 cells.
//
// cell returns the kind of a cell, in place of c.Cells, which would hold the whole grid. It is called only now, for this
// rank's planes and those near them. If both are nil, every cell is Fluid.
func NewDistributed[T Float](w *cluster.World, b *backend.Backend, c Config, cell func(x, y, z int) Cell) (*Distributed[T], error) {
	const op = "lbm.NewDistributed"
	world := (*mpi.World)(w)
	if err := world.Check(op); err != nil {
		return nil, err
	}
	if err := world.Compare(op, nil, sharedSettings[T](b, &c)...); err != nil {
		return nil, err
	}
	place, planes, err := divide(op, world, &c, cell != nil)
	if err = world.Agree(op, err); err != nil {
		return nil, err
	}
	if whole := c; c.Cells != nil {
		cell = func(x, y, z int) Cell { return whole.Cells[whole.Index(x, y, z)] }
	}
	c.NZ, c.Cells = planes+2*place.ghosts, nil

	s, own, err := newBoundaries[T](op, b, &c, place, cell)
	var summary slabSummary
	if err == nil {
		summary = s.summarise(own)
	}
	all, err := mpi.AllGatherOne(world, op, summary, err)
	if err != nil {
		return nil, err
	}
	total, err := joinSlabs(op, all)
	if err == nil {
		err = world.Agree(op, s.newLattice(op, c.OutletLayer, total, cell))
	}
	if err != nil {
		return nil, cmp.Or(err, s.Close())
	}
	if place.ghosts > 0 {
		s.halo = s.newHalo(world)
	}
	return &Distributed[T]{s, world, world.Number()}, nil
}

// begin starts a collective call. It is [mpi.World.Compare], and also checks that all ranks are in the same simulation.
func (d *Distributed[T]) begin(op string, failure error, settings ...mpi.Setting) error {
	which := mpi.Same("the simulation's number, in order of creation,", d.number)
	which.Advice = "every rank must use its simulations in the same order"
	return d.world.Compare(op, failure, append([]mpi.Setting{which}, settings...)...)
}

func sharedSettings[T Float](b *backend.Backend, c *Config) []mpi.Setting {
	return []mpi.Setting{
		mpi.SameArithmetic((*dev.Handle)(b)), mpi.Same("the precision in bits", 8*mem.SizeOf[T]()),
		mpi.Same("NX", c.NX), mpi.Same("NY", c.NY), mpi.Same("NZ", c.NZ), mpi.Same("Tau", c.Tau), mpi.Same("Collision", c.Collision),
		mpi.Same("Magic", c.Magic), mpi.Same("Smagorinsky", c.Smagorinsky), mpi.Same("Force", c.Force),
		mpi.Same("InletRamp", c.InletRamp), mpi.Same("OutletLayer", c.OutletLayer), mpi.Same("HalfStorage", c.HalfStorage),
		mpi.Same("WallDistance != nil", c.WallDistance != nil),
	}
}

// divide returns this rank's slab, and its number of planes.
func divide(op string, w *mpi.World, c *Config, hasCellFunc bool) (place slab, planes int, err error) {
	if size := [3]int{c.NX, c.NY, c.NZ}; slices.Min(size[:]) < 1 || slices.Max(size[:]) > math.MaxInt32 {
		return place, 0, dev.Errorf(op, dev.ErrInvalid, "NX, NY and NZ are %v; each must be from 1 to 2³¹-1", size)
	}
	first, end := parallel.Split(c.NZ, w.Size(), w.Rank(), 1)
	place = slab{ghosts: min(w.Size()-1, 1), firstPlane: first, allPlanes: c.NZ}
	switch plane := float64(c.NX) * float64(c.NY); {
	case c.NZ < w.Size():
		err = dev.Errorf(op, dev.ErrInvalid, "there are %d ranks and NZ is %d, and each needs a plane; start at most %[2]d, "+
			"or make z the grid's longest axis (a 2-D flow then has NY = 1)", w.Size(), c.NZ)
	case plane*float64(end-first+2*place.ghosts) > math.MaxInt32:
		err = dev.Errorf(op, dev.ErrOutOfMemory, "a slab of %d planes of %.3g cells, and its ghost planes, pass a rank's limit of 2³¹-1 cells; "+
			"start more ranks, or make z the grid's longest axis", end-first, plane)
	case c.Cells != nil && hasCellFunc:
		err = dev.Errorf(op, dev.ErrInvalid, "Cells and cell are both set; leave Cells nil")
	case c.Cells != nil && float64(len(c.Cells)) != plane*float64(c.NZ):
		err = dev.Errorf(op, dev.ErrInvalid, "Cells has %d elements, not NX·NY·NZ; leave it nil, and pass a function", len(c.Cells))
	}
	return place, end - first, err
}

// A slabSummary is what the other ranks must know of a slab.
type slabSummary struct {
	outflow
	firstPlane int
	own, ghost [2]uint32 // checksums of the kinds in the planes toward each neighbour
}

func (s *Simulation[T]) summarise(o outflow) slabSummary {
	sum := func(z int) uint32 { return crc32.Checksum(mem.Cast[byte](s.planeKinds(z)), castagnoli) }
	last := s.grid[2] - 1
	return slabSummary{o, s.firstPlane, [2]uint32{sum(s.ghosts), sum(last - s.ghosts)}, [2]uint32{sum(0), sum(last)}}
}

// joinSlabs returns the whole grid's outflow, and checks that neighbours see the same cells where they meet.
func joinSlabs(op string, all []slabSummary) (total outflow, err error) {
	for rank := range all {
		before := (rank + len(all) - 1) % len(all)
		s, previous := &all[rank], &all[before]
		if rank != before && (s.ghost[mpi.Previous] != previous.own[mpi.Next] || s.own[mpi.Previous] != previous.ghost[mpi.Next]) {
			return total, dev.Errorf(op, dev.ErrInvalid, "ranks %d and %d have different cells where they meet, at z = %d; "+
				"cell must give the same kind for a position on every rank", before, rank, s.firstPlane)
		}
		total.join(&s.outflow)
	}
	return total, nil
}

// simulation returns the slab, which for a zero Distributed is a closed one.
func (d *Distributed[T]) simulation() *Simulation[T] {
	if d.sim == nil {
		d.sim, d.world = new(Simulation[T]), mpi.Single()
	}
	return d.sim
}

// Planes returns the z of this rank's first plane, and of the one after its last.
func (d *Distributed[T]) Planes() (first, end int) {
	s := d.simulation()
	return s.firstPlane, s.firstPlane + s.ownPlanes()
}

// Steps is [Simulation.Steps].
func (d *Distributed[T]) Steps() int64 { return d.simulation().steps }

// Close frees this rank's slab. It may be repeated.
func (d *Distributed[T]) Close() error {
	if d == nil {
		return nil
	}
	return d.sim.Close()
}

// A burstReport is what each rank tells the others after a burst.
type burstReport struct{ good, next int }

// Run is [Simulation.Run]. If ctx ends on any rank, or the flow diverges in any slab, all ranks stop after the same
// step. They call Config.Progress after the same steps too, so it may make collective calls.
func (d *Distributed[T]) Run(ctx context.Context, steps int) error {
	s := d.simulation()
	err := d.begin(runOp, s.checkRun(ctx, 0, steps), mpi.Same("steps", steps))
	for done := 0; err == nil && done < steps; {
		burst := s.nextBurst(steps - done)
		if err := d.world.Agree(runOp, d.runBurst(burst)); err != nil {
			return err
		}
		if done += burst; s.progress != nil {
			s.progress(int64(done), int64(steps))
		}
		err = d.world.Agree(runOp, s.checkRun(ctx, done, steps))
	}
	return err
}

func (d *Distributed[T]) runBurst(steps int) error {
	s := d.sim
	good, err := s.advance(steps)
	if s.halo != nil {
		s.halo.endBurst(steps)
	}
	reports, err := mpi.AllGatherOne(d.world, runOp, burstReport{good, s.burst}, err)
	if err != nil {
		s.broken = err // the other slabs have gone on without this one
		return err
	}
	for _, r := range reports {
		good, s.burst = min(good, r.good), min(s.burst, r.next)
	}
	return s.endBurst(steps, good, nil)
}

// SetState is [Simulation.SetState]. If any rank's values are refused, no rank's state changes.
func (d *Distributed[T]) SetState(density, velocity []T) error {
	s := d.simulation()
	if err := d.begin(setStateOp, s.checkState(density, velocity)); err != nil {
		return err
	}
	s.broken = d.world.Agree(setStateOp, s.setState(density, velocity))
	return s.broken
}

// StartAveraging is [Simulation.StartAveraging].
func (d *Distributed[T]) StartAveraging(o AverageOptions) error {
	const op = "lbm.StartAveraging"
	s := d.simulation()
	if err := d.begin(op, s.check(op, true), mpi.Same("FieldInterval", o.FieldInterval)); err != nil {
		return err
	}
	if err := d.world.Agree(op, s.StartAveraging(o)); err != nil {
		return cmp.Or(err, s.average.close())
	}
	return nil
}

// Force is [Simulation.Force], on the walls of all slabs.
func (d *Distributed[T]) Force(body func(x, y, z int) bool) ([3]float64, error) {
	const op = "lbm.Force"
	s := d.simulation()
	if err := d.begin(op, nil); err != nil {
		return [3]float64{}, err
	}
	force, foreign, err := s.ownForce(op, body)
	terms, err := mpi.AllGather(d.world, op, foreign, err)
	if err != nil {
		return [3]float64{}, err
	}
	sum := s.newForceSum(op)
	sum.total = force
	for _, term := range slices.Concat(terms...) {
		if term.at[2] += s.ghosts - s.firstPlane; s.owns(term.at[2]) {
			sum.add(uint32(s.index(term.at)), term.forceTerm)
		}
	}
	force, err = sum.close()
	return d.addForces(op, force, err)
}

// MeanForce is [Simulation.MeanForce], on the walls of all slabs.
func (d *Distributed[T]) MeanForce(body func(x, y, z int) bool) ([3]float64, error) {
	const op = "lbm.MeanForce"
	s := d.simulation()
	if err := d.begin(op, nil); err != nil {
		return [3]float64{}, err
	}
	force, err := s.ownMeanForce(op, body)
	return d.addForces(op, force, err)
}

func (d *Distributed[T]) addForces(op string, own exactForce, failure error) ([3]float64, error) {
	all, err := mpi.AllGatherOne(d.world, op, own, failure)
	var total exactForce
	for _, force := range all {
		for axis := range total {
			total[axis].join(force[axis])
		}
	}
	return total.value(), err
}
