package blas

import (
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/parallel"
	"github.com/throughput/throughput/internal/scratch"
)

// Cores differ in speed: some share their units with another hardware thread, and some wake late. So each column of
// the grid is cut into strips of a few rows, which workers can steal. A worker keeps its packed columns of B from one
// strip to the next, and so the many tasks need no more packing than a few would.

const (
	stripsPerWorker = 16

	// A strip has at least so many tiles' rows, and one more if A is transposed, so that it fills the transpose's vectors.
	minStripTiles = 3

	// maxRowsInPlace is the most rows of A for each worker at which packing B may cost more than it saves.
	maxRowsInPlace = 144

	heldStride = 16 // puts the workers' entries in different cache lines
)

// A stripJob computes some whole blocks of k. Its tasks go down each column of the grid in turn.
type stripJob[T Float] struct {
	gemmJob[T]
	k0, depth  int
	lenB, size int   // of one packed block of B, and of one worker's workspace
	held       []int // for each worker, the column of the grid that it has packed, counted from 1
}

// runStrips computes a partitioned product in strips, and reports false if that would give no more tasks.
func (j *gemmJob[T]) runStrips(workers int) bool {
	if j.method != blocked || j.edge || int64(j.k) > j.maxDepth() {
		return false
	}
	s, panels, minRows := stripJob[T]{gemmJob: *j}, mem.CeilDiv(j.n, j.nr), minStripTiles*j.mr
	if j.a.transposed {
		minRows += j.mr
	}
	cachedPanels := mem.CeilDiv(j.nc, j.nr)
	s.gridCols = min(j.gridCols*mem.CeilDiv(mem.CeilDiv(panels, j.gridCols), cachedPanels), panels)
	columns, width := j.batch.count*s.gridCols, mem.CeilDiv(panels, s.gridCols)*j.nr
	if s.gridRows = min(j.m/minRows, mem.CeilDiv(stripsPerWorker*workers, columns)); s.gridRows <= j.gridRows {
		return false
	}
	s.bInPlace = j.bInPlace || j.paysInPlace(j.m/mem.CeilDiv(workers, columns))

	// One loop takes as many blocks of k as a worker's cache holds.
	blocks := evenBlock(mem.CeilDiv(j.k, j.kc), cachedPanels*j.nr/width, 1)
	lenB, lenA := s.packedLens(j.m, width)
	s.lenB, s.size = lenB, mem.CeilDiv(blocks*lenB+lenA, rowPadding)*rowPadding
	workspace, held := scratch.Get[T](workers*s.size), scratch.Get[int](workers*heldStride)
	s.workspace, s.held = workspace.S, held.S
	for ; s.k0 < j.k; s.k0 += s.depth {
		clear(s.held)
		s.depth = min(blocks*j.kc, j.k-s.k0)
		parallel.For(workers, columns*s.gridRows, s)
	}
	workspace.Put()
	held.Put()
	return true
}

// paysInPlace reports whether a worker with so many rows of A should read B in place. B must fit its cache, and the
// tile must be several cache lines wide, as it is on AVX-512.
func (j *gemmJob[T]) paysInPlace(rows int) bool {
	if j.b.ld%j.lanes != 0 { // each load spans two lines
		rows *= 2
	}
	return j.isa == machine.AVX512 && !j.b.transposed && rows <= maxRowsInPlace &&
		int64(j.k)*int64(j.b.ld) <= int64(machine.Caches().L2/2/mem.SizeOf[T]())
}

func (j stripJob[T]) Run(worker, task int) {
	column, held := task/j.gridRows, &j.held[worker*heldStride]
	j.bPacked, *held = *held == column+1, column+1
	j.selectPart(column/j.gridCols, task%j.gridRows, column%j.gridCols)

	packedB := j.workspace[worker*j.size:][:j.size]
	packedA := packedB[mem.CeilDiv(j.depth, j.kc)*j.lenB:]
	for pc := j.k0; pc < j.k0+j.depth; pc += j.kc {
		block := j.product
		block.k, block.beta, block.a, block.b = min(j.kc, j.k-pc), j.betaAt(pc), j.a.from(0, pc), j.b.from(pc, 0)
		block.multiplyBlock(&j.blocking, packedB[:j.lenB], packedA)
		packedB = packedB[j.lenB:]
	}
}
