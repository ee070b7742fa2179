package opencl

import (
	"unsafe"

	"github.com/throughput/throughput/internal/opencl/cl"
)

const MaxSmallWrite, MaxTables, FillSeed = maxSmallWrite, maxTables, fillSeed

func (d *Device) SweepPool()          { d.sweep() }
func (d *Device) Queue() *cl.Queue    { return d.queue }
func (k *Kernel) Binding() *cl.Kernel { return k.kernel }
func (d *Device) SetRingPiece(n int)  { d.ring.piece = n }

func (d *Device) ShrinkRing() {
	d.ring = stagingRing{from: 16, minChunk: 23, maxChunk: 71, piece: 10, align: 3}
}

// ReadPlainly fills dst from an operand on the device by one call of the driver.
func (c *Call) ReadPlainly(dst []byte, src Arg) {
	c.check(c.device.queue.Read(unsafe.Pointer(&dst[0]), src.operand.buffer.mem, 0, cl.Run(len(dst))))
}

const RingFrom, RingChunks, MinChunk, MaxChunk = ringFrom, ringChunks, minChunk, maxChunk

func (a Arg) ZeroCopy() bool          { return a.operand.zeroCopy }
func (a Arg) Owner() *Buffer          { return a.operand.owner }
func (b *Buffer) MappedForUser() bool { return b.mapped == b.slice }
func (b *Buffer) MoveSlice()          { b.slice = unsafe.Add(b.slice, 4) }
