package gpu

import (
	"math"
	"slices"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/opencl"
)

// A Kernel is a function of your own in OpenCL C. It runs on the library's buffers, in order with the library's calls.
// It belongs to no backend, holds nothing to close, and is safe for concurrent use.
type Kernel struct {
	source, name string
	parameters   []parameter // nil if the source does not show them
}

// NewKernel returns the __kernel function with the given name. The source is compiled as it is, when a backend first
// runs it, and goes into the same cache as the library's programs.
func NewKernel(source, name string) *Kernel {
	return &Kernel{source, name, parametersOf(source, name)}
}

// A Grid is the work-items of a launch, in up to three dimensions.
type Grid struct {
	_ struct{}

	// Items has the number of work-items along each dimension. If one is 0, the kernel is only compiled.
	Items []int

	// Group is the size of a work-group along each dimension. Items is then rounded up to whole groups, so the kernel
	// must check its bounds. Without it there are exactly Items, in groups that divide them:
	// those of the kernel's reqd_work_group_size, if it has one.
	Group []int
}

// Run is [Kernel.RunOn] on the default backend.
func (k *Kernel) Run(g Grid, args ...Arg) error { return k.RunOn(nil, g, args...) }

// RunOn launches the kernel with one argument for each parameter. Like the library's calls, it returns once the launch
// is queued, unless an argument is host memory. Nothing checks the kernel's own indices.
//
// A source that does not compile is backend.ErrInvalid, with the compiler's log. So is an argument that does not suit
// its parameter, or an output that overlaps another argument in part. A backend that is no OpenCL device gives
// errors.ErrUnsupported.
func (k *Kernel) RunOn(b *backend.Backend, g Grid, args ...Arg) (err error) {
	call := dev.Begin((*dev.Handle)(b), "gpu.Kernel.Run")
	defer call.Recover(&err)
	switch {
	case k == nil || k.source == "":
		call.Invalid("the kernel has no source")
	case !g.valid():
		call.Invalid("the grid has the items %v and the group %v: want one to three sizes from 0, and none or as many from 1", g.Items, g.Group)
	case dev.OpenCL && call.Kind == dev.Device:
		k.launch(&call, g, args)
	default:
		call.Unsupported("%s is OpenCL, and the backend is %v", k.name, call.Handle())
	}
	return call.End()
}

func (g Grid) valid() bool {
	return len(g.Items) >= 1 && len(g.Items) <= 3 && slices.Min(g.Items) >= 0 &&
		(len(g.Group) == 0 || len(g.Group) == len(g.Items) && slices.Min(g.Group) >= 1)
}

// forKernel fills in the groups, if the grid has none, and checks them against the kernel.
func (g Grid) forKernel(call *dev.Call, k *opencl.Kernel) opencl.Grid {
	const wantGroup = 256
	items, group, required := [3]int{1, 1, 1}, [3]int{1, 1, 1}, k.RequiredGroup()
	copy(items[:], g.Items)
	switch given := copy(group[:], g.Group) > 0; {
	case required[0] > 0:
		fits := group == required
		if !given {
			group, fits = required, items[0]%required[0] == 0 && items[1]%required[1] == 0 && items[2]%required[2] == 0
		}
		if !fits || slices.ContainsFunc(required[len(g.Items):], func(n int) bool { return n > 1 }) {
			call.Invalid("the grid has the items %v and the group %v, and the kernel requires the group %v", g.Items, g.Group, required)
		}
	case !given:
		left := min(wantGroup, k.MaxGroup)
		for i, n := range g.Items {
			for group[i] = max(min(left, n, call.CL.Info().MaxGroupDims[i]), 1); n%group[i] != 0; {
				group[i]--
			}
			left /= group[i]
		}
	}
	groups := 1.0
	for i := range items {
		groups *= float64(mem.CeilDiv(items[i], group[i]))
	}
	if groups > math.MaxInt32 { // drivers count them in 32 bits, and some do not check
		call.Unsupported("the items %v make %.3g groups of %v, and a launch has at most 2³¹-1", g.Items, groups, group)
	}
	return opencl.GridOf(len(g.Items), items, group)
}

func (k *Kernel) launch(call *dev.Call, g Grid, args []Arg) {
	built := call.CL.BuildPlain(k.source, k.name)
	if len(k.parameters) == len(args) { // otherwise the launch reports the driver's count
		for i, p := range k.parameters {
			p.check(call, args[i])
		}
	}
	call.AllowInPlace()
	buffers := make([]bufferUse, len(args))
	for i, a := range args {
		a.check(call, i)
		if a.declare != nil {
			buffers[i].operand = a.declare(call, argumentName(i))
		}
	}
	if !call.OK() || slices.Contains(g.Items, 0) {
		return
	}

	grid, passed := g.forKernel(call, built), make([]opencl.Arg, len(args))
	for i, a := range args {
		if passed[i] = a.plain; a.declare != nil {
			passed[i] = opencl.Pointer(buffers[i].fromStart(call, a.kind, buffers[:i]))
		}
	}
	call.CL.Launch(built, grid, passed...)
	for i, use := range buffers {
		if use.copied != nil && args[i].kind != inArg && call.OK() {
			call.CL.Copy(use.operand, use.copied)
		}
	}
}

// A bufferUse is a buffer argument during a launch. A pointer parameter can only be given the start of an OpenCL
// buffer, so a slice that starts later goes through a copy on the device.
type bufferUse struct{ operand, copied *opencl.Operand }

// fromStart returns the operand or its copy. Arguments that are the same memory share one.
func (u *bufferUse) fromStart(call *dev.Call, kind argKind, earlier []bufferUse) *opencl.Operand {
	if u.operand == nil || u.operand.Offset() == 0 || !call.OK() {
		return u.operand
	}
	if i := slices.IndexFunc(earlier, func(e bufferUse) bool { return e.operand == u.operand }); i >= 0 {
		u.copied = earlier[i].copied
	} else {
		u.copied = call.CL.Temp(u.operand.Size(), 1)
	}
	if kind != outArg && call.OK() {
		call.CL.Copy(u.copied, u.operand)
	}
	return u.copied
}
