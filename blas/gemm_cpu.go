package blas

import (
	"github.com/throughput/throughput/internal/dev"
	kernel "github.com/throughput/throughput/internal/kernel/blas"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/parallel"
	"github.com/throughput/throughput/internal/scratch"
)

// This file is the GEMM driver for the CPU. gemmCPU takes these steps:
//
//  1. Small products, alone or in a batch, have a kernel that needs no packing (gemm_small_cpu.go).
//  2. chooseMethod picks the method from the shape. The general one is cache-blocked, and packs B for a
//     register-tiled micro-kernel (gemm_blocked_cpu.go). A matrix-vector product, or one nearly as thin, uses dot
//     products or row updates (gemm_thin_cpu.go).
//  3. A product with a small C and a long k is divided along k, into segments (gemm_segments_cpu.go).
//  4. Otherwise partition divides C into a grid of parts for the workers (gemm_partition_cpu.go). Each part is an
//     independent product, so workers share no buffer. Tall parts are cut into strips (gemm_strips_cpu.go).
//  5. multiply computes one part. A very long k is summed in pieces, to bound the rounding error (gemm_long_cpu.go).
//
// The method and the blocking of k depend only on the whole shape, so each element is summed in the same order for
// any number of workers.

const (
	// workGrain is the number of vector multiply-adds, about 10 µs of work, that justifies one more worker.
	workGrain = 48 << 10

	// leastShare is the number that justifies one more worker whose thread is already spinning.
	leastShare = workGrain / 6

	// maxCallWork is the most vector multiply-adds in one assembly call, since such a call cannot be preempted.
	maxCallWork = 128 << 10
)

// An operand is a matrix as the product sees it, after any transposition.
type operand[T Float] struct {
	data       []T
	ld         int
	transposed bool
}

// from returns the submatrix of o that starts at row i and column j.
func (o operand[T]) from(i, j int) operand[T] {
	if o.transposed {
		i, j = j, i
	}
	o.data = o.data[i*o.ld+j:]
	return o
}

func (o operand[T]) transpose() operand[T] {
	o.transposed = !o.transposed
	return o
}

// A product is c = alpha·a·b + beta·c, where a is m×k and b is k×n.
type product[T Float] struct {
	isa         machine.ISA
	m, n, k     int
	alpha, beta T
	a, b, c     operand[T]
}

// transpose rewrites p as the equivalent product cᵀ = bᵀ·aᵀ.
func (p *product[T]) transpose() {
	p.m, p.n = p.n, p.m
	p.a, p.b, p.c = p.b.transpose(), p.a.transpose(), p.c.transpose()
}

// betaAt returns the factor of C for the block of k that starts at k0. Only the first block scales C by beta.
func (p *product[T]) betaAt(k0 int) T {
	if k0 > 0 {
		return 1
	}
	return p.beta
}

func gemmCPU[T Float](cpu dev.CPU, s *gemmShape, batch gemmBatch, alpha T, a, b []T, beta T, c []T) {
	if alpha == 0 || s.k == 0 || !gemmSmall(cpu, s, batch, alpha, a, b, beta, c) {
		gemmPlanned(cpu, s, batch, alpha, a, b, beta, c)
	}
}

func gemmPlanned[T Float](cpu dev.CPU, s *gemmShape, batch gemmBatch, alpha T, a, b []T, beta T, c []T) {
	job := gemmJob[T]{batch: batch, gridRows: 1, gridCols: 1}
	job.product = product[T]{
		isa: cpu.ISA, m: s.m, n: s.n, k: s.k, alpha: alpha, beta: beta,
		a: operand[T]{a, s.lda, s.tA == Trans},
		b: operand[T]{b, s.ldb, s.tB == Trans},
		c: operand[T]{c, s.ldc, false},
	}
	if alpha == 0 || s.k == 0 {
		for i := range batch.count {
			for row := range s.m {
				scalCPU(cpu, beta, c[i*batch.strideC+row*s.ldc:][:s.n])
			}
		}
		return
	}
	job.chooseMethod()

	// A thin product is limited by reading its large operand, so it costs as much as one with columnCost rows.
	work := float64(batch.count) * float64(max(job.m, columnCost)) * float64(max(job.n, job.lanes)) * float64(job.k)
	share := int64(leastShare)
	if job.m < columnCost { // work then overstates a short product, whose operand comes from the cache
		share = workGrain / 2
	}
	workers := parallel.ManyWorkers(cpu.Workers, int64(min(work, 1<<62))/int64(job.lanes), workGrain, share)
	if depth := job.segmentDepth(); depth > 0 {
		job.runSegments(workers, depth)
		return
	}
	if workers > 1 && batch.count < 4*workers { // too few matrices to balance the load without dividing them
		job.partition(workers / gcd(workers, batch.count))
		if job.runStrips(workers) {
			return
		}
	}
	tasks := batch.count * job.gridRows * job.gridCols
	workers = min(workers, tasks)

	// One allocation for all workers gives each the same memory, still in its cache, on every call.
	block := scratch.Get[T](workers * job.workspaceLen())
	job.workspace = block.S
	if tasks == 1 {
		job.multiply(&job.product, job.workspace)
	} else {
		parallel.For(workers, tasks, job)
	}
	block.Put()
}

