package hist

import (
	"math"

	kernel "github.com/throughput/throughput/internal/kernel/hist"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
)

// batchLen is the number of elements whose bins are found at once, in a buffer that stays in the L1 cache.
const batchLen = 8 * kernel.Block

// A locator finds bins with vectors of float32 or float64 wherever one of those holds the data exactly.
type locator[T Number] struct {
	isa machine.ISA
	typedEdges[T]
	floats typedEdges[float64] // for integers that go through float64
	scale  float64             // bins in a unit of the data, or 0 if they must be searched for
}

func newLocator[T Number](isa machine.ISA, rule binning) locator[T] {
	l := locator[T]{isa: isa, typedEdges: newTypedEdges[T](rule.edges)}
	bins := len(rule.edges) - 1
	reach := max(math.Abs(rule.edges[0]), math.Abs(rule.edges[bins]))

	// A 64-bit integer that float64 rounds is then outside the edges both before and after rounding.
	if !isFloat[T]() && (mem.SizeOf[T]() < 8 || reach < 1<<53) {
		l.floats = newTypedEdges[float64](rule.edges)
	}

	// Arithmetic finds the nearest edge if a bin spans many units in the last place, and nothing overflows.
	precision, limit := 0x1p-52, 0x1p1000
	if isFloat[T]() && mem.SizeOf[T]() == 4 {
		precision, limit = 0x1p-23, 0x1p100
	}
	if scale := float64(bins) / (rule.hi - rule.lo); rule.even && 16*precision*reach*scale < 1 && max(reach, scale) < limit {
		l.scale = scale
	}
	return l
}

func (l *locator[T]) free() {
	l.typedEdges.free()
	l.floats.free()
}

// slots returns the number of distinct values that locate returns. The last is for elements outside every bin.
func (l *locator[T]) slots() int { return max(len(l.cuts), len(l.floats.cuts)) + 1 }

// A batch is a worker's buffers for finding bins.
type batch struct {
	bins   [batchLen]int32
	floats [batchLen]float64
}

// locate returns the bins of at most batchLen elements.
func (l *locator[T]) locate(b *batch, data []T) []int32 {
	bins := b.bins[:len(data)]
	switch {
	case isFloat[T]() && mem.SizeOf[T]() == 4:
		locateFloats(l.isa, bins, mem.Cast[float32](data), mem.Cast[float32](l.cuts), float32(l.top), float32(l.scale))
	case isFloat[T]():
		locateFloats(l.isa, bins, mem.Cast[float64](data), mem.Cast[float64](l.cuts), float64(l.top), l.scale)
	case l.floats.cuts != nil:
		floats := b.floats[:len(data)]
		for i, x := range data {
			floats[i] = float64(x)
		}
		locateFloats(l.isa, bins, floats, l.floats.cuts, l.floats.top, l.scale)
	default:
		kernel.SearchEach(bins, data, l.cuts, l.top)
	}
	return bins
}

func locateFloats[F Float](isa machine.ISA, bins []int32, data, cuts []F, top, scale F) {
	n := len(data) - len(data)%kernel.Block
	if scale != 0 {
		kernel.Locate(isa, bins, data[:n], cuts, top, cuts[0], scale)
	} else {
		kernel.Search(isa, bins, data[:n], cuts, top)
	}
	kernel.SearchEach(bins[n:], data[n:], cuts, top)
}

// eachInBin calls visit with the index and the bin of each element that lies in one.
func (l *locator[T]) eachInBin(data []T, visit func(i, bin int)) {
	var b batch
	outside := int32(l.slots() - 1)
	for first := 0; first < len(data) && len(l.cuts) > 0; first += batchLen {
		for i, bin := range l.locate(&b, piece(data[first:], 0, batchLen)) {
			if bin != outside {
				visit(first+i, int(bin))
			}
		}
	}
}
