package dev

import (
	"bytes"
	"slices"
	"unsafe"

	"github.com/throughput/throughput/internal/opencl/cl"
)

// maxTables is far more than one call uses, so a call never evicts its own.
const maxTables = 16

// A table is a small buffer whose contents the host remembers.
type table struct {
	buffer   *allocation // of maxPost bytes
	contents []byte
}

// Table returns a copy of data on the device until the call ends, for kernels that only read it. The last few small
// tables are kept, so a call that repeats its weights queues no transfer, which could wait behind another queue's.
func Table[T any](c *Call, data []T) View[T] {
	size := len(data) * sizeOf[T]()
	if !c.OK() || size == 0 || size > maxPost {
		v := Temp[T](c, len(data))
		Write(c, v, 0, data)
		return v
	}
	return View[T]{place: c.table(bytesAt(unsafe.Pointer(&data[0]), 0, size))}
}

// table finds the contents among the device's tables, or puts them in a new one or the one unused longest.
func (c *Call) table(contents []byte) *place {
	d := c.device
	i := slices.IndexFunc(d.tables, func(t table) bool { return bytes.Equal(t.contents, contents) })
	found := i >= 0
	if !found && len(d.tables) < maxTables {
		buffer := c.allocate(maxPost, false)
		if buffer == nil {
			return nil
		}
		d.tables = slices.Insert(d.tables, 0, table{buffer: buffer})
	}
	i = max(i, 0)
	t, p := d.tables[i], d.call.newPlace()
	*p = place{buffer: t.buffer, size: len(contents), shape: cl.Run(len(contents))}
	if !found {
		t.contents = append(t.contents[:0], contents...)
		c.post(p, 0, unsafe.Pointer(&t.contents[0]), len(contents))
	}
	d.tables = append(slices.Delete(d.tables, i, i+1), t)
	return p
}

// dropTables frees the tables after a failed call, which may have been their upload.
func (c *Call) dropTables() {
	for _, t := range c.device.tables {
		c.check(t.buffer.free())
	}
	c.device.tables = nil
}
