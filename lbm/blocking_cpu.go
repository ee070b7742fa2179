package lbm

import (
	"github.com/throughput/throughput/internal/kernel/lbm/d3q19"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/parallel"
)

// Temporal blocking takes a tile of the grid through several steps while it is in the cache. As in the 3.5-D blocking of
// Nguyen, Satish, Chhugani, Kim and Dubey (2010), a tile is a range of rows in every plane, and a wavefront moves through
// the planes with each step one plane behind the last. Their tiles overlap; here they are diamonds in y and time, so
// that the lattice is updated in place and nothing is computed twice:
//
//	time ↑   1 1 2 2 2 2 1 1 1 1 2 2 2 2 1 1
//	         1 1 1 2 2 1 1 1 1 1 1 2 2 1 1 1      the phase in which each row takes each step,
//	         1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1      with two tiles and a depth of 4
//	         1 1 1 0 0 1 1 1 1 1 1 0 0 1 1 1
//	         1 1 0 0 0 0 1 1 1 1 0 0 0 0 1 1
//	         1 0 0 0 0 0 0 1 1 0 0 0 0 0 0 1
//	         0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0  → y
//
// A cell may take a step once its neighbours have taken the one before, and any such order gives the same bits. The tiles
// of one phase depend only on earlier phases, so they run in parallel.

// A tiling cuts the rows of each plane into tiles, which grow for depth steps and then shrink for as many.
type tiling struct {
	rows, planes int
	tiles, depth int
}

const (
	minDepth = 2 // which halves the traffic to memory
	maxDepth = 8 // beyond which there is too little left to save

	// minRowsInCache is the rows of a plane that each worker needs if the lattice fits the L3 cache. Narrower tiles pass
	// so many rows between cores that single steps are faster.
	minRowsInCache = 32

	// minTileBytes is the cache that a tile may fill where the L2 is smaller. Such processors have a fast L3.
	minTileBytes = 3 << 19
)

// tileBytes returns the cache that a tile may fill.
func tileBytes() int64 { return int64(max(machine.Caches().L2*3/4, minTileBytes)) }

// chooseTiling returns the deepest tiling that fits the cache and gives every worker as many tiles. It reports false
// if single steps are better.
func (s *Simulation[T]) chooseTiling(workers, steps int) (t tiling, ok bool) {
	t = tiling{rows: s.grid[1], planes: s.grid[2]}
	if t.rows == 1 { // the rows of such a grid are as those of one plane
		t.rows, t.planes = t.planes, 1
	}
	if forced := s.cpu.forced; forced.depth > 0 {
		t.tiles, t.depth = forced.tiles, forced.depth
		return t, true
	}
	if s.latticeBytes() <= int64(workers)*tileBytes() ||
		s.latticeBytes() <= int64(machine.Caches().L3) && t.rows < workers*minRowsInCache && workers > 1 {
		return t, false
	}
	cached := int(tileBytes() / (s.latticeBytes() / int64(s.rows()))) // rows
	for t.depth = min(maxDepth, steps); t.depth >= minDepth; t.depth-- {
		// A tile holds a plane for each of its steps and two that are arriving, less the corners that it has left.
		planes, corners := min(2*t.depth, steps)+2, t.depth*(t.depth-1)
		width := max((cached+corners)/planes, cached/(t.planes+1))
		if width < 2*t.depth {
			continue
		}
		t.tiles = mem.CeilDiv(mem.CeilDiv(t.rows, width), workers) * workers
		if t.rows/t.tiles >= 2*t.depth {
			return t, true
		}
	}
	return t, false
}

// span returns the rows that a tile of the given phase has in a step. Those below 0 wrap around.
func (t *tiling) span(phase, tile, step int) (lo, hi int) {
	inset := step % (2 * t.depth)
	inset = min(inset, 2*t.depth-inset)
	lo, hi = parallel.Split(t.rows, t.tiles, tile, 1)
	if phase%2 == 0 {
		return lo + inset, hi - inset
	}
	return lo - inset, lo + inset
}

// runBlocked takes so many of the burst's steps, from the given one on. On a slab, only the interior takes them.
func (b burst[T]) runBlocked(workers int, t tiling, start, steps int) {
	for phase := 0; (phase-1)*t.depth < steps; phase++ {
		parallel.For(workers, t.tiles, tileJob[T]{b, t, start, steps, phase})
	}
}

type tileJob[T Float] struct {
	burst[T]
	tiling              tiling
	start, steps, phase int
}

// update takes some rows through a step, which counts from the job's start.
func (j *tileJob[T]) update(w *sweep[T], step, first, end int) {
	if j.sim.halo != nil {
		lo, hi := j.sim.innerPlanes(step)
		first, end = max(first, lo*j.sim.grid[1]), min(end, hi*j.sim.grid[1])
	}
	w.updateRows(j.start+step, first, end)
}

func (j tileJob[T]) Run(worker, tile int) {
	t := &j.tiling
	first, end := max((j.phase-1)*t.depth, 0), min((j.phase+1)*t.depth, j.steps)
	var buf [2 * maxDepth][2]int
	spans, total := buf[:end-first], 0
	for k := range spans {
		lo, hi := t.span(j.phase, tile, first+k)
		spans[k], total = [2]int{lo, hi}, total+hi-lo
	}
	if total == 0 {
		return
	}
	// While the wavefront advances by a plane, the kernels prefetch the tile's widest span in the next one.
	widest := min(j.phase*t.depth, end-1)
	lo, hi := t.span(j.phase, tile, widest)
	pace := min(mem.CeilDiv((hi-lo+1)*d3q19.FullPace, total), d3q19.FullPace)

	w := sweep[T]{burst: j.burst, aheadOffsets: j.sim.cpu.leading}
	for front := range t.planes + 2*(len(spans)-1) {
		j.sim.halo.poll(worker)
		if front+1 < t.planes {
			w.ahead = t.lookahead(front+1, lo, hi, j.sim.grid[0], pace)
		} else if front+1 == t.planes && tile+1 < t.tiles {
			lo, hi := t.span(j.phase, tile+1, widest)
			w.ahead = t.lookahead(0, lo, hi, j.sim.grid[0], pace)
		}
		// The grid is periodic, so the tile's step k starts at plane k, and ends with those before it.
		for k, span := range spans {
			if plane := front - k; plane >= k && plane < t.planes+k {
				start := plane % t.planes * t.rows
				j.update(&w, first+k, start+t.rows+min(span[0], 0), start+t.rows)
				j.update(&w, first+k, start+max(span[0], 0), start+span[1])
			}
		}
	}
	w.close()
}

// lookahead returns the cells of a span in one plane, whose rows are nx long.
func (t *tiling) lookahead(plane, lo, hi, nx, pace int) lookahead {
	start, end := plane*t.rows, (plane+1)*t.rows
	return lookahead{(start + max(lo, 0)) * nx, (start + hi) * nx, (end + min(lo, 0)) * nx, end * nx, pace}
}
