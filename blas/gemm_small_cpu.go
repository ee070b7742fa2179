package blas

import (
	"unsafe"

	"github.com/throughput/throughput/internal/dev"
	kernel "github.com/throughput/throughput/internal/kernel/blas"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/parallel"
	"github.com/throughput/throughput/internal/scratch"
)

// This file has the products for which planning and packing would be a large part of the cost.

const (
	// maxScalarWork is the most multiply-adds for which scalar code beats transposing an operand for the vector code.
	maxScalarWork = 256

	// maxShortDots is the most rows in a matrix-vector product that skips the call scope.
	maxShortDots = 32

	// smallBatchBytes is the size of the products in one call of kernel.GemmSmall. It passes over them once for each
	// tile, so they should stay in the L1 cache.
	smallBatchBytes = 32 << 10
)

// isSmall reports whether B fits the L1 cache, and the product is too short to repay packing it.
func isSmall[T Float](isa machine.ISA, m, n, k, ldb int) bool {
	lanes := kernel.Lanes[T](isa)
	return fitsL1[T](k, ldb) && m <= workGrain && int64(m)*int64(max(n, lanes))*int64(k) < int64(2*workGrain*lanes)
}

// smallWork returns the cost of a small product, in vector multiply-adds.
func smallWork[T Float](isa machine.ISA, m, n, k int) int {
	const setUp = 16 // what starting and storing a tile's row costs, as extra terms
	return m * mem.CeilDiv(n, kernel.Lanes[T](isa)) * (k + setUp)
}

// suitsDots reports whether C has so few columns, and k is so long, that dot products make better use of the lanes.
func suitsDots[T Float](isa machine.ISA, n, k int) bool {
	lanes := kernel.Lanes[T](isa)
	return n <= lanes/2 && k >= dotMinVectors*lanes || n == 1 && k >= 2*lanes
}

// narrowest returns the instruction set for rows of n elements. A masked AVX-512 access still pays for each cache line
// that its whole vector would touch.
func narrowest[T Float](isa machine.ISA, n int) machine.ISA {
	if isa == machine.AVX512 && n*int(unsafe.Sizeof(T(0))) <= 32 {
		return machine.AVX2
	}
	return isa
}

// gemmShortCut computes a small product without a call scope, which would cost as much as a 16×16×16 product. If the
// product is not small, or has the four shares from which parallel.ManyWorkers may divide it, or the arguments might
// be invalid, it does nothing and reports false.
func gemmShortCut[T Float](h *dev.Handle, s *gemmShape, alpha T, a, b []T, beta T, c []T) bool {
	const maxSize = 1 << 10 // no product of three sizes overflows
	const maxLeading = 1 << 20
	m, n, k := s.m, s.n, s.k
	isa, ok := dev.ShortCall(h)
	if !ok || alpha == 0 || uint(m-1)|uint(n-1)|uint(k-1) >= maxSize || uint(s.lda|s.ldb|s.ldc) >= maxLeading || uint(s.tA|s.tB) > uint(Trans) {
		return false
	}
	aRows, aCols := s.tA.dims(m, k)
	bRows, bCols := s.tB.dims(k, n)
	aLen, bLen, cLen := (aRows-1)*s.lda+aCols, (bRows-1)*s.ldb+bCols, (m-1)*s.ldc+n
	if s.lda < aCols || s.ldb < bCols || s.ldc < n || len(a) < aLen || len(b) < bLen || len(c) < cLen ||
		!mem.Apart(a[:aLen], c[:cLen]) || !mem.Apart(b[:bLen], c[:cLen]) {
		return false
	}
	work, plain := m*n*k, s.tA|s.tB == NoTrans
	switch {
	case plain && work > 8 && (work <= maxScalarWork || isSmall[T](isa, m, n, k, s.ldb) && !suitsDots[T](isa, n, k) &&
		(work < 4*leastShare || smallWork[T](isa, m, n, k) < 4*leastShare)):
		kernel.GemmSmall(narrowest[T](isa, n), m, n, k, alpha, a, s.lda, b, s.ldb, beta, c, s.ldc, 1, 0, 0, 0)
	case m == 1 && s.tA == NoTrans && s.tB == Trans && work > 16 && n <= maxShortDots && work < workGrain/4:
		var sums [maxShortDots]T
		kernel.DotBlock(isa, n, 1, k, b, s.ldb, a, 0, sums[:])
		combine(isa, alpha, sums[:n], beta, c[:n])
	case work <= maxScalarWork:
		var as, bs kernel.Steps
		as.Row, as.Column = s.tA.steps(s.lda)
		bs.Row, bs.Column = s.tB.steps(s.ldb)
		kernel.GemmScalar(m, n, k, alpha, a, as, b, bs, beta, c, s.ldc)
	default:
		return false
	}
	return true
}

