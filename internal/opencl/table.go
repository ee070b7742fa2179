package opencl

import (
	"bytes"
	"slices"
)

// maxTables is far more than one call uses, so a call never evicts its own.
const maxTables = 16

// A table is a small read-only buffer, with a host copy of its contents by which later calls find it.
type table struct {
	buffer   *allocation // of maxSmallWrite bytes
	contents []byte
}

// Table returns a copy of some bytes on the device until the call ends, for kernels that only read it. The last few
// small tables are kept, so a call that repeats its weights queues no transfer, which could wait behind another queue's.
func (c *Call) Table(contents []byte) *Operand {
	if len(contents) > maxSmallWrite {
		p := c.Temp(len(contents), 1)
		if c.OK() {
			c.Write(p, 0, contents)
		}
		return p
	}
	d := c.device
	i := slices.IndexFunc(d.tables, func(t table) bool { return bytes.Equal(t.contents, contents) })
	found := i >= 0
	if !found && len(d.tables) < maxTables {
		buffer := c.allocate(maxSmallWrite, false)
		if buffer == nil {
			return nil
		}
		d.tables = slices.Insert(d.tables, 0, table{buffer: buffer})
	}
	i = max(i, 0)
	t, p := d.tables[i], c.newOperand(len(contents))
	p.buffer = t.buffer
	if !found {
		t.contents = append(t.contents[:0], contents...)
		c.Write(p, 0, t.contents)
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
