package fft

import (
	"slices"

	kernel "github.com/throughput/throughput/internal/kernel/fft"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/parallel"
	"github.com/throughput/throughput/internal/scratch"
)

// columns transforms the columns of a matrix by mixed-radix decimation in time, with one column in each lane of a
// vector. It takes a strip of neighbouring columns at a time. Every method but smallLines is built on it. The kernel
// package defines a block, and the layout of work memory.
type columns[T Float] struct {
	isa   machine.ISA
	n     int // rows
	block int // elements of T in a block

	first        int     // the radix of the pass that loads
	positions    []int32 // where its butterflies' results go, in digit-reversed order
	passes       []radixPass[T]
	l1Passes     int          // how many of passes stay within a chunk
	chunk        int          // elements that fit the L1 cache, in whole transforms of those passes
	last         radixPass[T] // the pass that stores, unless the result stays in work memory
	primeScratch int          // elements of scratch memory that a pass of prime radix needs
}

// A radixPass is one Cooley-Tukey pass, which combines radix transforms of span points each.
type radixPass[T Float] struct {
	radix, span int
	twiddles    []T
	roots       []T // for a prime that has no butterfly of its own
}

// newColumns plans a smooth length, which is one with only small prime factors. If stored is set, it reserves the
// last pass for transformStrip.
func newColumns[T Float](isa machine.ISA, n int, stored bool) *columns[T] {
	c := &columns[T]{isa: isa, n: n, block: 2 * kernel.Lanes[T](isa), first: 1}
	radices, primes, _ := factor(isa, n)
	if len(radices) > 0 {
		c.first, radices = radices[0], radices[1:]
	}
	if stored && len(radices) == 0 {
		radices = []int{1}
	}

	c.positions = []int32{0}
	roots, span := newRootTable(n), c.first
	for i, radix := range slices.Concat(primes, radices) {
		m := radixPass[T]{radix: radix, span: span}
		m.twiddles = table[T](span, radix-1, func(k, j int) complex128 { return roots.at(k * (j + 1) * (n / span / radix)) })
		if i < len(primes) {
			m.roots = table[T](radix/2, radix/2, func(k, j int) complex128 { return conj(root(int64((k+1)*(j+1)), int64(radix))) })
			c.primeScratch = max(c.primeScratch, (radix-1)*c.block)
		}
		c.passes = append(c.passes, m)
		c.positions = extendDigitReversal(c.positions, radix, span)
		span *= radix
	}
	if stored {
		c.last, c.passes = c.passes[len(c.passes)-1], c.passes[:len(c.passes)-1]
	}

	budget := machine.Caches().L1 / 2 / int(bytesOf[T](1))
	for _, m := range c.passes {
		if size := m.radix * m.span * c.block; size <= budget {
			c.l1Passes, c.chunk = c.l1Passes+1, budget/size*size
		}
	}
	return c
}

// extendDigitReversal extends a digit-reversed order by one more pass.
func extendDigitReversal(positions []int32, radix, span int) []int32 {
	longer := scratch.Slice[int32](len(positions) * radix)[:0]
	for _, position := range positions {
		for digit := range radix {
			longer = append(longer, position+int32(digit*span))
		}
	}
	return longer
}

// table returns a matrix of complex numbers as pairs of T.
func table[T Float](rows, cols int, entry func(i, j int) complex128) []T {
	t := scratch.Slice[T](2 * rows * cols)[:0]
	for i := range rows {
		for j := range cols {
			z := entry(i, j)
			t = append(t, T(real(z)), T(imag(z)))
		}
	}
	return t
}

// blockTable returns n blocks of complex numbers.
func (c *columns[T]) blockTable(n int, entry func(i, lane int) complex128) []T {
	plain := table[T](n, c.lanes(), entry)
	blocks := scratch.Make[T](len(plain))
	kernel.Load(c.isa, 1, blocks, plain, 0, len(plain), []int32{0}, 1)
	return blocks
}

func (c *columns[T]) lanes() int { return c.block / 2 }

// wholeBlocks rounds a width up to a multiple of the block.
func (c *columns[T]) wholeBlocks(width int) int { return (width + c.block - 1) &^ (c.block - 1) }

// workLen returns the elements of work memory for a strip.
func (c *columns[T]) workLen(width int) int { return c.n*c.wholeBlocks(width) + c.primeScratch }

// load runs every pass but the one that stores, from a strip of src into work.
func (c *columns[T]) load(work, src []T, stride, width int, sign T) {
	kernel.Load(c.isa, c.first, work, src, stride, width, c.positions, sign)
	c.merge(work, width)
}

