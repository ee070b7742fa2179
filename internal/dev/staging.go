package dev

import (
	"slices"
	"unsafe"

	"github.com/throughput/throughput/internal/opencl/cl"
)

// A place is where a view's bytes are during a call on a device. Host data is staged: it gets a temporary buffer when
// a launch first needs it, so an argument that no launch uses is copied neither way. Direct memory is
// never staged: it counts as host data, at an offset, except that launches use its own buffer.
type place struct {
	buffer       *allocation // nil until host data is staged
	offset, size int
	host         unsafe.Pointer // nil for device memory
	shape        cl.Shape
	access       access
	direct       bool
	owner        *owner // kept from its cleanup while the call runs
}

// mem returns the buffer that a launch gets for a place that is staged.
func (p *place) mem() cl.Mem {
	if p.direct {
		return p.owner.buffer.mem
	}
	return p.buffer.mem
}

// callState is the part of a call that only a device needs. The device keeps it, so that calls do not allocate.
type callState struct {
	places    []*place // the first used are this call's
	used      int
	arguments []*place // by the index of their region
	borrowed  []*allocation
	created   []*owner
	lent      []*owner // direct memory that launches have used
	queued    bool     // commands may be waiting in the queue
	usedHost  bool
}

func (s *callState) newPlace() *place {
	if s.used == len(s.places) {
		s.places = append(s.places, new(place))
	}
	s.used++
	return s.places[s.used-1]
}

// placeArgument returns the place of the newest region, which is that of its twin if it has one.
func (d *device) placeArgument(r *region, twin int, host unsafe.Pointer, o *owner) *place {
	var p *place
	if twin >= 0 {
		p = d.call.arguments[twin]
	} else {
		p = d.call.newPlace()
		size := int(r.hi - r.lo)
		*p = place{buffer: r.space, size: size, host: host, shape: cl.Run(size), owner: o}
		if host == nil {
			p.offset = int(r.lo)
		} else if o != nil && o.buffer.direct {
			p.direct, p.host, p.offset = true, o.buffer.home, int(r.lo-uintptr(o.buffer.home))
		}
		if width, stride := int(r.width), int(r.stride); stride != 0 {
			p.shape = cl.Shape{Rows: (size-width)/stride + 1, Width: width, Stride: stride}
		}
	}
	p.access |= r.access
	d.call.arguments = append(d.call.arguments, p)
	return p
}

// Temp returns n elements of device memory, with arbitrary contents, until the call ends.
// It is for calls on a device; the host has package scratch.
func Temp[T any](c *Call, n int) View[T] {
	if n < 0 {
		c.Invalid("a temporary of %d elements", n)
	}
	if !c.OK() || n == 0 {
		return View[T]{}
	}
	size, ok := c.bufferSize(n, sizeOf[T]())
	if !ok {
		return View[T]{}
	}
	p := c.device.call.newPlace()
	*p = place{buffer: c.borrow(size), size: size, shape: cl.Run(size)}
	return View[T]{place: p}
}

// stage makes sure that p is on the device, and reports whether the call is OK.
func (c *Call) stage(p *place) bool {
	if p.buffer != nil || !c.OK() {
		return c.OK()
	}
	if p.direct {
		if s := &c.device.call; !slices.Contains(s.lent, p.owner) {
			s.lent = append(s.lent, p.owner)
		}
		return true
	}
	size, ok := c.bufferSize(p.size, 1)
	if !ok {
		return false
	}
	// Some drivers check a rectangle's bounds as if its last row were padded.
	size += min(max(p.shape.Stride-p.shape.Width, 0), c.device.maxBuffer()-size)
	if p.buffer = c.borrow(size); p.buffer == nil {
		return false
	}
	c.device.call.usedHost = true
	if p.access&read != 0 {
		c.upload(p.buffer.mem, 0, p.host, p.shape)
	}
	return c.OK()
}

// endOnDevice brings the staged outputs back, returns what the call borrowed, and unlocks the device.
func (c *Call) endOnDevice() {
	d, s := c.device, &c.device.call
	defer func() {
		clear(s.created)
		*s = callState{places: s.places, arguments: s.arguments[:0], borrowed: s.borrowed[:0], created: s.created[:0], lent: s.lent}
		c.device = nil
		d.mu.Unlock()
	}()
	c.reclaimAll()
	for _, p := range s.places[:s.used] {
		if c.OK() && p.host != nil && p.buffer != nil && p.access&write != 0 {
			c.download(p.host, p.buffer.mem, 0, p.shape)
			s.queued = false
		}
		*p = place{}
	}
	if s.queued && s.usedHost {
		c.Wait()
	} else if s.queued {
		c.check(d.queue.Flush())
	}
	if len(s.borrowed) > 0 {
		c.check(d.pool(s.borrowed))
	}
	if !c.OK() {
		c.unwind()
	}
}

// unwind frees what a failed call created. The pool goes too if the call drew on it, since the failure may be
// that of a temporary whose allocation the driver had put off.
func (c *Call) unwind() {
	d := c.device
	for _, o := range d.call.created {
		o.closed.Store(true)
		o.cleanup.Stop()
		c.check(o.buffer.free())
	}
	c.dropTables()
	if len(d.call.borrowed) > 0 || len(d.call.created) > 0 {
		c.check(d.trimPool(len(d.heap.idle)))
	}
}
