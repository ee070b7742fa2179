package hist

import (
	"math"

	"github.com/throughput/throughput/internal/dev"
	kernel "github.com/throughput/throughput/internal/kernel/hist"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/scratch"
)

// This file has the methods for few elements in each bin, where tables of edges, counters or digits would cost more than
// the counting.

const (
	// minPerBin is the number of elements in a bin from which Uniform counts in tables with several lanes.
	minPerBin = 128

	// minRowsPerBin is the number of weights in a bin from which each bin gets a long accumulator.
	minRowsPerBin = 32
)

// uniformShortCut counts few elements straight into counts. If there are many, or the arguments might be invalid, it does
// nothing and reports false.
func uniformShortCut[T Number](h *dev.Handle, counts []uint64, data []T, lo, hi float64) bool {
	isa, ok := dev.ShortCall(h)
	bins := len(counts)
	if !ok || uint(bins-1) >= maxBins || uint(len(data)-1) >= uint(min(minPerBin*bins, grain)) || !mem.Apart(counts, data) {
		return false
	}
	var even kernel.Even
	if !even.Set(bins, lo, hi, exactReach[T]()) {
		return false
	}
	clear(counts)
	if len(data) >= kernel.LocateBlock {
		n := len(data) &^ (kernel.LocateBlock - 1)
		countEven(isa, counts, data[:n], &even)
		data = data[n:]
	}
	for _, x := range data {
		if bin := even.Bin(float64(x)); bin < bins {
			counts[bin]++
		}
	}
	return true
}

// countEven adds data to counts, through buffers that are small enough to cost little to clear.
func countEven[T Number](isa machine.ISA, counts []uint64, data []T, even *kernel.Even) {
	var found [128]int32
	var temp []float64
	if !isFloat[T]() {
		temp = new([len(found)]float64)[:]
	}
	for len(data) > 0 {
		n := min(len(data), len(found))
		locateEven(isa, found[:], data[:n], temp, even)
		increment(counts, mem.Cast[uint32](found[:n]))
		data = data[n:]
	}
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
