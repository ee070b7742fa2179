package sort

import (
	"math"
	"math/bits"
	"sync/atomic"

	"github.com/throughput/throughput/internal/dev"
	kernel "github.com/throughput/throughput/internal/kernel/sort"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/parallel"
	"github.com/throughput/throughput/internal/scratch"
)

// This is the selection of Floyd and Rivest (1975). A sorted sample gives two keys that almost surely enclose the
// k-th. One pass counts the keys outside them and copies the few between, among which the search goes on.

const (
	maxSortedForKth = 1 << 10 // so few keys are simply sorted
	maxKthSample    = 32 << 10

	// kthDeviations is the distance of each bound from the k-th key's expected place in the sample, in standard
	// deviations. About one search in 15,000 then misses, and sorts a copy.
	kthDeviations = 4
)

func kthCPU[K Key](cpu dev.CPU, keys []K, k int, o Order) K {
	if len(keys) > maxSortedForKth {
		if key, found := kthBySample(cpu, keys, k, o); found {
			return key
		}
	}
	sorted := scratch.Get[K](len(keys))
	defer sorted.Put()
	mem.Copy(sorted.S, keys)
	keysCPU(cpu, sorted.S, o)
	return sorted.S[k]
}

func kthBySample[K Key](cpu dev.CPU, keys []K, k int, o Order) (key K, found bool) {
	lo, hi, expected := enclose(cpu.ISA, keys, k, o)
	workers := parallel.Workers(cpu.Workers, int64(len(keys)), scanGrain)
	kept, buffers, totals := scratch.Get[K](min(2*expected, len(keys)/4*3)), scratch.Get[K](workers*scanLen), scratch.Get[betweenTotals](1)
	defer kept.Put()
	defer buffers.Put()
	defer totals.Put()
	clear(totals.S)
	t := &totals.S[0]
	parallel.For(workers, mem.CeilDiv(len(keys), scanLen), betweenJob[K]{cpu.ISA, keys, kept.S, buffers.S, lo, hi, o, t})

	codec, upToLo, between := losslessCodec[K](o), int(t.upToLo.Load()), int(t.between.Load())
	switch {
	case k < int(t.belowLo.Load()) || k >= len(keys)-int(t.aboveHi.Load()):
		return 0, false
	case k < upToLo:
		return keyOf[K](&codec, lo), true
	case k >= upToLo+between:
		return keyOf[K](&codec, hi), true
	case between > len(kept.S):
		return 0, false
	}
	return kthCPU(cpu, kept.S[:between], k-upToLo, o), true
}

// enclose returns two words that are likely to enclose the k-th key's, and about how many lie between them.
func enclose[K Key](isa machine.ISA, keys []K, k int, o Order) (lo, hi uint64, expected int) {
	root := math.Cbrt(float64(len(keys)))
	size := min(int(root*root), maxKthSample)
	sample := scratch.Get[K](size)
	defer sample.Put()
	for i := range sample.S {
		const golden = 0x9e3779b97f4a7c15 // its multiples fall evenly, and in step with no period of the keys
		at, _ := bits.Mul64(uint64(i)*golden, uint64(len(keys)))
		sample.S[i] = keys[at]
	}
	keysCPU(dev.CPU{Workers: 1, ISA: isa}, sample.S, o)

	share := float64(k) / float64(len(keys))
	place, margin := int(share*float64(size)), int(kthDeviations*math.Sqrt(float64(size)*share*(1-share)))+2*kthDeviations
	codec := losslessCodec[K](o)
	lo, hi = 0, 2*signBit[K]()-1
	if place >= margin {
		lo = wordOf(&codec, sample.S[place-margin])
	}
	if place+margin < size {
		hi = wordOf(&codec, sample.S[place+margin])
	}
	return lo, hi, 2 * margin * (len(keys) / size)
}

// keyOf undoes wordOf, for a lossless codec.
func keyOf[K Key](c *kernel.Codec, word uint64) K {
	key := []K{0}
	switch mem.SizeOf[K]() {
	case 1:
		mem.Cast[uint8](key)[0] = kernel.KeyOf(c, uint8(word))
	case 2:
		mem.Cast[uint16](key)[0] = kernel.KeyOf(c, uint16(word))
	case 4:
		mem.Cast[uint32](key)[0] = kernel.KeyOf(c, uint32(word))
	default:
		mem.Cast[uint64](key)[0] = kernel.KeyOf(c, word)
	}
	return key[0]
}

type betweenTotals struct{ belowLo, upToLo, aboveHi, between atomic.Uintptr }

// A betweenJob copies the keys between two words to kept, in no order, as far as they fit.
type betweenJob[K Key] struct {
	isa                 machine.ISA
	keys, kept, buffers []K
	lo, hi              uint64
	order               Order
	totals              *betweenTotals
}

func (j betweenJob[K]) Run(worker, task int) {
	codec, keys, buffer := losslessCodec[K](j.order), j.keys[task*scanLen:], j.buffers[worker*scanLen:]
	var counts [3]int64
	n := kernel.BetweenAny(j.isa, buffer, keys[:min(len(keys), scanLen)], &codec, j.lo, j.hi, &counts)
	j.totals.belowLo.Add(uintptr(counts[0]))
	j.totals.upToLo.Add(uintptr(counts[1]))
	j.totals.aboveHi.Add(uintptr(counts[2]))
	if end := int(j.totals.between.Add(uintptr(n))); end <= len(j.kept) {
		copy(j.kept[end-n:end], buffer)
	}
}
