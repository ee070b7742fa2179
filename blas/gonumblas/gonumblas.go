// Package gonumblas speeds up programs that use gonum. One line is all it takes:
//
//	blas64.Use(gonumblas.Implementation{})
//
// and likewise with blas32. The routines that gonum's products and factorisations spend their time
// in then run on this library's CPU backend, with or without the opencl tag. Results differ from
// gonum's in rounding. Unlike gonum, level 3 does not skip zeros, so 0·Inf is NaN there.
package gonumblas

import (
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/gonum"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/parallel"
)

// Implementation is gonum's BLAS with its busiest real routines replaced. It keeps gonum's
// contract, including negative increments and the panics for bad arguments.
type Implementation struct{ gonum.Implementation }

// Each method first tries a generic function, which either does the whole job and returns true, or
// writes nothing and returns false. Gonum then handles what was declined: bad arguments, for which
// it panics, and the cases that it does as well.

var (
	_ blas.Float32 = Implementation{}
	_ blas.Float64 = Implementation{}
)

const (
	shortVector = 12 // below this length a plain loop beats a call of assembly
	fewElements = 64 // up to this size gonum's gemv and ger are quicker than ours
	smallOrder  = 6  // below this order gonum's triangles are as quick as ours
)

type float interface{ float32 | float64 }

// An engine is an instruction set, with a backend that uses every core and one that starts no goroutine.
type engine struct {
	isa              machine.ISA
	threaded, serial *backend.Backend
}

var cpu = newEngine(bestISA())

func newEngine(isa machine.ISA) engine {
	return engine{
		isa:      isa,
		threaded: (*backend.Backend)(dev.NewCPU(dev.CPU{ISA: isa})),
		serial:   (*backend.Backend)(dev.NewCPU(dev.CPU{ISA: isa, Workers: 1})),
	}
}

// bestISA ignores a THROUGHPUT_ISA that it cannot read, as BLAS has no way to report one.
func bestISA() machine.ISA {
	if isa, err := dev.BestISA(); err == nil {
		return isa
	}
	return machine.Best()
}

const (
	// callElements is the most elements that one assembly call reads, which takes tens of microseconds from memory.
	callElements = 16 << 10

	// workGrain is the number of multiply-adds, outside GEMM, that justifies one more worker.
	workGrain = 32 << 10
)

func workersFor(work int64) int {
	if work < 2*workGrain {
		return 1
	}
	return parallel.Workers((*dev.Handle)(cpu.threaded).CPU().Workers, work, workGrain)
}
