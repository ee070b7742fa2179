package opencl

import (
	"runtime"
	"slices"
	"unsafe"

	"github.com/throughput/throughput/internal/kernel/peak"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/opencl/cl"
	"github.com/throughput/throughput/internal/parallel"
	"github.com/throughput/throughput/internal/scratch"
)

// A discrete card's DMA engine reaches only pinned memory. Its driver copies an ordinary slice there on one thread,
// at a ninth of the bus's speed on an H200. So a large transfer goes through a ring of pinned staging buffers:
// several threads copy one chunk while the card transfers the others.

const (
	ringSlots   = 4         // one for the host, one for the card, and two that keep either from waiting
	ringFrom    = 2 << 20   // bytes below which waking the threads takes longer than they save
	ringChunks  = 4         // the target for a transfer, since the first copy and the last overlap nothing
	minChunk    = 1 << 20   // 20 µs on the bus, about what it costs to queue and await a chunk
	maxChunk    = 8 << 20   // a slot; on an H200's host, half of it is a tenth slower
	ringPiece   = 128 << 10 // bytes of one thread's task
	ringWorkers = 12        // so many threads copy about as fast as PCIe 5 transfers
	ringGaps    = 4         // rows further apart than this many widths are left to the driver, which skips the gaps
)

// A stagingRing is idle between calls. Within one, the card may still move the end of an upload while the host copies
// the start of the next.
type stagingRing struct {
	pinnedBlock
	busy [ringSlots]cl.Event // the card's work on each slot
	next int                 // the slot with which the next transfer starts

	from, minChunk, maxChunk, piece, align int // the constants, which tests lower
}

func newStagingRing() stagingRing {
	return stagingRing{from: ringFrom, minChunk: minChunk, maxChunk: maxChunk, piece: ringPiece, align: scratch.Align}
}

// upload copies from the host to a buffer, and returns when src may be reused. If the shape has gaps, those on the
// device are left with arbitrary contents.
func (c *Call) upload(dst cl.Mem, offset int, src unsafe.Pointer, s cl.Shape) {
	queue := c.device.queue
	if !c.mapForHost(src) {
		return
	}
	if c.isSmall(s) {
		c.writeSmall(dst, offset, src, s.Width)
		return
	}
	t, staged := c.planStaging(src, s)
	if !staged {
		if c.OK() {
			c.check(queue.Write(dst, offset, src, s))
		}
		return
	}
	t.way, t.buffer, t.offset = toDevice, dst, offset
	t.await(0)
	for i := 0; i < t.chunks && c.OK(); i++ {
		t.copyChunk(i)
	}
	t.start(t.chunks - 1)
	t.ring.next, c.queued = t.slotOf(t.chunks), true
}

// download waits for the queue, and copies from a buffer to the host. The host's gaps are left alone.
func (c *Call) download(dst unsafe.Pointer, src cl.Mem, offset int, s cl.Shape) {
	queue := c.device.queue
	if !c.mapForHost(dst) {
		return
	}
	c.drainRing()
	if !c.device.info.UnifiedMemory && c.isSmall(s) {
		c.readSmall(dst, src, offset, s.Width)
		return
	}
	t, staged := c.planStaging(dst, s)
	if !staged {
		if c.OK() {
			c.check(queue.Read(dst, src, offset, s))
		}
		return
	}
	t.way, t.buffer, t.offset = toHost, src, offset
	parallel.Between(t.workers, func() {
		for i := range ringSlots - 1 {
			t.start(i)
		}
		t.await(0)
	})
	for i := 0; i < t.chunks && c.OK(); i++ {
		t.copyChunk(i)
	}
	c.drainRing()
}

// drainRing waits for the card's work on every slot. The copying threads stay, since another transfer often follows.
func (c *Call) drainRing() {
	if r := &c.device.ring; r.busy != [ringSlots]cl.Event{} {
		parallel.Between(ringWorkers, func() {
			for i := range r.busy {
				c.check(c.device.queue.Await(&r.busy[i]))
			}
		})
	}
}

// A stagedTransfer is cut into chunks of contiguous bytes. The card moves a shape's gaps along with its rows, and
// the host's copies skip them.
type stagedTransfer struct {
	call              *Call // taken from the device, since storing the caller's pointer would move a kernel's state to the heap
	way               direction
	buffer            cl.Mem
	offset            int
	ring              *stagingRing
	host              unsafe.Pointer
	width, stride     int // equal if there are no gaps
	extent            int
	chunks, chunkSize int
	workers           int
}