// merge runs the passes that follow the first, except the one that stores.
func (c *columns[T]) merge(work []T, width int) {
	size := c.n * c.wholeBlocks(width)
	if size <= c.chunk || len(c.passes) == 0 {
		c.runPasses(c.passes, work[:size], work[size:])
		return
	}
	work, primeScratch := work[:size], work[size:]
	for i := 0; i < size && c.l1Passes > 0; i += c.chunk {
		c.runPasses(c.passes[:c.l1Passes], work[i:min(i+c.chunk, size)], primeScratch)
	}
	for i := 0; i < size && c.l1Passes < len(c.passes); i += c.n * c.block {
		c.runPasses(c.passes[c.l1Passes:], work[i:i+c.n*c.block], primeScratch)
	}
}

func (c *columns[T]) runPasses(passes []radixPass[T], work, primeScratch []T) {
	for i := range passes {
		if m := &passes[i]; m.roots == nil {
			kernel.Merge(c.isa, m.radix, work, m.span, m.twiddles)
		} else {
			kernel.MergePrime(c.isa, m.radix, work, m.span, m.twiddles, m.roots, primeScratch)
		}
	}
}

// transformStrip may work in place, since it reads all of the strip before it writes any.
func (c *columns[T]) transformStrip(dst, src, work []T, stride, width int, g scaling[T]) {
	c.load(work, src, stride, width, g.sign)
	kernel.Store(c.isa, c.last.radix, dst, stride, width, work, c.last.span, c.last.twiddles, g.re, g.im)
}

// A stripLayout divides a matrix into strips of neighbouring columns.
type stripLayout struct {
	width  int // of the matrix
	step   int // the width of each strip but the last, which takes the remainder too
	strips int
}

// chooseStrips chooses strips whose work memory fits the L1 cache. If their rows would be too short to use memory
// bandwidth well, it widens them as far as the L2 cache allows.
func (c *columns[T]) chooseStrips(width int) stripLayout {
	const goodRow = 256 // bytes; four cache lines
	caches, blockBytes := machine.Caches(), bytesOf[T](c.block)
	column := int64(c.n) * blockBytes
	blocks := max(int64(caches.L1/2)/column, min(goodRow/blockBytes, int64(caches.L2)/column), 1)
	return c.stripsOf(width, min(int(blocks), width/c.block))
}

// stripsOf returns strips that are so many blocks wide.
func (c *columns[T]) stripsOf(width, blocks int) stripLayout {
	return stripLayout{width, blocks * c.block, mem.CeilDiv(width/c.block, blocks)}
}

// shareStrips narrows the strips of some matrices until each worker has a few, so that work stealing can make up for a
// slow one. A column's result does not depend on its strip.
func (c *columns[T]) shareStrips(layout stripLayout, matrices, workers int) stripLayout {
	const stripsPerWorker = 4
	if workers == 1 || matrices*layout.strips >= stripsPerWorker*workers {
		return layout
	}
	return c.stripsOf(layout.width, max(matrices*(layout.width/c.block)/(stripsPerWorker*workers), 1))
}

// strip returns the bounds of strip i.
func (c stripLayout) strip(i int) (lo, hi int) {
	if i == c.strips-1 {
		return i * c.step, c.width
	}
	return i * c.step, (i + 1) * c.step
}

// widest returns the greatest width of a strip.
func (c stripLayout) widest() int { return max(c.step, c.width-(c.strips-1)*c.step) }

// A columnAxis transforms an axis whose stride is at least a block.
type columnAxis[T Float] struct {
	*columns[T]
	layout stripLayout
}

func newColumnAxis[T Float](isa machine.ISA, a axis) *columnAxis[T] {
	c := newColumns[T](isa, a.n, true)
	return &columnAxis[T]{c, c.chooseStrips(2 * a.inner)}
}

func (a *columnAxis[T]) transform(workers int, dst, src []T, g scaling[T]) {
	matrices := len(src) / (a.n * a.layout.width)
	layout := a.shareStrips(a.layout, matrices, workers)
	workers = min(workers, matrices*layout.strips)
	work := scratch.Get[T](workers * a.workLen(layout.widest()))
	parallel.For(workers, matrices*layout.strips, stripJob[T]{a.columns, layout, dst, src, work.S, g})
	work.Put()
}

type stripJob[T Float] struct {
	*columns[T]
	layout         stripLayout
	dst, src, work []T
	scaling        scaling[T]
}

func (j stripJob[T]) Run(worker, task int) {
	lo, hi := j.layout.strip(task % j.layout.strips)
	start := task/j.layout.strips*j.n*j.layout.width + lo
	work := j.work[worker*j.workLen(j.layout.widest()):]
	j.transformStrip(j.dst[start:], j.src[start:], work, j.layout.width, hi-lo, j.scaling)
}
