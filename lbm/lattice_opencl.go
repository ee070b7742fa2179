package lbm

import (
	_ "embed"
	"errors"
	"unsafe"

	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/kernel/lbm/d3q19"
	"github.com/throughput/throughput/internal/opencl"
)

var (
	//go:embed lattice.cl
	latticeSource string
	//go:embed step.cl
	stepSource string
	//go:embed boundaries.cl
	boundariesSource string
	//go:embed fields.cl
	fieldsSource string
	//go:embed halo.cl
	haloSource string
)

type deviceLattice[T Float] struct {
	full   dev.Span[T] // one of these two holds the populations
	half   dev.Span[uint16]
	words  dev.Span[uint32] // each cell's link mask, and above that its depth in the absorbing layer
	parity int

	driven    dev.Span[driven[T]]
	near, far deviceList[T]
	slip      deviceList[uint32]
}

// A deviceList is a linkList on a device.
type deviceList[V any] struct {
	links  dev.Span[link]
	values dev.Span[V]
}

func newDeviceList[V any](call *dev.Call, l *linkList[V]) deviceList[V] {
	return deviceList[V]{dev.NewFrom(call, l.links), dev.NewFrom(call, l.values)}
}

func (l *deviceList[V]) close() error { return errors.Join(l.links.Close(), l.values.Close()) }

func (s *Simulation[T]) newDeviceLattice(call *dev.Call) (l deviceLattice[T]) {
	s.buildUpdate(call, 0) // a device without T says so now
	if size := call.Size("the lattice", d3q19.Q, deviceStride(s.cells())); s.half {
		l.half = dev.New[uint16](call, size)
	} else {
		l.full = dev.New[T](call, size)
	}
	words := s.linkMasks()
	for cell, code := range s.layer.codes {
		words[cell] |= uint32(max(-code, 0)) << d3q19.Q
	}
	l.words, l.driven = dev.NewFrom(call, words), dev.NewFrom(call, s.driven)
	l.near, l.far, l.slip = newDeviceList(call, &s.near), newDeviceList(call, &s.far), newDeviceList(call, &s.slip)
	return l
}

func (l *deviceLattice[T]) close() error {
	return errors.Join(l.full.Close(), l.half.Close(), l.words.Close(), l.driven.Close(), l.near.close(), l.far.close(), l.slip.close())
}

// An onDevice is a lattice as one call sees it: the arguments that its kernels share.
type onDevice struct{ size, stride, lattice, words, unit opencl.Arg }

func (s *Simulation[T]) declare(call *dev.Call) onDevice {
	d := onDevice{
		size:   opencl.Value([4]uint32{uint32(s.grid[0]), uint32(s.grid[1]), uint32(s.grid[2]), uint32(s.cells())}),
		stride: opencl.Index(deviceStride(s.cells())),
		words:  dev.In(call, "the link masks", s.device.words).Arg(),
		unit:   opencl.Value(unitAfter[T](s.steps)),
	}
	if s.half {
		d.lattice = dev.InOut(call, "the lattice", s.device.half).Arg()
	} else {
		d.lattice = dev.InOut(call, "the lattice", s.device.full).Arg()
	}
	return d
}

// build returns a kernel other than update.
func (s *Simulation[T]) build(call *dev.Call, name string) *opencl.Kernel {
	return opencl.Build[T](call.CL, call.CL.Join(latticeSource, boundariesSource, fieldsSource, haloSource), name, opencl.DefineBool("HALF", s.half))
}

// launch runs such a kernel on count cells or links, with the arguments that they all begin with, and then args.
func (s *Simulation[T]) launch(call *dev.Call, d *onDevice, name string, count int, args ...opencl.Arg) {
	if count == 0 {
		return
	}
	const mostArgs = 11
	k, all := s.build(call, name), make([]opencl.Arg, 0, mostArgs)
	all = append(all, d.size, d.stride, d.lattice, opencl.Int(s.device.parity), d.unit, opencl.Index(count))
	call.CL.Launch(k, cellGrid[T](k, count, 1), append(all, args...)...)
}

// groupCells is large because a group's contiguous accesses fetch unused bytes at both ends, unless they start on a
// cache line.
const groupCells = 256

// cellGrid returns n work-items that each read and write about so many cells.
func cellGrid[T Float](k *opencl.Kernel, n, cells int) opencl.Grid {
	const collision = 250 // instructions
	cost := opencl.Cost{Ops: float64(cells * collision), Bytes: float64(2 * cells * int(unsafe.Sizeof(populations[T]{})))}
	return opencl.Grid1(n, k.Group(groupCells/cells)).Costing(cost)
}

func (s *Simulation[T]) readOpenCL(call *dev.Call, f field, dst dev.View[T], first int) {
	cells, components := dst.Len()/f.components, opencl.Int(f.components)
	if f.mean {
		k, means := s.build(call, "read_mean"), dev.In(call, "the means", s.average.deviceFields)
		call.CL.Launch(k, cellGrid[T](k, cells, 1), opencl.Index(cells), means.ArgAt(first), components, dst.Arg())
		return
	}
	d := s.declare(call)
	s.launch(call, &d, "read_field", cells, d.words, opencl.Value(s.parameters), opencl.Index(first), components, dst.Arg())
}

func (s *Simulation[T]) sampleOpenCL(call *dev.Call, weight T) {
	d, means := s.declare(call), dev.InOut(call, "the means", s.average.deviceFields)
	s.launch(call, &d, "add_sample", s.cells(), d.words, opencl.Value(s.parameters), opencl.Value(weight), means.Arg())
}

// fetchSums copies the sums of the mean force to the host.
func (s *Simulation[T]) fetchSums(op string) (err error) {
	call := dev.Begin(s.handle, op)
	defer call.Recover(&err)
	dev.Read(&call, s.average.walls.values, dev.In(&call, "the sums", s.average.deviceWalls.values), 0)
	return call.End()
}

func (s *Simulation[T]) getOpenCL(call *dev.Call, dst []populations[T], cells []uint32) {
	s.exchange(call, cells, 0, dev.Out(call, "the populations", dev.Wrap(flat(dst))))
}

func (s *Simulation[T]) putOpenCL(call *dev.Call, cells []uint32, src []populations[T]) {
	s.exchange(call, cells, 1, dev.In(call, "the populations", dev.Wrap(flat(src))))
}

func (s *Simulation[T]) exchange(call *dev.Call, cells []uint32, put int, f dev.View[T]) {
	d := s.declare(call)
	s.launch(call, &d, "exchange", len(cells), d.words, dev.In(call, "the cells", dev.Wrap(cells)).Arg(), opencl.Int(put), f.Arg())
}

func flat[T Float](f []populations[T]) []T { return unsafe.Slice(&f[0][0], len(f)*d3q19.Q) }
