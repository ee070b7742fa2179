package fft

import (
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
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
		multiplyCPU(b.isa, workers, padded[:line], src[i:], b.chirp, scaling[T]{g.sign, 1, 1})
		scratch.Clear(padded[line:])
		b.padded.transform(workers, padded, padded, plain)
		multiplyCPU(b.isa, workers, padded, padded, b.filter, plain)
		b.padded.transform(workers, padded, padded, scaling[T]{-1, 1, -1})
		multiplyCPU(b.isa, workers, dst[i:i+line], padded, b.chirp, scaling[T]{1, g.re, g.im})
	}
	buf.Put()
}
