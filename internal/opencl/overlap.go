package opencl

import (
	"runtime"
	"slices"
	"unsafe"

	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/opencl/cl"
	"github.com/throughput/throughput/internal/parallel"
	"github.com/throughput/throughput/internal/scratch"
)

// The bus carries data both ways at once. So a call on large slices whose items are independent runs in chunks, and
// in each step of that loop:
//
//	chunk s      is copied into the staging ring
//	chunk s-1    starts its upload, on a second queue
//	chunk s-2    has arrived, and its kernels and its download are queued
//	chunk s-4    is copied out of the ring
//
// OpenCL leaves it undefined what happens when one queue changes a buffer that another uses. So each chunk in flight
// has device buffers of its own, and the host passes them between the queues by waiting for events.
const (
	uploadLag, launchLag, copyOutLag = 1, 2, 4

	maxStreams    = 4
	overlapChunks = 8 // the target for a call, since the first steps and the last overlap little
)

// A stream is one direction of one operand.
type stream struct {
	operand  *Operand
	way      direction
	host     unsafe.Pointer
	itemSize int
	inSlot   int // where its part of each slot of the ring starts
	buffers  [ringSlots]*allocation
	busy     [ringSlots]cl.Event
}

// An overlap is the state of [Call.InChunks]. The device has one, so that the copying threads can share it.
type overlap struct {
	call                    *Call
	uploads                 *cl.Queue // nil until it is first needed
	all                     [maxStreams]stream
	streams                 []stream
	items, chunkItems, step int
	pieces                  int // the tasks that copy one stream's chunk
}

// InChunks calls launch, which queues the kernels of a call. The given operands consist of so many independent items
// each, and at least one is an output. If they are large slices, it calls launch once for each range of items, with
// the operands cut to that range, and overlaps the uploads, the kernels and the downloads. The operands may be nil or
// repeated, and must not be used afterwards.
func (c *Call) InChunks(items int, launch func(), operands ...*Operand) {
	o := &c.device.overlap
	if !o.plan(c, items, operands) {
		o.end()
		launch()
		return
	}
	defer o.end()
	workers, chunks := min(runtime.GOMAXPROCS(0), ringWorkers), mem.CeilDiv(items, o.chunkItems)
	for o.step = 0; o.step < chunks+copyOutLag && c.OK(); o.step++ {
		parallel.For(workers, 1+len(o.streams)*o.pieces, o)
		if i := o.step - launchLag; 0 <= i && i < chunks {
			parallel.Between(workers, func() { o.launchChunk(i, launch) })
		}
	}
	for i := range o.streams {
		o.streams[i].operand.host = nil // which leaves End nothing to download
	}
}

// plan prepares the streams. It reports false for a call that is better made whole.
func (o *overlap) plan(c *Call, items int, operands []*Operand) bool {
	d, r := c.device, &c.device.ring
	o.call, o.items, o.streams = &d.call, items, o.all[:0]
	if d.info.UnifiedMemory || items < 2 || !c.OK() {
		return false
	}
	stepItem := 0 // the bytes that an item takes in a slot
	for i, p := range operands {
		if p == nil || slices.Contains(operands[:i], p) {
			continue
		}
		if p.buffer != nil || p.shape.Rows > 1 || p.size < 2*r.from || d.isPinned(p.host) {
			return false
		}
		for way, access := range [...]Access{Read, Write} {
			if p.access&access != 0 {
				o.streams = append(o.streams, stream{operand: p, way: way == 0, host: p.host, itemSize: p.size / items})
				stepItem += p.size / items
			}
		}
	}
	room := r.maxChunk - (len(o.streams)-1)*r.align
	o.chunkItems = min(max(items/overlapChunks, r.minChunk/stepItem, 1), room/stepItem)
	if o.chunkItems >= scratch.Align {
		o.chunkItems &^= scratch.Align - 1 // all but the last chunk then suit a kernel's widest loads
	}
	if o.chunkItems < 1 || !c.pin(&r.pinnedBlock, ringSlots*r.maxChunk) {
		return false
	}
	if o.uploads == nil {
		queue, err := d.context.NewQueue()
		if !c.check(err) {
			return false
		}
		o.uploads = queue
	}
	o.borrowBuffers()
	c.drainRing()
	c.Wait() // earlier calls may still use those buffers
	return c.OK()
}

