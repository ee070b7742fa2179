package sort

import (
	"github.com/throughput/throughput/internal/dev"
	kernel "github.com/throughput/throughput/internal/kernel/sort"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/parallel"
)

const (
	// groupLen is the number of queries that are encoded and searched at once. It is several times what the kernel's
	// pipeline holds, and leaves most of the L1 cache to the tree.
	groupLen = 512

	// taskLen is the number of queries in one task, and the number that justifies one more worker.
	taskLen = 8 << 10
)

// An index is a tree on the CPU, without the type of its keys.
type index[W kernel.Word] struct {
	isa   machine.ISA
	shape *shape
	codec *kernel.Codec
	nodes []W
}

func indexOf[W kernel.Word, K Key](t *Tree[K], nodes []K) index[W] {
	return index[W]{t.isa, &t.shape, &t.codec, mem.Cast[W](nodes)}
}

func (t *Tree[K]) buildCPU(call *dev.Call, keys []K) {
	t.nodes = dev.New[K](call, call.Size("the tree", t.shape.nodes(), kernel.NodeKeys))
	nodes := dev.Out(call, "the tree", t.nodes).Host
	if !call.OK() || len(keys) == 0 {
		return
	}
	switch mem.SizeOf[K]() {
	case 1:
		build(call.CPU, indexOf[uint8](t, nodes), keys)
	case 2:
		build(call.CPU, indexOf[uint16](t, nodes), keys)
	case 4:
		build(call.CPU, indexOf[uint32](t, nodes), keys)
	default:
		build(call.CPU, indexOf[uint64](t, nodes), keys)
	}
	t.host.Store(&nodes)
}

func (t *Tree[K]) searchCPU(cpu dev.CPU, q queryKind, dst []int32, nodes, lo, hi []K) {
	switch mem.SizeOf[K]() {
	case 1:
		search(cpu, indexOf[uint8](t, nodes), q, dst, lo, hi)
	case 2:
		search(cpu, indexOf[uint16](t, nodes), q, dst, lo, hi)
	case 4:
		search(cpu, indexOf[uint32](t, nodes), q, dst, lo, hi)
	default:
		search(cpu, indexOf[uint64](t, nodes), q, dst, lo, hi)
	}
}

func (t *Tree[K]) searchOneCPU(q queryKind, nodes []K, loKey, hiKey K) int {
	lo := wordOf(&t.codec, loKey)
	hi := lo
	if q == countRange {
		hi = wordOf(&t.codec, hiKey)
	}
	switch mem.SizeOf[K]() {
	case 1:
		return indexOf[uint8](t, nodes).answer(q, uint8(lo), uint8(hi))
	case 2:
		return indexOf[uint16](t, nodes).answer(q, uint16(lo), uint16(hi))
	case 4:
		return indexOf[uint32](t, nodes).answer(q, uint32(lo), uint32(hi))
	default:
		return indexOf[uint64](t, nodes).answer(q, lo, hi)
	}
}

// greatest returns the greatest word. The tree compares words as signed integers.
func greatest[W kernel.Word]() W { return ^W(0) >> 1 }

func build[W kernel.Word, K Key](cpu dev.CPU, x index[W], keys []K) {
	for layer := range x.shape.layers {
		workers := workersFor(cpu.Workers, len(x.layer(layer)))
		parallel.For(workers, workers, buildJob[W]{x, mem.Cast[W](keys), layer, workers})
	}
}

type buildJob[W kernel.Word] struct {
	index   index[W]
	keys    []W
	layer   int
	stripes int
}

func (j buildJob[W]) Run(_, stripe int) {
	words := j.index.layer(j.layer)
	perNode, skip, stride := j.index.shape.sources(j.layer)
	sources := mem.CeilDiv(len(j.keys), stride)
	first, end := parallel.Split(len(words)/kernel.NodeKeys, j.stripes, stripe, 1)
	for node := first; node < end; node++ {
		for rank := range kernel.NodeKeys {
			word := greatest[W]()
			if source := node*perNode + skip + rank; source < sources {
				word = kernel.WordOf(j.index.codec, j.keys[source*stride])
			}
			words[node*kernel.NodeKeys+kernel.Slot(rank)] = word
		}
	}
}

