package hist

import (
	"math"
	"unsafe"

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
	even   kernel.Even         // without bins if they must be searched for
}

func newLocator[T Number](isa machine.ISA, rule binning) locator[T] {
	l := locator[T]{isa: isa, typedEdges: newTypedEdges[T](rule.edges)}
	bins := len(rule.edges) - 1
	if !isFloat[T]() && (mem.SizeOf[T]() < 8 || max(math.Abs(rule.edges[0]), math.Abs(rule.edges[bins])) < exactReach[T]()) {
		l.floats = newTypedEdges[float64](rule.edges)
	}
	if rule.even {
		l.even.Set(bins, rule.lo, rule.hi, exactReach[T]())
	}
	return l
}

// exactReach returns the magnitude of edges below which data of type T can be binned as float64. A 64-bit integer that
// float64 rounds is then outside the edges both before and after rounding, and no difference of edges overflows.
func exactReach[T Number]() float64 {
	if unsafe.Sizeof(T(0)) == 8 && T(1)/2 == 0 {
		return 1 << 53
	}
	return 0x1p1000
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
	case l.even.Bins > 0:
		locateEven(l.isa, bins, data, b.floats[:], &l.even)
	case isFloat[T]() && mem.SizeOf[T]() == 4:
		searchFloats(l.isa, bins, mem.Cast[float32](data), mem.Cast[float32](l.cuts), float32(l.top))
	case isFloat[T]():
		searchFloats(l.isa, bins, mem.Cast[float64](data), mem.Cast[float64](l.cuts), float64(l.top))
	case l.floats.cuts != nil:
		searchFloats(l.isa, bins, toFloats(b.floats[:], data), l.floats.cuts, l.floats.top)
	default:
		kernel.SearchEach(bins, data, l.cuts, l.top)
	}
	return bins
}

func toFloats[T Number](dst []float64, data []T) []float64 {
	dst = dst[:len(data)]
	for i, x := range data {
		dst[i] = float64(x)
	}
	return dst
}

// locateEven finds the bins of data. Integers go through temp.
func locateEven[T Number](isa machine.ISA, bins []int32, data []T, temp []float64, e *kernel.Even) {
	n := len(data) &^ (kernel.LocateBlock - 1)
	switch {
	case !isFloat[T]():
		kernel.Locate(isa, bins, toFloats(temp, data[:n]), e)
	case mem.SizeOf[T]() == 4:
		kernel.Locate(isa, bins, mem.Cast[float32](data[:n]), e)
	default:
		kernel.Locate(isa, bins, mem.Cast[float64](data[:n]), e)
	}
	for i := n; i < len(data); i++ {
		bins[i] = int32(e.Bin(float64(data[i])))
	}
}

func searchFloats[F Float](isa machine.ISA, bins []int32, data, cuts []F, top F) {
	n := len(data) - len(data)%kernel.Block
	kernel.Search(isa, bins, data[:n], cuts, top)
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
