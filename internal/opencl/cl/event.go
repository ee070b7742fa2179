package cl

import (
	"errors"
	"unsafe"
)

// These transfers return before they have run, so their host memory is the driver's own, from [Queue.Map]. It must
// stay mapped, and the program must keep off it, until the queue has finished or the event has been awaited.

// An Event marks the end of a command, and must be given to [Queue.Await] once. The zero Event is none.
type Event uintptr

// StartWrite queues a copy from the host to a buffer. If done is not nil, it receives the command's event.
func (q *Queue) StartWrite(dst Mem, offset int, src unsafe.Pointer, size int, done *Event) error {
	return q.start(EnqueueWriteBuffer, dst, offset, src, size, done)
}

// StartRead is [Queue.StartWrite] in the other direction.
func (q *Queue) StartRead(dst unsafe.Pointer, src Mem, offset, size int, done *Event) error {
	return q.start(EnqueueReadBuffer, src, offset, dst, size, done)
}

func (q *Queue) start(f Func, m Mem, offset int, host unsafe.Pointer, size int, done *Event) error {
	if done == nil {
		return q.enqueue(f, uintptr(m), nonBlocking, uintptr(offset), uintptr(size), uintptr(host))
	}
	err := run(f, append(q.frame[:0],
		q.id, uintptr(m), nonBlocking, uintptr(offset), uintptr(size), uintptr(host), 0, 0, uintptr(unsafe.Pointer(&q.event))))
	if err == nil {
		*done = q.event
		live.Add(1)
	}
	return err
}

// Await waits for the event, if there is one. Whether or not its command failed, it releases it and sets it to none.
func (q *Queue) Await(e *Event) error {
	if *e == 0 {
		return nil
	}
	q.event, *e = *e, 0
	waitErr := run(WaitForEvents, append(q.frame[:0], 1, uintptr(unsafe.Pointer(&q.event))))
	err := run(ReleaseEvent, append(q.frame[:0], uintptr(q.event)))
	if err == nil {
		live.Add(-1)
	}
	return errors.Join(waitErr, err)
}
