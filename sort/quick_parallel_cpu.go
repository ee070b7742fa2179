package sort

import (
	kernel "github.com/throughput/throughput/internal/kernel/sort"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/parallel"
	"github.com/throughput/throughput/internal/scratch"
)

// rangesPerWorker is more than one so that work stealing can balance ranges of unequal length.
const rangesPerWorker = 4

// A subrange is a range of words that one worker partitions or sorts.
type subrange[W wideWord] struct {
	start, end int
	info       rangeInfo[W]
}

// parallelQuicksort sorts keys in place. It partitions them in rounds, each of which doubles the number of ranges,
// until there are several for each worker. The workers then sort the ranges independently.
func parallelQuicksort[W wideWord](isa machine.ISA, workers int, keys []W, codec *kernel.Codec) {
	if workers == 1 {
		quicksort(isa, keys, codec)
		return
	}
	parallel.For(workers, workers, encodeJob[W]{isa, *codec, keys, workers})
	block := scratch.Get[subrange[W]](2 * rangesPerWorker * workers)
	defer block.Put()
	job := rangesJob[W]{isa: isa, codec: *codec, words: keys, ranges: block.S[:2]}
	job.ranges[0] = subrange[W]{0, len(keys), unknownRange[W](len(keys))}
	parallel.Between(workers, func() { job.Run(0, 0) })
	for n := 2; n < rangesPerWorker*workers; n *= 2 {
		job.ranges = block.S[:2*n]
		parallel.For(workers, n, job)
	}
	job.finish = true
	parallel.For(workers, len(job.ranges), job)
}

// A rangesJob is one round of parallelQuicksort. Task i partitions range i, and stores the upper part in the second
// half of ranges. In the last round, where finish is set, it sorts range i instead.
type rangesJob[W wideWord] struct {
	isa    machine.ISA
	codec  kernel.Codec
	words  []W
	ranges []subrange[W]
	finish bool
}

func (j rangesJob[W]) Run(_, i int) {
	p := j.ranges[i]
	words := j.words[p.start:p.end]
	var q quicksorter[W]
	q.prepare(j.isa, len(words), &j.codec)
	defer q.block.Put()
	switch upper := i + len(j.ranges)/2; {
	case j.finish:
		q.sort(words, p.info)
	case len(words)*mem.SizeOf[W]() <= l1Bytes || p.info.lo == p.info.hi:
		j.ranges[upper] = subrange[W]{}
	default:
		k, below, above := q.partitionInPlace(words, p.info)
		j.ranges[i], j.ranges[upper] = subrange[W]{p.start, p.start + k, below}, subrange[W]{p.start + k, p.end, above}
	}
}

type encodeJob[W wideWord] struct {
	isa     machine.ISA
	codec   kernel.Codec
	keys    []W
	stripes int
}

func (j encodeJob[W]) Run(_, stripe int) {
	lo, hi := parallel.Split(len(j.keys), j.stripes, stripe, kernel.MinVector)
	encode(j.isa, j.keys[lo:hi], &j.codec)
}
