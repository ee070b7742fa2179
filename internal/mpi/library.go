// Package mpi binds the few functions of MPI 3 that the library needs, and builds a [World] of ranks on them.
// Open MPI, MPICH or a library with the standard ABI is loaded at run time, and only in builds with the mpi tag.
package mpi

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
	"time"
	"unsafe"

	"github.com/throughput/throughput/internal/native"
)

type function int

const (
	initThread function = iota
	finalize
	abort
	commRank
	commSize
	allocMem
	freeMem
	isend
	irecv
	iallgather
	ibcast
	test
	schedYield
	functions
)

var functionNames = [functions]string{
	"MPI_Init_thread", "MPI_Finalize", "MPI_Abort", "MPI_Comm_rank", "MPI_Comm_size", "MPI_Alloc_mem", "MPI_Free_mem",
	"MPI_Isend", "MPI_Irecv", "MPI_Iallgather", "MPI_Ibcast", "MPI_Test", "sched_yield",
}

// A Library is a running MPI, and the [Transport] over it. One goroutine at a time may use it.
// It keeps MPI's default error handler, so a failed transfer ends the job with MPI's own message.
type Library struct {
	Rank, Size int

	abi
	file      string
	handle    uintptr
	addresses [functions]uintptr
	requests  []uintptr // in flight

	stop, stopped chan struct{}

	// C writes its results here, on the heap, which does not move.
	ints    [2]int32
	request uintptr
	memory  *byte
	status  [statusWords]uint64
	args    [8]uintptr
}

// Start loads and initialises MPI, and checks that it is the launcher's. A process can do so only once.
func Start(launcher Launcher) (*Library, error) {
	l := &Library{stop: make(chan struct{}), stopped: make(chan struct{})}
	started := make(chan error)
	go l.own(launcher, started)
	if err := <-started; err != nil {
		return nil, err
	}
	if launcher.Size != 0 && l.Size != launcher.Size {
		l.Stop()
		return nil, fmt.Errorf("the launcher set %s, but %s (%s) counts %d, so the two do not belong together; "+
			"start the program with that library's mpirun, or set %s to the path of the launcher's library; "+
			"with srun, choose --mpi=pmix or --mpi=pmi2", launcher.Sign, l.file, l.name, l.Size, libraryVariable)
	}
	return l, nil
}

// finalizeDelay lets every rank leave the job's last exchange before any disconnects. In MPICH 4.0 over UCX, a rank that
// has disconnected answers no more, so one that starts too late waits for ever (pmodels/mpich, pull request 6596).
const finalizeDelay = 100 * time.Millisecond

// own keeps a thread for MPI's lifetime, since the one that initialises it must also finalise it.
func (l *Library) own(launcher Launcher, started chan<- error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	err := l.initialise(launcher)
	if started <- err; err != nil {
		return
	}
	<-l.stop
	defer close(l.stopped)
	defer native.KeepSignalHandlers()()
	if l.abi == mpichABI && l.Size > 1 {
		time.Sleep(finalizeDelay)
	}
	l.call(finalize)

	// MPICH 5 takes leave of its launcher in an exit handler, which Go would skip; the launcher then kills the ranks
	// that are still writing. Unloading runs the handler. It crashes Open MPI 5, which needs none.
	if l.abi == mpichABI || l.abi == standardABI && !launcher.pmix {
		_ = native.Close(l.handle) // the job is done, whatever it says
	}
}

func (l *Library) initialise(launcher Launcher) error {
	defer native.KeepSignalHandlers()()
	if err := l.load(launcher.libraries()); err != nil {
		return err
	}
	l.abi = l.findABI()
	l.call(initThread, 0, 0, uintptr(l.threadSerialized), address(&l.ints[0]))
	if l.ints[0] < l.threadSerialized {
		return fmt.Errorf("%s does not allow calls from several threads; use a build with MPI_THREAD_SERIALIZED", l.file)
	}
	l.call(commRank, l.commWorld, address(&l.ints[0]))
	l.call(commSize, l.commWorld, address(&l.ints[1]))
	l.Rank, l.Size = int(l.ints[0]), int(l.ints[1])
	return nil
}

// load takes the first library that opens. Open MPI's plug-ins need its symbols to be global.
func (l *Library) load(names []string) error {
	var failures []string
	for _, name := range names {
		handle, err := native.Open(name, native.Global)
		if err != nil {
			failures = append(failures, err.Error())
			continue
		}
		l.file, l.handle = name, handle
		for f, symbol := range functionNames {
			if l.addresses[f] = native.Symbol(handle, symbol); l.addresses[f] == 0 {
				return fmt.Errorf("%s lacks %s; set %s to the path of a library of MPI 3 or later", name, symbol, libraryVariable)
			}
		}
		return nil
	}
	return errors.New("no MPI library loads; add its folder to LD_LIBRARY_PATH, or set " + libraryVariable + " to its path (" +
		strings.Join(failures, "; ") + ")")
}

// Stop finalises MPI, together with the other ranks. Any later call would kill the process.
func (l *Library) Stop() {
	close(l.stop)
	<-l.stopped
}

// Abort ends every rank with the status 1.
func (l *Library) Abort() { l.call(abort, l.commWorld, 1) }

func (l *Library) call(f function, args ...uintptr) {
	if code := int32(native.Call(l.addresses[f], l.args[:copy(l.args[:], args)])); code != 0 {
		panic(fmt.Sprintf("%s of %s failed with the code %d", functionNames[f], l.file, code))
	}
}

func address[T any](p *T) uintptr { return uintptr(unsafe.Pointer(p)) }

// Alloc takes MPI's own memory. Go's allocator bypasses the hooks that keep a network card's registrations fresh.
func (l *Library) Alloc(size int) []byte {
	l.call(allocMem, uintptr(size), l.infoNull, address(&l.memory))
	return unsafe.Slice(l.memory, size)
}

func (l *Library) Free(memory []byte) { l.call(freeMem, address(&memory[0])) }

func (l *Library) Send(data []byte, to, tag int) {
	l.begin(isend, address(&data[0]), uintptr(len(data)), l.byte, uintptr(to), uintptr(tag))
}

func (l *Library) Receive(data []byte, from, tag int) {
	l.begin(irecv, address(&data[0]), uintptr(len(data)), l.byte, uintptr(from), uintptr(tag))
}

func (l *Library) AllGather(dst, src []byte) {
	l.begin(iallgather, address(&src[0]), uintptr(len(src)), l.byte, address(&dst[0]), uintptr(len(src)), l.byte)
}

func (l *Library) Broadcast(data []byte) {
	l.begin(ibcast, address(&data[0]), uintptr(len(data)), l.byte, 0)
}

// begin calls a function whose last two arguments are the communicator and a request.
func (l *Library) begin(f function, args ...uintptr) {
	l.call(f, append(append(l.args[:0], args...), l.commWorld, address(&l.request))...)
	l.requests = append(l.requests, l.request)
}

func (l *Library) Poll() (done bool) {
	for ; len(l.requests) > 0; l.requests = l.requests[:len(l.requests)-1] {
		if l.call(test, address(&l.requests[len(l.requests)-1]), address(&l.ints[0]), address(&l.status)); l.ints[0] == 0 {
			return false
		}
	}
	return true
}

// Wait yields the core between polls. MPI_Wait would not, and on a machine with more ranks than cores it would then spin
// through the time that the awaited rank needs.
func (l *Library) Wait() {
	for !l.Poll() {
		l.call(schedYield)
	}
}