// A method is one way to compute a product.
type method int

const (
	blocked     method = iota // the micro-kernel, over packed blocks of B
	byDots                    // dot products of a few rows of A with the columns of B
	byRows                    // one row of C, as a weighted sum of the rows of B
	inRegisters               // the same, for a row so short that its sums stay in registers
)

// A gemmJob is the plan for a batch of products. Each task computes one part of one C.
type gemmJob[T Float] struct {
	product[T]
	batch gemmBatch
	method
	blocking
	gridRows, gridCols int // the grid into which each C is divided
	workspace          []T // scratch memory, in equal shares for the workers
}

// chooseMethod picks the method and its block sizes. It transposes a product with few columns, so that the thin
// methods need only handle few rows.
func (j *gemmJob[T]) chooseMethod() {
	j.mr, j.nr, j.lanes = kernel.TileRows[T](j.isa), kernel.TileColumns[T](j.isa), kernel.Lanes[T](j.isa)
	long := j.k >= dotMinVectors*j.lanes
	narrow := j.n <= j.lanes/2 && j.n < j.m && !j.a.transposed && (long || j.n == 1)
	if narrow || j.n == 1 && j.m > 1 && j.c.ld == 1 {
		j.transpose()
		j.c.transposed = j.c.transposed && (j.m > 1 || j.c.ld > 1) // a contiguous column is also a row
		j.batch.strideA, j.batch.strideB = j.batch.strideB, j.batch.strideA
	}
	if j.n == 1 && j.b.ld == 1 && !j.b.transposed && j.m <= dotMaxRows { // a contiguous column of B is also a row of its transpose
		j.b.transposed, j.b.ld = true, j.k
	}
	switch {
	case j.b.transposed && (j.c.transposed || j.m == 1 || long && j.m <= dotMaxRows):
		j.method = byDots
	case j.m == 1 && (!j.a.transposed || j.a.ld == 1):
		j.method = byRows
		if j.n <= 2*j.lanes {
			j.method = inRegisters
		}
	default:
		j.chooseBlocking(&j.blocking)
	}
}

func (j gemmJob[T]) Run(worker, task int) {
	matrix, part, size := task/(j.gridRows*j.gridCols), task%(j.gridRows*j.gridCols), j.workspaceLen()
	j.selectPart(matrix, part/j.gridCols, part%j.gridCols)
	j.multiply(&j.product, j.workspace[worker*size:][:size])
}

// selectPart replaces the job's product by one part of one of the batch.
func (j *gemmJob[T]) selectPart(matrix, gridRow, gridCol int) {
	top, bottom := parallel.Split(j.m, j.gridRows, gridRow, j.mr)
	left, right := parallel.Split(j.n, j.gridCols, gridCol, j.columnUnit())
	p := &j.product
	p.a.data = p.a.data[matrix*j.batch.strideA:]
	p.b.data = p.b.data[matrix*j.batch.strideB:]
	p.c.data = p.c.data[matrix*j.batch.strideC:]
	p.m, p.n = bottom-top, right-left
	p.a, p.b, p.c = p.a.from(top, 0), p.b.from(0, left), p.c.from(top, left)
}

// workspaceLen returns the number of scratch elements that one worker needs, rounded up to whole cache lines.
func (j *gemmJob[T]) workspaceLen() int {
	if j.method != blocked {
		return 0
	}
	lenB, lenA := j.blocking.packedLens(j.m, mem.CeilDiv(j.n, j.gridCols))
	return (lenB + lenA + rowPadding - 1) &^ (rowPadding - 1)
}

// multiply computes p, which is the job's product or a part of it, by the job's method.
func (j *gemmJob[T]) multiply(p *product[T], workspace []T) {
	if depth := j.maxDepth(); int64(p.k) > depth {
		j.multiplyInParts(p, workspace, int(depth))
	} else {
		j.multiplyWhole(p, workspace)
	}
}

func (j *gemmJob[T]) multiplyWhole(p *product[T], workspace []T) {
	switch j.method {
	case byDots:
		p.multiplyByDots()
	case byRows:
		p.multiplyByRows()
	case inRegisters:
		kernel.GemmSmall(narrowest[T](p.isa, p.n), 1, p.n, p.k, p.alpha, p.a.data, 0, p.b.data, p.b.ld, p.beta, p.c.data, 0, 1, 0, 0, 0)
	default:
		p.multiplyBlocked(&j.blocking, workspace)
	}
}
