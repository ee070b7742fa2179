package fft

import (
	kernel "github.com/throughput/throughput/internal/kernel/fft"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/parallel"
	"github.com/throughput/throughput/internal/scratch"
)

// oddLines is the four-step method for real lines of odd length. Its first step takes two real
// columns as one complex one, and its last needs only half of the columns, so each does half the work.
type oddLines[T Float] struct {
	*columns[T]
	layout  stripLayout
	twiddle twiddleTranspose[T] // for the even and then the odd columns of each block
	second  *columnAxis[T]
}

func newOddLines[T Float](isa machine.ISA, rows, cols int) *oddLines[T] {
	first, half := newColumns[T](isa, rows, false), rows/2+1
	firstColumn := func(i int) int { return min(i/2*first.block, cols-first.block) + i%2 }
	return &oddLines[T]{
		columns: first,
		layout:  first.chooseStrips(cols),
		twiddle: newTwiddleTranspose(first, rows*cols, half, 2*mem.CeilDiv(cols, first.block), 2, firstColumn),
		second:  newColumnAxis[T](isa, axis{cols, half}),
	}
}

// workspaceLen returns the elements that a worker needs: a strip, and the two spectra of one of its columns.
func (l *oddLines[T]) workspaceLen() int { return l.workLen(l.layout.widest()) + (l.n+1)*l.block }

func (l *oddLines[T]) forward(workers int, spectra, signals []T, scale T) {
	rows, cols, firstWorkers := l.n, l.layout.width, min(workers, l.layout.strips)
	middle, work := scratch.Get[T]((rows+1)*cols), scratch.Get[T](firstWorkers*l.workspaceLen())
	for ; len(signals) > 0; spectra, signals = spectra[rows*cols+1:], signals[rows*cols:] {
		parallel.For(firstWorkers, l.layout.strips, unpairJob[T]{l, middle.S, signals, work.S})
		l.second.transform(workers, middle.S, middle.S, scaling[T]{1, scale / 2, scale / 2})

		// Row k of middle holds the first half of a run of bins, and the conjugates of its mirror row are the second
		// half.
		for k := range cols/2 + 1 {
			bins, mirror := spectra[2*k*rows:], middle.S[(cols-1-k)*(rows+1):][:rows+1]
			copy(bins, middle.S[k*(rows+1):][:rows+1])
			for i := 2; i < len(mirror) && k < cols/2; i += 2 {
				*(*[2]T)(bins[2*rows-i:]) = [2]T{mirror[i], -mirror[i+1]}
			}
		}
		spectra[1] = 0
	}
	middle.Put()
	work.Put()
}

type unpairJob[T Float] struct {
	*oddLines[T]
	dst, src, work []T
}

func (j unpairJob[T]) Run(worker, strip int) {
	lo, hi := j.layout.strip(strip)
	row, work := j.n+1, j.work[worker*j.workspaceLen():]
	even := work[j.workLen(j.layout.widest()):]
	odd := even[row/2*j.block:]
	j.load(work, j.src[lo:], j.layout.width, hi-lo, 1)
	for at := lo; at < hi; at += j.block {
		dst := j.dst[min(at, hi-j.block)*row:]
		kernel.Unpair(j.isa, even, odd, work[(at-lo)*j.n:], j.n)
		j.twiddle.apply(dst, 2*row, even, at/j.block*2)
		j.twiddle.apply(dst[row:], 2*row, odd, at/j.block*2+1)
	}
}

// inverse goes by way of the Hartley transform, which is real and its own inverse.
func (l *oddLines[T]) inverse(workers int, signals, spectra []T, scale T) {
	n := l.n * l.layout.width
	bins := scratch.Get[T](n + 1)
	for ; len(signals) > 0; spectra, signals = spectra[n+1:], signals[n:] {
		hartley(signals[:n], spectra)
		l.forward(workers, bins.S, signals[:n], scale)
		hartley(signals[:n], bins.S)
	}
	bins.Put()
}

// hartley turns the spectrum of an odd line into its Hartley transform.
func hartley[T Float](dst, bins []T) {
	dst[0] = bins[0]
	for k, image := 1, len(dst)-1; k < image; k, image = k+1, image-1 {
		z := [2]T(bins[2*k:])
		dst[k], dst[image] = z[0]-z[1], z[0]+z[1]
	}
}
