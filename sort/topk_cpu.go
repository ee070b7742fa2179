package sort

import (
	"math/bits"
	"slices"

	"github.com/throughput/throughput/internal/dev"
	kernel "github.com/throughput/throughput/internal/kernel/sort"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/parallel"
	"github.com/throughput/throughput/internal/scratch"
)

// The first k keys of a row lie in the k blocks whose own first keys come first. So one pass finds the first key of
// each block, the same method chooses among those, and only k blocks are read again. Unlike a heap's, its cost hardly
// depends on the order of the keys.

const (
	// scanGrain is the number of keys that justifies one more worker in a pass that only reads them.
	scanGrain = 64 << 10

	// scanLen is the most keys in one assembly call of such a pass.
	scanLen = 8 << 10

	// maxInsertedK is the greatest k for which the best keys so far are kept in order, by insertion.
	maxInsertedK = 16

	// maxShortRow is the longest row for which k scans beat insertion at every k up to maxInsertedK.
	maxShortRow = 128
)

func topKCPU[K Key](cpu dev.CPU, index []int32, keys []K, cols, k int, o Order) {
	rows := len(index) / k
	job := topKJob[K]{cpu: cpu, index: index, keys: keys, cols: cols, k: k, order: o, tasks: 1}
	const resultCost = 256 // in keys that are only read
	workers := parallel.Workers(min(cpu.Workers, rows), int64(len(keys))+resultCost*int64(len(index)), scanGrain)
	if sharing := parallel.Workers(cpu.Workers, int64(cols), scanGrain); sharing*mem.CeilDiv(rows, workers) > rows {
		workers = 1
	} else {
		job.cpu.Workers, job.tasks = 1, min(rows, 4*workers)
	}
	parallel.For(workers, job.tasks, job)
}

type topKJob[K Key] struct {
	cpu            dev.CPU // for each row
	index          []int32
	keys           []K
	cols, k, tasks int
	order          Order
}

func (j topKJob[K]) Run(_, task int) {
	row, end := parallel.Split(len(j.index)/j.k, j.tasks, task, 1)
	if j.cols <= maxShortRow && j.k <= maxInsertedK {
		firstOfShortRows(j.cpu.ISA, j.index[row*j.k:], j.keys[row*j.cols:end*j.cols], j.cols, j.k, j.order)
		return
	}
	for ; row < end; row++ {
		firstKeys(j.cpu, j.index[row*j.k:][:j.k], j.keys[row*j.cols:][:j.cols], j.order)
	}
}

// firstKeys sets index to the positions of the first keys, in their order.
func firstKeys[K Key](cpu dev.CPU, index []int32, keys []K, o Order) {
	const minBlocks = 4 // for each result
	if perResult := len(keys) / len(index); perResult >= minBlocks*kernel.MinVector {
		// Choosing among the blocks is cheaper for each than reading one again is for each of its keys.
		block := 1 << ((bits.Len(uint(perResult)) - 2) / 2)
		firstByBlocks(cpu, index, keys, min(max(block, kernel.MinVector), 256), o)
	} else {
		firstOfFew(cpu, index, keys, o)
	}
}

func firstByBlocks[K Key](cpu dev.CPU, index []int32, keys []K, block int, o Order) {
	k, blocks := len(index), mem.CeilDiv(len(keys), block)
	memory, positions := scratch.Get[K](max(blocks, k*block)), scratch.Get[int32](k*block)
	defer memory.Put()
	defer positions.Put()

	minima := memory.S[:blocks]
	workers := parallel.Workers(cpu.Workers, int64(len(keys)), scanGrain)
	parallel.For(workers, mem.CeilDiv(len(keys), scanLen), minimaJob[K]{cpu, minima, keys, block, o})
	firstKeys(cpu, index, minima, o)

	// No key that comes after the last of those minima can be among the first.
	last, candidates := minima[index[k-1]], memory.S[:0]
	keysCPU(cpu, index, Ascending)
	for _, b := range index {
		first := int(b) * block
		for i, key := range keys[first:][:min(block, len(keys)-first)] {
			if !comesAfter(key, last, o) {
				positions.S[len(candidates)] = int32(first + i)
				candidates = append(candidates, key)
			}
		}
	}
	firstOfFew(cpu, index, candidates, o)
	for i, at := range index {
		index[i] = positions.S[at]
	}
}

// comesAfter is precedes(b, a, o), in one comparison where that holds between two numbers.
func comesAfter[K Key](a, b K, o Order) bool {
	if o == Descending {
		a, b = b, a
	}
	return a > b || b != b && a == a
}

