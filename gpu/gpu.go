// Package gpu finds and opens OpenCL devices, streams frames through them, and runs your own kernels on them.
//
// It works in programs built with -tags opencl, which load the system's OpenCL driver when they first need it.
// Without the tag, [Devices] and [Open] return backend.ErrUnavailable.
//
// The tag alone makes the best device the default backend. Those two are for listing devices and choosing one.
//
// A [Pipeline] overlaps the uploads, the computing and the downloads of a stream of frames. It works on every backend,
// with the tag or without. A [Kernel] is a step of your own in OpenCL C, on the library's buffers.
package gpu

import (
	"fmt"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/opencl"
)

// A Device describes an OpenCL device. Sizes are in bytes.
type Device struct {
	_ struct{}

	Name     string
	Vendor   string
	Platform string
	Version  string // of OpenCL, as the device words it
	Driver   string // the driver's version
	GPU      bool   // false for a driver that runs on the processor

	ComputeUnits  int
	Wavefront     int   // work-items that run in lockstep; the vendor's usual figure where the driver gives none
	MaxWorkGroup  int   // work-items in a group
	LocalMemory   int   // for one group
	Memory        int64 // for all buffers
	MaxAlloc      int64 // for one buffer
	UnifiedMemory bool  // the device shares the host's memory

	Float64 bool // without it, float64 kernels return errors.ErrUnsupported
	Images  bool
}

// Devices lists the devices of every OpenCL platform, best first: discrete GPUs, integrated GPUs, then the rest.
// If there is none, the error is backend.ErrUnavailable and gives the reason.
func Devices() ([]Device, error) {
	all, err := opencl.Devices()
	if err != nil {
		return nil, fmt.Errorf("gpu.Devices: %w", err)
	}
	devices := make([]Device, len(all))
	for i, d := range all {
		devices[i] = Device{
			Name:          d.Name,
			Vendor:        d.VendorName,
			Platform:      d.Platform,
			Version:       d.Version,
			Driver:        d.Driver,
			GPU:           d.GPU,
			ComputeUnits:  d.ComputeUnits,
			Wavefront:     d.Wavefront,
			MaxWorkGroup:  d.MaxGroup,
			LocalMemory:   d.LocalMemory,
			Memory:        d.Memory,
			MaxAlloc:      d.MaxAlloc,
			UnifiedMemory: d.UnifiedMemory,
			Float64:       d.Float64,
			Images:        d.Images,
		}
	}
	return devices, nil
}

// Options chooses a device. The zero value takes the best.
type Options struct {
	_ struct{}

	// Name keeps only the devices whose name, vendor or platform contains it, in any case.
	Name string

	// Index is the position among those, in the order of [Devices].
	Index int
}

// Open returns a backend on an OpenCL device, with a context and a queue of its own. Close it to free them.
// If no device matches, the error is backend.ErrUnavailable and lists those there are.
func Open(o Options) (*backend.Backend, error) {
	if o.Index < 0 {
		return nil, dev.Errorf("gpu.Open", backend.ErrInvalid, "Index is %d", o.Index)
	}
	h, err := dev.Open(o.Name, o.Index)
	if err != nil {
		return nil, fmt.Errorf("gpu.Open: %w", err)
	}
	return (*backend.Backend)(h), nil
}
