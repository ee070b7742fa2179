package main

import (
	"github.com/throughput/throughput/asm/simd"
	"github.com/throughput/throughput/internal/kernel/lbm/d3q19"
)

// rows are consecutive rows of cells with the same offsets. In odd steps, the five populations that enter a row's
// first cell along +x wrap around from the row's other end, as do those that enter its last cell along -x.
type rows struct {
	lattice
	codes             simd.Ptr
	cells, row        simd.Int
	lowWrap, highWrap simd.Int
}

const rowsDoc = "There is a cell for each of codes, in rows of row cells, which is at least Lanes.\n" +
	"The populations that enter a row along +x lie low elements after their offsets, and\n" +
	"those that enter along -x lie high elements before theirs."

func newRows(b *simd.Builder, s storage) rows {
	l, codes := newLattice(b, s), b.SliceOf("codes", simd.I8)
	return rows{l, codes, codes.Len(), b.Int("row"), b.Int("low"), b.Int("high")}
}

// A vector is the current cells of a walk along rows.
type vector struct {
	codes     simd.Vec
	low, high simd.Int // the distances by which the first and last lane wrap, or 0
	back      simd.Int // 0, or minus the number of lanes that repeat cells of the vector before
	special   simd.Int // positive unless those three are 0
}

// walk calls body for each vector. A row's last one steps back to fit. The outputs keep pace with the cells.
func (r rows) walk(body func(v vector), outputs ...simd.Ptr) {
	moving, cells := append(outputs, r.f, r.codes), r.cells
	r.DoWhile(func() simd.Cond {
		left, zero := r.row.Copy(), func() simd.Int { return r.Number(0).Copy() }
		v := vector{low: r.lowWrap.Copy(), high: zero(), back: zero(), special: r.lowWrap.Copy()}
		r.DoWhile(func() simd.Cond {
			r.prefetch()
			r.codes.At(codesAhead).Prefetch()
			left.Set(left.Plus(-r.Lanes()))
			r.If(left.Above(0).Not(), func() {
				v.high.Set(r.highWrap)
				v.back.Set(left)
				v.special.Set(v.special.Add(v.high).Sub(left))
				for _, p := range moving {
					p.Set(p.Index(left))
				}
			})
			v.codes = r.codes.LoadWidened(r.T.Signed())
			body(v)
			for _, p := range moving {
				p.Advance(r.Lanes())
			}
			v.low.Set(r.Number(0))
			v.special.Set(r.Number(0))
			return left.Above(0)
		})
		cells.Set(cells.Sub(r.row))
		return cells.Above(0)
	})
}

func (r rows) fluid(v vector) simd.Mask { return v.codes.Less(r.ConstOf(v.codes.Elem, 1)) }

// An end is one end of a row, as a vector sees it.
type end struct {
	sign     int // along x, of the populations that enter there
	lane     int
	distance simd.Int
}

func (r rows) ends(v vector) [2]end { return [2]end{{1, 0, v.low}, {-1, r.Lanes() - 1, v.high}} }

// entering returns the directions that enter a row at this end.
func (e end) entering() (directions []int) {
	for i, c := range d3q19.C {
		if c[0] == e.sign {
			directions = append(directions, i)
		}
	}
	return directions
}

// wrapped returns the address from which the offsets lead to the slots that the end's lane uses.
func (r rows) wrapped(e end) simd.Ptr { return r.f.Index(e.distance.Times(e.sign)).Copy() }

// lanes returns the mask of the lanes for which chosen holds.
func (r rows) lanes(chosen func(lane int) bool) simd.Mask {
	word := r.T.Signed()
	return r.ZeroOf(word).Equal(r.Pattern(word, func(lane int) uint64 {
		if chosen(lane) {
			return 0
		}
		return 1
	}))
}

// loadWrapping returns the populations of a vector that may hold the ends of a row.
func (r rows) loadWrapping(v vector) (f [d3q19.Q]simd.Vec) {
	for _, e := range r.ends(v) {
		for _, i := range e.entering() {
			f[i] = r.load(r.slot(i))
		}
		r.If(e.distance.Above(0), func() {
			far, last := r.wrapped(e), r.lanes(func(lane int) bool { return lane == e.lane })
			for _, i := range e.entering() {
				f[i].Set(last.Select(r.load(r.slots.At(far, i)), f[i]))
			}
		})
	}
	for i, c := range d3q19.C {
		if c[0] == 0 {
			f[i] = r.load(r.slot(i))
		}
	}
	return f
}

// storeWrapping undoes loadWrapping. The slot that an end's lane would use if it did not wrap belongs to another row,
// and perhaps to another thread, so it is not written. The parts of such a vector pass through spare.
func (r rows) storeWrapping(v vector, f [d3q19.Q]simd.Vec, spare simd.Ptr) {
	for i, c := range d3q19.C {
		if c[0] == 0 {
			r.store(r.slot(i), f[i])
		}
	}
	for _, e := range r.ends(v) {
		r.IfElse(e.distance.Above(0), func() {
			far, others := r.wrapped(e), r.lanes(func(lane int) bool { return lane != e.lane })
			for _, i := range e.entering() {
				r.store(spare, f[i])
				copyElements(r.slots.At(far, i), spare, e.lane, 1)
				if r.Target.HasMaskedMemory() {
					r.storeWhere(r.slot(i), others, f[i])
				} else {
					copyElements(r.slot(i), spare, max(e.sign, 0), r.Lanes()-1)
				}
			}
		}, func() {
			for _, i := range e.entering() {
				r.store(r.slot(i), f[i])
			}
		})
	}
}

// copyElements copies n elements from first on, in the widest integers that fit. The last may overlap the one before.
func copyElements(dst, src simd.Ptr, first, n int) {
	word := dst.Elem.Unsigned()
	for _, wider := range []simd.Elem{simd.U32, simd.U64} {
		if wider.Size() <= n*dst.Elem.Size() {
			word = wider
		}
	}
	perWord := word.Size() / dst.Elem.Size()
	for done := 0; done < n; done += perWord {
		at := first + min(done, n-perWord)
		dst.At(at).As(word).StoreInt(src.At(at).As(word).LoadInt())
	}
}
