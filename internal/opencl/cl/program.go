package cl

import (
	"bytes"
	"errors"
	"runtime"
	"unsafe"

	"github.com/throughput/throughput/internal/native"
)

// From cl.h.
const (
	programBinarySizes                   = 0x1165
	programBinaries                      = 0x1166
	programBuildLog                      = 0x1183
	kernelNumArgs                        = 0x1191
	kernelWorkGroupSize                  = 0x11B0
	kernelCompileWorkGroupSize           = 0x11B1
	kernelLocalMemSize                   = 0x11B2
	kernelPreferredWorkGroupSizeMultiple = 0x11B3
)

// A Program is compiled OpenCL C.
type Program struct {
	id, device uintptr
}

// Build compiles source. If the compiler refuses it, the [Error] holds the log.
func (c Context) Build(source, options string) (Program, error) {
	defer native.KeepSignalHandlers()()
	var pin runtime.Pinner
	defer pin.Unpin()
	text := cString(source)
	pin.Pin(text)
	id, err := create(CreateProgramWithSource, c.id, 1, uintptr(unsafe.Pointer(&text)), 0)
	if err != nil {
		return Program{}, err
	}
	return c.build(id, options)
}

// Load is Build for what [Program.Binary] returned, with the same options, on the same device and driver.
func (c Context) Load(binary []byte, options string) (Program, error) {
	defer native.KeepSignalHandlers()()
	var pin runtime.Pinner
	defer pin.Unpin()
	device, size, data := c.device, uintptr(len(binary)), unsafe.SliceData(binary)
	pin.Pin(data)
	id, err := create(CreateProgramWithBinary, c.id, 1,
		uintptr(unsafe.Pointer(&device)), uintptr(unsafe.Pointer(&size)), uintptr(unsafe.Pointer(&data)), 0)
	if err != nil {
		return Program{}, err
	}
	return c.build(id, options)
}

// build makes a new program executable, or releases it.
func (c Context) build(id uintptr, options string) (Program, error) {
	p := Program{id: id, device: c.device}
	err := call(BuildProgram, id, 1, uintptr(unsafe.Pointer(&p.device)), uintptr(unsafe.Pointer(cString(options))), 0, 0)
	if e, failed := err.(*Error); failed {
		q := query{f: GetProgramBuildInfo, object: []uintptr{id, c.device}}
		e.Log = q.text(programBuildLog)
		return Program{}, errors.Join(e, p.Release())
	}
	return p, nil
}

// Binary returns the compiled program in the driver's own format. It is empty if the driver has none.
func (p Program) Binary() ([]byte, error) {
	defer native.KeepSignalHandlers()()
	q := query{f: GetProgramInfo, object: []uintptr{p.id}}
	size := q.int(programBinarySizes) // one size_t, since a context has one device
	if size == 0 {
		return nil, q.err
	}
	var pin runtime.Pinner
	defer pin.Unpin()
	binary := make([]byte, size)
	data := &binary[0]
	pin.Pin(data)
	if err := call(GetProgramInfo, p.id, programBinaries, unsafe.Sizeof(data), uintptr(unsafe.Pointer(&data)), 0); err != nil {
		return nil, err
	}
	return binary, nil
}

// Release releases the program.
func (p Program) Release() error { return release(ReleaseProgram, p.id) }

func cString(s string) *byte { return &append([]byte(s), 0)[0] }

// MaxArgSize is the most bytes that a kernel argument passed by value may have.
const MaxArgSize = 64

// A Kernel is an entry point of a program, with its current arguments. It is not safe for concurrent use.
type Kernel struct {
	Args        int
	MaxGroup    int // the most work-items in a group
	Multiple    int // groups run best at a multiple of this
	LocalMemory int // bytes that the kernel declares

	RequiredGroup [3]int // its reqd_work_group_size, or zeros

	id    uintptr
	frame [4]uintptr // these two save SetArg an allocation
	value [MaxArgSize]byte
	held  [][]byte // the value that the driver holds for each argument; empty if that is unknown
}

// NewKernel finds the named kernel and reads its limits.
func (p Program) NewKernel(name string) (*Kernel, error) {
	id, err := create(CreateKernel, p.id, uintptr(unsafe.Pointer(cString(name))))
	if err != nil {
		return nil, err
	}
	info := query{f: GetKernelInfo, object: []uintptr{id}}
	group := query{f: GetKernelWorkGroupInfo, object: []uintptr{id, p.device}}
	k := &Kernel{
		Args:        info.int(kernelNumArgs),
		MaxGroup:    max(group.int(kernelWorkGroupSize), 1),
		Multiple:    max(group.int(kernelPreferredWorkGroupSizeMultiple), 1),
		LocalMemory: group.int(kernelLocalMemSize),
		id:          id,
	}
	k.RequiredGroup = group.sizes(kernelCompileWorkGroupSize)
	if err := errors.Join(info.err, group.err); err != nil {
		return nil, errors.Join(err, k.Release())
	}
	k.held = make([][]byte, k.Args)
	return k, nil
}

// Release releases the kernel.
func (k *Kernel) Release() error { return release(ReleaseKernel, k.id) }

// SetArg sets argument i to a copy of value. It spares the driver a value that it already has.
func (k *Kernel) SetArg(i int, value []byte) error {
	if i >= k.Args {
		return k.set(i, value) // for the driver's error
	}
	if bytes.Equal(k.held[i], value) && len(value) > 0 {
		return nil
	}
	err := k.set(i, value)
	if err == nil {
		k.held[i] = append(k.held[i], value...)
	}
	return err
}

func (k *Kernel) set(i int, value []byte) error {
	if i < k.Args {
		k.held[i] = k.held[i][:0]
	}
	copy(k.value[:len(value)], value)
	k.frame = [...]uintptr{k.id, uintptr(i), uintptr(len(value)), uintptr(unsafe.Pointer(&k.value))}
	return run(SetKernelArg, k.frame[:])
}

// SetBuffer sets argument i to a buffer, or to a null pointer if m is 0. A new buffer may have the handle of a released
// one, so the driver is always told.
func (k *Kernel) SetBuffer(i int, m Mem) error {
	return k.set(i, unsafe.Slice((*byte)(unsafe.Pointer(&m)), unsafe.Sizeof(m)))
}

// SetLocal makes argument i size > 0 bytes of local memory.
func (k *Kernel) SetLocal(i, size int) error {
	k.frame = [...]uintptr{k.id, uintptr(i), uintptr(size), 0}
	return run(SetKernelArg, k.frame[:])
}
