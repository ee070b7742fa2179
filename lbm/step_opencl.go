package lbm

import (
	"math"

	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/kernel/lbm/d3q19"
	"github.com/throughput/throughput/internal/opencl"
)

// cellsPerItem returns the number of cells that a work-item updates, as step.cl explains.
func (s *Simulation[T]) cellsPerItem() int {
	if s.half && s.grid[0]%2 == 0 {
		return 2
	}
	return 1
}

func (s *Simulation[T]) buildUpdate(call *dev.Call, parity int) *opencl.Kernel {
	return opencl.Build[T](call.CL, call.CL.Join(latticeSource, stepSource), "update",
		opencl.Define("ODD", parity), opencl.Define("CELLS", s.cellsPerItem()), opencl.DefineBool("HALF", s.half),
		opencl.DefineBool("TURBULENT", s.parameters[d3q19.Eddy] != 0), opencl.DefineBool("ABSORBING", s.layer.codes != nil))
}

// listArgs are a deviceList as one call sees it.
type listArgs struct {
	count         int
	links, values opencl.Arg
}

func (l *deviceList[V]) declare(call *dev.Call) listArgs {
	if l.links.Len() == 0 {
		return listArgs{}
	}
	return listArgs{l.links.Len(), dev.In(call, "the links", l.links).Arg(), dev.InOut(call, "the links' values", l.values).Arg()}
}

// stepOpenCL queues the steps, waits for them, and returns how many came before one that diverged.
func (s *Simulation[T]) stepOpenCL(call *dev.Call, steps int) int {
	l := &s.device
	d, driven := s.declare(call), dev.In(call, "the boundaries", l.driven)
	near, far, slip, walls := l.near.declare(call), l.far.declare(call), l.slip.declare(call), s.average.deviceWalls.declare(call)
	firstUnstable := dev.Temp[int32](call, 1)
	dev.Fill(call, firstUnstable, math.MaxInt32)

	var messages dev.View[byte]
	if s.halo != nil {
		messages = dev.Temp[byte](call, len(s.halo.Out))
	}

	p, cells := &s.parameters, s.cellsPerItem()
	excess := p[d3q19.Tau] - 0.5
	laminar := [2]T{1 / p[d3q19.Tau], 1 / (0.5 + p[d3q19.OddShare]*excess + p[d3q19.Magic]/excess)}
	for number := range steps {
		step, kernel := s.stepAfter(s.steps+int64(number)), s.buildUpdate(call, l.parity)
		layer := [4]T{step.farField[0], step.farField[1], step.farField[2], step.parameters[d3q19.Damping]}
		update := func(first, end int) { // planes
			first, end = first*s.planeCells(), end*s.planeCells()
			call.CL.Launch(kernel, cellGrid[T](kernel, (end-first)/cells, cells), d.size, d.stride, d.lattice, d.words,
				opencl.Value(*p), opencl.Value(laminar), opencl.Value(layer), opencl.Value([2]T{step.unit(), step.nextUnit()}),
				opencl.Value([2]uint32{uint32(first), uint32(end)}), opencl.Int(number), firstUnstable.Arg())
		}
		if s.halo != nil {
			s.updateSlab(call, &d, messages, update)
		} else {
			update(0, s.grid[2])
		}
		d.unit = opencl.Value(step.nextUnit())
		s.launch(call, &d, "add_exchanged", walls.count, walls.links, walls.values)
		s.launch(call, &d, "drive", driven.Len(), driven.Arg(), opencl.Value(*p), opencl.Value(step.ramp))
		s.launch(call, &d, "interpolate", far.count, far.links, far.values, opencl.Int(0))
		s.launch(call, &d, "interpolate", near.count, near.links, near.values, opencl.Int(1))
		s.launch(call, &d, "slip", slip.count, slip.links, slip.values)
		s.launch(call, &d, "add_exchanged", walls.count, walls.links, walls.values)
		l.parity ^= 1
	}
	var first [1]int32
	dev.Read(call, first[:], firstUnstable, 0)
	return min(int(first[0]), steps)
}
