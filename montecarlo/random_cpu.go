package montecarlo

import (
	"github.com/throughput/throughput/internal/dev"
	kernel "github.com/throughput/throughput/internal/kernel/montecarlo"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/parallel"
	"github.com/throughput/throughput/internal/scratch"
)

// The kernels encrypt a group of 64 counters at a time. For paths those are 64 streams; to fill a slice they
// are 64 blocks of one stream, whose results are then put in order.

const (
	width      = kernel.Width
	groupWords = 4 * width
	runGroups  = 8  // generated at a time: their words and numbers fit the L1 cache
	fillGroups = 64 // in a task: 15 µs or more
)

// counters holds four rows of words.
type counters [groupWords]uint32

func (c *counters) set(column int, block, index uint64) {
	c[column], c[width+column] = uint32(block), uint32(block>>32)
	c[2*width+column], c[3*width+column] = uint32(index), uint32(index>>32)
}

func fillCPU[T random](cpu dev.CPU, dst []T, from source) {
	tasks := mem.CeilDiv(from.skip+len(dst), fillGroups*width*perBlock[T]())
	parallel.For(min(cpu.Workers, tasks/2), tasks, fillJob[T]{cpu.ISA, dst, from})
}

type fillJob[T random] struct {
	isa machine.ISA
	dst []T
	source
}

func (j fillJob[T]) Run(_, task int) {
	workspace := scratch.Get[uint32](2 * runGroups * groupWords)
	defer workspace.Put()
	words, numbers := workspace.S[:runGroups*groupWords], workspace.S[runGroups*groupWords:]
	keys, groupLen := kernel.NewKeys(j.Seed), width*perBlock[T]()

	var c counters
	for group := task * fillGroups; group < (task+1)*fillGroups; {
		start := group*groupLen - j.skip // in dst; negative at first, if values are passed over
		if start >= len(j.dst) {
			break
		}
		block := j.block + uint64(group)*width
		groups := min(runGroups, (task+1)*fillGroups-group, mem.CeilDiv(len(j.dst)-start, groupLen))
		if uint32(block) > 1<<32-1-runGroups*width {
			groups = 1 // the kernel's additions do not carry
		}
		for column := range width {
			c.set(column, block+uint64(column), j.Index)
		}
		kernel.Philox(j.isa, groups, words, c[:], 0, width, keys[:])

		rows, temp := words, numbers
		if j.form != rawWords {
			rows, temp = numbers, words
			if perBlock[T]() == 4 {
				kernel.Convert(j.isa, 2*groups, mem.Cast[float32](rows), words, int(j.form))
			} else {
				kernel.Convert(j.isa, groups, mem.Cast[float64](rows), words, int(j.form))
			}
		}
		if end := start + groups*groupLen; start >= 0 && end <= len(j.dst) {
			kernel.Zip(j.isa, groups, j.dst[start:end], mem.Cast[T](rows))
		} else {
			kernel.Zip(j.isa, groups, mem.Cast[T](temp), mem.Cast[T](rows))
			copy(j.dst[max(start, 0):], mem.Cast[T](temp)[max(-start, 0):groups*groupLen])
		}
		group += groups
	}
}

// normalsCPU fills dst with a row for each step of the 64 paths from first on, in whole blocks from the given one on.
func normalsCPU[T Float](isa machine.ISA, dst []T, words []uint32, seed, first uint64, firstBlock int) {
	var c counters
	for column := range width {
		c.set(column, 0, first+uint64(column))
	}
	keys, groupLen := kernel.NewKeys(seed), width*perBlock[T]()
	for block := 0; block*groupLen < len(dst); block += runGroups {
		groups := min(runGroups, len(dst)/groupLen-block)
		kernel.Philox(isa, groups, words, c[:], uint32(firstBlock+block), 1, keys[:])
		kernel.Convert(isa, groups*perBlock[T]()/2, dst[block*groupLen:], words, int(normalNumbers))
	}
}
