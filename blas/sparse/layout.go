package sparse

import (
	"math"
	"slices"

	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/scratch"
)

// The fast backends share one layout, a variant of SELL-C-σ (Kreutzer, Hager, Wellein, Fehske and
// Bishop, 2014). A slice is a few rows side by side, one in each lane, stored a step at a time. A
// step whose columns are consecutive, as on the diagonals of a stencil, is a run: it keeps one
// column and loads x as a vector. Any other step is a gather.
//
// A lane that has run out of entries is padded with -0, which the kernels skip, so padding is never multiplied by x.
// A true -0 is stored as +0, which changes no sum.

const (
	// wideFrom is the length beyond which a row takes all the lanes of a slice, so that other rows need not be
	// padded to match it.
	wideFrom = 128

	// listCost is the cost, in steps, of storing a slice's sums to scattered rows.
	listCost = 1
)

// A kind says where the sums of a slice go. The values match sparse.cl.
type kind int32

const (
	direct  kind = iota // lane i is row where+i
	listed              // lane i is row order[where+i], or nothing if that is negative
	wide                // the lanes add up to row where
	partial             // the lanes add up to piece where
)

// A slice ends where the next one starts. The layout matches sparse.cl.
type slice struct {
	run, gather int32 // how many steps of each sort come before this slice
	kind        kind
	where       int32
}

type layout[T Float] struct {
	height  int
	slices  []slice // and one more, to end the last
	starts  []int32 // the first column of each run
	columns []int32 // height for each gather
	values  []T     // height for each step; a slice's runs come before its gathers
	order   []int32
	pieces  []piece
}

// A lane is a cursor over the entries at, at+stride, … before end.
type lane[T Float] struct {
	at, end, stride int
	rest            []entry[T] // the entries that it skipped, which no run can take
}

// A slicer builds a layout.
type slicer[T Float] struct {
	layout[T]
	a     *CSR[T]
	lanes []lane[T]
	rows  []int32
}

// newLayout cuts a into slices of the given height. Within each window of rows, a multiple of the
// height, it sorts them by length if that saves enough padding.
func newLayout[T Float](a *CSR[T], height, window int) layout[T] {
	s := slicer[T]{a: a, lanes: make([]lane[T], height)}
	s.height, s.pieces = height, a.pieces()
	s.values = scratch.Make[T](len(a.Values) + len(a.Values)/4)[:0]
	for i, p := range s.pieces {
		s.addAcross(partial, int32(i), p.lo, p.hi)
	}
	for top := 0; top < a.Rows; top += window {
		s.addWindow(top, min(top+window, a.Rows))
	}
	s.begin(direct, 0)
	return s.layout
}

func (s *slicer[T]) addWindow(top, bottom int) {
	s.rows = s.rows[:0]
	for i := top; i < bottom; i++ {
		if s.a.rowLen(i) <= wideFrom {
			s.rows = append(s.rows, int32(i))
			continue
		}
		lo, hi := s.a.head(i)
		s.addAcross(wide, int32(i), lo, hi)
	}
	sorted := s.byLength(s.rows)
	inPlace := len(s.rows) == bottom-top &&
		s.steps(s.rows) <= s.steps(sorted)+listCost*mem.CeilDiv(len(sorted), s.height)
	if inPlace {
		sorted = s.rows
	}
	for rows := range slices.Chunk(sorted, s.height) {
		if inPlace && len(rows) == s.height {
			s.begin(direct, rows[0])
		} else {
			s.begin(listed, int32(len(s.order)))
			s.order = scratch.Append(s.order, rows...)
			for range s.height - len(rows) {
				s.order = scratch.Append(s.order, -1)
			}
		}
		s.addRows(rows)
	}
}

// byLength returns rows of at most wideFrom entries, longest first and otherwise in order.
func (s *slicer[T]) byLength(rows []int32) []int32 {
	var next [wideFrom + 2]int
	for _, i := range rows {
		next[wideFrom-s.a.rowLen(int(i))+1]++
	}
	for rank := range wideFrom {
		next[rank+1] += next[rank]
	}
	sorted := scratch.Slice[int32](len(rows))
	for _, i := range rows {
		rank := wideFrom - s.a.rowLen(int(i))
		sorted[next[rank]] = i
		next[rank]++
	}
	return sorted
}

// steps counts the steps that the rows would take in this order.
func (s *slicer[T]) steps(rows []int32) (total int) {
	for part := range slices.Chunk(rows, s.height) {
		longest := 0
		for _, i := range part {
			longest = max(longest, s.a.rowLen(int(i)))
		}
		total += longest
	}
	return total
}

func (s *slicer[T]) begin(k kind, where int32) {
	s.slices = scratch.Append(s.slices, slice{int32(len(s.starts)), int32(len(s.columns) / s.height), k, where})
}

// addRows fills a slice with a row in each lane.
func (s *slicer[T]) addRows(rows []int32) {
	for i := range s.lanes {
		s.lanes[i] = lane[T]{stride: 1, rest: s.lanes[i].rest[:0]}
		if i < len(rows) {
			s.lanes[i].at, s.lanes[i].end = int(s.a.RowPtr[rows[i]]), int(s.a.RowPtr[rows[i]+1])
		}
	}
	s.addSteps()
}

// addAcross adds a slice whose lanes take the entries [lo, hi) in turn.
func (s *slicer[T]) addAcross(k kind, where, lo, hi int32) {
	s.begin(k, where)
	for i := range s.lanes {
		s.lanes[i] = lane[T]{int(lo) + i, int(hi), s.height, s.lanes[i].rest[:0]}
	}
	s.addSteps()
}

// addSteps stores all the lanes' entries, as runs where it can and then as gathers.
func (s *slicer[T]) addSteps() {
	for first := &s.lanes[0]; first.at < first.end; {
		start := s.a.ColIdx[first.at]
		if !s.seekRun(start) {
			s.skipTo(first, start+1)
			continue
		}
		s.starts = scratch.Append(s.starts, start)
		for i := range s.lanes {
			l := &s.lanes[i]
			s.values = scratch.Append(s.values, s.a.Values[l.at])
			l.at += l.stride
		}
	}

	gathers := 0
	for i := range s.lanes {
		s.skipTo(&s.lanes[i], MaxDim)
		gathers = max(gathers, len(s.lanes[i].rest))
	}
	padding := entry[T]{value: T(math.Copysign(0, -1))}
	for step := range gathers {
		for i := range s.lanes {
			e := padding
			if rest := s.lanes[i].rest; step < len(rest) {
				e = rest[step]
			}
			s.columns, s.values = scratch.Append(s.columns, e.column), scratch.Append(s.values, e.value)
		}
	}
}

// seekRun reports whether each lane i has column start+i, and if so leaves each at that entry.
func (s *slicer[T]) seekRun(start int32) bool {
	for i := range s.lanes {
		l, column := &s.lanes[i], start+int32(i)
		s.skipTo(l, column)
		if l.at >= l.end || s.a.ColIdx[l.at] != column {
			return false
		}
	}
	return true
}

// skipTo advances the lane to the column, and keeps the entries that it skips for the gathers.
func (s *slicer[T]) skipTo(l *lane[T], column int32) {
	for ; l.at < l.end && s.a.ColIdx[l.at] < column; l.at += l.stride {
		e := entry[T]{s.a.ColIdx[l.at], s.a.Values[l.at]}
		if e.value == 0 {
			e.value = 0 // not -0
		}
		l.rest = append(l.rest, e)
	}
}
