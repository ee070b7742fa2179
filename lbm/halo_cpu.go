package lbm

import (
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/mpi"
	"github.com/throughput/throughput/internal/parallel"
	"github.com/throughput/throughput/internal/scratch"
)

// A slab keeps temporal blocking with a ghost plane of depth 1. The interior takes several steps at once, each on one
// plane less at both ends, and so needs nothing from the neighbours. The wedges that this leaves catch up step by step:
//
//	time ↑   O W W W I I I I W W W O     O  the outermost planes, which take each step first, and are then sent
//	         O W W I I I I I I W W O     W  the wedges, which overlap that exchange
//	         O W I I I I I I I I W O     I  the interior, in tiles, which overlaps the first one
//	         O I I I I I I I I I I O  → z

const (
	// maxSlabSteps is the most steps that the interior takes at once. The wedges, which are not blocked, hold so many planes
	// on average.
	maxSlabSteps = 12

	planesPerSlabStep = 4
)

// runSlab takes a burst's steps on a slab.
func (b burst[T]) runSlab(workers int) {
	most := min(maxSlabSteps, max(b.sim.allPlanes/b.sim.halo.Ranks()/planesPerSlabStep, 1)) // the same on every rank
	if b.sim.cpu.forced.depth > 0 {
		most = maxSlabSteps
	}
	for first := 0; first < b.length; {
		left := b.length - first
		steps := mem.CeilDiv(left, mem.CeilDiv(left, most))
		t, blocked := b.sim.chooseTiling(workers, steps)
		if !blocked {
			steps = 1
		}
		for k := range steps {
			number := first + k
			lo, hi := b.sim.innerPlanes(0)
			b.runStep(workers, number, 1, lo)
			b.runStep(workers, number, hi, b.sim.grid[2]-1)
			b.copyFaces(workers, number, false)
			b.sim.halo.start()
			switch innerLo, innerHi := b.sim.innerPlanes(k); {
			case !blocked:
				b.runStep(workers, number, lo, hi)
			case k == 0:
				b.runBlocked(workers, t, first, steps)
			default:
				b.runStep(workers, number, lo, innerLo)
				b.runStep(workers, number, innerHi, hi)
			}
			b.sim.halo.Wait()
			b.copyFaces(workers, number, true)
		}
		first += steps
	}
}

// A cellRun is the fluid cells of a row from x to end, whose slots are consecutive. So an end of a row is a run alone.
type cellRun struct{ y, x, end int32 }

func (g *geometry[T]) fluidRuns(plane int) (runs []cellRun) {
	nx := g.grid[0]
	for cell, kind := range g.planeKinds(plane) {
		x, y := int32(cell%nx), int32(cell/nx)
		switch last := len(runs) - 1; {
		case kind != Fluid:
		case last >= 0 && runs[last].y == y && runs[last].end == x && x > 1 && int(x) < nx-1:
			runs[last].end++
		default:
			runs = scratch.Append(runs, cellRun{y, x, x + 1})
		}
	}
	return runs
}

// copyFaces copies the outermost planes' slots to the messages after a step, or the messages to the ghosts' slots.
func (b burst[T]) copyFaces(workers, number int, incoming bool) {
	const grain = 8 << 10 // cells of a plane
	parallel.For(parallel.Workers(workers, int64(b.sim.planeCells()), grain), 2*crossing, faceJob[T]{b.sim, b.parityOf(number), incoming})
}

// A faceJob has a task for each array of both messages.
type faceJob[T Float] struct {
	sim      *Simulation[T]
	parity   int
	incoming bool
}

func (j faceJob[T]) Run(_, task int) {
	if l := &j.sim.cpu; j.sim.half {
		copyFace(j, task, l.f.half, l.slipped[j.parity].half)
	} else {
		copyFace(j, task, l.f.full, l.slipped[j.parity].full)
	}
}

func copyFace[T Float, S Float | uint16](j faceJob[T], task int, lattice, slipped []S) {
	side, k := task/crossing, task%crossing
	f, both := &j.sim.halo.own[side], j.sim.halo.Out
	move := func(message, slots []S) { copy(message, slots) }
	if j.incoming {
		f, both = &j.sim.halo.ghost[side], j.sim.halo.In
		move = func(message, slots []S) { copy(slots, message) }
	}
	nx, ny, i := j.sim.grid[0], j.sim.grid[1], f.slots[k]
	array, first := mem.Cast[S](mpi.Message(both, side))[k*nx*ny:][:nx*ny], f.plane*nx*ny
	for _, run := range f.runs {
		n, length := int(run.y)*nx+int(run.x), int(run.end-run.x)
		slot := first + n + j.sim.cpu.offsets[j.parity][j.sim.edges([3]int{int(run.x), int(run.y), f.plane})][i]
		move(array[n:][:length], lattice[slot:][:length])
	}
	// What a cell has sent into a Slip wall is in a list.
	for n, end := j.sim.slip.rows.between(f.plane*ny, (f.plane+1)*ny); n < end; n++ {
		if l := j.sim.slip.links[n]; l.direction() == i {
			move(array[int(l.cell)-first:][:1], slipped[n:][:1])
		}
	}
}