// borrowBuffers lays the streams out in a slot, and gives them their device buffers.
func (o *overlap) borrowBuffers() {
	c, r := o.call, &o.call.device.ring
	o.pieces = 0
	for i, at := 0, 0; i < len(o.streams); i++ {
		s := &o.streams[i]
		size := o.chunkItems * s.itemSize
		s.inSlot, at = at, at+mem.CeilDiv(size, r.align)*r.align
		o.pieces = max(o.pieces, mem.CeilDiv(size, r.piece))
		if i > 0 && o.streams[i-1].operand == s.operand {
			s.buffers = o.streams[i-1].buffers
			continue
		}
		for slot := range s.buffers {
			s.buffers[slot] = c.borrow(size)
		}
	}
}

// chunk returns chunk i of a stream, in the user's memory and in the ring. Both are empty if there is no such chunk.
func (o *overlap) chunk(s *stream, i int) (user, staged []byte) {
	first, r := i*o.chunkItems, &o.call.device.ring
	if i < 0 || first >= o.items {
		return nil, nil
	}
	size := min(o.chunkItems, o.items-first) * s.itemSize
	return bytesAt(s.host, first*s.itemSize, size), bytesAt(r.host, i%ringSlots*r.maxChunk+s.inSlot, size)
}

// Run copies one piece of one stream. The first task instead does the step's work with the driver.
func (o *overlap) Run(_, task int) {
	if task == 0 {
		o.start(toDevice, o.step-uploadLag)
		o.await(toDevice, o.step-launchLag)
		o.await(toHost, o.step+1-copyOutLag)
		return
	}
	s, size := &o.streams[(task-1)%len(o.streams)], o.call.device.ring.piece
	i := o.step
	if s.way == toHost {
		i -= copyOutLag
	}
	user, staged := o.chunk(s, i)
	lo := (task - 1) / len(o.streams) * size
	if hi := min(lo+size, len(user)); lo < hi {
		s.way.copy(user[lo:hi], staged[lo:hi])
	}
}

// launchChunk queues the kernels and the downloads of chunk i.
func (o *overlap) launchChunk(i int, launch func()) {
	c := o.call
	for j := range o.streams {
		s := &o.streams[j]
		user, _ := o.chunk(s, i)
		s.operand.buffer, s.operand.size = s.buffers[i%ringSlots], len(user)
	}
	before := len(c.borrowed)
	launch()
	o.start(toHost, i)
	if i > 0 && len(c.borrowed) > before { // the first chunk also stages the operands that all share
		c.check(c.device.pool(c.borrowed[before:]))
		c.borrowed = c.borrowed[:before]
	}
}

func (o *overlap) queue(way direction) *cl.Queue {
	if way == toDevice {
		return o.uploads
	}
	return o.call.device.queue
}

// start has the card move chunk i of each stream that goes one way.
func (o *overlap) start(way direction, i int) {
	c, queue := o.call, o.queue(way)
	for j := range o.streams {
		s := &o.streams[j]
		if _, staged := o.chunk(s, i); s.way == way && len(staged) > 0 && c.OK() {
			c.check(way.start(queue, s.buffers[i%ringSlots].mem, 0, staged, &s.busy[i%ringSlots]))
		}
	}
	if c.OK() {
		c.check(queue.Flush())
	}
}

// await waits for what start began.
func (o *overlap) await(way direction, i int) {
	for j := range o.streams {
		if s := &o.streams[j]; s.way == way && i >= 0 {
			o.call.check(o.queue(way).Await(&s.busy[i%ringSlots]))
		}
	}
}

// end waits for the transfers that a failure has left, and forgets the user's memory.
func (o *overlap) end() {
	for slot := range ringSlots {
		o.await(toDevice, slot)
		o.await(toHost, slot)
	}
	clear(o.streams)
	o.streams = nil
}

func (o *overlap) usesRing() bool { return o.streams != nil }

func (o *overlap) release() error {
	if o.uploads == nil {
		return nil
	}
	return o.uploads.Release()
}