// planStaging reports false for a transfer that is better left to the driver, or if the ring has no memory.
func (c *Call) planStaging(host unsafe.Pointer, s cl.Shape) (stagedTransfer, bool) {
	d, r := c.device, &c.device.ring
	if s.Rows == 1 {
		s.Stride = s.Width
	}
	if d.info.UnifiedMemory || s.Rows*s.Width < r.from || s.Stride/ringGaps > s.Width || d.overlap.usesRing() {
		return stagedTransfer{}, false
	}
	if d.isPinned(host) || !c.pin(&r.pinnedBlock, ringSlots*r.maxChunk) {
		return stagedTransfer{}, false
	}
	t := stagedTransfer{call: &d.call, ring: r, host: host, width: s.Width, stride: s.Stride, extent: (s.Rows-1)*s.Stride + s.Width}
	t.chunkSize = min(max(t.extent/ringChunks/r.minChunk, 1)*r.minChunk, r.maxChunk)
	t.workers = min(runtime.GOMAXPROCS(0), ringWorkers)
	t.chunks = mem.CeilDiv(t.extent, t.chunkSize)
	return t, true
}

// isPinned reports whether the card can reach the host's memory there.
func (d *Device) isPinned(host unsafe.Pointer) bool {
	return slices.ContainsFunc(d.heap.pinned, func(a *allocation) bool { return a.holds(host) })
}

type direction bool

const (
	toDevice direction = true
	toHost   direction = false
)

// start queues the transfer between part of the ring and a device buffer.
func (way direction) start(queue *cl.Queue, buffer cl.Mem, offset int, staged []byte, done *cl.Event) error {
	if way == toDevice {
		return queue.StartWrite(buffer, offset, unsafe.Pointer(&staged[0]), len(staged), done)
	}
	return queue.StartRead(unsafe.Pointer(&staged[0]), buffer, offset, len(staged), done)
}

// copy does the host's share of a transfer.
func (way direction) copy(user, staged []byte) {
	if way == toDevice {
		copyPastCaches(staged, user)
	} else {
		copy(user, staged)
	}
}

// A chunk is the part of a transfer that is in one slot.
type chunk struct {
	stagedTransfer
	index       int
	slot        unsafe.Pointer
	first, size int
}

func (t *stagedTransfer) slotOf(chunk int) int { return (t.ring.next + chunk) % ringSlots }

func (t *stagedTransfer) chunk(i int) chunk {
	first := i * t.chunkSize
	slot := unsafe.Add(t.ring.host, t.slotOf(i)*t.ring.maxChunk)
	return chunk{stagedTransfer: *t, index: i, slot: slot, first: first, size: min(t.chunkSize, t.extent-first)}
}

// start has the card move chunk i, if there is one.
func (t *stagedTransfer) start(i int) {
	c := t.call
	if i < 0 || i >= t.chunks || !c.OK() {
		return
	}
	k, queue := t.chunk(i), c.device.queue
	if c.check(t.way.start(queue, t.buffer, t.offset+k.first, bytesAt(k.slot, 0, k.size), &t.ring.busy[t.slotOf(i)])) {
		c.check(queue.Flush())
	}
}

// await waits until the card has finished with the slot of chunk i.
func (t *stagedTransfer) await(i int) {
	if i < t.chunks {
		t.call.check(t.call.device.queue.Await(&t.ring.busy[t.slotOf(i)]))
	}
}

// copyChunk moves chunk i between the user's memory and its slot.
func (t *stagedTransfer) copyChunk(i int) {
	k := t.chunk(i)
	parallel.For(t.workers, 1+mem.CeilDiv(k.size, t.ring.piece), k)
}

// Run copies one piece of the chunk. The first task instead gives the card the slot of the last chunk, and waits for
// that of the next, since the driver takes half as long over that as the others do over their copies.
func (k chunk) Run(_, task int) {
	if task == 0 {
		if k.way == toDevice {
			k.start(k.index - 1)
		} else {
			k.start(k.index - 1 + ringSlots)
		}
		k.await(k.index + 1)
		return
	}
	at := (task - 1) * k.ring.piece
	end := min(at+k.ring.piece, k.size)
	for column := (k.first + at) % k.stride; at < end; column = 0 {
		if n := min(k.width-column, end-at); n > 0 {
			k.way.copy(bytesAt(k.host, k.first+at, n), bytesAt(k.slot, at, n))
		}
		at += min(k.stride-column, end-at)
	}
}

// copyPastCaches copies whole cache lines by non-temporal stores, since the card is slow to read lines that a core holds.
func copyPastCaches(dst, src []byte) {
	lines := 0
	if uintptr(unsafe.Pointer(&dst[0]))%scratch.Align == 0 {
		lines = len(src) &^ (scratch.Align - 1)
		peak.CopyStreaming(machine.Best(), mem.Cast[float32](dst[:lines]), mem.Cast[float32](src[:lines]))
	}
	copy(dst[lines:], src[lines:])
}
