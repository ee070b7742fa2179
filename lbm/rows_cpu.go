package lbm

import (
	kernel "github.com/throughput/throughput/internal/kernel/lbm"
	"github.com/throughput/throughput/internal/kernel/lbm/d3q19"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/parallel"
)

// A band is consecutive rows whose cells have the same offsets in a step of the given parity.
type band struct {
	first, end int
	parity     int
	at         *rowOffsets
}

// bandFrom returns the longest band that starts with row first, and stops at end or before.
func (s *Simulation[T]) bandFrom(parity, first, end int) band {
	if parity == 0 {
		return band{first, end, parity, (*rowOffsets)(s.cpu.offsets[0][:])}
	}
	ny, nz := s.grid[1], s.grid[2]
	y, z := int(uint32(first)%uint32(ny)), int(uint32(first)/uint32(ny))
	length := 1
	if endsOf(y, ny) == 0 {
		length = ny - 1 - y
	} else if ny == 1 && endsOf(z, nz) == 0 {
		length = nz - 1 - z
	}
	across := endsOf(y, ny)<<2 | endsOf(z, nz)<<4
	return band{first, min(first+length, end), parity, (*rowOffsets)(s.cpu.offsets[1][across:])}
}

// A piece is the cells of one call of a kernel: whole rows of a band, or a part of a long one.
type piece struct {
	first     int
	codes     []int8
	at        *d3q19.Offsets
	row       int // cells
	low, high int // the distance by which each end of a row wraps around the grid, or 0
}

// eachPiece cuts a band into pieces of at most so many cells.
func (s *Simulation[T]) eachPiece(b band, most int, visit func(p piece)) {
	first, end, codes := b.first*s.grid[0], b.end*s.grid[0], s.codes()
	row, wrap := s.grid[0], s.grid[0]
	if b.parity == 0 { // every cell uses its own slots, so the band is one row
		row, wrap = end-first, 0
	}
	if row <= most {
		if end-first > most {
			most -= most % row
		}
		for ; first < end; first += most {
			visit(piece{first, codes[first:min(first+most, end)], &b.at[0], row, wrap, wrap})
		}
		return
	}
	const align = 32 // cells, which fill whole cache lines
	parts := mem.CeilDiv(row, most-align)
	for ; first < end; first += row {
		for part := range parts {
			lo, hi := parallel.Split(row, parts, part, align)
			p := piece{first: first + lo, codes: codes[first+lo : first+hi], at: &b.at[0], row: hi - lo}
			if lo == 0 {
				p.low = wrap
			}
			if hi == row {
				p.high = wrap
			}
			visit(p)
		}
	}
}

// aheadCells is how far a sweep through memory prefetches; 256 is too little.
const aheadCells = 544

// A lookahead is a range of cells that the kernels prefetch while they work on others, and a second range after it.
type lookahead struct {
	next, end         int
	thenNext, thenEnd int
	pace              int // d3q19.FullPace prefetches one cell for each that is updated
}

// take returns what a kernel prefetches while it works on so many cells, whose slots lie at the given offsets.
func (a *lookahead) take(cells int, at *d3q19.Offsets) kernel.Coming {
	if a.next >= a.end {
		a.next, a.end, a.thenEnd = a.thenNext, a.thenEnd, 0
	}
	left := a.end - a.next
	if left <= 0 {
		return kernel.Coming{Offsets: at}
	}
	coming := kernel.Coming{First: a.next, Pace: a.pace, Offsets: at}
	taken := cells * a.pace / d3q19.FullPace
	if taken > left {
		coming.Pace = mem.CeilDiv(left*d3q19.FullPace, cells)
	}
	a.next += taken
	return coming
}

// streaming returns the lookahead of a sweep through memory that starts at the given row.
func (s *Simulation[T]) streaming(row int) lookahead {
	if s.latticeBytes() <= int64(machine.Caches().L2) {
		return lookahead{}
	}
	ahead := aheadCells
	if s.cpu.starts != nil { // the links of a whole group are written before its kernel starts
		ahead = min(max(ahead, s.groupRows()*s.grid[0]), 2*taskCells)
	}
	return lookahead{next: row*s.grid[0] + ahead, end: s.cells(), pace: d3q19.FullPace}
}

func (s *Simulation[T]) latticeBytes() int64 {
	return int64(s.cells()) * int64(d3q19.Q*storedSize[T](s.half))
}

// groupRows returns the number of rows that are updated between writing their links and reading them again.
// With a list they are few, so that those slots stay in the L1 cache.
func (s *Simulation[T]) groupRows() int {
	if s.cpu.starts != nil {
		return max(segmentCells/s.grid[0], 1)
	}
	return max(taskCells/s.grid[0], 1)
}

// momentsCPU fills m with the moments of each piece of some rows in turn, and calls take.
func (s *Simulation[T]) momentsCPU(isa machine.ISA, first, end int, m *momentBlock[T], take func(cell, n int)) {
	ahead, group, next := s.streaming(first), s.groupRows(), s.stepAfter(s.steps)
	for first < end {
		b := s.bandFrom(s.cpu.parity, first, min(first+group, end))
		s.writeLinks(isa, b)
		if s.cpu.masked(b.parity) {
			s.copyMaskedLinks(b)
		}
		s.eachPiece(b, d3q19.MomentCells, func(p piece) {
			coming, isa := ahead.take(len(p.codes), p.at), isa
			if p.row < kernel.Lanes[T](isa) {
				isa = machine.Portable
			}
			s.cpu.f.moments(isa, &p, &coming, next.parameters[:], m)
			take(p.first, len(p.codes))
		})
		first = b.end
	}
}
