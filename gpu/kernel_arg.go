package gpu

import (
	"reflect"
	"strconv"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/opencl"
	"github.com/throughput/throughput/internal/opencl/cl"
)

// An Arg is an argument of a [Kernel], made by [In], [Out], [InOut], [Value] or [Local]. Its elements are numbers, or
// arrays or structs of them that are laid out as the kernel expects.
type Arg struct {
	kind    argKind
	element reflect.Type
	count   int                                               // of a Local
	plain   opencl.Arg                                        // a Value or a Local
	declare func(call *dev.Call, name string) *opencl.Operand // a buffer
}

type argKind int

const (
	noArg argKind = iota
	inArg
	outArg
	inOutArg
	valueArg
	localArg
)

func (k argKind) String() string {
	return [...]string{"nothing", "In", "Out", "InOut", "Value", "Local"}[k]
}

// In passes a buffer that the kernel only reads, to a __global const or a __constant pointer. An empty buffer is a null
// pointer.
func In[T any](b backend.Buffer[T]) Arg { return bufferArg(inArg, dev.In[T], b) }

// Out passes a buffer of which the kernel writes every element, and reads none that it has not written.
func Out[T any](b backend.Buffer[T]) Arg { return bufferArg(outArg, dev.Out[T], b) }

// InOut passes a buffer that the kernel reads and writes, or writes only in part.
func InOut[T any](b backend.Buffer[T]) Arg { return bufferArg(inOutArg, dev.InOut[T], b) }

func bufferArg[T any](kind argKind, declare func(*dev.Call, string, dev.Span[T]) dev.View[T], b backend.Buffer[T]) Arg {
	return Arg{kind: kind, element: reflect.TypeFor[T](), declare: func(call *dev.Call, name string) *opencl.Operand {
		return declare(call, name, dev.Span[T](b)).Operand()
	}}
}

// Value passes v itself, which has 1 to 64 bytes. OpenCL's int is Go's int32.
func Value[T any](v T) Arg {
	a := Arg{kind: valueArg, element: reflect.TypeFor[T]()}
	if dev.OpenCL && mem.SizeOf[T]() <= cl.MaxArgSize {
		a.plain = opencl.Value(v)
	}
	return a
}

// Local gives a __local pointer n elements in each work-group.
func Local[T any](n int) Arg {
	return Arg{kind: localArg, element: reflect.TypeFor[T](), count: n, plain: opencl.Local[T](n)}
}

func argumentName(i int) string { return "argument " + strconv.Itoa(i) }

// check finds the faults that an argument has by itself.
func (a Arg) check(call *dev.Call, i int) {
	switch {
	case a.kind == noArg:
		call.Invalid("argument %d is the zero Arg", i)
	case a.element.Size() == 0 || mem.HasPointers(a.element):
		call.Invalid("argument %d has the type %v, which is empty or holds pointers", i, a.element)
	case a.kind == valueArg && a.element.Size() > cl.MaxArgSize:
		call.Invalid("argument %d is a Value of %d bytes, more than %d: pass it in a buffer", i, a.element.Size(), cl.MaxArgSize)
	case a.count < 0:
		call.Invalid("argument %d is a Local of %d elements", i, a.count)
	case a.count > call.CL.Info().LocalMemory/int(a.element.Size()):
		call.Unsupported("argument %d is a Local of %d %v, and the device has %d bytes", i, a.count, a.element, call.CL.Info().LocalMemory)
	}
}
