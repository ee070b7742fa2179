package opencl

import (
	"runtime"
	"slices"
	"unsafe"

	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/opencl/cl"
	"github.com/throughput/throughput/internal/parallel"
)

// A discrete card's DMA engine reaches only pinned memory. Its driver copies an ordinary slice there on one thread,
// at a ninth of the bus's speed on an H200. So a large transfer goes through a ring of pinned staging buffers:
// several threads copy one chunk while the card transfers the others.

const (
	ringSlots   = 3         // one for the host, one for the card, and one that keeps either from waiting
	ringFrom    = 2 << 20   // bytes below which waking the threads takes longer than they save
	ringChunks  = 8         // the target for a transfer, since the first copy and the last overlap nothing
	minChunk    = 1 << 20   // 20 µs on the bus, about what it costs to queue and await a chunk
	maxChunk    = 8 << 20   // beyond this, the cost of a chunk is negligible
	ringPiece   = 128 << 10 // bytes of one thread's task
	ringWorkers = 8         // so many threads copy about as fast as PCIe 5 transfers
	ringGaps    = 4         // rows further apart than this many widths are left to the driver, which skips the gaps
)

// A stagingRing is idle between transfers: each awaits all its events before it returns.
type stagingRing struct {
	pinnedBlock
	busy [ringSlots]cl.Event // the card's work on each slot

	from, minChunk, maxChunk, piece int // the constants, which tests lower
}

func newStagingRing() stagingRing {
	return stagingRing{from: ringFrom, minChunk: minChunk, maxChunk: maxChunk, piece: ringPiece}
}

// upload copies from the host to a buffer, and returns when src may be reused. If the shape has gaps, those on the
// device are left with arbitrary contents.
func (c *Call) upload(dst cl.Mem, offset int, src unsafe.Pointer, s cl.Shape) {
	queue, r := c.device.queue, &c.device.ring
	if !c.mapForHost(src) {
		return
	}
	t, staged := c.planStaging(src, s)
	if !staged {
		if c.OK() {
			c.check(queue.Write(dst, offset, src, s))
		}
		return
	}
	for i := range t.chunks {
		k, busy := t.chunk(i), &r.busy[i%ringSlots]
		if !c.check(queue.Await(busy)) {
			break
		}
		k.copy(toSlot)
		if !c.check(queue.StartWrite(dst, offset+k.start, k.slot, k.size, busy)) || !c.check(queue.Flush()) {
			break
		}
	}
	c.drainRing()
}

// download waits for the queue, and copies from a buffer to the host. The host's gaps are left alone.
func (c *Call) download(dst unsafe.Pointer, src cl.Mem, offset int, s cl.Shape) {
	queue, r := c.device.queue, &c.device.ring
	if !c.mapForHost(dst) {
		return
	}
	t, staged := c.planStaging(dst, s)
	if !staged {
		if c.OK() {
			c.check(queue.Read(dst, src, offset, s))
		}
		return
	}
	// Step i empties a slot of its earlier chunk, and has the card put chunk i there.
	for i := 0; i < t.chunks+ringSlots && c.OK(); i++ {
		busy := &r.busy[i%ringSlots]
		if i >= ringSlots && c.check(queue.Await(busy)) {
			t.chunk(i - ringSlots).copy(fromSlot)
		}
		if i < t.chunks && c.OK() {
			k := t.chunk(i)
			if c.check(queue.StartRead(k.slot, src, offset+k.start, k.size, busy)) {
				c.check(queue.Flush())
			}
		}
	}
	c.drainRing()
}

func (c *Call) drainRing() {
	for i := range c.device.ring.busy {
		c.check(c.device.queue.Await(&c.device.ring.busy[i]))
	}
}

// A stagedTransfer is cut into chunks of contiguous bytes. The card moves a shape's gaps along with its rows, and
// the host's copies skip them.
type stagedTransfer struct {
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
	if d.info.UnifiedMemory || s.Rows*s.Width < r.from || s.Stride/ringGaps > s.Width {
		return stagedTransfer{}, false
	}
	pinned := slices.ContainsFunc(d.heap.pinned, func(a *allocation) bool { return a.holds(host) })
	if pinned || !c.pin(&r.pinnedBlock, ringSlots*r.maxChunk) {
		return stagedTransfer{}, false
	}
	t := stagedTransfer{ring: r, host: host, width: s.Width, stride: s.Stride, extent: (s.Rows-1)*s.Stride + s.Width}
	t.chunkSize = min(max(t.extent/ringChunks/r.minChunk, 1)*r.minChunk, r.maxChunk)
	t.chunks = mem.CeilDiv(t.extent, t.chunkSize)
	t.workers = min(runtime.GOMAXPROCS(0), ringWorkers)
	return t, true
}

// A chunk is the part of a transfer that is in one slot.
type chunk struct {
	stagedTransfer
	slot        unsafe.Pointer
	start, size int
	way         direction
}

type direction bool

const (
	toSlot   direction = true
	fromSlot direction = false
)

func (t stagedTransfer) chunk(i int) chunk {
	start := i * t.chunkSize
	slot := unsafe.Add(t.ring.host, i%ringSlots*t.ring.maxChunk)
	return chunk{stagedTransfer: t, slot: slot, start: start, size: min(t.chunkSize, t.extent-start)}
}

// copy moves the chunk between the user's memory and its slot.
func (k chunk) copy(way direction) {
	k.way = way
	parallel.For(k.workers, mem.CeilDiv(k.size, k.ring.piece), k)
}

// Run copies one piece of the chunk.
func (k chunk) Run(_, task int) {
	at := task * k.ring.piece
	end := min(at+k.ring.piece, k.size)
	for column := (k.start + at) % k.stride; at < end; column = 0 {
		if n := min(k.width-column, end-at); n > 0 {
			user, slot := bytesAt(k.host, k.start+at, n), bytesAt(k.slot, at, n)
			if k.way == toSlot {
				copy(slot, user)
			} else {
				copy(user, slot)
			}
		}
		at += min(k.stride-column, end-at)
	}
}
