package dev

import (
	"runtime"

	"github.com/throughput/throughput/internal/opencl"
)

// OpenCL reports whether the build has the opencl tag. Code behind it always type-checks, and is linked only then.
const OpenCL = opencl.Enabled

// Open opens the device that [opencl.Find] finds.
func Open(name string, index int) (*Handle, error) {
	info, err := opencl.Find(name, index)
	if !OpenCL || err != nil {
		return nil, err
	}
	return OpenInfo(info)
}

// OpenInfo returns a backend of what [opencl.Open] opens.
func OpenInfo(info opencl.Info) (*Handle, error) { return newDeviceHandle(opencl.Open(info)) }

func newDeviceHandle(d *opencl.Device, err error) (*Handle, error) {
	if err != nil {
		return nil, err
	}
	h := &Handle{kind: Device, cpu: CPU{Workers: 1}, device: d}
	runtime.AddCleanup(h, func(d *opencl.Device) {
		go d.CloseUnreachable() // a cleanup must not wait for the lock or the queue
	}, d)
	return h, nil
}

// Sibling returns a backend like h with buffers of its own, which is closed by itself. On a device it has its own
// queue: in h's context, whose programs it then shares, or else in a new one.
func (h *Handle) Sibling(newContext bool) (*Handle, error) {
	h = h.Resolve()
	if err := h.Err(); err != nil {
		return nil, err
	}
	if !OpenCL || h.device == nil {
		return &Handle{kind: h.kind, cpu: h.cpu}, nil
	}
	return newDeviceHandle(h.device.Sibling(newContext))
}

// Device returns the OpenCL device, and nil for the other backends.
func (h *Handle) Device() *opencl.Device { return h.Resolve().device }
