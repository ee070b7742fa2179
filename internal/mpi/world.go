package mpi

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/mem"
)

// A Transport moves bytes between ranks: a [Library] or, in tests, channels. Transfers only begin, and use memory from
// Alloc, of 1 to maxTransfer bytes, which must be left alone until they are done.
type Transport interface {
	Alloc(size int) []byte
	Free(memory []byte)

	Send(data []byte, to, tag int)
	Receive(data []byte, from, tag int)
	AllGather(dst, src []byte)
	Broadcast(data []byte) // from rank 0

	// Poll advances the transfers, which stand still between calls, and reports whether all are done.
	Poll() (done bool)
	Wait()
}

// maxTransfer is far from where MPI's counts, which are ints, wrap around.
const maxTransfer = 1 << 30

// The tags of messages.
const (
	tagGather = iota
	tagToPrevious
	tagToNext
)

// A World is one rank's view of a job. Its methods that take an op are collective: every rank calls them, in the same
// order, and they give all ranks the same error.
type World struct {
	rank, size int
	localRank  int // among the ranks on this machine

	transport Transport // nil for a single process
	staging   []byte    // which every collective transfer passes through, in pieces
	open      bool
	objects   int // that Number has counted
}

// Single returns the world of one process.
func Single() *World { return &World{size: 1, open: true} }

// NewWorld returns a rank's world. Size is at least 2.
func NewWorld(t Transport, rank, size int) *World {
	const leastStaging, leastPerRank = 1 << 20, 1 << 10
	return &World{rank: rank, size: size, transport: t, staging: t.Alloc(max(leastStaging, leastPerRank*(size+1))), open: true}
}

func (w *World) Rank() int             { return w.rank }
func (w *World) Size() int             { return w.size }
func (w *World) LocalRank() int        { return w.localRank }
func (w *World) SetLocalRank(rank int) { w.localRank = rank }

// Number returns 1, 2, 3 and so on. Objects that the ranks make together take one each, by which their calls tell them apart.
func (w *World) Number() int {
	w.objects++
	return w.objects
}

// Close makes later calls fail, since MPI may then have ended.
func (w *World) Close() {
	if w.open && w.transport != nil {
		w.transport.Free(w.staging)
	}
	w.open, w.staging = false, nil
}

// Check returns an error unless the world is open.
func (w *World) Check(op string) error {
	switch {
	case w == nil:
		return dev.Errorf(op, dev.ErrInvalid, "the World is nil; take it from cluster.Run")
	case !w.open:
		return dev.Errorf(op, dev.ErrClosed, "the World did not come from cluster.Run, or that has returned")
	}
	return nil
}

// A header is what each rank tells the others at the start of a collective call. So ranks that are in different calls
// learn of it, where MPI would hang or mix up their data.
type header struct {
	op     [48]byte
	length int64
	fault  int64 // 0, or 1 more than the error's index in kinds; the data is then its text
}

// kinds are what errors.Is finds in another rank's error. The last stands for any other.
var kinds = [...]error{
	dev.ErrInvalid, dev.ErrUnavailable, dev.ErrClosed, dev.ErrOutOfMemory, dev.ErrDevice, errors.ErrUnsupported,
	context.Canceled, context.DeadlineExceeded, fs.ErrNotExist, fs.ErrPermission, nil,
}

type rankError struct {
	text string
	kind error
}

func (e *rankError) Error() string { return e.text }
func (e *rankError) Unwrap() error { return e.kind }

// announce returns the length of each rank's data, or the error of the lowest rank that has one.
func (w *World) announce(op string, length int, failure error) ([]int, error) {
	if err := w.Check(op); err != nil || w.size == 1 {
		return []int{length}, cmp.Or(err, failure)
	}
	own, text := header{length: int64(length)}, []byte(nil)
	copy(own.op[:], op)
	if failure != nil {
		text = []byte(failure.Error())
		kind := slices.IndexFunc(kinds[:], func(kind error) bool { return kind == nil || errors.Is(failure, kind) })
		own.length, own.fault = int64(len(text)), int64(kind+1)
	}
	size := mem.SizeOf[header]()
	headers := mem.Cast[header](w.staging[size : size*(w.size+1)])
	copy(w.staging, mem.BytesOf(&own))
	w.transport.AllGather(mem.Cast[byte](headers), w.staging[:size])
	w.transport.Wait()

	lengths, failed := make([]int, w.size), slices.IndexFunc(headers, func(h header) bool { return h.fault != 0 })
	for rank, h := range headers {
		if h.op != headers[0].op && failed < 0 {
			return nil, dev.Errorf(op, dev.ErrInvalid, "rank 0 is at %s, and rank %d at %s; every rank must make the same calls in the same order",
				bytes.TrimRight(headers[0].op[:], "\x00"), rank, bytes.TrimRight(h.op[:], "\x00"))
		}
		if failed < 0 || rank == failed {
			lengths[rank] = int(h.length)
		}
	}
	if failed < 0 {
		return lengths, nil
	}
	kind := kinds[headers[failed].fault-1]
	everywhere := !slices.ContainsFunc(headers, func(h header) bool { return h.fault == 0 })
	message := string(w.allGather(text, lengths)[failed])
	if !everywhere {
		message = fmt.Sprintf("%s (on rank %d)", message, failed)
	} else if message == string(text) {
		return nil, failure // with its own type
	}
	return nil, &rankError{message, kind}
}

// allGather returns the first lengths[rank] bytes of each rank's data.
func (w *World) allGather(data []byte, lengths []int) [][]byte {
	all := make([][]byte, w.size)
	for rank, length := range lengths {
		all[rank] = make([]byte, length)
	}
	if w.size == 1 {
		copy(all[0], data)
		return all
	}
	longest, most := slices.Max(lengths), len(w.staging)/(w.size+1)
	for done := 0; done < longest; done += most {
		piece := min(most, longest-done)
		src, dst := w.staging[:piece], w.staging[piece:piece*(w.size+1)]
		copy(src, data[min(done, len(data)):])
		w.transport.AllGather(dst, src)
		w.transport.Wait()
		for rank, part := range all {
			copy(part[min(done, len(part)):], dst[rank*piece:][:piece])
		}
	}
	return all
}

// Agree returns the failure of the lowest rank that has one, or nil. It is also a barrier.
func (w *World) Agree(op string, failure error) error {
	_, err := w.announce(op, 0, failure)
	return err
}
