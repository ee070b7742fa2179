package blas

import (
	kernel "github.com/throughput/throughput/internal/kernel/blas"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/parallel"
	"github.com/throughput/throughput/internal/scratch"
)

// A product with a small C and a long k is divided along k. Dividing C would give too few parts, or would cut the rows
// of B into pieces that use only some of the cache's sets. Each segment of k gives a term as large as C, and the terms
// are added in order. The segments follow from the shape alone, so one worker uses them too.

const (
	minSegments, maxSegments = 8, 64

	// A segment has at least minSegmentDepth steps of k, and termCost for each row or column of C, whichever are fewer.
	// Its term is then small beside its part of the larger operand.
	minSegmentDepth, termCost = 64, 16

	// minSegmentedElements is the least size of the larger operand, below which one worker is enough. With a single
	// row of A, it is that of a segment.
	minSegmentedElements = 64 << 10

	// maxSegmentedC is the most elements of C, or columns if it is thin. A larger one has enough parts.
	maxSegmentedC = 128 * 128
)

// segmentDepth returns the steps of k in a segment, or 0 if k is not divided.
func (j *gemmJob[T]) segmentDepth() int {
	depth := max(minSegmentDepth, termCost*min(j.m, j.n, maxSegmentedC), mem.CeilDiv(j.k, maxSegments))
	thin := j.m <= 2*j.mr && !j.b.transposed && j.n <= maxSegmentedC
	switch {
	case j.batch.count > 1 || j.c.transposed || int64(j.k)*int64(max(j.m, j.n)) < minSegmentedElements:
		return 0
	case !thin && int64(j.m)*int64(j.n) > maxSegmentedC:
		return 0
	case j.method == blocked:
		depth = mem.CeilDiv(depth, j.kc) * j.kc
	case j.method == byDots:
		depth = mem.CeilDiv(depth, dotDepth) * dotDepth
	default:
		depth = max(depth, minSegmentedElements/j.n)
	}
	if j.k/minSegments < depth {
		return 0
	}
	return depth
}

// A segmentJob computes the terms. The first goes to C itself.
type segmentJob[T Float] struct {
	gemmJob[T]
	depth, termLen int
	terms          []T
}

// runSegments computes the product in segments of the given depth.
func (j *gemmJob[T]) runSegments(workers, depth int) {
	segments := mem.CeilDiv(j.k, depth)
	s := segmentJob[T]{gemmJob: *j, depth: depth, termLen: mem.CeilDiv(j.m*j.n, rowPadding) * rowPadding}
	kept := 1 // a lone worker adds each term at once
	if workers > 1 {
		kept = segments - 1
	}
	if workers > segments {
		s.partition(mem.CeilDiv(workers, segments))
	}
	workspace, terms := scratch.Get[T](workers*s.workspaceLen()), scratch.Get[T](kept*s.termLen)
	s.workspace, s.terms = workspace.S, terms.S
	add := addJob[T]{j.isa, j.m, j.n, addWidth, s.termLen, j.c, s.terms}
	if j.c.ld == j.n {
		add.m, add.n = 1, j.m*j.n
	}
	if workers > 1 {
		parallel.For(workers, segments*s.gridRows*s.gridCols, s)
		parallel.For(parallel.Workers(workers, int64(len(s.terms)), addGrain), add.tasks(), add)
	} else {
		add.width = maxCallElements
		for i := range segments {
			if s.Run(0, i); i > 0 {
				parallel.For(1, add.tasks(), add)
			}
		}
	}
	workspace.Put()
	terms.Put()
}

func (j segmentJob[T]) Run(worker, task int) {
	parts := j.gridRows * j.gridCols
	segment, whole := task/parts, j.gemmJob
	k0 := segment * j.depth
	whole.k, whole.a, whole.b = min(j.depth, j.k-k0), j.a.from(0, k0), j.b.from(k0, 0)
	if segment > 0 {
		whole.beta, whole.c = 0, operand[T]{data: j.terms[(segment-1)*j.termLen%len(j.terms):], ld: j.n}
	}
	whole.Run(worker, task%parts)
}

const (
	addWidth = 128     // the elements of C in one task, when workers share the additions
	addGrain = 2 << 10 // the elements of terms, mostly in other cores' caches, that justify one more worker
)

// An addJob adds terms to C.
type addJob[T Float] struct {
	isa                  machine.ISA
	m, n, width, termLen int
	c                    operand[T]
	terms                []T
}

func (j *addJob[T]) tasks() int { return j.m * mem.CeilDiv(j.n, j.width) }

func (j addJob[T]) Run(_, task int) {
	perRow := mem.CeilDiv(j.n, j.width)
	row, left := task/perRow, task%perRow*j.width
	c := j.c.from(row, left).data[:min(j.width, j.n-left)]
	for at := row*j.n + left; at < len(j.terms); at += j.termLen {
		kernel.Axpy(j.isa, 1, j.terms[at:][:len(c)], c)
	}
}
