// Package cl binds the OpenCL 1.1 host API, and uses later entry points only where the device has them.
//
// The driver is loaded at run time, and only in builds with the opencl tag. Every entry point is reached through
// one function, where tests inject faults ([Intercept]) and count objects ([Live]).
package cl

import (
	"runtime"
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/throughput/throughput/internal/native"
)

// A Func is an entry point of the driver.
type Func uint8

// The entry points. LoadLibrary stands for finding the driver itself.
const (
	LoadLibrary Func = iota
	GetPlatformIDs
	GetPlatformInfo
	GetDeviceIDs
	GetDeviceInfo
	CreateContext
	ReleaseContext
	CreateCommandQueue
	ReleaseCommandQueue
	CreateBuffer
	CreateImage2D
	CreateImage3D
	ReleaseMemObject
	CreateProgramWithSource
	CreateProgramWithBinary
	BuildProgram
	GetProgramInfo
	GetProgramBuildInfo
	ReleaseProgram
	CreateKernel
	GetKernelInfo
	GetKernelWorkGroupInfo
	GetKernelSubGroupInfo
	SetKernelArg
	ReleaseKernel
	EnqueueNDRangeKernel
	EnqueueReadBuffer
	EnqueueWriteBuffer
	EnqueueReadBufferRect
	EnqueueWriteBufferRect
	EnqueueCopyBuffer
	EnqueueFillBuffer
	EnqueueMapBuffer
	EnqueueUnmapMemObject
	WaitForEvents
	ReleaseEvent
	Flush
	Finish
	funcCount
)

var funcs = [funcCount]struct {
	name     string
	bitfield int  // index of the argument that is 64 bits wide even on 32-bit hosts; 0 for none
	optional bool // newer than OpenCL 1.1, or deprecated since
}{
	LoadLibrary:             {name: "loading the OpenCL library"},
	GetPlatformIDs:          {name: "clGetPlatformIDs"},
	GetPlatformInfo:         {name: "clGetPlatformInfo"},
	GetDeviceIDs:            {name: "clGetDeviceIDs", bitfield: 1},
	GetDeviceInfo:           {name: "clGetDeviceInfo"},
	CreateContext:           {name: "clCreateContext"},
	ReleaseContext:          {name: "clReleaseContext"},
	CreateCommandQueue:      {name: "clCreateCommandQueue", bitfield: 2},
	ReleaseCommandQueue:     {name: "clReleaseCommandQueue"},
	CreateBuffer:            {name: "clCreateBuffer", bitfield: 1},
	CreateImage2D:           {name: "clCreateImage2D", bitfield: 1, optional: true},
	CreateImage3D:           {name: "clCreateImage3D", bitfield: 1, optional: true},
	ReleaseMemObject:        {name: "clReleaseMemObject"},
	CreateProgramWithSource: {name: "clCreateProgramWithSource"},
	CreateProgramWithBinary: {name: "clCreateProgramWithBinary"},
	GetProgramInfo:          {name: "clGetProgramInfo"},
	BuildProgram:            {name: "clBuildProgram"},
	GetProgramBuildInfo:     {name: "clGetProgramBuildInfo"},
	ReleaseProgram:          {name: "clReleaseProgram"},
	CreateKernel:            {name: "clCreateKernel"},
	GetKernelInfo:           {name: "clGetKernelInfo"},
	GetKernelWorkGroupInfo:  {name: "clGetKernelWorkGroupInfo"},
	GetKernelSubGroupInfo:   {name: "clGetKernelSubGroupInfo", optional: true},
	SetKernelArg:            {name: "clSetKernelArg"},
	ReleaseKernel:           {name: "clReleaseKernel"},
	EnqueueNDRangeKernel:    {name: "clEnqueueNDRangeKernel"},
	EnqueueReadBuffer:       {name: "clEnqueueReadBuffer"},
	EnqueueWriteBuffer:      {name: "clEnqueueWriteBuffer"},
	EnqueueReadBufferRect:   {name: "clEnqueueReadBufferRect"},
	EnqueueWriteBufferRect:  {name: "clEnqueueWriteBufferRect"},
	EnqueueCopyBuffer:       {name: "clEnqueueCopyBuffer"},
	EnqueueFillBuffer:       {name: "clEnqueueFillBuffer", optional: true},
	EnqueueMapBuffer:        {name: "clEnqueueMapBuffer", bitfield: 3},
	EnqueueUnmapMemObject:   {name: "clEnqueueUnmapMemObject"},
	WaitForEvents:           {name: "clWaitForEvents"},
	ReleaseEvent:            {name: "clReleaseEvent"},
	Flush:                   {name: "clFlush"},
	Finish:                  {name: "clFinish"},
}

func (f Func) String() string { return funcs[f].name }

var (
	addresses   [funcCount]uintptr
	interceptor atomic.Pointer[func(Func) Status]
	live        atomic.Int64
)

// Intercept is for tests: until restore is called, f sees every call before the driver does. If f returns anything
// but Success, the call fails with that status and the driver never sees it. Only a wait still takes place: a
// device that has really failed has stopped, and this one would go on writing to memory that is then freed.
func Intercept(f func(Func) Status) (restore func()) {
	previous := interceptor.Swap(&f)
	return func() { interceptor.Store(previous) }
}

// Live returns how many contexts, queues, buffers, programs, kernels and events have been created and not released.
func Live() int64 { return live.Load() }

func injected(f Func) Status {
	if intercept := interceptor.Load(); intercept != nil {
		return (*intercept)(f)
	}
	return Success
}

// invoke is the one way into the driver. Addresses among args must be of heap memory that the caller keeps alive.
// The error is an injected one.
func invoke(f Func, args []uintptr) (uintptr, error) {
	if status := injected(f); status != Success {
		if f == Finish || f == WaitForEvents {
			native.Call(addresses[f], args)
		}
		return 0, check(f, status)
	}
	if i := funcs[f].bitfield; i != 0 && unsafe.Sizeof(uintptr(0)) == 4 {
		args = widen(args, i, runtime.GOARCH == "arm")
	}
	return native.Call(addresses[f], args), nil
}

// widen turns args[i] into a little-endian 64-bit argument of a 32-bit host. ARM starts those on an even word.
func widen(args []uintptr, i int, evenWord bool) []uintptr {
	args = slices.Insert(slices.Clone(args), i+1, 0)
	if evenWord && i%2 == 1 {
		args = slices.Insert(args, i, 0)
	}
	return args
}

// run calls an entry point that returns a status. It does not allocate.
func run(f Func, args []uintptr) error {
	result, err := invoke(f, args)
	if err != nil {
		return err
	}
	return check(f, Status(result))
}

// call is run for arguments that point at Go variables, which it moves to the heap.
//
//go:uintptrescapes
func call(f Func, args ...uintptr) error { return run(f, args) }

// obtain calls an entry point that returns a value, and reports its status through a last argument.
func obtain(f Func, args []uintptr) (uintptr, error) {
	var pin runtime.Pinner
	defer pin.Unpin()
	status := new(Status)
	pin.Pin(status)
	result, err := invoke(f, append(args, uintptr(unsafe.Pointer(status))))
	if err != nil {
		return 0, err
	}
	return result, check(f, *status)
}

// create obtains an object that must be released.
//
//go:uintptrescapes
func create(f Func, args ...uintptr) (uintptr, error) {
	object, err := obtain(f, args)
	if err != nil {
		return 0, err
	}
	live.Add(1)
	return object, nil
}

func release(f Func, object uintptr) error {
	err := call(f, object)
	if err == nil {
		live.Add(-1)
	}
	return err
}
