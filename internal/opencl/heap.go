package opencl

import (
	"errors"
	"math"
	"math/bits"
	"slices"
	"time"
	"unsafe"

	"github.com/throughput/throughput/internal/dev/fault"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/opencl/cl"
)

const (
	poolShare    = 4               // idle temporaries hold at most a quarter of the device's memory
	poolLength   = 64              // the most idle temporaries: few enough for a linear search
	poolSweep    = 5 * time.Second // a temporary that stays idle through two sweeps is freed
	minTemporary = 4 << 10         // drivers allocate no less than a page
)

// An allocation is one OpenCL buffer.
type allocation struct {
	device   *Device
	mem      cl.Mem // 0 once freed
	size     int
	mapped   unsafe.Pointer // where the host sees the buffer now, or nil
	slice    unsafe.Pointer // where the user's slice is, for a buffer from NewHostBuffer
	zeroCopy bool           // kernels use that memory itself
	stale    bool           // idle since before the last sweep
}

// A heap accounts for a device's buffers, and pools the temporary ones. Since the queue runs in order, a call may
// reuse a temporary while the commands of the last call are still queued.
type heap struct {
	live   map[*allocation]struct{}
	used   int64
	pinned []*allocation // those with a slice
	idle   []*allocation // oldest first
	timer  *time.Timer
	armed  bool
}

// bufferSize returns the bytes in n > 0 elements, and fails the call if one buffer cannot hold them.
func (c *Call) bufferSize(n, elemSize int) (size int, ok bool) {
	size, ok = mem.Mul(n, elemSize)
	if !ok || size > c.device.maxBuffer() {
		c.failf(fault.ErrOutOfMemory, "%.0f bytes exceed the largest buffer of %s, %d bytes",
			float64(n)*float64(elemSize), c.device.info.Name, c.device.maxBuffer())
	}
	return size, c.OK()
}

func (d *Device) maxBuffer() int {
	if !d.wideIndex() {
		return int(min(d.info.MaxAlloc, math.MaxInt32))
	}
	return int(min(d.info.MaxAlloc, math.MaxInt))
}

// allocate creates a buffer, and empties the pool if memory is short. It returns nil if the call fails.
func (c *Call) allocate(size int, host bool) *allocation {
	return c.allocateWith(size, func() (cl.Mem, error) { return c.device.context.NewBuffer(size, host) })
}

// allocateWith is allocate for whatever create makes. It also returns nil if that is nothing.
func (c *Call) allocateWith(size int, create func() (cl.Mem, error)) *allocation {
	d, h := c.device, &c.device.heap
	full := func() bool { return h.used+int64(size) > d.info.Memory }
	if !c.OK() || full() && !c.check(d.trimPool(len(h.idle))) {
		return nil
	}
	if full() {
		c.failf(fault.ErrOutOfMemory, "%s has %d bytes with %d in use, and %d more are needed", d.info.Name, d.info.Memory, h.used, size)
		return nil
	}
	id, err := create()
	if err != nil && len(h.idle) > 0 && errors.Join(d.trimPool(len(h.idle)), d.queue.Finish()) == nil {
		id, err = create()
	}
	if !c.check(err) || id == 0 {
		return nil
	}
	a := &allocation{device: d, mem: id, size: size}
	if h.live == nil {
		h.live = map[*allocation]struct{}{}
	}
	h.live[a] = struct{}{}
	h.used += int64(size)
	return a
}

func (a *allocation) lockAndFree() error {
	a.device.mu.Lock()
	defer a.device.mu.Unlock()
	return a.free()
}

func (a *allocation) free() error {
	if a.mem == 0 {
		return nil
	}
	d := a.device
	err := releaseMapped(d.queue, a.mem, a.mapped)
	a.mem, a.mapped = 0, nil
	d.heap.used -= int64(a.size)
	delete(d.heap.live, a)
	if i := slices.Index(d.heap.pinned, a); i >= 0 {
		d.heap.pinned = slices.Delete(d.heap.pinned, i, i+1)
	}
	return err
}

func (d *Device) freeAll() error {
	if d.heap.timer != nil {
		d.heap.timer.Stop()
	}
	d.heap.idle = nil
	var err error
	for a := range d.heap.live {
		err = errors.Join(err, a.free())
	}
	return err
}

// borrow returns a buffer of at least size ≤ maxBuffer bytes until the call ends, or nil if the call fails.
func (c *Call) borrow(size int) *allocation {
	d, h := c.device, &c.device.heap
	// Rounding up to eight size classes for each power of two lets calls of similar size share buffers.
	step := max(minTemporary, 1<<bits.Len(uint(size>>4)))
	size += min((step-size%step)%step, d.maxBuffer()-size)
	best := -1
	for i, a := range h.idle {
		if a.size >= size && a.size/2 <= size && (best < 0 || a.size <= h.idle[best].size) {
			best = i
		}
	}
	var a *allocation
	if best >= 0 {
		a = h.idle[best]
		h.idle = slices.Delete(h.idle, best, best+1)
	} else if a = c.allocate(size, false); a == nil {
		return nil
	}
	a.stale = false
	c.borrowed = append(c.borrowed, a)
	return a
}

// pool takes back a call's temporaries.
func (d *Device) pool(returned []*allocation) error {
	h := &d.heap
	h.idle = append(h.idle, returned...)
	keep, bytes := 0, int64(0)
	for _, a := range slices.Backward(h.idle) {
		if bytes += int64(a.size); keep == poolLength || bytes > d.info.Memory/poolShare {
			break
		}
		keep++
	}
	switch {
	case h.timer == nil:
		h.timer = time.AfterFunc(poolSweep, d.sweep)
	case !h.armed:
		h.timer.Reset(poolSweep)
	}
	h.armed = true
	return d.trimPool(len(h.idle) - keep)
}

// trimPool frees the n temporaries that have been idle longest.
func (d *Device) trimPool(n int) error {
	var err error
	for _, a := range d.heap.idle[:n] {
		err = errors.Join(err, a.free())
	}
	d.heap.idle = slices.Delete(d.heap.idle, 0, n)
	return err
}

func (d *Device) sweep() {
	d.mu.Lock()
	defer d.mu.Unlock()
	h := &d.heap
	stale := 0
	for _, a := range h.idle {
		if a.stale {
			stale++
		}
		a.stale = true
	}
	_ = d.trimPool(stale) // a device that fails here fails the next call too
	h.armed = len(h.idle) > 0
	if h.armed {
		h.timer.Reset(poolSweep)
	}
}
