package cl

import (
	"unsafe"

	"github.com/throughput/throughput/internal/native"
)

// From cl.h.
const (
	contextPlatform = 0x1084
	memReadWrite    = 1 << 0
	memAllocHostPtr = 1 << 4
)

// A Context owns buffers and programs on one device. They cannot be used in another.
type Context struct {
	id, device uintptr
}

// NewContext opens the device.
func NewContext(d *Device) (Context, error) {
	defer native.KeepSignalHandlers()()
	properties := [...]uintptr{contextPlatform, d.platform, 0}
	device := d.id
	id, err := create(CreateContext, uintptr(unsafe.Pointer(&properties)), 1, uintptr(unsafe.Pointer(&device)), 0, 0)
	return Context{id: id, device: device}, err
}

// Release releases the context.
func (c Context) Release() error { return release(ReleaseContext, c.id) }

// A Mem is a buffer on a device.
type Mem uintptr

// NewBuffer creates a buffer of size > 0 bytes, in memory that the host can map cheaply if host is set.
// A driver may put off the allocation, and its failure, until the buffer's first use.
func (c Context) NewBuffer(size int, host bool) (Mem, error) {
	flags := uintptr(memReadWrite)
	if host {
		flags |= memAllocHostPtr
	}
	id, err := create(CreateBuffer, c.id, flags, uintptr(size), 0)
	return Mem(id), err
}

// Release frees the buffer once the commands that use it have finished.
func (m Mem) Release() error { return release(ReleaseMemObject, uintptr(m)) }
