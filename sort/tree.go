package sort

import (
	"sync/atomic"
	"unsafe"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/dev"
	kernel "github.com/throughput/throughput/internal/kernel/sort"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
)

// A Tree is a static index over sorted keys. It answers with positions in the slice that it was
// built from, and is safe for concurrent use.
//
// A batch of queries is faster than the same queries made singly, above all on a GPU, where each
// call is a round trip. The slices of a batch must have the same length.
type Tree[K Key] struct {
	backend *dev.Handle
	shape   shape
	codec   kernel.Codec
	nodes   dev.Span[K] // words, laid out by shape; on the naive backend, the keys themselves

	// host points to the nodes while the tree is open on the CPU. Single queries read it without a call scope, which
	// would cost more than the search.
	host atomic.Pointer[[]K]
	isa  machine.ISA
}

// A queryKind says which result a search computes for each query.
type queryKind int

const (
	lowerBound queryKind = iota
	upperBound
	find
	countRange
)

// NewTree builds a tree on the default backend from a copy of at most 2³¹-1 keys, which must be in
// ascending order. They may repeat.
func NewTree[K Key](ascending []K) (*Tree[K], error) { return NewTreeOn(nil, backend.Wrap(ascending)) }

// NewTreeOn is [NewTree] on the given backend.
func NewTreeOn[K Key](be *backend.Backend, ascending backend.Buffer[K]) (_ *Tree[K], err error) {
	call := dev.Begin((*dev.Handle)(be), "sort.NewTree")
	defer call.Recover(&err)
	checkIndexable(&call, "ascending", ascending.Len())
	keys := dev.In(&call, "ascending", dev.Span[K](ascending))
	t := &Tree[K]{backend: call.Handle(), shape: shapeOf(keys.Len()), codec: stableCodec[K](Ascending), isa: call.CPU.ISA}
	t.codec.Flip = signBit[K]()
	checkAscending(&call, keys, t.codec)
	switch {
	case !call.OK():
	case dev.OpenCL && call.Kind == dev.Device:
		t.buildOpenCL(&call, keys)
	case call.Kind == dev.Naive:
		t.nodes = dev.NewFrom(&call, keys.Host)
	default:
		t.buildCPU(&call, keys.Host)
	}
	if err := call.End(); err != nil {
		return nil, err
	}
	return t, nil
}

func checkAscending[K Key](call *dev.Call, keys dev.View[K], codec kernel.Codec) {
	at := -1
	switch {
	case !call.OK() || keys.Len() < 2:
	case dev.OpenCL && call.Kind == dev.Device:
		at = firstDescentOpenCL(call, keys, codec)
	default:
		at = firstUnordered(keys.Host, ordering{order: Ascending})
	}
	if at >= 0 {
		pair := make([]K, 2)
		dev.Read(call, pair, keys, at-1)
		call.Invalid("ascending is not sorted: element %d is %v, after %v", at, pair[1], pair[0])
	}
}

// Len returns the number of keys.
func (t *Tree[K]) Len() int { return t.shape.keys }

// Close frees the tree. It may be repeated.
func (t *Tree[K]) Close() error {
	if t == nil {
		return nil
	}
	t.host.Store(nil)
	return t.nodes.Close()
}

// LowerBound returns the number of keys below query: the position of the first key that is not.
func (t *Tree[K]) LowerBound(query K) (int, error) {
	// The commonest query is written out, since each further call costs as much as a layer of the tree.
	if _, short := dev.ShortCall(t.backend); short && unsafe.Sizeof(query) >= 4 {
		if nodes := t.host.Load(); nodes != nil {
			starts, bits := t.shape.starts[:t.shape.layers], unsafe.Pointer(&query)
			word := uint64(query) ^ t.codec.Bias ^ t.codec.Flip // for an integer, the codec at most inverts the sign
			if unsafe.Sizeof(query) == 4 {
				if K(1)/2 != 0 {
					word = uint64(kernel.WordOf(&t.codec, *(*uint32)(bits)))
				}
				return kernel.Locate(t.isa, *(*[]uint32)(unsafe.Pointer(nodes)), starts, uint32(word)), nil
			}
			if K(1)/2 != 0 {
				word = kernel.WordOf(&t.codec, *(*uint64)(bits))
			}
			return kernel.Locate(t.isa, *(*[]uint64)(unsafe.Pointer(nodes)), starts, word), nil
		}
	}
	return t.one("sort.Tree.LowerBound", lowerBound, query, query)
}

// UpperBound returns the number of keys up to and including query: the position of the first key above it.
func (t *Tree[K]) UpperBound(query K) (int, error) {
	return t.one("sort.Tree.UpperBound", upperBound, query, query)
}

// Find returns the position of the first key that equals query, or -1 if none does.
func (t *Tree[K]) Find(query K) (int, error) { return t.one("sort.Tree.Find", find, query, query) }

// Count returns the number of keys from lo to hi, both included. It is 0 if hi is below lo.
func (t *Tree[K]) Count(lo, hi K) (int, error) { return t.one("sort.Tree.Count", countRange, lo, hi) }

