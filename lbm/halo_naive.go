package lbm

import (
	"github.com/throughput/throughput/internal/kernel/lbm/d3q19"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/mpi"
)

// exchangeNaive streams what the neighbouring ranks' cells have sent into the slab.
func (s *Simulation[T]) exchangeNaive(arrived, sent []populations[T]) {
	h, cells := s.halo, s.planeCells()
	for side, f := range h.own {
		message := mem.Cast[T](mpi.Message(h.Out, side))
		for k, i := range f.slots {
			for n := range cells {
				message[k*cells+n] = sent[f.plane*cells+n][d3q19.Opposite(i)]
			}
		}
	}
	h.start()
	h.Wait()
	for side, f := range h.ghost {
		message := mem.Cast[T](mpi.Message(h.In, side))
		for k, i := range f.slots {
			direction := d3q19.Opposite(i)
			for n, kind := range s.planeKinds(f.plane) {
				if cell := f.plane*cells + n; kind == Fluid {
					sent[cell][direction] = message[k*cells+n]
					arrived[s.index(s.neighbour(s.position(cell), direction))][direction] = message[k*cells+n]
				}
			}
		}
	}
}
