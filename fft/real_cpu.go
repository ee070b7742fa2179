package fft

import (
	kernel "github.com/throughput/throughput/internal/kernel/fft"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/parallel"
	"github.com/throughput/throughput/internal/scratch"
)

// A realMethod transforms the halved axis of any number of whole blocks, never in place.
type realMethod[T Float] interface {
	forward(workers int, spectra, signals []T, scale T)
	inverse(workers int, signals, spectra []T, scale T)
}

type cpuRealPlan[T Float] struct {
	halved           realMethod[T]
	signal, spectrum int // the elements in a block of the halved axis
	others           cpuPlan[T]
}

func newCPURealPlan[T Float](isa machine.ISA, halved axis, others []axis) *cpuRealPlan[T] {
	p := &cpuRealPlan[T]{
		halved: planRealLines[T](isa, halved.n),
		signal: halved.block(), spectrum: 2 * halved.bins() * halved.inner,
		others: newCPUPlan[T](isa, others),
	}
	if halved.inner > 1 {
		p.halved = &gatheredReal[T]{isa, halved, p.halved}
	}
	return p
}

func planRealLines[T Float](isa machine.ISA, n int) realMethod[T] {
	if n%2 == 0 {
		return newEvenLines[T](isa, n)
	}
	if isSmooth(n) {
		for _, isa := range isasToTry(isa) {
			if rows := bestRows(isa, n, 2*kernel.Lanes[T](isa)); rows > 0 {
				return newOddLines[T](isa, rows, n/rows)
			}
		}
	}
	return &widenedLines[T]{n, planLines[T](isa, n)}
}

func (p *cpuRealPlan[T]) forward(workers int, spectra, signals []T, d direction) {
	realJob[T]{plan: p, signals: signals, spectra: spectra, direction: d}.run(workers)
	if len(p.others.steps) > 0 {
		p.others.transform(workers, spectra, spectra, scalingOf[T](d.unscaled()))
	}
}

func (p *cpuRealPlan[T]) inverse(workers int, signals, spectra []T, d direction) {
	if len(p.others.steps) > 0 {
		buf := scratch.Get[T](len(spectra))
		defer buf.Put()
		p.others.transform(workers, buf.S, spectra, scalingOf[T](d.unscaled()))
		spectra = buf.S
	}
	realJob[T]{plan: p, signals: signals, spectra: spectra, direction: d}.run(workers)
}

// A realJob runs the halved axis in either direction.
type realJob[T Float] struct {
	plan             *cpuRealPlan[T]
	signals, spectra []T
	direction
	batch batch
}

func (j realJob[T]) run(workers int) {
	blocks := len(j.signals) / j.plan.signal
	if b, ok := newBatch[T](workers, blocks, j.plan.signal); ok && blocks > 1 {
		j.batch = b
		parallel.For(b.workers, b.tasks, j)
	} else {
		j.blocks(parallel.Workers(workers, int64(j.plan.signal), grain), 0, blocks)
	}
}

func (j realJob[T]) Run(_, task int) {
	lo, hi := j.batch.blocksOf(task)
	j.blocks(1, lo, hi)
}

func (j realJob[T]) blocks(workers, lo, hi int) {
	p := j.plan
	signals, spectra := j.signals[lo*p.signal:hi*p.signal], j.spectra[lo*p.spectrum:hi*p.spectrum]
	if j.sign > 0 {
		p.halved.forward(workers, spectra, signals, T(j.scale))
	} else {
		p.halved.inverse(workers, signals, spectra, T(j.scale))
	}
}

// evenLines treats each pair of samples as one complex number, and transforms those. It then untangles the result:
// it separates the spectra of the even and the odd samples, and combines them in one radix-2 pass.
type evenLines[T Float] struct {
	isa      machine.ISA
	n        int
	pairs    method[T]
	twiddles []T // from bin 1 on

	small *smallReal[T] // if set, it does a whole forward transform
	dense *denseLine[T] // if set, it stands in for pairs in a single line
}

