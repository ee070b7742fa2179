//go:build (opencl || mpi) && (linux || darwin)

package native

import (
	"sync"
	"unsafe"

	"github.com/ebitengine/purego"
)

// Open loads a library.
func Open(name string, scope Scope) (uintptr, error) {
	return purego.Dlopen(name, purego.RTLD_NOW|[...]int{Local: purego.RTLD_LOCAL, Global: purego.RTLD_GLOBAL}[scope])
}

// Close unloads a library, which runs its exit handlers.
func Close(library uintptr) error { return purego.Dlclose(library) }

// Symbol returns 0 for a symbol that the library lacks.
func Symbol(library uintptr, name string) uintptr {
	address, _ := purego.Dlsym(library, name)
	return address
}

// Call calls a function whose arguments and result are integers or pointers.
func Call(address uintptr, args []uintptr) uintptr {
	result, _, _ := purego.SyscallN(address, args...)
	return result
}

// An action is a buffer large enough for any C library's struct sigaction. In all of them, the handler is in the
// first two words.
type action [32]uint64

var signals struct {
	sync.Mutex
	sigaction uintptr
	keepers   int
	saved     [32]action // the classic signals
	current   action
}

// KeepSignalHandlers notes the process's signal handlers, and returns a function that puts them back.
// OpenCL drivers built on LLVM, and MPI's UCX and hwloc, install their own, after which Go cannot recover from a nil dereference.
func KeepSignalHandlers() (restore func()) {
	signals.Lock()
	defer signals.Unlock()
	if signals.sigaction == 0 {
		signals.sigaction = Symbol(purego.RTLD_DEFAULT, "sigaction")
	}
	// While another goroutine is in the driver, the handlers in place may be the driver's.
	if signals.keepers == 0 {
		for sig := 1; sig < len(signals.saved); sig++ {
			sigaction(sig, nil, &signals.saved[sig])
		}
	}
	signals.keepers++
	return restoreSignalHandlers
}

func restoreSignalHandlers() {
	signals.Lock()
	defer signals.Unlock()
	signals.keepers--
	for sig := 1; sig < len(signals.saved); sig++ {
		saved := &signals.saved[sig]
		if sigaction(sig, nil, &signals.current) && [2]uint64(signals.current[:]) != [2]uint64(saved[:]) {
			sigaction(sig, saved, nil)
		}
	}
}

func sigaction(sig int, set, get *action) bool {
	if signals.sigaction == 0 {
		return false
	}
	result, _, _ := purego.SyscallN(signals.sigaction, uintptr(sig), uintptr(unsafe.Pointer(set)), uintptr(unsafe.Pointer(get)))
	return int32(result) == 0
}
