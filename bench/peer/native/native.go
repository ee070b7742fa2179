// Package native loads peers that are shared libraries. Nothing is linked, so every program builds without its peers,
// skips the rows of those that are missing, and can hold two that export the same names.
//
// A library is looked for in $THROUGHPUT_PEERS/lib, where install-peers.sh puts it. A peer in C++ is reached through a
// small library that the same script compiles from ../shim.
package native

/*
static long repeat(unsigned long function, long times, void *a, void *b, void *c) {
	long result = 0;
	while (times--)
		result = ((long (*)(void *, ...))function)(a, b, c);
	return result;
}

static void repeat_batch(unsigned long function, long times, long count, long step, char *a, char *b, char *c) {
	while (times--)
		for (long at = 0; at < count * step; at += step)
			((void (*)(void *, ...))function)(a + at, b + at, c + at);
}

static const char *text(unsigned long address) { return (const char *)address; }
*/
import "C"

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"time"
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/throughput/throughput/bench/harness"
)

// deepBind is RTLD_DEEPBIND, with which a library calls its own functions. MKL makes its names global, and among them
// are those of FFTW and of the BLAS.
const deepBind = 8

// A Library is a loaded shared library. It stays until the program ends.
type Library struct {
	Path   string
	handle uintptr
}

// Open loads a library by its file's name, or by an absolute path. The error is [harness.ErrNoPeer].
func Open(path string) (Library, error) {
	mode := purego.RTLD_LAZY | purego.RTLD_LOCAL
	if !filepath.IsAbs(path) {
		folder := os.Getenv("THROUGHPUT_PEERS")
		if folder == "" {
			return Library{}, fmt.Errorf("%w: THROUGHPUT_PEERS names no folder with lib/%s", harness.ErrNoPeer, path)
		}
		path = filepath.Join(folder, "lib", path)
		mode |= deepBind
	}
	handle, err := purego.Dlopen(path, mode)
	if err != nil {
		return Library{}, fmt.Errorf("%w: %w", harness.ErrNoPeer, err)
	}
	return Library{path, handle}, nil
}

// Symbol returns the address of the first of the names that the library exports. The error is [harness.ErrNoPeer].
func (l Library) Symbol(names ...string) (uintptr, error) {
	for _, name := range names {
		if address, err := purego.Dlsym(l.handle, name); err == nil {
			return address, nil
		}
	}
	return 0, fmt.Errorf("%w: %s exports none of %v", harness.ErrNoPeer, filepath.Base(l.Path), names)
}

// Bind makes a variable of a function type call the first of the names that the library exports.
func Bind[F any](l Library, function *F, names ...string) error {
	address, err := l.Symbol(names...)
	if err == nil {
		purego.RegisterFunc(function, address)
	}
	return err
}

// Repeat calls a function of up to three pointers in a loop in C, so that the peer is not charged for crossing from Go.
// It returns the last call's result, if the function has one.
func Repeat(function uintptr, times int, a, b, c unsafe.Pointer) int {
	return int(C.repeat(C.ulong(function), C.long(times), a, b, c))
}

// Text returns the C string at a symbol's address.
func Text(address uintptr) string { return C.GoString(C.text(C.ulong(address))) }

// First returns the address of a slice's elements.
func First[T any](s []T) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(s)) }

// OpenMPLinger is longer than OpenMP's idle threads spin after [UseOpenMP].
const OpenMPLinger = 8 * time.Millisecond

// UseOpenMP prepares for loading a library that has OpenMP's threads. When idle those would spin for up to 200 ms, on
// the cores that the other side's sample needs; a few milliseconds still carry them from one call to the next. OpenMP
// keeps a team for each thread that calls it, so the calling goroutine stays on its thread.
func UseOpenMP() error {
	runtime.LockOSThread()
	return errors.Join(os.Setenv("KMP_BLOCKTIME", "3"), os.Setenv("GOMP_SPINCOUNT", "60000"))
}

// RepeatBatch is [Repeat] over count sets of arguments, which lie step bytes apart.
func RepeatBatch(function uintptr, times, count, step int, a, b, c unsafe.Pointer) {
	C.repeat_batch(C.ulong(function), C.long(times), C.long(count), C.long(step), (*C.char)(a), (*C.char)(b), (*C.char)(c))
}
