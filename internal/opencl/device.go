package opencl

import (
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/throughput/throughput/internal/dev/fault"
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

// A Device is one in-order queue in an OpenCL context, with its buffers and kernels. A call holds mu from Begin to End.
type Device struct {
	info Info

	mu          sync.Mutex
	context     *sharedContext
	queue       *cl.Queue // nil once closed
	heap        heap
	cache       programCache
	ring        stagingRing
	overlap     overlap
	smallWrites smallWrites
	tables      []table // least recently used first
	call        Call
}

// Info describes the device. It is shared: do not change it.
func (d *Device) Info() *Info { return &d.info }

// Devices lists the OpenCL devices, best first. It returns at least one, or ErrUnavailable.
func Devices() ([]Info, error) {
	if !Enabled {
		return nil, fmt.Errorf("%w: this program was built without -tags opencl", fault.ErrUnavailable)
	}
	all, err := cl.Devices()
	if err != nil {
		return nil, fmt.Errorf("%w: %w", fault.ErrUnavailable, err)
	}
	return all, nil
}

// Find returns device number index among those whose name, vendor or platform contains name, in any case.
func Find(name string, index int) (Info, error) {
	all, err := Devices()
	if !Enabled || err != nil {
		return Info{}, err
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
			return info, nil
		}
		matches++
	}
	return Info{}, fmt.Errorf("%w: no OpenCL device has name %q and index %d; there are %q", fault.ErrUnavailable, name, index, names)
}

// Open opens one of [Devices] in a context of its own. It takes info as given, so a test may lower its limits and
// remove its features to imitate a smaller device.
func Open(info Info) (*Device, error) {
	context, err := cl.NewContext(&info)
	if err != nil {
		return nil, fmt.Errorf("%w: %s: %w", fault.ErrUnavailable, info.Name, err)
	}
	return openQueue(info, &sharedContext{Context: context, users: 1})
}

// openQueue takes over one reference to a context, and releases it if it fails.
func openQueue(info Info, context *sharedContext) (*Device, error) {
	queue, err := context.NewQueue()
	if err != nil {
		return nil, fmt.Errorf("%w: %s: %w", fault.ErrUnavailable, info.Name, errors.Join(err, context.release()))
	}
	d := &Device{info: info, context: context, queue: queue, ring: newStagingRing()}
	d.call.device = d
	return d, nil
}

// Sibling opens another queue with buffers of its own: in d's context, whose programs it then shares, or in a new one.
func (d *Device) Sibling(newContext bool) (*Device, error) {
	if newContext {
		return Open(d.info)
	}
	if !d.context.retain() {
		return nil, fmt.Errorf("%w: the backend is closed", fault.ErrClosed)
	}
	return openQueue(d.info, d.context)
}

// CloseUnreachable closes the device of a backend that was dropped. Memory from [Call.NewHostBuffer] stays, since the
// user's slice may outlive the backend.
func (d *Device) CloseUnreachable() {
	d.mu.Lock()
	for _, a := range d.heap.pinned {
		delete(d.heap.live, a)
	}
	d.mu.Unlock()
	_ = d.Close() // there is no caller to report an error to
}

// Close waits for the queue and releases every object, whatever fails on the way. It may be repeated.
func (d *Device) Close() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.queue == nil {
		return nil
	}
	err := errors.Join(d.queue.Finish(), d.overlap.release(), d.ring.release(d.queue), d.smallWrites.release(d.queue),
		d.freeAll(), d.cache.release(), d.queue.Release(), d.context.release())
	d.queue = nil
	return driverError(err)
}
