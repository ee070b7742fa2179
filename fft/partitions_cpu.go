package fft

import (
	kernel "github.com/throughput/throughput/internal/kernel/fft"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/scratch"
)

// A level is a uniformly partitioned convolution. Output block j is the inverse transform of the sum, over the
// partitions p, of p's spectrum times that of the input blocks j-p-1 and j-p. So all but partition 0 can be applied
// as soon as the block begins.
type level[F Float] struct {
	isa          machine.ISA
	block, parts int
	pitch        int // between spectra, which are padded to whole vectors with zeros
	lines        *evenLines[F]
	filter       []F // the partitions' spectra

	inputs []F   // the frequency-domain delay line: a ring buffer of the input's spectra
	next   int64 // the block after its latest

	sum, output []F
	tail        int64 // the start of the block whose partitions from 1 on are in output, or -1
}

func newLevel[F Float](isa machine.ISA, taps []F, block int) level[F] {
	l := level[F]{isa: isa, block: block, parts: (len(taps) + block - 1) / block, pitch: 2 * (block + kernel.MaxLanes), tail: -1}
	l.lines = newEvenLines[F](isa, 2*block)
	l.filter, l.inputs = scratch.Make[F](l.parts*l.pitch), scratch.Make[F](l.parts*l.pitch)
	l.sum, l.output = scratch.Make[F](l.pitch), scratch.Make[F](2*block)
	for p := range l.parts {
		clear(l.output[copy(l.output[:block], taps[p*block:]):])
		l.lines.forwardOne(l.filter[p*l.pitch:][:2*block+2], l.output, 1/F(2*block))
	}
	return l
}

func (l *level[F]) reset() {
	scratch.Clear(l.inputs)
	l.next, l.tail = 0, -1
}

// convolve returns the output of the block that starts at a position, from the partitions from first on.
func (l *level[F]) convolve(past *history[F], start int64, first int) []F {
	n, j, parts := 2*l.block, start/int64(l.block), int64(l.parts)
	for l.next = max(l.next, j-parts+1); l.next <= j-int64(first); l.next++ {
		l.lines.forwardOne(l.inputs[int(l.next%parts)*l.pitch:][:n+2], past.from((l.next - 1) * int64(l.block))[:n], 1)
	}
	var starts [2 * levelRatio]int64
	for p, slot := 0, j%parts; p < l.parts; p, slot = p+1, slot-1 {
		if slot < 0 {
			slot += parts
		}
		starts[p] = slot * int64(l.pitch)
	}
	const piece = pointwiseTask / 4 // keeps an assembly call short
	for lo := 0; lo < l.pitch; lo += piece {
		kernel.SumProducts(l.isa, l.sum[lo:min(lo+piece, l.pitch)], l.inputs[lo:], starts[first:l.parts], l.filter[first*l.pitch+lo:], l.pitch)
	}
	l.lines.start(1, l.sum[:n], l.sum[:n+2], 1)
	l.lines.transformOne(l.output, l.sum[:n], scaling[F]{-1, 1, -1})
	l.tail = -1
	return l.output[l.block:]
}

// tailAt returns what the partitions from 1 on add to the output, from a position to the end of its block.
func (l *level[F]) tailAt(past *history[F], position int64) []F {
	within := position & int64(l.block-1)
	if start := position - within; l.tail != start {
		l.convolve(past, start, 1)
		l.tail = start
	}
	return l.output[l.block+int(within):]
}