// A smallJob is a batch of small products. Each task computes a run of them, or some rows of a lone one.
type smallJob[T Float] struct {
	isa         machine.ISA
	shape       gemmShape
	batch       gemmBatch
	alpha, beta T
	a, b, c     []T
	perCall     int // products in one call of the kernel
	tasks       int
	workspace   []T // for transposed operands, in equal shares for the workers
}

// gemmSmall computes a batch if its products are small, and reports whether they are.
func gemmSmall[T Float](cpu dev.CPU, s *gemmShape, batch gemmBatch, alpha T, a, b []T, beta T, c []T) bool {
	ldb := s.ldb
	if s.tB == Trans {
		ldb = s.n
	}
	if !isSmall[T](cpu.ISA, s.m, s.n, s.k, ldb) || suitsDots[T](cpu.ISA, s.n, s.k) ||
		s.tA == Trans && !fitsL1[T](s.k, s.m) || s.tB == Trans && s.m <= dotMaxRows && s.k >= dotMinVectors*kernel.Lanes[T](cpu.ISA) {
		return false
	}
	j := smallJob[T]{isa: narrowest[T](cpu.ISA, s.n), shape: *s, batch: batch, alpha: alpha, beta: beta, a: a, b: b, c: c}
	j.perCall = min(max(smallBatchBytes/mem.SizeOf[T]()/((s.m+s.n)*s.k+s.m*s.n), 1), batch.count)
	work := int64(min(float64(batch.count)*float64(smallWork[T](j.isa, s.m, s.n, s.k)), 1<<62))
	workers := min(parallel.Workers(cpu.Workers, work, workGrain), batch.count)
	j.tasks = min(4*workers-3, batch.count)
	if batch.count == 1 {
		workers = parallel.ManyWorkers(min(cpu.Workers, s.m/kernel.TileRows[T](j.isa)), work, workGrain, leastShare)
		j.tasks = workers
	}
	var block scratch.Block[T]
	if size := j.workspaceLen(); size > 0 {
		block = scratch.Get[T](workers * size)
	}
	j.workspace = block.S
	parallel.For(workers, j.tasks, j)
	block.Put()
	return true
}

func (j *smallJob[T]) workspaceLen() int {
	s := &j.shape
	return mem.CeilDiv(j.perCall*(int(s.tA)*s.m+int(s.tB)*s.n)*s.k, rowPadding) * rowPadding
}

func (j smallJob[T]) Run(worker, task int) {
	s, size := &j.shape, j.workspaceLen()
	lo, hi := parallel.Split(j.batch.count, j.tasks, task, 1)
	if j.tasks > j.batch.count { // a lone product, of which this task has some rows
		top, bottom := parallel.Split(s.m, j.tasks, task, 1)
		rowStep, _ := s.tA.steps(s.lda)
		s.m, j.a, j.c = bottom-top, j.a[top*rowStep:], j.c[top*s.ldc:]
		lo, hi = 0, 1
	}
	for ; lo < hi; lo += j.perCall {
		count, free := min(j.perCall, hi-lo), j.workspace[worker*size:][:size]
		a, lda, strideA := j.a[lo*j.batch.strideA:], s.lda, j.batch.strideA
		b, ldb, strideB := j.b[lo*j.batch.strideB:], s.ldb, j.batch.strideB
		if s.tA == Trans {
			a, lda, strideA = j.transposed(free, s.k, s.m, a, lda, strideA, count)
			free = free[count*s.m*s.k:]
		}
		if s.tB == Trans {
			b, ldb, strideB = j.transposed(free, s.n, s.k, b, ldb, strideB, count)
		}
		kernel.GemmSmall(j.isa, s.m, s.n, s.k, j.alpha, a, lda, b, ldb, j.beta, j.c[lo*j.batch.strideC:], s.ldc,
			count, strideA, strideB, j.batch.strideC)
	}
}

// transposed writes the transposes of some rows×columns matrices to dst, and returns it with its steps.
func (j *smallJob[T]) transposed(dst []T, rows, columns int, src []T, ld, stride, count int) (_ []T, dstLD, dstStride int) {
	if stride == 0 {
		count = 1
	} else {
		dstStride = rows * columns
	}
	for i := range count {
		kernel.Transpose(j.isa, rows, columns, dst[i*dstStride:], rows, src[i*stride:], ld)
	}
	return dst, rows, dstStride
}