// LowerBounds sets dst[i] to the [Tree.LowerBound] of queries[i].
func (t *Tree[K]) LowerBounds(dst []int32, queries []K) error {
	return t.LowerBoundsBuffer(backend.Wrap(dst), backend.Wrap(queries))
}

// LowerBoundsBuffer is [Tree.LowerBounds] for buffers.
func (t *Tree[K]) LowerBoundsBuffer(dst backend.Buffer[int32], queries backend.Buffer[K]) error {
	return t.batch("sort.Tree.LowerBounds", lowerBound, dst, queries, queries)
}

// UpperBounds sets dst[i] to the [Tree.UpperBound] of queries[i].
func (t *Tree[K]) UpperBounds(dst []int32, queries []K) error {
	return t.UpperBoundsBuffer(backend.Wrap(dst), backend.Wrap(queries))
}

// UpperBoundsBuffer is [Tree.UpperBounds] for buffers.
func (t *Tree[K]) UpperBoundsBuffer(dst backend.Buffer[int32], queries backend.Buffer[K]) error {
	return t.batch("sort.Tree.UpperBounds", upperBound, dst, queries, queries)
}

// FindAll sets dst[i] to what [Tree.Find] returns for queries[i].
func (t *Tree[K]) FindAll(dst []int32, queries []K) error {
	return t.FindAllBuffer(backend.Wrap(dst), backend.Wrap(queries))
}

// FindAllBuffer is [Tree.FindAll] for buffers.
func (t *Tree[K]) FindAllBuffer(dst backend.Buffer[int32], queries backend.Buffer[K]) error {
	return t.batch("sort.Tree.FindAll", find, dst, queries, queries)
}

// Counts sets dst[i] to the [Tree.Count] from lo[i] to hi[i].
func (t *Tree[K]) Counts(dst []int32, lo, hi []K) error {
	return t.CountsBuffer(backend.Wrap(dst), backend.Wrap(lo), backend.Wrap(hi))
}

// CountsBuffer is [Tree.Counts] for buffers.
func (t *Tree[K]) CountsBuffer(dst backend.Buffer[int32], lo, hi backend.Buffer[K]) error {
	return t.batch("sort.Tree.Counts", countRange, dst, lo, hi)
}

// batch answers a question about each of lo, or each range from lo to hi.
func (t *Tree[K]) batch(op string, q queryKind, dst backend.Buffer[int32], lo, hi backend.Buffer[K]) error {
	const few = 8 // queries that cost less one at a time than a batch's set-up does
	_, short := dev.ShortCall(t.backend)
	answers, los, his, nodes := dev.Span[int32](dst).Wrapped(), dev.Span[K](lo).Wrapped(), dev.Span[K](hi).Wrapped(), t.host.Load()
	if n := len(answers); !short || nodes == nil || uint(n-1) >= few || len(los) != n || len(his) != n || !mem.Apart(answers, los) || !mem.Apart(answers, his) {
		return t.batchInScope(op, q, dst, lo, hi)
	}
	for i := range answers {
		answers[i] = int32(t.searchOneCPU(q, *nodes, los[i], his[i]))
	}
	return nil
}

func (t *Tree[K]) batchInScope(op string, q queryKind, dst backend.Buffer[int32], lo, hi backend.Buffer[K]) (err error) {
	call := dev.Begin(t.backend, op)
	defer call.Recover(&err)
	loName := "queries"
	if q == countRange {
		loName = "lo"
	}
	nodes := dev.In(&call, "the tree", t.nodes)
	answers := dev.Out(&call, "dst", dev.Span[int32](dst))
	los := dev.In(&call, loName, dev.Span[K](lo))
	checkLengths(&call, "dst", dst.Len(), loName, lo.Len())
	his := los
	if q == countRange {
		his = dev.In(&call, "hi", dev.Span[K](hi))
		checkLengths(&call, "lo", lo.Len(), "hi", hi.Len())
	}
	switch {
	case !call.OK() || dst.Len() == 0:
	case t.Len() == 0 && q == find:
		dev.Fill(&call, answers, -1)
	case t.Len() == 0:
		dev.Fill(&call, answers, 0)
	case dev.OpenCL && call.Kind == dev.Device:
		t.searchOpenCL(&call, q, answers, nodes, los, his)
	case call.Kind == dev.Naive:
		searchNaive(q, answers.Host, nodes.Host, los.Host, his.Host)
	default:
		t.searchCPU(call.CPU, q, answers.Host, nodes.Host, los.Host, his.Host)
	}
	return call.End()
}

func (t *Tree[K]) one(op string, q queryKind, lo, hi K) (int, error) {
	_, short := dev.ShortCall(t.backend)
	if nodes := t.host.Load(); short && nodes != nil {
		return t.searchOneCPU(q, *nodes, lo, hi), nil
	}
	answer, ends := make([]int32, 1), []K{lo, hi}
	err := t.batch(op, q, backend.Wrap(answer), backend.Wrap(ends[:1]), backend.Wrap(ends[1:]))
	return int(answer[0]), err
}
