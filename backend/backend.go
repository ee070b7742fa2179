// Package backend says where kernels run and where their data lives.
//
// There are three backends. [Naive] is the textbook loop on one goroutine, [CPU] is SIMD assembly on all cores, and
// package gpu opens OpenCL devices in programs built with -tags opencl.
//
// Every kernel has two forms. The plain one takes slices and runs on [Default]. The one whose name ends in On takes a
// *Backend and [Buffer] values: use it to choose the backend, to limit workers, or to keep data on a device between
// calls.
//
// A call that touches host memory has finished when it returns. Calls on device buffers may queue, in order; their
// faults surface at [Buffer.CopyTo], [Backend.Sync] or [Backend.Close].
//
// # Environment
//
// THROUGHPUT_BACKEND pins the default backend to cpu, naive, opencl, or opencl:name with part of a device's name.
// If that backend cannot open, every call on the default fails.
//
// THROUGHPUT_ISA (portable, neon, avx2 or avx512) caps the instruction set that [Best] stands for.
//
// THROUGHPUT_CACHE names the folder where compiled OpenCL programs are kept between runs, or is off.
// The default is throughput/programs in [os.UserCacheDir].
package backend

import (
	"fmt"
	"strconv"

	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/machine"
)

// A kernel's errors match one of these, or errors.ErrUnsupported, under errors.Is. The exceptions are those of a
// context, a reader, a writer or the caller's own function, which are passed on, and lbm's DivergedError.
var (
	// ErrInvalid is a bad argument. No output has been written.
	ErrInvalid = dev.ErrInvalid
	// ErrUnavailable is a backend, device or instruction set that this machine or this build lacks.
	ErrUnavailable = dev.ErrUnavailable
	// ErrClosed is the use of a backend, buffer or object after its Close.
	ErrClosed = dev.ErrClosed
	// ErrOutOfMemory is a job too large for the memory of the host or the device.
	ErrOutOfMemory = dev.ErrOutOfMemory
	// ErrDevice is a fault of the device or its driver. Outputs are undefined.
	ErrDevice = dev.ErrDevice
)

// A Backend runs kernels. It is safe for concurrent use, and a nil *Backend means [Default].
type Backend dev.Handle

// Default returns the backend of the kernels' plain forms: the CPU, or with -tags opencl the best OpenCL device.
// If the tag is set and there is no device, it is the CPU, and says so once through log/slog.
func Default() *Backend { return (*Backend)(dev.Default()) }

// Naive returns the backend that runs each kernel's textbook definition on the calling goroutine.
func Naive() *Backend { return (*Backend)(dev.NaiveHandle()) }

// Options configures a CPU backend. The zero value uses every core and the best instruction set.
type Options struct {
	_ struct{}

	// Workers is the most goroutines that one call uses. 0 means one for each core, up to GOMAXPROCS, and with 1 a call starts none.
	// Results have the same bits for any value.
	Workers int

	// ISA is the instruction set. One that the processor or the build lacks is ErrUnavailable.
	ISA ISA
}

// maxWorkers bounds the scratch memory of a call. It is far beyond the cores of any machine.
const maxWorkers = 1 << 12

// CPU returns a backend that runs tuned kernels on the host.
func CPU(o Options) (*Backend, error) {
	const op = "backend.CPU"
	if o.Workers < 0 {
		return nil, dev.Errorf(op, ErrInvalid, "Workers is %d", o.Workers)
	}
	cpu := dev.CPU{Workers: min(o.Workers, maxWorkers), ISA: o.ISA.machine()}
	switch {
	case o.ISA == Best:
		var err error
		if cpu.ISA, err = dev.BestISA(); err != nil {
			return nil, fmt.Errorf("%s: %w", op, err)
		}
	case o.ISA < Best || o.ISA > NEON:
		return nil, dev.Errorf(op, ErrInvalid, "ISA is %d", int(o.ISA))
	case !machine.Has(cpu.ISA):
		return nil, dev.Errorf(op, ErrUnavailable, "ISA is %v, and this processor and build have only %v", o.ISA, machine.Available())
	}
	return (*Backend)(dev.NewCPU(cpu)), nil
}

// Sync waits for the calls queued on a device, and returns their fault if they had one.
func (b *Backend) Sync() error { return (*dev.Handle)(b).Sync() }

// Close waits for the queued calls and frees the backend's buffers. Later calls on it return ErrClosed.
// It may be repeated, and does nothing for [Default] and [Naive].
func (b *Backend) Close() error { return (*dev.Handle)(b).Close() }

// String describes the backend, as in "naive", "cpu (avx2, 8 workers)" or "opencl (NVIDIA H200)".
func (b *Backend) String() string { return (*dev.Handle)(b).String() }

// An ISA is an instruction set.
type ISA int

// The instruction sets. Results may differ between them in the last bits.
const (
	Best     ISA = iota // the widest that the processor has and THROUGHPUT_ISA allows
	Portable            // plain Go
	AVX2
	AVX512
	NEON
)

func (i ISA) machine() machine.ISA { return machine.ISA(i - Portable) }

// String returns the name in lower case.
func (i ISA) String() string {
	switch {
	case i == Best:
		return "best"
	case i < Best || i > NEON:
		return "ISA(" + strconv.Itoa(int(i)) + ")"
	}
	return i.machine().String()
}
