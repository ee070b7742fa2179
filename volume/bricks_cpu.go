package volume

import (
	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/kernel/volume/raycast"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/parallel"
	"github.com/throughput/throughput/internal/scratch"
)

const (
	// Bricks are as small as brickGrowth allows, and their sides are fitted to the volume so that none is half empty.
	minBrickSide, maxBrickSide = 24, 128
	brickGrowth                = 1.33 // the most stored voxels for each of the volume's own; with the grid, memory stays under 1.4 times

	overread   = 16      // elements after the last brick, which a load of 16 bytes may touch
	brickGrain = 1 << 18 // voxels that justify one more worker
)

// bricks is the CPU's layout of a volume. Each brick repeats the voxels around it, so all that a sample needs lies at
// fixed distances from one address, within a few pages, whichever way the ray runs.
type bricks struct {
	raycast.Bricks
	side, count [3]int
}

func newBricks(size [3]int) (b bricks) {
	for limit := minBrickSide; limit <= maxBrickSide; limit++ {
		growth := 1.0
		for a, n := range size {
			b.count[a] = mem.CeilDiv(n, limit)
			b.side[a] = mem.CeilDiv(n, b.count[a])
			growth *= float64(b.count[a]*(b.side[a]+raycast.Apron)) / float64(n)
		}
		if growth <= brickGrowth {
			break
		}
	}
	pitch, order := 1, 1
	for a, side := range b.side {
		b.Side[a], b.PerSide[a], b.Pitch[a], b.Order[a] = float32(side), 1/float32(side), float32(pitch), float32(order)
		b.HalfPerSide[a] = b.PerSide[a] / 2
		pitch, order = pitch*(side+raycast.Apron), order*b.count[a]
	}
	b.Row, b.Slice, b.Units = int32(b.Pitch[1]), int32(b.Pitch[2]), int32(mem.CeilDiv(pitch, raycast.BrickUnit))
	for i := range int32(16) {
		b.Rows[i/4][i%4] = i/4*b.Slice + i%4*b.Row
	}
	return b
}

// maxStored is the most elements that the assembly's offsets reach.
const maxStored = raycast.BrickUnit << 31

func loadCPU[T Voxel](c *dev.Call, v *Volume, voxels []T) {
	b := newBricks(v.space.size)
	count := b.count[0] * b.count[1] * b.count[2]
	stored, ok := mem.Mul(count, int(b.Units)*raycast.BrickUnit)
	if !ok || int64(stored) > maxStored || stored+overread < 0 {
		c.Failf(dev.ErrOutOfMemory, "%d voxels in bricks are more than this machine can address", len(voxels))
	}
	if !c.OK() || !dev.Fits[T](c, stored+overread) {
		return
	}
	job := brickJob[T]{b, scratch.Make[T](stored + overread), voxels, v.space.size}
	parallel.For(parallel.Workers(c.CPU.Workers, int64(stored), brickGrain), b.count[1]*b.count[2], job)
	v.bricks, v.voxels, v.grid = b, mem.Cast[byte](job.dst), newGrid(c.CPU, voxels, v.space.size)
}

// A brickJob has a task for each row of bricks, so that it reads whole rows of voxels.
type brickJob[T Voxel] struct {
	bricks
	dst, src []T
	size     [3]int
}

func (j brickJob[T]) Run(_, task int) {
	nx, ny, nz := j.size[0], j.size[1], j.size[2]
	brickSize := int(j.Units) * raycast.BrickUnit
	top, front := task%j.count[1]*j.side[1]-1, task/j.count[1]*j.side[2]-1
	for z := range j.side[2] + raycast.Apron {
		for y := range j.side[1] + raycast.Apron {
			row := j.src[nx*(max(0, min(top+y, ny-1))+ny*max(0, min(front+z, nz-1))):][:nx]
			start := task*j.count[0]*brickSize + y*int(j.Row) + z*int(j.Slice)
			for brick := range j.count[0] {
				copyClamped(j.dst[start+brick*brickSize:][:j.Row], row, brick*j.side[0]-1)
			}
		}
	}
}

// copyClamped fills dst from row[first] on, for a first of -1 or more. Beyond each end of row, that end repeats.
func copyClamped[T Voxel](dst, row []T, first int) {
	if first < 0 {
		dst[0] = row[0]
		dst, first = dst[1:], 0
	}
	for i := copy(dst, row[min(first, len(row)):]); i < len(dst); i++ {
		dst[i] = row[len(row)-1]
	}
}
