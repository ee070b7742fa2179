package blas

import (
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/opencl"
)

// A tile is one variant of gemm.cl or gemm_matrix.cl.
type tile struct {
	m, n, k      int     // of a work-group
	itemM, itemN int     // of a work-item
	pipelined    bool    // see PIPELINED in gemm.cl
	stages       int     // for gemm_matrix.cl; 0 for gemm.cl
	speed        float64 // share of a compute unit's peak that its loop reaches
}

// The tiles for each precision, with their speeds on an NVIDIA H100. The last fits the smallest device that we
// support: 8 KB of local memory and groups of 64.
var (
	tiles32 = []tile{
		{128, 128, 8, 16, 8, true, 0, 0.77},
		{128, 64, 16, 8, 8, false, 0, 0.72},
		{64, 64, 16, 8, 4, false, 0, 0.65},
		{16, 64, 16, 4, 4, false, 0, 0.48},
		{64, 16, 16, 4, 4, false, 0, 0.42},
		{32, 32, 8, 4, 4, false, 0, 0.48},
	}
	tiles64 = []tile{
		{64, 128, 8, 8, 8, true, 0, 0.73},
		{64, 64, 8, 4, 4, false, 0, 0.66},
		{32, 32, 4, 4, 4, false, 0, 0.46},
	}
)

// The tiles for matrix units, with their speeds on an H200.
var (
	matrixTiles32 = []tile{
		{128, 128, 32, 8, 8, false, 3, 0.95},
		{64, 64, 32, 4, 8, false, 3, 0.90},
		{32, 64, 32, 4, 4, false, 4, 0.69},
	}
	matrixTiles64 = []tile{
		{128, 128, 32, 8, 8, false, 3, 1.8},
		{128, 64, 16, 8, 8, false, 3, 1.36},
		{64, 64, 16, 4, 8, false, 4, 1.1},
	}
)

// group returns the number of work-items in the tile's group.
func (t tile) group() int { return t.m / t.itemM * t.n / t.itemN }

// pipelines reports whether the tile runs best with the pipelined loop. On unaligned matrices
// every large one does, by up to a third.
func (t tile) pipelines(aligned bool) bool {
	return t.pipelined || !aligned && t.itemM*t.itemN >= 64
}

// localBytes returns the size of the tile's two pairs of padded slabs.
func (t tile) localBytes(elementSize int) int {
	return 2 * t.k * ((t.m+t.n)*elementSize + 2*vecBytes)
}

// count returns the number of tiles that cover an m×n matrix.
func (t tile) count(m, n int) int { return mem.CeilDiv(m, t.m) * mem.CeilDiv(n, t.n) }

// mobileSums is the most accumulators for a work-item on a device that shares the host's memory, since such GPUs
// have few registers.
const mobileSums = 32

// usableTiles appends to list the tiles that suit the device.
func usableTiles(list []tile, info *opencl.Info, elementSize int) []tile {
	all := tiles32
	if elementSize == 8 {
		all = tiles64
	}
	if !info.GPU {
		all = all[len(all)-1:] // a CPU driver compiles slowly, and gains little from the other tiles
	}
	for _, t := range all {
		fits := t.group() <= min(info.MaxGroup, info.MaxGroupDims[0]) && t.localBytes(elementSize) <= info.LocalMemory
		if fits && (!info.UnifiedMemory || t.itemM*t.itemN <= mobileSums) {
			list = append(list, t)
		}
	}
	if info.MatrixUnits && elementSize == 8 {
		return append(list, matrixTiles64...)
	} else if info.MatrixUnits {
		return append(list, matrixTiles32...)
	}
	return list
}

// A gemmPlan says how a device computes a product.
type gemmPlan struct {
	tile  tile
	depth int // the terms of a sum that one group adds; if below k (split-k), a second kernel merges the parts
}

// The costs that planGemm weighs, in the time that a compute unit needs for a multiply-add.
// They are rough fits to timings on an H100.
const (
	termLatency = 2000      // each step along k, however few groups there are
	tileDepth   = 32        // starting a tile and storing it, as extra terms in each of its sums
	mergeCost   = 3_000_000 // a second launch: about 12 µs
	partCost    = 100       // storing one partial sum and loading it again
)

// planGemm returns the plan that is likely to finish first on a device with the given number of compute units. Large
// tiles run fastest, but may leave units idle or extend beyond the matrix. Splitting k gives the idle units work.
func planGemm(tiles []tile, s gemmShape, count, units int) gemmPlan {
	var best gemmPlan
	var least float64
	for _, t := range tiles {
		groups := t.count(s.m, s.n) * count
		for parts := 1; parts <= maxParts; parts *= 2 {
			depth := partDepth(s.k, parts)
			used := mem.CeilDiv(s.k, depth)
			rounds := mem.CeilDiv(groups*used, units)
			cost := (float64(rounds)*float64(t.m*t.n) + termLatency) * float64(mem.CeilDiv(depth, t.k)*t.k+tileDepth) / t.speed
			if used > 1 {
				cost += mergeCost + partCost*float64(used)*float64(s.m*s.n)/float64(units)
			}
			if best.depth == 0 || cost < least {
				best, least = gemmPlan{t, depth}, cost
			}
			if count > 1 || groups*used >= 4*units || depth <= minDepth {
				break
			}
		}
	}
	return best
}
