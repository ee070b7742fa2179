package harness

import (
	"errors"
	"io"
	"runtime"
	"runtime/debug"
	"slices"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/dev"
)

// An Env is where one row runs. It owns what the row's set-up opens.
type Env struct {
	Backend *backend.Backend // ours
	Threads int              // the most that either side may use; 0 on the GPU

	table   *Table
	version string // the peer's
	open    []io.Closer
	err     error // from Upload
}

// Describe gives the peer's version and settings, for the record and for a line under the table.
func (e *Env) Describe(peer string) {
	e.version = peer
	e.Note("Peer: " + peer)
}

// Note adds a line under the table, once.
func (e *Env) Note(text string) {
	e.table.note(text)
}

// DeviceName returns the OpenCL name of a GPU row's device, so that a peer can open the same one.
func (e *Env) DeviceName() string {
	return (*dev.Handle)(e.Backend).Info().Name
}

// Keep has c closed when the row is done.
func (e *Env) Keep(c io.Closer) {
	e.open = append(e.open, c)
}

// Upload copies s to the row's backend until the row is done. If that fails, so does the row.
func Upload[T any](e *Env, s []T) backend.Buffer[T] {
	buffer, err := backend.Upload(e.Backend, s)
	if err != nil {
		e.err = errors.Join(e.err, err)
		return buffer
	}
	e.Keep(buffer)
	return buffer
}

// Result makes a call and returns a copy of its output.
func Result[T any](call func() error, output backend.Buffer[T]) ([]T, error) {
	if err := call(); err != nil {
		return nil, err
	}
	s := make([]T, output.Len())
	return s, output.CopyTo(s)
}

func (e *Env) close() error {
	var err error
	for _, c := range slices.Backward(e.open) {
		err = errors.Join(err, c.Close())
	}
	return err
}

// LimitGoThreads sets GOMAXPROCS to the row's threads until the row is done, for a peer in Go that
// has no setting of its own.
func (e *Env) LimitGoThreads() {
	e.Keep(goThreads(runtime.GOMAXPROCS(e.Threads)))
}

// goThreads is a value of GOMAXPROCS to go back to.
type goThreads int

func (n goThreads) Close() error {
	runtime.GOMAXPROCS(int(n))
	return nil
}

// Module returns a Go module's path with the version that this program was built with.
func Module(path string) string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, module := range info.Deps {
			if module.Path == path {
				return path + " " + module.Version
			}
		}
	}
	return path
}
