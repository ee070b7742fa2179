package dev

import (
	"slices"
	"unsafe"

	"github.com/throughput/throughput/internal/opencl/cl"
	"github.com/throughput/throughput/internal/parallel"
)

// A discrete card's DMA engine reaches only pinned memory. Its driver takes an ordinary slice there on one thread, at
// a ninth of the bus's speed on an H200. So a large transfer goes through the relay, a ring of pinned slots: several
// threads copy one chunk while the card moves the others.

const (
	relaySlots   = 3         // one for the host, one for the card, and one that keeps either from waiting
	relayFrom    = 2 << 20   // bytes below which waking the threads takes longer than they save
	relayChunks  = 8         // that a transfer aims for, since nothing hides the first copy or the last
	minChunk     = 1 << 20   // 20 µs on the bus, about what it costs to queue and await a chunk
	maxChunk     = 8 << 20   // where that cost has stopped showing
	relayPiece   = 128 << 10 // bytes of one thread's task
	relayWorkers = 8         // they copy about as fast as PCIe 5 carries
	relayGaps    = 4         // rows further apart than this many widths are left to the driver, which skips the gaps
)

// A relay is idle between transfers: each awaits all its events before it returns.
type relay struct {
	pinnedBlock
	busy [relaySlots]cl.Event // the card's work on each slot

	from, minChunk, maxChunk, piece int // the constants, which tests lower
}

func newRelay() relay {
	return relay{from: relayFrom, minChunk: minChunk, maxChunk: maxChunk, piece: relayPiece}
}

// upload copies from the host to a buffer, and returns when src may be reused. If the shape has gaps, those on the
// device are left with arbitrary contents.
func (c *Call) upload(dst cl.Mem, offset int, src unsafe.Pointer, s cl.Shape) {
	queue, r := c.device.queue, &c.device.relay
	if !c.reclaim(src) {
		return
	}
	t, relayed := c.planRelay(src, s)
	if !relayed {
		if c.OK() {
			c.check(queue.Write(dst, offset, src, s))
		}
		return
	}
	for i := range t.chunks {
		k, busy := t.chunk(i), &r.busy[i%relaySlots]
		if !c.check(queue.Await(busy)) {
			break
		}
		k.copy(toSlot)
		if !c.check(queue.StartWrite(dst, offset+k.start, k.slot, k.size, busy)) || !c.check(queue.Flush()) {
			break
		}
	}
	c.drainRelay()
}

// download waits for the queue, and copies from a buffer to the host. The host's gaps are left alone.
func (c *Call) download(dst unsafe.Pointer, src cl.Mem, offset int, s cl.Shape) {
	queue, r := c.device.queue, &c.device.relay
	if !c.reclaim(dst) {
		return
	}
	t, relayed := c.planRelay(dst, s)
	if !relayed {
		if c.OK() {
			c.check(queue.Read(dst, src, offset, s))
		}
		return
	}
	// Step i empties a slot of its earlier chunk, and has the card put chunk i there.
	for i := 0; i < t.chunks+relaySlots && c.OK(); i++ {
		busy := &r.busy[i%relaySlots]
		if i >= relaySlots && c.check(queue.Await(busy)) {
			t.chunk(i - relaySlots).copy(fromSlot)
		}
		if i < t.chunks && c.OK() {
			k := t.chunk(i)
			if c.check(queue.StartRead(k.slot, src, offset+k.start, k.size, busy)) {
				c.check(queue.Flush())
			}
		}
	}
	c.drainRelay()
}

func (c *Call) drainRelay() {
	for i := range c.device.relay.busy {
		c.check(c.device.queue.Await(&c.device.relay.busy[i]))
	}
}

// A relayed transfer is cut into chunks of contiguous bytes. The card moves a shape's gaps along with its rows, and
// the host's copies skip them.
type relayed struct {
	relay             *relay
	host              unsafe.Pointer
	width, stride     int // equal if there are no gaps
	extent            int
	chunks, chunkSize int
	workers           int
}

// planRelay reports false for a transfer that is better left to the driver, or if the relay has no memory.
func (c *Call) planRelay(host unsafe.Pointer, s cl.Shape) (relayed, bool) {
	d, r := c.device, &c.device.relay
	if s.Rows == 1 {
		s.Stride = s.Width
	}
	if d.info.UnifiedMemory || s.Rows*s.Width < r.from || s.Stride/relayGaps > s.Width {
		return relayed{}, false
	}
	pinned := slices.ContainsFunc(d.heap.pinned, func(a *allocation) bool { return a.holds(host) })
	if pinned || !c.pin(&r.pinnedBlock, relaySlots*r.maxChunk) {
		return relayed{}, false
	}
	t := relayed{relay: r, host: host, width: s.Width, stride: s.Stride, extent: (s.Rows-1)*s.Stride + s.Width}
	t.chunkSize = min(max(t.extent/relayChunks/r.minChunk, 1)*r.minChunk, r.maxChunk)
	t.chunks = CeilDiv(t.extent, t.chunkSize)
	t.workers = min(refreshProcs(), relayWorkers)
	return t, true
}

// A chunk is the part of a transfer that is in one slot.
type chunk struct {
	relayed
	slot        unsafe.Pointer
	start, size int
	way         direction
}

type direction bool

const (
	toSlot   direction = true
	fromSlot direction = false
)

func (t relayed) chunk(i int) chunk {
	start := i * t.chunkSize
	slot := unsafe.Add(t.relay.host, i%relaySlots*t.relay.maxChunk)
	return chunk{relayed: t, slot: slot, start: start, size: min(t.chunkSize, t.extent-start)}
}

// copy moves the chunk between the user's memory and its slot.
func (k chunk) copy(way direction) {
	k.way = way
	parallel.For(k.workers, CeilDiv(k.size, k.relay.piece), k)
}

// Run copies one piece of the chunk.
func (k chunk) Run(_, task int) {
	at := task * k.relay.piece
	end := min(at+k.relay.piece, k.size)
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