func (x index[W]) layer(i int) []W { return x.nodes[x.shape.offset(i):x.shape.offset(i+1)] }

// holds reports whether the key at a position has the given word.
func (x index[W]) holds(position int, word W) bool {
	slot := position&^(kernel.NodeKeys-1) + kernel.Slot(position)
	return position < x.shape.keys && x.nodes[x.shape.offset(x.shape.layers-1)+slot] == word
}

func (x index[W]) answer(q queryKind, lo, hi W) int {
	starts := x.shape.starts[:x.shape.layers]
	below, upTo := 0, x.shape.keys
	if q != upperBound {
		below = kernel.LocateAny(x.isa, x.nodes, starts, lo)
	}
	switch {
	case q == find && !x.holds(below, lo):
		return -1
	case q == find || q == lowerBound:
		return below
	case hi != greatest[W]():
		upTo = kernel.LocateAny(x.isa, x.nodes, starts, hi+1)
	}
	return max(upTo-below, 0)
}

func search[W kernel.Word, K Key](cpu dev.CPU, x index[W], q queryKind, dst []int32, lo, hi []K) {
	workers := parallel.Workers(cpu.Workers, int64(len(dst)), taskLen)
	parallel.For(workers, mem.CeilDiv(len(dst), taskLen), searchJob[W]{x, q, dst, mem.Cast[W](lo), mem.Cast[W](hi)})
}

type searchJob[W kernel.Word] struct {
	index[W]
	kind   queryKind
	dst    []int32
	lo, hi []W
}

func (j searchJob[W]) Run(_, task int) {
	var (
		wordBuf  [groupLen]W
		belowBuf [groupLen]int32
	)
	at := task * taskLen
	for end := at + min(taskLen, len(j.dst)-at); at < end; {
		n := min(groupLen, end-at)
		dst, lo, hi, words := j.dst[at:at+n], j.lo[at:at+n], j.hi[at:at+n], wordBuf[:n]
		switch j.kind {
		case lowerBound:
			j.lowerBounds(dst, lo, words)
		case upperBound:
			j.upperBounds(dst, hi, words)
		case find:
			j.lowerBounds(dst, lo, words)
			j.markAbsent(dst, words)
		case countRange:
			j.lowerBounds(belowBuf[:n], lo, words)
			j.upperBounds(dst, hi, words)
			for i, below := range belowBuf[:n] {
				dst[i] = max(dst[i]-below, 0)
			}
		}
		at += n
	}
}

// lowerBounds answers a group of queries, and leaves their words in words.
func (x index[W]) lowerBounds(dst []int32, queries, words []W) {
	kernel.EncodeAny(x.isa, words, queries, x.codec)
	x.descend(dst, words)
}

// upperBounds finds the lower bound of the next word after each query's, where there is one.
func (x index[W]) upperBounds(dst []int32, queries, words []W) {
	kernel.EncodeAny(x.isa, words, queries, x.codec)
	for i := range words {
		words[i]++
	}
	x.descend(dst, words)
	for i, word := range words {
		if word-1 == greatest[W]() {
			dst[i] = int32(x.shape.keys)
		}
	}
}

// markAbsent replaces with -1 each lower bound whose key is not the query. The outcome is unpredictable, so the loop
// is written to compile without a branch.
func (x index[W]) markAbsent(positions []int32, words []W) {
	leaves, last := x.layer(x.shape.layers-1), int32(x.shape.keys-1)
	for i, position := range positions {
		at := int(min(position, last)) // beyond the last key, that key is below the query
		if leaves[at&^(kernel.NodeKeys-1)+kernel.Slot(at)] != words[i] {
			position = -1
		}
		positions[i] = position
	}
}

// descend sets dst to the number of keys below each word.
func (x index[W]) descend(dst []int32, words []W) {
	cached := x.shape.layers
	for len(x.layer(cached-1)) > machine.Caches().L1/mem.SizeOf[W]() {
		cached--
	}
	kernel.LocateAllAny(x.isa, dst, words, x.nodes, x.shape.starts[:x.shape.layers], cached)
}
