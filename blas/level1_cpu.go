package blas

import (
	"math"
	"unsafe"

	"github.com/throughput/throughput/internal/dev"
	kernel "github.com/throughput/throughput/internal/kernel/blas"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/parallel"
	"github.com/throughput/throughput/internal/scratch"
)

const (
	// chunkLen is the number of elements in one assembly call, which takes tens of microseconds from memory. Sums
	// are taken chunk by chunk, so their bits do not depend on the number of workers.
	chunkLen = 16 << 10

	// streamGrain is the number of elements that justifies one more worker.
	streamGrain = 16 << 10

	// cachedLen is about the number of elements that stay in one core's cache between calls. Tasks are no smaller,
	// because a worker that stole one would have to move its elements to its own cache.
	cachedLen = 128 << 10

	// minAlignedLen is the length from which it is worth an extra call to reach the start of a cache line, so that
	// no vector straddles two lines.
	minAlignedLen = 512
)

func chunks(n int) int { return (n-1)/chunkLen + 1 }

func chunk[T Float](x []T, i int) []T {
	x = x[i*chunkLen:]
	return x[:min(len(x), chunkLen)]
}

func streamWorkers(cpu dev.CPU, n int) int {
	return parallel.Workers(cpu.Workers, int64(n), streamGrain)
}

// headLen returns how many leading elements to process separately, so that the rest of y starts on a cache line.
func headLen[T Float](y []T) int {
	if len(y) < minAlignedLen {
		return 0
	}
	return int(-uintptr(unsafe.Pointer(&y[0])) % scratch.Align / unsafe.Sizeof(y[0]))
}

func axpbyCPU[T Float](cpu dev.CPU, alpha T, x []T, beta T, y []T) {
	if head := headLen(y); head > 0 {
		combine(cpu.ISA, alpha, x[:head], beta, y[:head])
		x, y = x[head:], y[head:]
	}
	if len(y) <= chunkLen {
		combine(cpu.ISA, alpha, x, beta, y)
		return
	}
	workers := streamWorkers(cpu, len(y))
	tasks := max(workers, len(y)/cachedLen)
	parallel.For(workers, tasks, combineJob[T]{cpu.ISA, tasks, alpha, beta, x, y})
}

func scalCPU[T Float](cpu dev.CPU, alpha T, x []T) { axpbyCPU(cpu, 0, x, alpha, x) }

type combineJob[T Float] struct {
	isa         machine.ISA
	tasks       int
	alpha, beta T
	x, y        []T
}

func (j combineJob[T]) Run(_, task int) {
	lo, hi := parallel.Split(len(j.y), j.tasks, task, scratch.Align)
	for ; lo < hi; lo += 2 * chunkLen {
		end := min(lo+2*chunkLen, hi)
		combine(j.isa, j.alpha, j.x[lo:end], j.beta, j.y[lo:end])
	}
}

// combine sets y to alpha·x + beta·y, without reading a vector whose factor is zero.
func combine[T Float](isa machine.ISA, alpha T, x []T, beta T, y []T) {
	switch {
	case alpha != 0 && beta == 1:
		kernel.Axpy(isa, alpha, x, y)
	case alpha != 0 && beta != 0:
		kernel.Axpby(isa, alpha, x, beta, y)
	case alpha != 0:
		kernel.Scale(isa, alpha, x, y)
	case beta == 0:
		clear(y)
	case beta != 1:
		kernel.Scale(isa, beta, y, y)
	}
}

func dotCPU[T Float](cpu dev.CPU, x, y []T) T {
	if len(x) <= chunkLen {
		return kernel.Dot(cpu.ISA, x, y)
	}
	return T(sumJob[T]{isa: cpu.ISA, x: x, y: y}.total(cpu))
}

// nrm2CPU sums plain squares, and only if they overflow or lose digits to
// underflow does it sum again, scaled by a power of two.
func nrm2CPU[T Float](cpu dev.CPU, x []T) T {
	sum := sumJob[T]{isa: cpu.ISA, x: x, y: x}.total(cpu)
	scale := rescaling[T](sum, len(x))
	if scale != 1 {
		sum = sumJob[T]{isa: cpu.ISA, x: x, scale: T(scale)}.total(cpu)
	}
	return T(math.Sqrt(sum) / scale)
}

// rescaling returns the factor with which n elements must be squared and summed again, or 1 if their plain sum is good.
func rescaling[T Float](sum float64, n int) float64 {
	// If the mean square is below tiny, squares that underflowed could matter. The factors down and up scale every
	// value that matters into the range where its square neither overflows nor underflows.
	tiny, down, up := 0x1p-960, 0x1p-600, 0x1p600
	if unsafe.Sizeof(T(0)) == 4 {
		tiny, down, up = 0x1p-100, 0x1p-80, 0x1p86
	}
	switch {
	case sum > math.MaxFloat64:
		return down
	case sum < tiny*float64(n):
		return up
	}
	return 1
}

// A sumJob adds up x[i]·y[i], or (scale·x[i])² if scale is set.
type sumJob[T Float] struct {
	isa      machine.ISA
	x, y     []T
	scale    T
	partials []T
}

func (j sumJob[T]) Run(_, i int) { j.partials[i] = j.partial(i) }

func (j sumJob[T]) partial(i int) T {
	if j.scale != 0 {
		return kernel.SumSquares(j.isa, j.scale, chunk(j.x, i))
	}
	return kernel.Dot(j.isa, chunk(j.x, i), chunk(j.y, i))
}

func (j sumJob[T]) total(cpu dev.CPU) float64 {
	if len(j.x) <= chunkLen {
		return float64(j.partial(0))
	}
	partials := scratch.Get[T](chunks(len(j.x)))
	defer partials.Put()
	j.partials = partials.S
	parallel.For(streamWorkers(cpu, len(j.x)), len(j.partials), j)
	sum := 0.0
	for _, p := range j.partials {
		sum += float64(p)
	}
	return sum
}
