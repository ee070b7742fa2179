package spmd

import (
	"unsafe"

	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/opencl"
	"github.com/throughput/throughput/internal/parallel"
	"github.com/throughput/throughput/internal/scratch"
)

// A buffer is what a slice of the state stands for on a device.
type buffer struct {
	span    dev.Span[byte]
	operand *opencl.Operand // in the current call, once it is declared or bound

	grown  bool           // in the current call
	before dev.Span[byte] // the span until then
}

func bufferOf[T any](m *Machine, s *[]T) *buffer {
	if m.buffers == nil {
		m.buffers = map[unsafe.Pointer]*buffer{}
	}
	if m.buffers[unsafe.Pointer(s)] == nil {
		m.buffers[unsafe.Pointer(s)] = new(buffer)
	}
	return m.buffers[unsafe.Pointer(s)]
}

func (b *buffer) declare(m *Machine) *opencl.Operand {
	if b.operand == nil && b.span.Len() > 0 {
		b.operand = dev.InOut(&m.Call, "the state", b.span).Operand()
	}
	return b.operand
}

// doublingBytes is the most spare capacity that doubling may add. Contacts grow from none to many as a scene lands, and new
// memory is slow at its first use.
const doublingBytes = 16 << 20

func capacity[T any](n int) int { return n + max(n/4, min(n, doublingBytes/mem.SizeOf[T]())) }

// Grow makes room for n elements and keeps the first keep. The others are arbitrary. It reports whether the call is OK.
func Grow[T any](m *Machine, s *[]T, n, keep int) bool {
	if !m.OnDevice() {
		if m.OK() && n > len(*s) && dev.Fits[T](&m.Call, capacity[T](n)) {
			old := (*s)[:keep]
			parallel.Between(m.Workers, func() {
				*s = scratch.Make[T](capacity[T](n))
				copy(*s, old)
			})
		}
		return m.OK()
	}
	if b := bufferOf(m, s); m.OK() && n > b.span.Len()/mem.SizeOf[T]() {
		kept := make([]T, keep)
		Read(m, kept, s, 0)
		if b.grown {
			m.retired = append(m.retired, b.span)
		} else {
			b.grown, b.before = true, b.span
		}
		b.span, b.operand = dev.New[byte](&m.Call, m.Size("the state", capacity[T](n), mem.SizeOf[T]())), nil
		Write(m, s, 0, kept)
	}
	return m.OK()
}

// Bind makes a slice of the state stand for an argument of the current call.
func Bind[T, U any](m *Machine, s *[]T, v dev.View[U]) {
	if *s = mem.Cast[T](v.Host); m.OnDevice() {
		bufferOf(m, s).operand = v.Operand()
	}
}

// Swap exchanges the memory of two slices.
func Swap[T any](m *Machine, s, t *[]T) {
	if *s, *t = *t, *s; m.OnDevice() {
		a, b := bufferOf(m, s), bufferOf(m, t)
		*a, *b = *b, *a
	}
}

// Arg passes a slice to a launch.
func Arg[T any](m *Machine, s *[]T) opencl.Arg { return ArgAt(m, s, 0) }

// ArgAt is Arg for the elements from i on.
func ArgAt[T any](m *Machine, s *[]T, i int) opencl.Arg {
	operand := bufferOf(m, s).declare(m)
	if operand == nil {
		return opencl.At(nil, 0)
	}
	return opencl.At(operand, operand.Offset()/mem.SizeOf[T]()+i)
}

// Read fills dst from the elements at offset, once the kernels before it have run.
func Read[T any](m *Machine, dst []T, s *[]T, offset int) {
	switch {
	case !m.OK() || len(dst) == 0:
	case dev.OpenCL && m.OnDevice():
		if operand := bufferOf(m, s).declare(m); m.OK() {
			m.CL.Read(mem.Cast[byte](dst), operand, offset*mem.SizeOf[T]())
		}
	default:
		copy(dst, (*s)[offset:])
	}
}

// Write copies src to the elements at offset.
func Write[T any](m *Machine, s *[]T, offset int, src []T) {
	switch {
	case !m.OK() || len(src) == 0:
	case dev.OpenCL && m.OnDevice():
		if operand := bufferOf(m, s).declare(m); m.OK() {
			m.CL.Write(operand, offset*mem.SizeOf[T](), mem.Cast[byte](src))
		}
	default:
		copy((*s)[offset:], src)
	}
}

// Set makes a slice a copy of src.
func Set[T any](m *Machine, s *[]T, src []T) {
	Grow(m, s, len(src), 0)
	Write(m, s, 0, src)
}

// Element returns one element, for an error's message.
func Element[T any](m *Machine, s *[]T, i int) T {
	var one [1]T
	Read(m, one[:], s, i)
	return one[0]
}
