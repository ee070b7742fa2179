package lbm

import (
	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/opencl"
)

// updateSlab queues update for the own planes, and exchanges the outermost ones while the device updates the others.
// The messages pass through the host, in a buffer as long as the halo's.
func (s *Simulation[T]) updateSlab(call *dev.Call, d *onDevice, messages dev.View[byte], update func(first, end int)) {
	h, cells := s.halo, 2*s.planeCells()
	lo, hi := s.innerPlanes(0)
	update(1, lo)
	update(hi, s.grid[2]-1)
	s.launch(call, d, "copy_faces", cells, d.words, opencl.Int(0), messages.Arg())
	dev.Read(call, h.Out, messages, 0)
	h.start()
	update(lo, hi)
	call.CL.Flush()
	h.Wait()
	dev.Write(call, messages, 0, h.In)
	s.launch(call, d, "copy_faces", cells, d.words, opencl.Int(1), messages.Arg())
}
