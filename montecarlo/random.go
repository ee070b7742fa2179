package montecarlo

import (
	"unsafe"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/dev"
)

// Float is the set of types that random numbers and paths can have.
type Float interface{ ~float32 | ~float64 }

// A Stream names a sequence of random numbers. Any two are independent. It has no state: the same place in
// it always gives the same numbers.
type Stream struct {
	Seed  uint64
	Index uint64
}

// Uniform fills dst with the stream's uniform numbers between 0 and 1, from number offset on.
func Uniform[T Float](dst []T, s Stream, offset uint64) error {
	return UniformOn(nil, backend.Wrap(dst), s, offset)
}

// UniformOn is [Uniform] on the given backend.
func UniformOn[T Float](be *backend.Backend, dst backend.Buffer[T], s Stream, offset uint64) error {
	return fill(be, "montecarlo.Uniform", dev.Span[T](dst), numbersFrom[T](s, offset, uniformNumbers))
}

// Normal fills dst with the stream's standard normal numbers, from number offset on.
func Normal[T Float](dst []T, s Stream, offset uint64) error {
	return NormalOn(nil, backend.Wrap(dst), s, offset)
}

// NormalOn is [Normal] on the given backend.
func NormalOn[T Float](be *backend.Backend, dst backend.Buffer[T], s Stream, offset uint64) error {
	return fill(be, "montecarlo.Normal", dev.Span[T](dst), numbersFrom[T](s, offset, normalNumbers))
}

// Words fills dst with the stream's raw words, from the start of the given block on.
// After block 2⁶⁴-1 comes block 0.
func Words(dst []uint32, s Stream, block uint64) error {
	return WordsOn(nil, backend.Wrap(dst), s, block)
}

// WordsOn is [Words] on the given backend.
func WordsOn(be *backend.Backend, dst backend.Buffer[uint32], s Stream, block uint64) error {
	return fill(be, "montecarlo.Words", dev.Span[uint32](dst), source{s, block, 0, rawWords})
}

// A form is what a stream's words are turned into. The first two are the kernel's numbers too.
type form int

const (
	uniformNumbers form = iota
	normalNumbers
	rawWords
)

type random interface{ ~uint32 | Float }

// perBlock is the number of T that one block makes.
func perBlock[T random]() int { return 16 / int(unsafe.Sizeof(T(0))) }

// A source is a position in a stream: a block, and the number of its values to skip.
type source struct {
	Stream
	block uint64
	skip  int
	form  form
}

func numbersFrom[T Float](s Stream, offset uint64, f form) source {
	per := uint64(perBlock[T]())
	return source{s, offset / per, int(offset % per), f}
}

func fill[T random](be *backend.Backend, op string, dst dev.Span[T], from source) (err error) {
	call := dev.Begin((*dev.Handle)(be), op)
	defer call.Recover(&err)
	out := dev.Out(&call, "dst", dst)
	switch {
	case !call.OK() || dst.Len() == 0:
	case dev.OpenCL && call.Kind == dev.Device:
		fillOpenCL(&call, out, from)
	case call.Kind == dev.Naive:
		fillNaive(out.Host, from)
	default:
		fillCPU(call.CPU, out.Host, from)
	}
	return call.End()
}
