// Package hist holds the inner loops of the public package hist: generated assembly and its portable twins.
package hist

// Block is a whole number of Search's steps on every instruction set, and LocateBlock of Locate's.
const Block, LocateBlock = 64, 16

type float interface{ ~float32 | ~float64 }

// An Even is bins of equal width, each of which spans many units in the last place of its edges.
type Even struct {
	Lo, Hi      float64
	Scale, Step float64 // the bins in a unit, and the width of one
	Bins        int64
	doubt       float64 // a bound on the roundings of a position and of an edge, in bins
}

// Set makes e so many bins from lo to hi, and reports whether they are wide enough, have edges of magnitudes below limit, and
// overflow nothing. If not, it leaves e alone.
func (e *Even) Set(bins int, lo, hi, limit float64) bool {
	scale, reach := float64(bins)/(hi-lo), -lo
	if hi > reach {
		reach = hi
	}
	doubt := 0x1p-48 * reach * scale
	if !(lo < hi && doubt < 0.25 && reach < limit && scale < 0x1p1000) {
		return false
	}
	e.Lo, e.Hi, e.Scale, e.Step, e.Bins, e.doubt = lo, hi, scale, (hi-lo)/float64(bins), int64(bins), doubt
	return true
}

// Edge returns edge i of bins that start at lo. It rounds the product by a conversion, so that processors that fuse it get
// the same edges.
func Edge(i int, step, lo float64) float64 { return float64(float64(i)*step) + lo }

// Bin returns the bin of x, or the number of bins if it lies in none. It computes an edge only if x is close to it.
func (e *Even) Bin(x float64) int {
	if !(e.Lo <= x && x <= e.Hi) {
		return int(e.Bins)
	}
	position := (x - e.Lo) * e.Scale
	bin := int(position + e.doubt)
	if position-float64(bin) < e.doubt && (bin == int(e.Bins) || x < float64(float64(bin)*e.Step)+e.Lo) {
		return bin - 1
	}
	return bin
}

func locateGo[T float](bins []int32, data []T, e *Even) {
	for i, x := range data {
		bins[i] = int32(e.Bin(float64(x)))
	}
}

func searchGo[T float](bins []int32, data, cuts []T, top T) { SearchEach(bins, data, cuts, top) }

// SearchEach is Search for data of any length and of any type.
func SearchEach[T float | ~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr](
	bins []int32, data, cuts []T, top T,
) {
	for i, x := range data {
		bin := len(cuts)
		if cuts[0] <= x && x <= top {
			bin = 0
			for left := len(cuts); left > 1; left -= left / 2 {
				passed := 0
				if cuts[bin+left/2] <= x {
					passed = 1
				}
				bin += left / 2 & -passed // a branch here would be mispredicted half the time
			}
		}
		bins[i] = int32(bin)
	}
}
