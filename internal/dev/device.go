package dev

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync"

	"github.com/throughput/throughput/internal/opencl/cl"
)

// Info describes an OpenCL device and its limits.
type Info = cl.Device

// The values of Info.Vendor.
const (
	OtherVendor = cl.OtherVendor
	NVIDIA      = cl.NVIDIA
	AMD         = cl.AMD
	Intel       = cl.Intel
	Qualcomm    = cl.Qualcomm
	ARM         = cl.ARM
	Apple       = cl.Apple
)

// A device is one in-order queue in an OpenCL context, with its buffers and kernels. A call holds mu from Begin to End.
type device struct {
	info Info

	mu      sync.Mutex
	context *sharedContext
	queue   *cl.Queue // nil once closed
	heap    heap
	cache   programCache
	relay   relay
	outbox  outbox
	tables  []table // the one unused longest first
	call    callState
}

// Devices lists the OpenCL devices, best first. It returns at least one, or ErrUnavailable.
func Devices() ([]Info, error) {
	if !OpenCL {
		return nil, fmt.Errorf("%w: this program was built without -tags opencl", ErrUnavailable)
	}
	all, err := cl.Devices()
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	return all, nil
}

// Open opens device number index among those whose name, vendor or platform contains name, in any case.
func Open(name string, index int) (*Handle, error) {
	all, err := Devices()
	if !OpenCL || err != nil {
		return nil, err
	}
	var names []string
	matches := 0
	for _, info := range all {
		names = append(names, info.Name)
		text := info.Name + "\n" + info.VendorName + "\n" + info.Platform
		if !strings.Contains(strings.ToLower(text), strings.ToLower(strings.TrimSpace(name))) {
			continue
		}
		if matches == index {
			return OpenInfo(info)
		}
		matches++
	}
	return nil, fmt.Errorf("%w: no OpenCL device has name %q and index %d; there are %q", ErrUnavailable, name, index, names)
}

// OpenInfo opens one of [Devices] in a context of its own. The backend believes info, so a test may lower its
// limits and take away its features to stand in for a smaller device.
func OpenInfo(info Info) (*Handle, error) {
	context, err := cl.NewContext(&info)
	if err != nil {
		return nil, fmt.Errorf("%w: %s: %w", ErrUnavailable, info.Name, err)
	}
	return openQueue(info, &sharedContext{Context: context, users: 1})
}

// openQueue makes a backend of one user's share in a context, or gives that up.
func openQueue(info Info, context *sharedContext) (*Handle, error) {
	queue, err := context.NewQueue()
	if err != nil {
		return nil, fmt.Errorf("%w: %s: %w", ErrUnavailable, info.Name, errors.Join(err, context.leave()))
	}
	d := &device{info: info, context: context, queue: queue, relay: newRelay()}
	h := &Handle{kind: Device, cpu: CPU{Workers: 1}, device: d}
	runtime.AddCleanup(h, func(d *device) {
		go d.closeUnreachable() // a cleanup must not wait for the lock or the queue
	}, d)
	return h, nil
}

// closeUnreachable closes the device of a backend that was dropped. Memory from NewHost stays, since the user's slice
// may outlive the backend.
func (d *device) closeUnreachable() {
	d.mu.Lock()
	for _, a := range d.heap.pinned {
		delete(d.heap.live, a)
	}
	d.mu.Unlock()
	_ = d.close() // there is nobody to report to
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
	if newContext {
		return OpenInfo(h.device.info)
	}
	if !h.device.context.join() {
		return nil, h.Err()
	}
	return openQueue(h.device.info, h.device.context)
}

// close releases every object, whatever fails on the way.
func (d *device) close() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.queue == nil {
		return nil
	}
	err := errors.Join(d.queue.Finish(), d.relay.release(d.queue), d.outbox.release(d.queue),
		d.freeAll(), d.cache.release(), d.queue.Release(), d.context.leave())
	d.queue = nil
	return err
}

// check fails the call if the driver did, and reports whether the call is OK.
func (c *Call) check(err error) bool {
	if err != nil {
		c.Fail(driverError(err))
	}
	return c.OK()
}

// Wait blocks until the device has finished all that is queued. A long job waits between its batches, to report
// true progress and to stop soon when cancelled. On the host it does nothing.
func (c *Call) Wait() {
	if OpenCL && c.device != nil && c.OK() {
		if c.check(c.device.queue.Finish()) {
			c.device.outbox.used = 0
		}
		c.device.call.queued = false
	}
}
