package testkit

import (
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/cluster"
	"github.com/throughput/throughput/internal/mpi"
	"github.com/throughput/throughput/internal/opencl"
)

// Ranks runs job on so many goroutines, as the ranks of a job that needs no MPI. If one of them fails the test fatally,
// the others stop at their next wait.
func Ranks(t *testing.T, size int, job func(w *cluster.World)) {
	t.Helper()
	net := &network{size: size, queues: map[route][][]byte{}}
	net.arrived.L = &net.mutex
	var ranks sync.WaitGroup
	for rank := range size {
		ranks.Go(func() {
			w, returned := mpi.Single(), false
			if size > 1 {
				w = mpi.NewWorld(&endpoint{network: net, rank: rank}, rank, size)
			}
			defer func() { net.change(func() { net.aborted = net.aborted || !returned }) }()
			defer w.Close()
			job((*cluster.World)(w))
			returned = true
		})
	}
	if ranks.Wait(); net.aborted {
		t.FailNow()
	}
}

// ForEachRank returns a backend like b for each of so many ranks. They cannot share a device, which a rank keeps
// locked while it waits for the others.
func ForEachRank(tb testing.TB, b *backend.Backend, size int) []*backend.Backend {
	tb.Helper()
	all := slices.Repeat([]*backend.Backend{b}, size)
	for rank := 1; rank < size && deviceOf(b) != nil; rank++ {
		all[rank] = OpenAs(tb, func(*opencl.Info) {})
	}
	return all
}

type route struct{ from, to, tag int }

// A network holds the messages that have been sent and not yet received.
type network struct {
	size    int
	mutex   sync.Mutex
	arrived sync.Cond
	queues  map[route][][]byte
	aborted bool
}

func (n *network) change(f func()) {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	f()
	n.arrived.Broadcast()
}

type transfer struct {
	route
	data []byte
}

// An endpoint is one rank's mpi.Transport. It moves data as late as it may, in Wait, so that a test fails if a buffer is
// touched too early.
type endpoint struct {
	*network
	rank            int
	sends, receives []transfer
}

const collectiveTag = -1

func (e *endpoint) Alloc(size int) []byte { return slices.Repeat([]byte{0xff}, max(size, 16))[:size] }
func (e *endpoint) Free([]byte)           {}
func (e *endpoint) Poll() bool            { return len(e.sends)+len(e.receives) == 0 }

func (e *endpoint) Send(data []byte, to, tag int) {
	e.sends = append(e.sends, transfer{route{e.rank, to, tag}, data})
}

func (e *endpoint) Receive(data []byte, from, tag int) {
	e.receives = append(e.receives, transfer{route{from, e.rank, tag}, data})
}

func (e *endpoint) AllGather(dst, src []byte) {
	for rank := range e.size {
		e.Send(src, rank, collectiveTag)
		e.Receive(dst[rank*len(src):][:len(src)], rank, collectiveTag)
	}
}

func (e *endpoint) Broadcast(data []byte) {
	for rank := 0; e.rank == 0 && rank < e.size; rank++ {
		e.Send(data, rank, collectiveTag)
	}
	e.Receive(data, 0, collectiveTag)
}

func (e *endpoint) Wait() {
	e.change(func() {
		for _, s := range e.sends {
			e.queues[s.route] = append(e.queues[s.route], slices.Clone(s.data))
		}
	})
	e.change(func() {
		for _, r := range e.receives {
			for len(e.queues[r.route]) == 0 {
				if e.aborted {
					runtime.Goexit()
				}
				e.arrived.Wait()
			}
			message := e.queues[r.route][0]
			if e.queues[r.route] = e.queues[r.route][1:]; len(message) != len(r.data) {
				panic("testkit: a message is not as long as its receiver expects")
			}
			copy(r.data, message)
		}
	})
	e.sends, e.receives = nil, nil
}
