package fft

import (
	"math"
	"slices"

	kernel "github.com/throughput/throughput/internal/kernel/fft"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
)

// The planner times nothing: it counts instructions, and looks at the sizes of the caches.

// longestColumn is the most rows that one pass runs over, which bounds a strip's memory and the
// length of an assembly call.
const longestColumn = 1 << 15

// maxCachedBytes is the longest line of cachedLines, however large the L2 cache. With twice as much, 16 cores of a Xeon
// take twice as long as the four-step FFT does, and cannot share one line.
const maxCachedBytes = 256 << 10

// passCost returns about how many instructions a pass takes for each block.
func passCost(isa machine.ISA, radix int) float64 {
	const sixteenSpills = 4 // with AVX2's 16 registers
	switch {
	case radix > 16 || radix == 11 || radix == 13 || radix == 7 && isa == machine.Portable:
		return 16 + 3*float64(radix)
	case radix == 16 && isa == machine.AVX2:
		return 19 + sixteenSpills
	}
	return [...]float64{2: 10, 3: 13, 4: 13.5, 5: 16, 6: 16, 7: 19, 8: 16.5, 10: 19.5, 16: 19}[radix]
}

// factor returns the cheapest passes for a smooth n: those with butterflies of their own, largest
// first, and the other primes.
func factor(isa machine.ISA, n int) (radices, primes []int, cost float64) {
	choices := kernel.Radices(isa)
	rest := n
	for left := n; left > 1; {
		p := smallestFactor(left)
		if left /= p; !slices.Contains(choices, p) {
			primes, rest, cost = append(primes, p), rest/p, cost+passCost(isa, p)
		}
	}
	radices, more := cheapest(isa, rest, choices)
	return radices, primes, cost + more
}

func cheapest(isa machine.ISA, n int, choices []int) (radices []int, cost float64) {
	if n == 1 {
		return nil, 0
	}
	cost = math.Inf(1)
	for i, r := range choices {
		if n%r != 0 {
			continue
		}
		if rest, more := cheapest(isa, n/r, choices[i:]); passCost(isa, r)+more < cost {
			radices, cost = append([]int{r}, rest...), passCost(isa, r)+more
		}
	}
	return radices, cost
}

// isasToTry lists the instruction sets that a plan may use, widest first. A short length may fill only the narrower
// vectors.
func isasToTry(isa machine.ISA) []machine.ISA {
	if isa == machine.AVX512 {
		return []machine.ISA{machine.AVX512, machine.AVX2}
	}
	return []machine.ISA{isa}
}

// planAxis chooses the method for one axis.
func planAxis[T Float](isa machine.ISA, a axis) method[T] {
	if a.inner == 1 {
		return planLines[T](isa, a.n)
	}
	for _, isa := range isasToTry(isa) {
		if a.inner >= kernel.Lanes[T](isa) && a.n <= longestColumn && isSmooth(a.n) {
			return newColumnAxis[T](isa, a)
		}
	}
	return &gathered[T]{isa: isa, axis: a, lines: planLines[T](isa, a.n)}
}

// planLines chooses the method for contiguous lines of n points.
func planLines[T Float](isa machine.ISA, n int) method[T] {
	if !isSmooth(n) {
		return newBluestein[T](isa, n)
	}
	cached := bytesOf[T](2*n) <= int64(min(machine.Caches().L2/2, maxCachedBytes))
	for _, isa := range isasToTry(isa) {
		if isSmall[T](isa, n) {
			return newSmallLines[T](isa, n)
		}
		lanes := kernel.Lanes[T](isa)
		if cached && n%lanes == 0 && n >= lanes*lanes && n/lanes <= longestColumn {
			return newCachedLines[T](isa, n)
		}
		if rows := bestRows(isa, n, lanes); rows > 0 {
			return newFourStep[T](isa, rows, n/rows)
		}
	}
	return newShortLines[T](isa, n)
}

// bestRows returns the number of rows of the matrix that is cheapest for the four-step FFT of a smooth n. Both sides
// must be at least lanes long, and it returns 0 if there is no such matrix.
func bestRows(isa machine.ISA, n, lanes int) (best int) {
	const (
		loadStoreCost = 10 // instructions to load a block into work memory and to store it
		aspectPenalty = 2  // the penalty for each doubling of the aspect ratio, since long strips suit the caches less
	)
	// step is the cost of transforming a matrix's columns, with the lanes that its width wastes.
	step := func(rows, cols int) float64 {
		_, _, cost := factor(isa, rows)
		return (cost + loadStoreCost) * float64(mem.CeilDiv(cols, lanes)*lanes) / float64(cols)
	}
	lowest := math.Inf(1)
	for short := lanes; short*short <= n; short++ {
		long := n / short
		if short*long != n {
			continue
		}
		if cost := step(short, long) + step(long, short) + aspectPenalty*math.Log2(float64(long)/float64(short)); cost < lowest {
			best, lowest = short, cost
		}
	}
	return best
}
