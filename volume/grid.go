package volume

import (
	"math"

	"github.com/throughput/throughput/internal/dev"
	kernel "github.com/throughput/throughput/internal/kernel/volume"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/parallel"
	"github.com/throughput/throughput/internal/scratch"
)

const (
	cellSide = 4  // voxels. Cells of 8 stop a ray twice as far from a surface, and cells of 2 take too much memory.
	farthest = 12 // the greatest clearance, in cells; each one more costs six passes over the grid

	gridGrain = 1 << 13 // cells that justify one more worker
	passCells = 1 << 15 // cells in one assembly call, which fit the L1 cache
)

// A grid is a min-max grid for empty-space skipping. It holds the least and the greatest finite voxel that the
// samples in each cell of a volume can touch, and does not depend on the transfer function.
type grid struct {
	size            [3]int
	bounds          []byte // two voxels for each cell
	lowest, highest float32
}

func (g *grid) cells() int { return g.size[0] * g.size[1] * g.size[2] }

func newGrid[T Voxel](cpu dev.CPU, voxels []T, size [3]int) grid {
	var g grid
	for a := range size {
		g.size[a] = mem.CeilDiv(size[a], cellSide)
	}
	bounds := scratch.Make[T](2 * g.cells())
	workers := parallel.Workers(cpu.Workers, int64(g.cells()), gridGrain)
	job := boundsJob[T]{cpu.ISA, voxels, bounds, make([]T, 2*size[0]*workers), size, g.size}
	parallel.For(workers, g.size[1]*g.size[2], job)

	lo, hi := emptyRange[T]()
	for i := 0; i < len(bounds); i += 2 {
		lo, hi = min(lo, bounds[i]), max(hi, bounds[i+1])
	}
	if g.bounds = mem.Cast[byte](bounds); lo <= hi {
		g.lowest, g.highest = float32(lo), float32(hi)
	}
	return g
}

// emptyRange returns the range that any finite value widens to itself.
func emptyRange[T Voxel]() (lo, hi T) {
	k := kindOf[T]()
	return T([...]float64{math.MaxUint8, math.MaxInt16, math.MaxUint16, math.Inf(1)}[k]), T([...]float64{0, math.MinInt16, 0, math.Inf(-1)}[k])
}

// A boundsJob has a task for each row of cells.
type boundsJob[T Voxel] struct {
	isa                 machine.ISA
	voxels, bounds, buf []T
	size, cells         [3]int
}

func (j boundsJob[T]) Run(worker, task int) {
	nx, ny, nz := j.size[0], j.size[1], j.size[2]
	lows, highs := j.buf[2*worker*nx:][:nx], j.buf[(2*worker+1)*nx:][:nx]
	noLow, noHigh := emptyRange[T]()
	for x := range lows {
		lows[x], highs[x] = noLow, noHigh
	}
	top, front := task%j.cells[1]*cellSide, task/j.cells[1]*cellSide
	for z := front; z <= min(front+cellSide, nz-1); z++ {
		for y := top; y <= min(top+cellSide, ny-1); y++ {
			kernel.EncloseAll(j.isa, lows, highs, j.voxels[nx*(y+ny*z):][:nx])
		}
	}
	bounds := j.bounds[2*task*j.cells[0]:]
	for cell := range j.cells[0] {
		lo, hi := noLow, noHigh
		for x := cell * cellSide; x <= min((cell+1)*cellSide, nx-1); x++ {
			lo, hi = min(lo, lows[x]), max(hi, highs[x])
		}
		bounds[2*cell], bounds[2*cell+1] = lo, hi
	}
}

// findClearance marks the cells that the transfer function makes visible, and computes every cell's clearance: its
// Chebyshev distance from the nearest of them. This distance transform is three passes, one along each axis.
func (v *Volume) findClearance() {
	g, l, cpu := &v.grid, &v.classification, v.handle.Host()
	if l.clearance == nil {
		l.clearance = scratch.Make[uint8](g.cells())
	}
	temp := scratch.Get[uint8](g.cells())
	defer temp.Put()
	workers, tasks := parallel.Workers(cpu.Workers, int64(g.cells()), gridGrain), mem.CeilDiv(g.cells(), passCells)
	parallel.For(workers, tasks, markJob{v, temp.S})
	parallel.For(workers, tasks, distanceJob{cpu.ISA, l.clearance, temp.S, 1, g.size[0]})
	parallel.For(workers, tasks, distanceJob{cpu.ISA, temp.S, l.clearance, g.size[0], g.size[1]})
	parallel.For(workers, tasks, distanceJob{cpu.ISA, l.clearance, temp.S, g.size[0] * g.size[1], g.size[2]})
}

type markJob struct {
	v   *Volume
	dst []uint8
}

func (j markJob) Run(_, task int) {
	first := task * passCells
	dst := j.dst[first:min(first+passCells, len(j.dst))]
	marks := [...]func(*classification, []uint8, []byte){mark[uint8], mark[int16], mark[uint16], mark[float32]}
	marks[j.v.kind](&j.v.classification, dst, j.v.grid.bounds[2*first*j.v.kind.size():])
}

func mark[T Voxel](l *classification, dst []uint8, bytes []byte) {
	bounds := mem.Cast[T](bytes)
	for i := range dst {
		dst[i] = farthest
		if l.matters(float32(bounds[2*i]), float32(bounds[2*i+1])) {
			dst[i] = 0
		}
	}
}

// A distanceJob is the distance transform's pass along an axis of the given stride and size. It runs past the end of
// a row into the next, which can only make a clearance smaller than it need be.
type distanceJob struct {
	isa          machine.ISA
	dst, src     []uint8
	stride, size int
}

func (j distanceJob) Run(_, task int) {
	first := task * passCells
	end := min(first+passCells, len(j.dst))
	copy(j.dst[first:end], j.src[first:end])
	for distance := 1; distance < min(farthest, j.size); distance++ {
		for _, shift := range [2]int{-distance * j.stride, distance * j.stride} {
			if lo, hi := max(first, -shift), min(end, len(j.src)-shift); lo < hi {
				kernel.ApproachAll(j.isa, j.dst[lo:hi], j.src[lo+shift:], distance)
			}
		}
	}
}
