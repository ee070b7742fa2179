package hist

import (
	"math"

	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/scratch"
)

// This file has the methods for few elements in each bin, where tables of edges, counters or digits would cost more than
// the counting.

const (
	// minPerBin is the number of elements in a bin from which Uniform makes a table of its edges.
	minPerBin = 12

	// minRowsPerBin is the number of weights in a bin from which each bin gets a long accumulator.
	minRowsPerBin = 32
)

// uniformShortCut counts few elements by arithmetic, and computes an edge only for an element that is close to it. If
// there are many, or the arguments might be invalid, it does nothing and reports false.
func uniformShortCut[T Number](h *dev.Handle, counts []uint64, data []T, lo, hi float64) bool {
	bins := len(counts)
	scale, reach := float64(bins)/(hi-lo), max(math.Abs(lo), math.Abs(hi))
	doubt := 0x1p-48 * reach * scale // a bound on the roundings of a position and of an edge, in bins
	_, ok := dev.ShortCall(h)
	if !ok || uint(bins-1) >= maxBins || uint(len(data)-1) >= uint(min(minPerBin*bins, grain)) || !mem.Apart(counts, data) ||
		!(lo < hi && doubt < 0.25 && reach < 1<<53 && scale < 0x1p900) {
		return false
	}
	clear(counts)
	for _, v := range data {
		x := float64(v) // a 64-bit integer that this rounds is beyond the edges
		if !(lo <= x && x <= hi) {
			continue
		}
		position := (x - lo) * scale
		bin := int(position + doubt)
		if position-float64(bin) < doubt { // it is near that bin's lower edge
			if bin == bins || x < evenEdge(bin, (hi-lo)/float64(bins), lo) {
				bin--
			}
		}
		counts[bin]++
	}
	return true
}

// A pair holds a sum exactly as two floats, or has a low part of NaN.
type pair struct{ high, low float64 }

// twoSum returns a + b rounded, and the error of that (Knuth).
func twoSum(a, b float64) (sum, err float64) {
	sum = a + b
	fromB := sum - a
	return sum, (a - (sum - fromB)) + (b - fromB)
}

func (p *pair) add(w float64) {
	var carry, lost float64
	p.high, carry = twoSum(p.high, w)
	if p.low, lost = twoSum(p.low, carry); lost != 0 {
		p.low = math.NaN()
	}
}

// weightedInPairs sums each bin in a pair. It reads the data again for the bins that a pair cannot hold, such as those with
// an infinity, and gives only those a long accumulator.
func weightedInPairs[T Number, W Float](call *dev.Call, sums []float64, data []T, weights []W, rule binning) {
	l, pairs := newLocator[T](call.CPU.ISA, rule), scratch.Get[pair](len(sums))
	defer l.free()
	defer pairs.Put()
	scratch.Clear(pairs.S)
	l.eachInBin(data, func(i, bin int) { pairs.S[bin].add(float64(weights[i])) })

	inexact := 0
	for bin, p := range pairs.S {
		if sums[bin] = p.high + p.low; math.IsNaN(p.low) {
			pairs.S[bin].high = float64(inexact) // its place among the long accumulators
			inexact++
		}
	}
	if inexact == 0 || !dev.Fits[int64](call, inexact*digitsOf[W]()) {
		return
	}
	digits := scratch.Get[int64](inexact * digitsOf[W]())
	defer digits.Put()
	scratch.Clear(digits.S)
	totals := exactSums[W]{digits.S, inexact}
	l.eachInBin(data, func(i, bin int) {
		if p := pairs.S[bin]; math.IsNaN(p.low) {
			totals.add(int(p.high), weights[i])
		}
	})
	for bin, p := range pairs.S {
		if math.IsNaN(p.low) {
			sums[bin] = totals.round(int(p.high))
		}
	}
}
