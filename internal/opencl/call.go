package opencl

import (
	"errors"
	"fmt"

	"github.com/throughput/throughput/internal/dev/fault"
	"github.com/throughput/throughput/internal/opencl/cl"
)

// A Call is the device's side of one kernel call, from [Device.Begin] to [Call.End]. It keeps the first error, after
// which every operation on it does nothing. The device has one and reuses it, so that calls do not allocate.
type Call struct {
	device *Device
	err    error

	operands []*Operand // the first used are this call's
	used     int
	borrowed []*allocation
	created  []*Buffer
	unmapped []*Buffer // zero-copy memory that launches have used
	queued   bool      // commands may be waiting in the queue
	usedHost bool
}

// Begin takes the device's lock until End.
func (d *Device) Begin() *Call {
	d.mu.Lock()
	return &d.call
}

// Info describes the device. It is shared: do not change it.
func (c *Call) Info() *Info { return &c.device.info }

// OK reports whether the call has had no error.
func (c *Call) OK() bool { return c.err == nil }

// Fail makes err the call's error, unless it has one.
func (c *Call) Fail(err error) {
	if c.err == nil {
		c.err = err
	}
}

func (c *Call) failf(kind error, format string, args ...any) {
	c.Fail(fmt.Errorf("%w: %s", kind, fmt.Sprintf(format, args...)))
}

// check fails the call if the driver did, and reports whether the call is OK.
func (c *Call) check(err error) bool {
	c.Fail(driverError(err))
	return c.OK()
}

// driverError gives an error from the driver its kind.
func driverError(err error) error {
	if err == nil {
		return nil
	}
	e, ok := errors.AsType[*cl.Error](err)
	switch {
	case ok && e.OutOfMemory():
		return fmt.Errorf("%w on the device, outputs are undefined: %w", fault.ErrOutOfMemory, err)
	case ok && e.Func == cl.BuildProgram:
		return fmt.Errorf("%w: %w", fault.ErrDevice, err)
	}
	return fmt.Errorf("%w, outputs are undefined: %w", fault.ErrDevice, err)
}

// Wait blocks until the device has finished all that is queued.
func (c *Call) Wait() {
	if c.OK() {
		if c.check(c.device.queue.Finish()) {
			c.device.smallWrites.used = 0
		}
		c.queued = false
	}
}

// Flush makes the device start on what is queued, before the host turns to other work.
func (c *Call) Flush() {
	if c.OK() {
		c.check(c.device.queue.Flush())
	}
}

// End copies the staged outputs back unless the call has failed, returns what it borrowed, and unlocks the device.
func (c *Call) End() error {
	d := c.device
	defer func() {
		clear(c.created)
		*c = Call{device: d, operands: c.operands, borrowed: c.borrowed[:0], created: c.created[:0], unmapped: c.unmapped}
		d.mu.Unlock()
	}()
	c.remapAll()
	for _, p := range c.operands[:c.used] {
		if c.OK() && p.host != nil && p.buffer != nil && p.access&Write != 0 {
			c.download(p.host, p.buffer.mem, 0, p.shape)
			c.queued = false
		}
		*p = Operand{}
	}
	c.drainRing()
	if c.queued && c.usedHost {
		c.Wait()
	} else if c.queued {
		c.check(d.queue.Flush())
	}
	if len(c.borrowed) > 0 {
		c.check(d.pool(c.borrowed))
	}
	if !c.OK() {
		c.unwind()
	}
	return c.err
}

// unwind frees what a failed call created. It also empties the pool if the call used it, since the failure may be
// that of a temporary whose allocation the driver had deferred.
func (c *Call) unwind() {
	d := c.device
	for _, b := range c.created {
		b.closed.Store(true)
		b.cleanup.Stop()
		c.check(b.free())
	}
	c.dropTables()
	if len(c.borrowed) > 0 || len(c.created) > 0 {
		c.check(d.trimPool(len(d.heap.idle)))
	}
}
