package lbm

import (
	"math/bits"
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/kernel/lbm/d3q19"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/scratch"
)

// An edges value has two bits for each axis, set for a cell at its low and its high end.
type edges uint8

const (
	lowEnd edges = 1 << iota
	highEnd
	rowEnds  = lowEnd | highEnd
	allEdges = 1 << 6
)

func (g grid) edges(at [3]int) edges {
	return endsOf(at[0], g[0]) | endsOf(at[1], g[1])<<2 | endsOf(at[2], g[2])<<4
}

// endsOf returns the ends of one axis that a position is on.
func endsOf(at, size int) (e edges) {
	if at == 0 {
		e |= lowEnd
	}
	if at == size-1 {
		e |= highEnd
	}
	return e
}

// toSender returns the distance in cells from one on the given edges to the neighbour that sends it population i.
func (g grid) toSender(e edges, i int) int {
	var step [3]int
	for axis, size := range g {
		step[axis] = -d3q19.C[i][axis]
		if end := e >> (2 * axis); step[axis] < 0 && end&lowEnd != 0 || step[axis] > 0 && end&highEnd != 0 {
			step[axis] *= 1 - size
		}
	}
	return g.index(step)
}

// segmentCells is the number of consecutive cells whose links are listed together. It is within the distance that
// the kernel prefetches.
const segmentCells = 256

// A link is a population that bounces back. It packs its cell's index in a segment, which ends of the row that cell
// is on, and the direction, in 8, 2 and 5 bits. The kernel package reads it too.
type link = uint16

func newLink(cell int, e edges, i int) link {
	return link(cell%segmentCells<<7 | int(e&rowEnds)<<5 | i)
}

func cellOf(l link) int      { return int(l >> 7) }
func directionOf(l link) int { return int(l & 31) }

// rowOffsets are the offsets of a row's cells, by the ends of the row that they are on.
type rowOffsets [rowEnds + 1]d3q19.Offsets

// byLink returns the offsets as a link's low seven bits index them.
func (r *rowOffsets) byLink() *[128]int { return (*[128]int)(unsafe.Pointer(r)) }

type cpuLattice[T Float] struct {
	f        []T
	parity   int
	offsets  *[2][allEdges]d3q19.Offsets // by parity and by the edges that a cell is on
	unstable *atomic.Bool

	// Segment s of a row has links[starts[s]:starts[s+1]], in order. Between steps their populations are in bounced.
	links   []link
	bounced []T
	starts  []int // nil if there are no links
	perRow  int   // segments in a row

	masks []uint32 // each cell's link mask, in place of that list where masked_cpu.go is faster; or nil
}

func newCPULattice[T Float](call *dev.Call, g *geometry[T]) cpuLattice[T] {
	l := cpuLattice[T]{offsets: new([2][allEdges]d3q19.Offsets), unstable: new(atomic.Bool)}
	stride := arrayStride(g.cells())
	for e := range edges(allEdges) {
		for i := range d3q19.Q {
			l.offsets[0][e][i], l.offsets[1][e][i] = i*stride, d3q19.Opposite(i)*stride+g.toSender(e, i)
		}
	}
	l.perRow = mem.CeilDiv(g.grid[0], segmentCells)
	if slices.Max(g.kinds) != Fluid {
		masks := g.links()
		if total := countLinks(masks); prefersMasks[T](call.CPU.ISA, g.grid, total) {
			l.masks = kernelMasks(g.grid, masks)
		} else {
			l.listLinks(call, g, masks, total)
		}
	}
	if call.OK() {
		l.f = scratch.Make[T](d3q19.Q * stride)
	}
	return l
}

func countLinks(masks []uint32) (total int) {
	for _, mask := range masks {
		total += bits.OnesCount32(mask &^ nonFluid)
	}
	return total
}

func (l *cpuLattice[T]) listLinks(call *dev.Call, g *geometry[T], masks []uint32, total int) {
	nx := g.grid[0]
	if !dev.Fits[T](call, d3q19.Q*len(masks)+total+total/2) {
		return
	}
	l.links, l.bounced = scratch.Slice[link](total)[:0], scratch.Slice[T](total)
	l.starts = scratch.Slice[int](len(masks)/nx*l.perRow + 1)[:0]
	for row := range slices.Chunk(masks, nx) {
		for x, mask := range row {
			if x%segmentCells == 0 {
				l.starts = append(l.starts, len(l.links))
			}
			for mask &^= nonFluid; mask != 0; mask &= mask - 1 {
				l.links = append(l.links, newLink(x, g.edges([3]int{x}), bits.TrailingZeros32(mask)))
			}
		}
	}
	l.starts = append(l.starts, total)
}

// segment returns the links of a row's segment from x on, and their populations.
func (l *cpuLattice[T]) segment(row, x int) ([]link, []T) {
	if l.starts == nil {
		return nil, nil
	}
	bounds := l.starts[row*l.perRow+x/segmentCells:]
	return l.links[bounds[0]:bounds[1]], l.bounced[bounds[0]:bounds[1]]
}

// locate returns where a cell's populations are: their slots, and those of them that are in the list instead.
func (s *Simulation[T]) locate(buf *d3q19.Offsets, cell int) (*d3q19.Offsets, []link, []T) {
	at := s.position(cell)
	links, bounced := s.cpu.segment(at[1]+s.grid[1]*at[2], at[0])
	lo, _ := slices.BinarySearch(links, newLink(at[0], 0, 0))
	hi := lo
	for hi < len(links) && cellOf(links[hi]) == at[0]%segmentCells {
		hi++
	}
	return s.cpu.slots(buf, cell, &s.cpu.offsets[s.cpu.parity][s.edges(at)]), links[lo:hi], bounced[lo:hi]
}

func (s *Simulation[T]) getCPU(dst *populations[T], cell int) {
	var buf d3q19.Offsets
	at, links, bounced := s.locate(&buf, cell)
	for i := range dst {
		dst[i] = s.cpu.f[cell+at[i]]
	}
	for n, l := range links {
		dst[directionOf(l)] = bounced[n]
	}
}

func (s *Simulation[T]) putCPU(cell int, src *populations[T]) {
	var buf d3q19.Offsets
	at, links, bounced := s.locate(&buf, cell)
	for i := range src {
		s.cpu.f[cell+at[i]] = src[i]
	}
	for n, l := range links {
		bounced[n] = src[directionOf(l)]
	}
}
