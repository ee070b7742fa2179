package hist

import (
	"math"

	"github.com/throughput/throughput/internal/dev"
	kernel "github.com/throughput/throughput/internal/kernel/hist"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/scratch"
)

// Edges returns the bins+1 edges that [Uniform] uses from lo to hi. They are those of NumPy's linspace.
func Edges(bins int, lo, hi float64) (_ []float64, err error) {
	call := dev.Begin(dev.NaiveHandle(), "hist.Edges")
	defer call.Recover(&err)
	rule := binning{even: true, lo: lo, hi: hi}
	rule.open(&call, "the histogram", bins)
	defer rule.close()
	return append([]float64(nil), rule.edges...), call.End()
}

// A binning is the edges of a histogram: as given, or even from lo to hi.
type binning struct {
	edges  []float64
	even   bool
	lo, hi float64
	block  scratch.Block[float64]
}

// open checks the binning against the named output's number of bins, and computes even edges.
func (r *binning) open(call *dev.Call, name string, bins int) {
	checkBins(call, name, bins)
	switch {
	case !call.OK():
	case !r.even:
		checkEdges(call, r.edges, bins)
	case !(r.lo < r.hi) || math.IsInf(r.lo, 0) || math.IsInf(r.hi, 0):
		call.Invalid("lo is %v and hi is %v, but both must be finite and lo below hi", r.lo, r.hi)
	default:
		r.block = scratch.Get[float64](bins + 1)
		r.edges = r.block.S
		linspace(r.edges, r.lo, r.hi)
	}
}

func (r *binning) close() { r.block.Put() }

func checkEdges(call *dev.Call, edges []float64, bins int) {
	if len(edges) != bins+1 {
		call.Invalid("edges has %d elements, but %d bins need %d", len(edges), bins, bins+1)
	}
	for i, edge := range edges {
		if math.IsNaN(edge) {
			call.Invalid("edges[%d] is NaN", i)
			return
		}
		if i > 0 && edge < edges[i-1] {
			call.Invalid("edges[%d] is %v, below the %v before it", i, edge, edges[i-1])
			return
		}
	}
}

func linspace(edges []float64, lo, hi float64) {
	unit := 1.0
	if math.IsInf(hi-lo, 0) {
		unit = 2
	}
	bins := len(edges) - 1
	step := (hi/unit - lo/unit) / float64(bins)
	for i := range bins {
		edges[i] = min(kernel.Edge(i, step, lo/unit)*unit, hi)
	}
	edges[bins] = hi
}

// A typedEdges is a binning converted to the data's own type, so that finding a bin takes only comparisons in that
// type. A value from cuts[0] to top lies in the bin of the last cut that is not above it.
type typedEdges[T Number] struct {
	cuts  []T // fewer than the bins if some lie beyond the type; none if no value can be counted
	top   T
	block scratch.Block[T]
}

func newTypedEdges[T Number](edges []float64) typedEdges[T] {
	bins := len(edges) - 1
	r := typedEdges[T]{block: scratch.Get[T](bins)}
	r.cuts = r.block.S[:0]
	top, ok := atMost[T](edges[bins])
	if !ok {
		return r
	}
	r.top = top
	for _, edge := range edges[:bins] {
		cut, ok := atLeast[T](edge)
		if !ok {
			break
		}
		r.cuts = append(r.cuts, cut)
	}
	return r
}

func (r typedEdges[T]) free() { r.block.Put() }

func isFloat[T Number]() bool { return T(1)/2 != 0 }

// integerRange returns the least value of an integer type, and one more than its greatest.
func integerRange[T Number]() (least, beyond float64) {
	half := float64(uint64(1) << (8*mem.SizeOf[T]() - 1))
	if T(0)-1 < 0 {
		return -half, half
	}
	return 0, 2 * half
}

// atLeast returns the least T that is not below x, if there is one.
func atLeast[T Number](x float64) (T, bool) {
	if isFloat[T]() {
		v := T(x)
		if float64(v) < x {
			v = T(math.Nextafter32(float32(v), float32(math.Inf(1))))
		}
		return v, true
	}
	least, beyond := integerRange[T]()
	x = max(math.Ceil(x), least)
	return T(x), x < beyond
}

// atMost returns the greatest T that is not above x, if there is one.
func atMost[T Number](x float64) (T, bool) {
	if isFloat[T]() {
		v, _ := atLeast[T](-x)
		return -v, true
	}
	least, beyond := integerRange[T]()
	if x >= beyond {
		return T(least) - 1, true // wraps around
	}
	return T(math.Floor(x)), x >= least
}
