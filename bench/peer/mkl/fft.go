package mkl

import (
	"errors"
	"unsafe"

	"github.com/throughput/throughput/bench/peer/native"
)

// From mkl_dfti.h.
const (
	dftiNumberOfTransforms   = 7
	dftiInputDistance        = 14
	dftiOutputDistance       = 15
	dftiConjugateEvenStorage = 10
	dftiPlacement            = 11
	dftiComplex              = 32
	dftiReal                 = 33
	dftiComplexComplex       = 39
	dftiNotInPlace           = 44
)

// A Plan is a forward transform between two arrays.
type Plan struct {
	descriptor, dst, src unsafe.Pointer
	forward              uintptr
	free                 func(descriptor *unsafe.Pointer) int
}

// NewPlan commits a descriptor for the transforms of the arrays in src, which are real if its type is, and then of one dimension.
func NewPlan[D complex64 | complex128, S float32 | float64 | complex64 | complex128](l native.Library, dst []D, src []S, shape []int) (*Plan, error) {
	var (
		createLine func(descriptor *unsafe.Pointer, domain int32, n int) int
		createGrid func(descriptor *unsafe.Pointer, domain int32, rank int, shape []int) int
		set        func(descriptor unsafe.Pointer, parameter int32, value int) int
		commit     func(descriptor unsafe.Pointer) int
	)
	create, domain := "DftiCreateDescriptor_d", int32(dftiComplex)
	if unsafe.Sizeof(dst[0]) == 8 {
		create = "DftiCreateDescriptor_s"
	}
	if unsafe.Sizeof(src[0]) < unsafe.Sizeof(dst[0]) {
		domain = dftiReal
	}
	forward, err := l.Symbol("DftiComputeForward")
	p := &Plan{dst: native.First(dst), src: native.First(src), forward: forward}
	err = errors.Join(err, native.Bind(l, &createLine, create+"_1d"), native.Bind(l, &createGrid, create+"_md"),
		native.Bind(l, &set, "DftiSetValue"), native.Bind(l, &commit, "DftiCommitDescriptor"), native.Bind(l, &p.free, "DftiFreeDescriptor"))
	switch {
	case err != nil:
	case len(shape) == 1:
		err = check(create, createLine(&p.descriptor, domain, shape[0]))
	default:
		err = check(create, createGrid(&p.descriptor, domain, len(shape), shape))
	}
	if err != nil {
		return nil, err
	}
	err = check("DftiSetValue", set(p.descriptor, dftiPlacement, dftiNotInPlace))
	points := 1
	for _, n := range shape {
		points *= n
	}
	if count := len(src) / points; count > 1 {
		for parameter, value := range map[int32]int{dftiNumberOfTransforms: count, dftiInputDistance: points, dftiOutputDistance: len(dst) / count} {
			err = errors.Join(err, check("DftiSetValue", set(p.descriptor, parameter, value)))
		}
	}
	if domain == dftiReal {
		err = errors.Join(err, check("DftiSetValue", set(p.descriptor, dftiConjugateEvenStorage, dftiComplexComplex)))
	}
	if err = errors.Join(err, check("DftiCommitDescriptor", commit(p.descriptor))); err != nil {
		return nil, errors.Join(err, p.Close())
	}
	return p, nil
}

// Run transforms the given number of times.
func (p *Plan) Run(times int) error {
	return check("DftiComputeForward", native.Repeat(p.forward, times, p.descriptor, p.src, p.dst))
}

// Close frees the descriptor.
func (p *Plan) Close() error { return check("DftiFreeDescriptor", p.free(&p.descriptor)) }