func newEvenLines[T Float](isa machine.ISA, n int) *evenLines[T] {
	l := &evenLines[T]{isa: isa, n: n, pairs: planLines[T](isa, n/2)}
	if small, ok := l.pairs.(*smallLines[T]); ok {
		l.small = newSmallReal(small)
	}
	l.dense = newDenseLine[T](isa, n/2, axis{n / 2, 1})
	if n/2 < 2*kernel.Lanes[T](isa) { // the untangling would not fill a block
		l.isa = kernel.Narrow(isa)
	}
	if bytesOf[T](1) == 4 {
		l.twiddles = mem.Cast[T](untangleTwiddles[complex64](n)[1:])
	} else {
		l.twiddles = mem.Cast[T](untangleTwiddles[complex128](n)[1:])
	}
	return l
}

func (l *evenLines[T]) forward(workers int, spectra, signals []T, scale T) {
	n := l.n
	if l.small != nil {
		for i := range len(signals) / n {
			l.small.forward(spectra[i*(n+2):][:n+2], signals[i*n:][:n], scale)
		}
		return
	}
	if _, batched := l.pairs.(*shortLines[T]); !batched {
		for i := range len(signals) / n {
			bins := spectra[i*(n+2):][:n+2]
			l.pairs.transform(workers, bins[:n], signals[i*n:][:n], scaling[T]{1, 1, 1})
			l.finish(workers, bins, scale)
		}
		return
	}
	// The lines are transformed as one contiguous batch. Each is then moved to its place, starting with the last.
	l.pairs.transform(workers, spectra[:len(signals)], signals, scaling[T]{1, 1, 1})
	for i := len(signals)/n - 1; i >= 0; i-- {
		bins := spectra[i*(n+2):][:n+2]
		if i > 0 {
			copy(bins, spectra[i*n:][:n])
		}
		l.finish(workers, bins, scale)
	}
}

// finish turns the transform of a line's pairs into its bins.
func (l *evenLines[T]) finish(workers int, bins []T, scale T) {
	even, odd, n := bins[0], bins[1], l.n
	bins[0], bins[1], bins[n], bins[n+1] = scale*(even+odd), 0, scale*(even-odd), 0
	l.untangle(workers, bins[2:n], bins[2:n], 1, scale/2)
}

// start undoes finish.
func (l *evenLines[T]) start(workers int, pairs, bins []T, scale T) {
	pairs[0], pairs[1] = scale*(bins[0]+bins[l.n]), scale*(bins[0]-bins[l.n])
	l.untangle(workers, pairs[2:], bins[2:l.n], -1, scale)
}

// forwardOne and inverseOne transform a single line on one worker, with as few calls as they can.
func (l *evenLines[T]) forwardOne(bins, signal []T, scale T) {
	if l.small != nil {
		l.small.forward(bins, signal, scale)
		return
	}
	l.transformOne(bins[:l.n], signal, scaling[T]{1, 1, 1})
	l.finish(1, bins, scale)
}

func (l *evenLines[T]) inverseOne(signal, bins []T, scale T) {
	l.start(1, signal, bins, scale)
	l.transformOne(signal, signal, scaling[T]{-1, 1, -1})
}

func (l *evenLines[T]) transformOne(dst, src []T, g scaling[T]) {
	if l.dense != nil {
		l.dense.transform(dst, src, g)
	} else {
		l.pairs.transform(1, dst, src, g)
	}
}

func (l *evenLines[T]) inverse(workers int, signals, spectra []T, scale T) {
	n := l.n
	for i := range len(signals) / n {
		l.start(workers, signals[i*n:][:n], spectra[i*(n+2):][:n+2], scale)
	}
	l.pairs.transform(workers, signals, signals, scaling[T]{-1, 1, -1})
}

