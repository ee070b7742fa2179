// Package lbm holds the inner loops of the public package of that name:
// assembly generated from asm/kernel/lbm, which explains the algebra, and its portable twins.
package lbm

import (
	"sync"

	"github.com/throughput/throughput/internal/kernel/lbm/d3q19"
)

type float interface{ ~float32 | ~float64 }

type offsets = d3q19.Offsets

// Coming says which cells a kernel prefetches. The assembly reads it.
type Coming struct {
	First   int
	Pace    int // d3q19.FullPace for one cell with each that the kernel takes
	Offsets *offsets
}

// Spare is a vector's worth of working memory.
type Spare [8]uint64

const lanesGo = 1

// entering lists the directions along +x, and those along -x.
var entering = [2][5]int{{1, 7, 9, 13, 15}, {2, 8, 10, 14, 16}}

// wrap sets dst to the offsets of cell x in a row, given those of the cells between its ends.
func wrap(dst, at *offsets, x, row, low, high int) *offsets {
	if (x != 0 || low == 0) && (x != row-1 || high == 0) {
		return at
	}
	*(*[d3q19.Q]int)(dst[:]) = [d3q19.Q]int(at[:])
	for n := range entering[0] {
		if x == 0 {
			dst[entering[0][n]] += low
		}
		if x == row-1 {
			dst[entering[1][n]] -= high
		}
	}
	return dst
}

// isHalf reports whether S, the type that populations are stored as, is that of half storage.
func isHalf[S float | ~uint16]() bool { return S(1)/2 == 0 }

// Load reads the populations of a cell.
func Load[T float, S float | ~uint16](dst *[d3q19.Q]T, f []S, cell int, at *offsets) {
	for i := range dst {
		dst[i] = T(f[cell+at[i]])
	}
}

// halfValues is a table of every binary16 number. A flow uses few enough of its lines to keep them in the cache.
var halfValues = sync.OnceValue(func() *[1 << 16]float32 {
	values := new([1 << 16]float32)
	for h := range values {
		values[h] = d3q19.FromHalf(uint16(h))
	}
	return values
})

// LoadHalf is Load for half storage.
func LoadHalf[T float, S float | ~uint16](dst *[d3q19.Q]T, f []S, cell int, at *offsets, unit T) {
	values := halfValues()
	for i := range dst {
		dst[i] = T(values[uint16(f[cell+at[i]])]) / unit
	}
}

func store[T float, S float | ~uint16](f []S, cell int, at *offsets, src *[d3q19.Q]T) {
	for i := range src {
		f[cell+at[i]] = S(src[i])
	}
}

func storeHalf[T float, S float | ~uint16](f []S, cell int, at *offsets, src *[d3q19.Q]T, unit T) {
	for i := range src {
		f[cell+at[i]] = S(d3q19.ToHalf(float32(src[i] * unit)))
	}
}

func updateHalfGo[T float](f []uint16, first int, at *offsets, _ *Coming, codes []int8, row, low, high int, parameters []T, _ *Spare) int {
	return updateRows(f, first, at, codes, row, low, high, parameters)
}

func updateGo[T float](f []T, first int, at *offsets, _ *Coming, codes []int8, row, low, high int, parameters []T, _ *Spare) int {
	return updateRows(f, first, at, codes, row, low, high, parameters)
}

func updateRows[T float, S float | ~uint16](f []S, first int, at *offsets, codes []int8, row, low, high int, parameters []T) (unstable int) {
	k := newRates(parameters, parameters[d3q19.Tau])
	var cell [d3q19.Q]T
	var wrapped offsets
	for start := 0; start < len(codes); start += row {
		for x, code := range codes[start : start+row] {
			if code > 0 {
				continue
			}
			slots := wrap(&wrapped, at, x, row, low, high)
			if isHalf[S]() {
				LoadHalf(&cell, f, first+start+x, slots, parameters[d3q19.Unit])
			} else {
				Load(&cell, f, first+start+x, slots)
			}
			if code < 0 {
				share := T(code) * T(code) * parameters[d3q19.Damping]
				for i := range cell {
					cell[i] += share * (parameters[d3q19.FarField+i] - cell[i])
				}
			}
			if !collide(&cell, &k, parameters) {
				unstable = 1
			}
			if isHalf[S]() {
				storeHalf(f, first+start+x, slots, &cell, parameters[d3q19.NextUnit])
			} else {
				store(f, first+start+x, slots, &cell)
			}
		}
	}
	return unstable
}
