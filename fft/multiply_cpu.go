package fft

import (
	kernel "github.com/throughput/throughput/internal/kernel/fft"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/parallel"
)

// pointwiseTask is the number of elements of T in one task of a pointwise pass, and pointwiseGrain the number that
// justifies one more worker.
const (
	pointwiseTask  = 1 << 15
	pointwiseGrain = 1 << 17
)

// multiplyCPU fills dst with x·y, repeating y.
func multiplyCPU[T Float](isa machine.ISA, workers int, dst, x, y []T, g scaling[T]) {
	workers = parallel.Workers(workers, int64(len(dst)), pointwiseGrain)
	parallel.For(workers, mem.CeilDiv(len(dst), pointwiseTask), multiplyJob[T]{isa, dst, x, y, g})
}

type multiplyJob[T Float] struct {
	isa       machine.ISA
	dst, x, y []T
	scaling[T]
}

func (j multiplyJob[T]) Run(_, task int) {
	at := task * pointwiseTask
	end := at + min(pointwiseTask, len(j.dst)-at)
	for y := j.y[at%len(j.y):]; at < end; y = j.y {
		n := min(len(y), end-at)
		kernel.Multiply(j.isa, j.dst[at:at+n], j.x[at:], y, j.sign, j.re, j.im)
		at += n
	}
}
