package sort

import (
	kernel "github.com/throughput/throughput/internal/kernel/sort"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/parallel"
	"github.com/throughput/throughput/internal/scratch"
)

// piecesPerWorker lets workers that fall behind be helped.
const piecesPerWorker = 4

// A piece is a range of words that one worker splits or sorts.
type piece[W fullWord] struct {
	start, end int
	extent     extent[W]
}

// quicksortTogether splits the keys in rounds, each with twice the pieces, until all workers have some to sort.
func quicksortTogether[W fullWord](isa machine.ISA, workers int, keys []W, codec *kernel.Codec) {
	if workers == 1 {
		quicksort(isa, keys, codec)
		return
	}
	parallel.For(workers, workers, encodeJob[W]{isa, *codec, keys, workers})
	room := scratch.Get[piece[W]](2 * piecesPerWorker * workers)
	defer room.Put()
	job := piecesJob[W]{isa: isa, codec: *codec, words: keys, pieces: room.S[:1]}
	job.pieces[0] = piece[W]{0, len(keys), anyExtent[W](len(keys))}
	for n := 1; n < piecesPerWorker*workers; n *= 2 {
		job.pieces = room.S[:2*n]
		parallel.For(workers, n, job)
	}
	job.finish = true
	parallel.For(workers, len(job.pieces), job)
}

// A piecesJob splits the first half of its pieces, which fills the second half, or finishes them all.
type piecesJob[W fullWord] struct {
	isa    machine.ISA
	codec  kernel.Codec
	words  []W
	pieces []piece[W]
	finish bool
}

func (j piecesJob[W]) Run(_, i int) {
	p := j.pieces[i]
	words := j.words[p.start:p.end]
	var q quicksorter[W]
	q.prepare(j.isa, len(words), &j.codec)
	defer q.room.Put()
	switch twin := i + len(j.pieces)/2; {
	case j.finish:
		q.sort(words, p.extent)
	case len(words)*mem.SizeOf[W]() <= nearBytes || p.extent.lo == p.extent.hi:
		j.pieces[twin] = piece[W]{}
	default:
		k, below, above := q.split(words, p.extent)
		j.pieces[i], j.pieces[twin] = piece[W]{p.start, p.start + k, below}, piece[W]{p.start + k, p.end, above}
	}
}

type encodeJob[W fullWord] struct {
	isa     machine.ISA
	codec   kernel.Codec
	keys    []W
	stripes int
}

func (j encodeJob[W]) Run(_, stripe int) {
	lo, hi := parallel.Split(len(j.keys), j.stripes, stripe, kernel.MinVector)
	encode(j.isa, j.keys[lo:hi], &j.codec)
}
