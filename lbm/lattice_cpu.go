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

// segmentCells is the number of consecutive cells whose links are listed together.
const segmentCells = 512

// A segmentLink is a link in 16 bits: its cell's index in a segment, and then its code in seven bits.
// The kernel package reads it too.
type segmentLink = uint16

func newSegmentLink(x int, code uint32) segmentLink {
	return segmentLink(x%segmentCells<<7 | int(code))
}

func cellOf(l segmentLink) int      { return int(l >> 7) }
func directionOf(l segmentLink) int { return int(l & 31) }

// rowOffsets are the offsets of a row's cells, by the ends of the row that they are on.
type rowOffsets [rowEnds + 1]d3q19.Offsets

// byCode returns the offsets as a slotCode indexes them.
func (r *rowOffsets) byCode() *[128]int { return (*[128]int)(unsafe.Pointer(r)) }

// slot returns where a link's population is, or would be if it came from a fluid cell.
func (r *rowOffsets) slot(l link) int { return int(l.cell) + r.byCode()[l.code&127] }

type cpuLattice[T Float] struct {
	f       store[T]
	parity  int
	offsets *[2][allEdges]d3q19.Offsets // by parity and by the edges that a cell is on
	leading *d3q19.Offsets              // the first slot of each array that a sweep along z reaches, in either parity

	firstUnstable *atomic.Int64 // the first step of a burst in which a cell diverged

	// Segment s of a row has links[starts[s]:starts[s+1]], in order. Between steps their populations are in bounced.
	links   []segmentLink
	bounced store[T]
	starts  []int // nil if there are no links
	perRow  int   // segments in a row

	masks []uint32 // each cell's link mask, in place of that list where masked_cpu.go is faster; or nil

	slipped [2]store[T] // what each of the geometry's slip links has sent, by the parity of the step

	forced tiling // the tiles and depth that a test asks for, or zero
}

func newCPULattice[T Float](call *dev.Call, g *geometry[T], half bool) cpuLattice[T] {
	l := cpuLattice[T]{offsets: new([2][allEdges]d3q19.Offsets), leading: new(d3q19.Offsets), firstUnstable: new(atomic.Int64)}
	size := storedSize[T](half)
	stride := cpuStride(g.cells(), size)
	for i, c := range d3q19.C {
		for e := range edges(allEdges) {
			l.offsets[0][e][i], l.offsets[1][e][i] = i*stride, d3q19.Opposite(i)*stride+g.toSender(e, i)
		}
		l.leading[i] = i * stride
		if c[2] > 0 && g.grid[2] > 1 {
			l.leading[i] += g.grid[0] * g.grid[1]
		}
	}
	l.perRow = mem.CeilDiv(g.grid[0], segmentCells)
	if slices.Max(g.kinds) != Fluid {
		masks := g.linkMasks()
		if total := countLinks(masks); g.prefersMasks(call.CPU.ISA, size, total) {
			l.masks = kernelMasks(g.grid, masks)
		} else if dev.Fits[byte](call, call.Size("the lattice", size, d3q19.Q*len(masks)+2*total)) {
			l.listLinks(g.grid, masks, total)
			l.bounced = newStore[T](total, half)
		}
	}
	if call.OK() {
		l.f = newStore[T](d3q19.Q*stride, half)
		l.slipped = [2]store[T]{newStore[T](len(g.slip.links), half), newStore[T](len(g.slip.links), half)}
	}
	return l
}

func countLinks(masks []uint32) (total int) {
	for _, mask := range masks {
		total += bits.OnesCount32(mask &^ nonFluid)
	}
	return total
}

func (l *cpuLattice[T]) listLinks(g grid, masks []uint32, total int) {
	l.links = scratch.Slice[segmentLink](total)[:0]
	l.starts = scratch.Slice[int](g.rows()*l.perRow + 1)[:0]
	for row := range slices.Chunk(masks, g[0]) {
		for x, mask := range row {
			if x%segmentCells == 0 {
				l.starts = append(l.starts, len(l.links))
			}
			for mask &^= nonFluid; mask != 0; mask &= mask - 1 {
				l.links = append(l.links, newSegmentLink(x, slotCode(endsOf(x, g[0]), bits.TrailingZeros32(mask))))
			}
		}
	}
	l.starts = append(l.starts, total)
}

// segment returns the links of a row's segment from x on, and where their populations start in bounced.
func (l *cpuLattice[T]) segment(row, x int) (links []segmentLink, from int) {
	if l.starts == nil {
		return nil, 0
	}
	bounds := l.starts[row*l.perRow+x/segmentCells:]
	return l.links[bounds[0]:bounds[1]], bounds[0]
}

// locate returns where a cell's populations are: their slots, and those of them that are in the list instead.
func (s *Simulation[T]) locate(buf *d3q19.Offsets, cell int) (slots *d3q19.Offsets, links []segmentLink, from int) {
	at, l := s.position(cell), &s.cpu
	links, from = l.segment(at[1]+s.grid[1]*at[2], at[0])
	lo, _ := slices.BinarySearch(links, newSegmentLink(at[0], 0))
	hi := lo
	for hi < len(links) && cellOf(links[hi]) == at[0]%segmentCells {
		hi++
	}
	return l.slots(buf, l.parity, cell, &l.offsets[l.parity][s.edges(at)]), links[lo:hi], from + lo
}

func (s *Simulation[T]) getCPU(dst *populations[T], cell int) {
	var buf d3q19.Offsets
	at, links, from := s.locate(&buf, cell)
	unit := unitAfter[T](s.steps)
	s.cpu.f.load(dst, cell, at, unit)
	for n, l := range links {
		dst[directionOf(l)] = s.cpu.bounced.at(from+n, unit)
	}
}

func (s *Simulation[T]) putCPU(cell int, src *populations[T]) {
	var buf d3q19.Offsets
	at, links, from := s.locate(&buf, cell)
	unit := unitAfter[T](s.steps)
	for i, v := range src {
		s.cpu.f.set(cell+at[i], v, unit)
	}
	for n, l := range links {
		s.cpu.bounced.set(from+n, src[directionOf(l)], unit)
	}
}