type minimaJob[K Key] struct {
	cpu          dev.CPU
	minima, keys []K
	block        int
	order        Order
}

func (j minimaJob[K]) Run(_, task int) {
	codec, keys, minima := losslessCodec[K](j.order), j.keys[task*scanLen:], j.minima[task*scanLen/j.block:]
	keys = keys[:min(len(keys), scanLen)]
	whole := len(keys) / j.block
	kernel.MinimaAny(j.cpu.ISA, minima[:whole], keys, j.block, &codec)
	if rest := keys[whole*j.block:]; len(rest) > 0 {
		kernel.MinimaAny(j.cpu.ISA, minima[whole:], rest, len(rest), &codec)
	}
}

// firstOfFew is firstKeys where most blocks would hold a result.
func firstOfFew[K Key](cpu dev.CPU, index []int32, keys []K, o Order) {
	k := len(index)
	switch {
	case k <= maxInsertedK:
		firstByInsertion(index, keys, o)
	case k > len(keys)/2:
		perm := scratch.Get[int32](len(keys))
		defer perm.Put()
		argsortCPU(cpu, perm.S, keys, o)
		mem.Copy(index, perm.S)
	default:
		firstUpTo(cpu, index, keys, kthCPU(cpu, keys, k-1, o), o)
	}
}

// firstByInsertion compares words, which takes no branch for NaNs or for the order.
func firstByInsertion[K Key](index []int32, keys []K, o Order) {
	var best [maxInsertedK]uint64
	codec, k := stableCodec[K](o), len(index)
	var last K
	for i, key := range keys {
		if i >= k && !comesAfter(last, key, o) {
			continue
		}
		at, word := min(i, k-1), wordOf(&codec, key)
		for ; at > 0 && word < best[at-1]; at-- {
			best[at], index[at] = best[at-1], index[at-1]
		}
		best[at], index[at] = word, int32(i)
		last = keys[index[min(i, k-1)]]
	}
}

// firstOfShortRows is firstKeys for many rows, by k scans of each. Unlike insertion, those mispredict few branches.
func firstOfShortRows[K Key](isa machine.ISA, index []int32, keys []K, cols, k int, o Order) {
	switch codec := stableCodec[K](o); mem.SizeOf[K]() {
	case 1:
		leastOfRows(isa, index, mem.Cast[uint8](keys), cols, k, &codec)
	case 2:
		leastOfRows(isa, index, mem.Cast[uint16](keys), cols, k, &codec)
	case 4:
		leastOfRows(isa, index, mem.Cast[uint32](keys), cols, k, &codec)
	default:
		leastOfRows(isa, index, mem.Cast[uint64](keys), cols, k, &codec)
	}
}

func leastOfRows[W kernel.Word](isa machine.ISA, index []int32, keys []W, cols, k int, codec *kernel.Codec) {
	var buffer [4 * maxShortRow]W
	for rows := range slices.Chunk(keys, len(buffer)/cols*cols) {
		words := buffer[:len(rows)]
		kernel.EncodeAny(isa, words, rows, codec)
		for ; len(words) > 0; words, index = words[cols:], index[k:] {
			// The greatest word marks a key as taken.
			for n := range k {
				at := leastWord(words[:cols])
				for words[at] == ^W(0) && slices.Contains(index[:n], int32(at)) { // every key that is left has that word
					at++
				}
				index[n], words[at] = int32(at), ^W(0)
			}
		}
	}
}

// leastWord returns the position of the first of the least words. Inlined, its result would be an address's index,
// for which the compiler uses no conditional moves.
//
//go:noinline
func leastWord[W kernel.Word](words []W) (at int) {
	least := uint64(words[0])
	for i, word := range words {
		if uint64(word) < least {
			least, at = uint64(word), i
		}
	}
	return at
}

// firstUpTo is firstKeys, given the last of them.
func firstUpTo[K Key](cpu dev.CPU, index []int32, keys []K, last K, o Order) {
	chosen := scratch.Get[K](len(index))
	defer chosen.Put()
	// Those that tie with the last fill index from its end, until the others need their places.
	before, ties := 0, len(index)
	for i, key := range keys {
		switch {
		case comesAfter(key, last, o):
		case comesAfter(last, key, o):
			chosen.S[before], index[before] = key, int32(i)
			before++
		case ties > before:
			ties--
			index[ties] = int32(i)
		}
	}
	reverse(1, index[before:])
	pairsCPU(cpu, chosen.S[:before], index[:before], o)
}