func (l *evenLines[T]) untangle(workers int, dst, src []T, sign, scale T) {
	if workers == 1 {
		kernel.Untangle(l.isa, dst, src, l.twiddles, sign, scale)
		return
	}
	workers = parallel.Workers(workers, int64(l.n), pointwiseGrain)
	parallel.For(workers, mem.CeilDiv(len(l.twiddles), pointwiseTask), untangleJob[T]{l, dst, src, sign, scale})
}

type untangleJob[T Float] struct {
	*evenLines[T]
	dst, src    []T
	sign, scale T
}

func (j untangleJob[T]) Run(_, task int) {
	lo := task * pointwiseTask
	hi := min(lo+pointwiseTask, len(j.twiddles))
	kernel.Untangle(j.isa, j.dst[lo:], j.src[lo:len(j.src)-lo], j.twiddles[lo:hi], j.sign, j.scale)
}

// widenedLines transforms odd lengths that oddLines cannot factor, as complex lines with imaginary parts of zero.
type widenedLines[T Float] struct {
	n    int
	full method[T]
}

func (l *widenedLines[T]) forward(workers int, spectra, signals []T, scale T) {
	buf := scratch.Get[T](2 * len(signals))
	for i, x := range signals {
		buf.S[2*i], buf.S[2*i+1] = x, 0
	}
	l.full.transform(workers, buf.S, buf.S, scaling[T]{1, scale, scale})
	for i := range len(signals) / l.n {
		bins := spectra[i*(l.n+1):][:l.n+1]
		copy(bins, buf.S[2*i*l.n:])
		bins[1] = 0
	}
	buf.Put()
}

// inverse relies on a real line being twice the real part of the inverse transform of its non-negative bins, with
// bin 0 halved.
func (l *widenedLines[T]) inverse(workers int, signals, spectra []T, scale T) {
	buf := scratch.Get[T](2 * len(signals))
	for i := range len(signals) / l.n {
		full := buf.S[2*i*l.n:][:2*l.n]
		copy(full, spectra[i*(l.n+1):][:l.n+1])
		scratch.Clear(full[l.n+1:])
		full[0], full[1] = full[0]/2, 0
	}
	l.full.transform(workers, buf.S, buf.S, scaling[T]{-1, 2 * scale, 0})
	for i := range signals {
		signals[i] = buf.S[2*i]
	}
	buf.Put()
}

// gatheredReal transforms a strided halved axis by transposing each block.
type gatheredReal[T Float] struct {
	isa machine.ISA
	axis
	lines realMethod[T]
}

func (a *gatheredReal[T]) forward(workers int, spectra, signals []T, scale T) {
	lines, bins := scratch.Get[T](a.block()), scratch.Get[T](2*a.bins()*a.inner)
	for i := range len(signals) / a.block() {
		transposeReal(lines.S, signals[i*len(lines.S):], a.n, a.inner)
		a.lines.forward(workers, bins.S, lines.S, scale)
		kernel.Transpose(a.isa, spectra[i*len(bins.S):], 2*a.inner, bins.S, 2*a.bins(), a.inner, a.bins())
	}
	lines.Put()
	bins.Put()
}

func (a *gatheredReal[T]) inverse(workers int, signals, spectra []T, scale T) {
	lines, bins := scratch.Get[T](a.block()), scratch.Get[T](2*a.bins()*a.inner)
	for i := range len(signals) / a.block() {
		kernel.Transpose(a.isa, bins.S, 2*a.bins(), spectra[i*len(bins.S):], 2*a.inner, a.bins(), a.inner)
		a.lines.inverse(workers, lines.S, bins.S, scale)
		transposeReal(signals[i*len(lines.S):], lines.S, a.inner, a.n)
	}
	lines.Put()
	bins.Put()
}

func transposeReal[T Float](dst, src []T, rows, cols int) {
	const band = 16 // rows that share a cache line of dst
	for top := 0; top < rows; top += band {
		for j := range cols {
			for i := top; i < min(top+band, rows); i++ {
				dst[j*rows+i] = src[i*cols+j]
			}
		}
	}
}
