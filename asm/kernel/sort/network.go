package main

import (
	"math/bits"
	"slices"

	"github.com/throughput/throughput/asm/simd"
)

var sortWindow = simd.Kernel{
	Name:  "SortWindow",
	Doc:   "sets the first Window words of dst to those of src, sorted. They may be the same slice.",
	Types: words,
	Only:  []simd.Target{simd.AVX2, simd.NEON}, // AVX-512 always takes the quicksort
	Body: func(b *simd.Builder) {
		dst, src := b.Slice("dst"), b.Slice("src")
		rows := make([]simd.Vec, b.Target.Registers()/2)
		b.Export("Window", "is the number of words that SortWindow sorts.", len(rows)*b.Lanes())
		for r := range rows {
			rows[r] = src.AtVector(r).Load().ToSortable()
		}
		for r, row := range sorted(b, rows) {
			dst.AtVector(r).Store(row.FromSortable(b.T))
		}
	},
}

// A network is a bitonic sort of the words in some vectors, its rows.
//
// Each word has a place in the order being built, and each step compares the words whose places
// differ in one bit. Some bits of the place number the rows, and the others the lanes. A step on a
// row bit is a minimum and a maximum of whole vectors, so a lane bit first trades with a row bit.
type network struct {
	rows              []*row
	rowBits, laneBits []int // the bit of the place that each bit of a row's or lane's number stands for
	sample            simd.Vec
}

// A row is a vector of the network, and the steps that wait for it. A step is emitted as soon as its inputs are, so the
// code stays with a few rows for long, and seldom has to spill one.
type row struct {
	vec     *simd.Vec
	waiting []func()
}

func (r *row) set(v simd.Vec) {
	r.vec = &v
	for _, step := range r.waiting {
		step()
	}
}

// combine replaces rows i and j by a function of both.
func (n *network) combine(i, j int, f func(x, y simd.Vec) (simd.Vec, simd.Vec)) {
	x, y, first, second := n.rows[i], n.rows[j], new(row), new(row)
	step := func() {
		if x.vec != nil && y.vec != nil && first.vec == nil {
			u, v := f(*x.vec, *y.vec)
			first.set(u)
			second.set(v)
		}
	}
	x.waiting, y.waiting = append(x.waiting, step), append(y.waiting, step)
	n.rows[i], n.rows[j] = first, second
}

func (r *row) permuted(source func(lane int) int) *row {
	result := new(row)
	r.waiting = append(r.waiting, func() { result.set(r.vec.Permute(source)) })
	return result
}

// sorted returns the words of rows in order.
func sorted(b *simd.Builder, rows []simd.Vec) []simd.Vec {
	n := network{sample: rows[0]}
	for range rows {
		n.rows = append(n.rows, new(row))
	}
	inputs := slices.Clone(n.rows)
	low, all := log2(len(rows)), log2(len(rows)*b.Lanes())
	n.rowBits, n.laneBits = sequence(0, low), sequence(low, all)
	n.sortColumns()

	// Merging runs of 2^top words takes a step on each bit from top down.
	var steps []int
	for top := low; top < all; top++ {
		for bit := top; bit >= 0; bit-- {
			steps = append(steps, bit)
		}
	}
	inMemory := sequence(all-low, all) // the row bits of consecutive vectors
	for i, bit := range steps {
		n.bringToRows(bit, slices.Concat(steps[i:], inMemory))
		if i == 0 || steps[i-1] == 0 {
			n.reverseUpperRuns(bit)
		}
		n.pairs(slices.Index(n.rowBits, bit), n.exchange)
	}
	for _, bit := range inMemory {
		n.bringToRows(bit, inMemory)
	}
	for r, row := range n.rows {
		n.rows[r] = row.permuted(func(place int) int { return pick(place, n.laneBits) })
	}
	for r, row := range inputs {
		row.set(rows[r])
	}
	result := make([]simd.Vec, len(rows))
	for r, row := range n.rows {
		result[spread(r, n.rowBits)/b.Lanes()] = *row.vec
	}
	return result
}

func (n *network) exchange(i, j int) { n.combine(i, j, simd.Exchange) }

// pairs calls f for every two rows whose numbers differ in the given bit alone.
func (n *network) pairs(bit int, f func(i, j int)) {
	for r := range n.rows {
		if r>>bit&1 == 0 {
			f(r, r+1<<bit)
		}
	}
}

// sortColumns is Batcher's odd-even merge sort, which needs fewer comparisons than a bitonic one.
func (n *network) sortColumns() {
	for run := 1; run < len(n.rows); run *= 2 {
		for gap := run; gap > 0; gap /= 2 {
			for first := gap % run; first+gap < len(n.rows); first += 2 * gap {
				for i := first; i < first+gap; i++ {
					if i/(2*run) == (i+gap)/(2*run) {
						n.exchange(i, i+gap)
					}
				}
			}
		}
	}
}

// bringToRows makes bit a row bit, in exchange for the one that is needed last among those to come.
func (n *network) bringToRows(bit int, toCome []int) {
	from := slices.Index(n.laneBits, bit)
	if from < 0 {
		return
	}
	wait := func(bit int) int { return slices.Index(append(slices.Clip(toCome), bit), bit) }
	leaving := slices.MaxFunc(n.rowBits, func(x, y int) int { return wait(x) - wait(y) })
	at := slices.Index(n.rowBits, leaving)
	_, _, to := simd.Unzip(n.sample, n.sample, from) // results that are not used cost no code
	n.pairs(at, func(i, j int) {
		n.combine(i, j, func(x, y simd.Vec) (simd.Vec, simd.Vec) {
			x, y, _ = simd.Unzip(x, y, from)
			return x, y
		})
	})
	n.rowBits[at], n.laneBits = bit, slices.Insert(slices.Delete(n.laneBits, from, from+1), to, leaving)
}

// reverseUpperRuns reverses every second run of 2^top words, so that each two form a bitonic sequence.
func (n *network) reverseUpperRuns(top int) {
	rowFlip, laneFlip := pick(1<<top-1, n.rowBits), pick(1<<top-1, n.laneBits)
	before := slices.Clone(n.rows)
	n.pairs(slices.Index(n.rowBits, top), func(_, upper int) {
		n.rows[upper] = before[upper^rowFlip].permuted(func(lane int) int { return lane ^ laneFlip })
	})
}

// pick returns the number that consists of the given bits of place.
func pick(place int, which []int) (number int) {
	for i, bit := range which {
		number |= place >> bit & 1 << i
	}
	return number
}

// spread undoes pick.
func spread(number int, which []int) (place int) {
	for i, bit := range which {
		place |= number >> i & 1 << bit
	}
	return place
}

// sequence returns first, first+1, … end-1.
func sequence(first, end int) (s []int) {
	for i := first; i < end; i++ {
		s = append(s, i)
	}
	return s
}

func log2(n int) int { return bits.Len(uint(n)) - 1 }
