package probe

import (
	"bytes"
	"cmp"
	"errors"
	"time"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/opencl/cl"
)

// A Round is one frame's trip through a blur.
type Round struct{ In, Enqueue, Run, Out time.Duration }

// Rounds sends a frame through new buffers n times. A driver that puts off allocation pays for it in the first rounds.
func (b *Bare) Rounds(width, height, n int) ([]Round, error) {
	frame := bytes.Repeat([]byte{100}, width*height)
	result := bytes.Repeat([]byte{1}, len(frame)) // written, so that the host's page faults are not counted
	src, dst := b.Buffer(len(frame), false), b.Buffer(len(frame), false)
	blur := b.Kernel("blur", src, dst)
	b.setLast(blur, width, height)
	rounds := make([]Round, n)
	for i := range rounds {
		r := &rounds[i]
		r.In = timed(func() {
			b.Write(src, frame)
			b.Finish()
		})
		r.Enqueue = timed(func() { b.Launch(blur, len(frame), min(blur.MaxGroup, 128)) })
		r.Run = timed(func() { b.Finish() })
		r.Out = timed(func() { b.Read(result, dst) })
	}
	if b.err == nil && !bytes.Equal(result, frame) {
		return nil, errors.New("blurring a flat frame has changed it")
	}
	return rounds, b.err
}

// Ways are the times of one transfer, done in each way.
type Ways struct {
	Plain   time.Duration // clEnqueueWriteBuffer or clEnqueueReadBuffer, with an ordinary slice
	Mapped  time.Duration // mapping a CL_MEM_ALLOC_HOST_PTR buffer, copying, and unmapping
	Pinned  time.Duration // as Plain, with the memory of such a buffer in place of the slice
	Library time.Duration // CopyFrom or CopyTo
}

// Transfers times size bytes to the device and back. The library's backend must be on the same device.
func (b *Bare) Transfers(library *backend.Backend, size int, budget time.Duration) (up, down Ways, err error) {
	data := bytes.Repeat([]byte{1}, size)
	plain, mappable, pinned := b.Buffer(size, false), b.Buffer(size, true), b.Buffer(size, true)
	b.Write(plain, data)
	b.Write(mappable, data)

	// A kernel uses the buffer after each upload and before each download, so that the data really has to move.
	both := func(m cl.Mem, upload, download func()) (up, down time.Duration) {
		touch := b.Kernel("touch", m)
		up = typical(budget, func() {
			upload()
			b.Launch(touch, 1, 1)
			b.Finish()
		})
		down = typical(budget, func() {
			b.Launch(touch, 1, 1)
			download()
			b.Finish()
		})
		return up, down
	}
	up.Plain, down.Plain = both(plain, func() { b.Write(plain, data) }, func() { b.Read(data, plain) })
	up.Mapped, down.Mapped = both(mappable,
		func() { b.mapped(cl.Writing, mappable, size, func(memory []byte) { copy(memory, data) }) },
		func() { b.mapped(cl.Reading, mappable, size, func(memory []byte) { copy(data, memory) }) })
	b.mapped(cl.Reading|cl.Writing, pinned, size, func(memory []byte) {
		copy(memory, data)
		up.Pinned, down.Pinned = both(plain, func() { b.Write(plain, memory) }, func() { b.Read(memory, plain) })
	})
	if b.Finish() != nil {
		return up, down, b.err
	}

	buffer, err := backend.Alloc[byte](library, size)
	if err != nil {
		return up, down, err
	}
	up.Library = typical(budget, func() { err = cmp.Or(err, buffer.CopyFrom(data)) })
	down.Library = typical(budget, func() { err = cmp.Or(err, buffer.CopyTo(data)) })
	return up, down, errors.Join(err, buffer.Close())
}
