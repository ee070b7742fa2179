package lbm

import (
	_ "embed"
	"errors"
	"math"
	"unsafe"

	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/kernel/lbm/d3q19"
	"github.com/throughput/throughput/internal/opencl"
)

//go:embed step.cl
var stepSource string

// groupSize is large because a group's contiguous accesses fetch unused bytes at both ends, unless they start on a
// cache line.
const groupSize = 256

// cellGrid returns n work-items that each read and write about one cell.
func cellGrid[T Float](k *opencl.Kernel, n int) opencl.Grid {
	const collision = 250 // instructions
	return opencl.Grid1(n, k.Group(groupSize)).Costing(opencl.Cost{Ops: collision, Bytes: 2 * float64(unsafe.Sizeof(populations[T]{}))})
}

type deviceLattice[T Float] struct {
	f      dev.Span[T]
	links  dev.Span[uint32]
	driven dev.Span[driven[T]]
	parity int
}

func newDeviceLattice[T Float](call *dev.Call, g *geometry[T]) deviceLattice[T] {
	opencl.Build[T](call.CL, stepSource, "update", stepOptions(0, false)...) // a device without T says so now
	return deviceLattice[T]{
		f:      dev.New[T](call, call.Size("the lattice", d3q19.Q, arrayStride(g.cells()))),
		links:  dev.NewFrom(call, g.links()),
		driven: dev.NewFrom(call, g.driven),
	}
}

func (l *deviceLattice[T]) close() error {
	return errors.Join(l.f.Close(), l.links.Close(), l.driven.Close())
}

func stepOptions(parity int, turbulent bool) []opencl.Option {
	return []opencl.Option{opencl.Define("ODD", parity), opencl.DefineBool("TURBULENT", turbulent)}
}

// An onDevice is a lattice as one call sees it: the arguments that its kernels begin with.
type onDevice struct{ size, stride, lattice, links opencl.Arg }

func (s *Simulation[T]) declare(call *dev.Call) onDevice {
	return onDevice{
		size:    opencl.Value([4]uint32{uint32(s.grid[0]), uint32(s.grid[1]), uint32(s.grid[2]), uint32(s.cells())}),
		stride:  opencl.Index(arrayStride(s.cells())),
		lattice: dev.InOut(call, "the lattice", s.device.f).Arg(),
		links:   dev.In(call, "the links", s.device.links).Arg(),
	}
}

func (s *Simulation[T]) build(call *dev.Call, name string, parity int) *opencl.Kernel {
	return opencl.Build[T](call.CL, stepSource, name, stepOptions(parity, s.parameters[d3q19.Eddy] != 0)...)
}

// stepOpenCL queues the steps, waits for them, and returns how many came before one that diverged.
func (s *Simulation[T]) stepOpenCL(call *dev.Call, steps int) int {
	d, driven := s.declare(call), dev.In(call, "the boundaries", s.device.driven)
	firstUnstable := dev.Temp[int32](call, 1)
	dev.Fill(call, firstUnstable, math.MaxInt32)

	p := &s.parameters
	excess := p[d3q19.Tau] - 0.5
	laminar := [2]T{1 / p[d3q19.Tau], 1 / (0.5 + p[d3q19.OddShare]*excess + p[d3q19.Magic]/excess)}
	for number := range steps {
		update := s.build(call, "update", s.device.parity)
		call.CL.Launch(update, cellGrid[T](update, s.cells()),
			d.size, d.stride, d.lattice, d.links, opencl.Value(*p), opencl.Value(laminar), opencl.Int(number), firstUnstable.Arg())
		if driven.Len() > 0 {
			boundaries := s.build(call, "apply_boundaries", s.device.parity)
			call.CL.Launch(boundaries, cellGrid[T](boundaries, driven.Len()),
				d.size, d.stride, d.lattice, opencl.Value(*p), opencl.Index(driven.Len()), driven.Arg())
		}
		s.device.parity ^= 1
	}
	var first [1]int32
	dev.Read(call, first[:], firstUnstable, 0)
	return min(int(first[0]), steps)
}

func (s *Simulation[T]) readOpenCL(call *dev.Call, f field, dst dev.View[T], first int) {
	d, k, cells := s.declare(call), s.build(call, "read_field", s.device.parity), dst.Len()/int(f)
	call.CL.Launch(k, cellGrid[T](k, cells), d.size, d.stride, d.lattice, d.links,
		opencl.Value(s.parameters), opencl.Index(first), opencl.Index(cells), opencl.Int(int(f)), dst.Arg())
}

func (s *Simulation[T]) getOpenCL(call *dev.Call, dst []populations[T], cells []uint32) {
	s.exchange(call, cells, 0, dev.Out(call, "the populations", dev.Wrap(flat(dst))))
}

func (s *Simulation[T]) putOpenCL(call *dev.Call, cells []uint32, src []populations[T]) {
	s.exchange(call, cells, 1, dev.In(call, "the populations", dev.Wrap(flat(src))))
}

func (s *Simulation[T]) exchange(call *dev.Call, cells []uint32, put int, f dev.View[T]) {
	d, k := s.declare(call), s.build(call, "exchange", s.device.parity)
	call.CL.Launch(k, cellGrid[T](k, len(cells)), d.size, d.stride, d.lattice, d.links,
		opencl.Index(len(cells)), dev.In(call, "the cells", dev.Wrap(cells)).Arg(), opencl.Int(put), f.Arg())
}

func flat[T Float](f []populations[T]) []T { return unsafe.Slice(&f[0][0], len(f)*d3q19.Q) }
