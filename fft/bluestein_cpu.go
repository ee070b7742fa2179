package fft

import (
	kernel "github.com/throughput/throughput/internal/kernel/fft"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/parallel"
	"github.com/throughput/throughput/internal/scratch"
)

// bluestein transforms lines of any length as a convolution with a chirp, padded to a fast length.
type bluestein[T Float] struct {
	isa           machine.ISA
	chirp, filter []T // the filter is transformed, and divided by its length
	padded        method[T]
}

func newBluestein[T Float](isa machine.ISA, n int) *bluestein[T] {
	m := paddedLength(n)
	b := &bluestein[T]{isa: isa, padded: planLines[T](isa, m)}
	if bytesOf[T](1) == 4 {
		w := chirp[complex64](n)
		b.chirp, b.filter = mem.Cast[T](w), mem.Cast[T](chirpFilter(w, m))
	} else {
		w := chirp[complex128](n)
		b.chirp, b.filter = mem.Cast[T](w), mem.Cast[T](chirpFilter(w, m))
	}
	b.padded.transform(1, b.filter, b.filter, scalingOf[T](direction{1, 1 / float64(m)}))
	return b
}

func (b *bluestein[T]) transform(workers int, dst, src []T, g scaling[T]) {
	line := len(b.chirp)
	buf := scratch.Get[T](len(b.filter))
	padded, plain := buf.S, scaling[T]{1, 1, 1}
	for i := 0; i < len(src); i += line {
		b.multiply(workers, padded, src[i:], b.chirp, scaling[T]{g.sign, 1, 1})
		b.padded.transform(workers, padded, padded, plain)
		b.multiply(workers, padded, padded, b.filter, plain)
		b.padded.transform(workers, padded, padded, scaling[T]{-1, 1, -1})
		b.multiply(workers, dst[i:i+line], padded, b.chirp, scaling[T]{1, g.re, g.im})
	}
	buf.Put()
}

// multiply sets dst to x·y, and to zero beyond the end of y. If workers share the transforms they share this too,
// however short it is, since one alone would first have to fetch everything from their caches.
func (b *bluestein[T]) multiply(workers int, dst, x, y []T, g scaling[T]) {
	if _, shared := b.padded.(*fourStep[T]); !shared {
		workers = 1
	}
	parallel.For(workers, mem.CeilDiv(len(dst), chirpTask), chirpJob[T]{b.isa, dst, x, y, g})
}

// chirpTask is the number of elements of T in a task of a chirpJob.
const chirpTask = 1 << 13

type chirpJob[T Float] multiplyJob[T]

func (j chirpJob[T]) Run(_, task int) {
	at := task * chirpTask
	dst := j.dst[at:][:min(chirpTask, len(j.dst)-at)]
	if n := min(len(dst), len(j.y)-at); n > 0 {
		kernel.Multiply(j.isa, dst[:n], j.x[at:], j.y[at:], j.sign, j.re, j.im)
		dst = dst[n:]
	}
	clear(dst)
}
