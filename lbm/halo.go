package lbm

import (
	"github.com/throughput/throughput/internal/kernel/lbm/d3q19"
	"github.com/throughput/throughput/internal/mpi"
)

// After each step, a rank sends each neighbour what the cells of its outermost plane have sent that way: five arrays of
// a plane. The neighbour stores them as its ghost copies of those cells would have, had it updated them. That rule holds
// for both parities of the AA pattern. Ghost cells without fluid store nothing, since their slots may hold populations
// that have bounced back.

const crossing = 5 // the directions that cross a plane one way

// downward and upward are those directions.
var downward, upward = func() (down, up [crossing]int) {
	below, above := down[:0], up[:0]
	for i, c := range d3q19.C {
		if c[2] < 0 {
			below = append(below, i)
		} else if c[2] > 0 {
			above = append(above, i)
		}
	}
	return down, up
}()

// A face is a plane whose cells a message describes.
type face struct {
	plane int

	// The directions of the slots. A cell leaves what it sends in the slot of the opposite direction.
	slots *[crossing]int

	runs []cellRun // of fluid cells; only the CPU has them
}

// A halo is a slab's exchange with its neighbours.
type halo struct {
	*mpi.Ring
	own, ghost [2]face // toward each neighbour
	exchanges  int     // since the burst began
}

func (s *Simulation[T]) newHalo(w *mpi.World) *halo {
	size := storedSize[T](s.half && s.naive.now == nil)
	h, last := &halo{Ring: w.NewRing(crossing * s.planeCells() * size)}, s.grid[2]-1
	h.own = [2]face{mpi.Previous: {plane: 1, slots: &upward}, mpi.Next: {plane: last - 1, slots: &downward}}
	h.ghost = [2]face{mpi.Previous: {plane: 0, slots: &downward}, mpi.Next: {plane: last, slots: &upward}}
	for side := 0; side < 2 && s.cpu.offsets != nil; side++ {
		h.own[side].runs, h.ghost[side].runs = s.fluidRuns(h.own[side].plane), s.fluidRuns(h.ghost[side].plane)
	}
	return h
}

func (h *halo) start() {
	h.exchanges++
	h.Start()
}

// poll keeps an exchange moving between the tasks of the caller's goroutine. A nil halo has none.
func (h *halo) poll(worker int) {
	if h != nil && worker == 0 {
		h.Poll()
	}
}

// endBurst makes the exchanges that a failure has left out, which the neighbours wait for.
func (h *halo) endBurst(steps int) {
	for h.Wait(); h.exchanges < steps; h.Wait() {
		h.start()
	}
	h.exchanges = 0
}

// innerPlanes returns the own planes that lie more than so many planes inside the outermost ones.
func (g *geometry[T]) innerPlanes(inset int) (first, end int) {
	const outermost = 1
	end = max(g.grid[2]-1-outermost, outermost+1)
	first = min(outermost+1+inset, end)
	return first, max(end-inset, first)
}
