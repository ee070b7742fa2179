package fft

import (
	"slices"

	kernel "github.com/throughput/throughput/internal/kernel/fft"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/parallel"
	"github.com/throughput/throughput/internal/scratch"
)

// columns transforms the columns of a matrix, a strip at a time, with one column in each lane of a
// vector. Every other method but smallLines is built on it. The kernel package explains the terms.
type columns[T Float] struct {
	isa   machine.ISA
	n     int // rows
	block int // elements of T in a block

	first  int     // the radix of the pass that loads
	places []int32 // where its butterflies go: digit-reversed order
	merges []merge[T]
	near   int      // how many of merges stay within a chunk
	chunk  int      // elements that fit the first-level cache, in whole transforms of those merges
	last   merge[T] // the pass that stores, unless the result stays in work memory
	spare  int      // elements that a prime radix needs
}

// A merge joins radix transforms of span points.
type merge[T Float] struct {
	radix, span int
	twiddles    []T
	roots       []T // for a prime that has no butterfly of its own
}

// newColumns plans a smooth length. If stored is set, it keeps a last pass for transformStrip.
func newColumns[T Float](isa machine.ISA, n int, stored bool) *columns[T] {
	c := &columns[T]{isa: isa, n: n, block: 2 * kernel.Lanes[T](isa), first: 1}
	radices, primes, _ := factor(isa, n)
	if len(radices) > 0 {
		c.first, radices = radices[0], radices[1:]
	}
	if stored && len(radices) == 0 {
		radices = []int{1}
	}

	c.places = []int32{0}
	roots, span := newCircle(n), c.first
	for i, radix := range slices.Concat(primes, radices) {
		m := merge[T]{radix: radix, span: span}
		m.twiddles = table[T](span, radix-1, func(k, j int) complex128 { return roots.at(k * (j + 1) * (n / span / radix)) })
		if i < len(primes) {
			m.roots = table[T](radix/2, radix/2, func(k, j int) complex128 { return conj(root(int64((k+1)*(j+1)), int64(radix))) })
			c.spare = max(c.spare, (radix-1)*c.block)
		}
		c.merges = append(c.merges, m)
		c.places = spread(c.places, radix, span)
		span *= radix
	}
	if stored {
		c.last, c.merges = c.merges[len(c.merges)-1], c.merges[:len(c.merges)-1]
	}

	room := machine.Caches().L1 / 2 / int(bytesOf[T](1))
	for _, m := range c.merges {
		if size := m.radix * m.span * c.block; size <= room {
			c.near, c.chunk = c.near+1, room/size*size
		}
	}
	return c
}

// spread extends a digit-reversed order by one more merge.
func spread(places []int32, radix, span int) []int32 {
	longer := scratch.Slice[int32](len(places) * radix)[:0]
	for _, place := range places {
		for digit := range radix {
			longer = append(longer, place+int32(digit*span))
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

// wholeBlocks rounds a width up.
func (c *columns[T]) wholeBlocks(width int) int { return (width + c.block - 1) &^ (c.block - 1) }

// workLen returns the elements of work memory for a strip.
func (c *columns[T]) workLen(width int) int { return c.n*c.wholeBlocks(width) + c.spare }

// load runs every pass but the one that stores, from a strip of src into work.
func (c *columns[T]) load(work, src []T, stride, width int, sign T) {
	kernel.Load(c.isa, c.first, work, src, stride, width, c.places, sign)
	size := c.n * c.wholeBlocks(width)
	if size <= c.chunk || len(c.merges) == 0 {
		c.merge(c.merges, work[:size], work[size:])
		return
	}
	work, spare := work[:size], work[size:]
	for i := 0; i < size && c.near > 0; i += c.chunk {
		c.merge(c.merges[:c.near], work[i:min(i+c.chunk, size)], spare)
	}
	for i := 0; i < size && c.near < len(c.merges); i += c.n * c.block {
		c.merge(c.merges[c.near:], work[i:i+c.n*c.block], spare)
	}
}

func (c *columns[T]) merge(merges []merge[T], work, spare []T) {
	for i := range merges {
		if m := &merges[i]; m.roots == nil {
			kernel.Merge(c.isa, m.radix, work, m.span, m.twiddles)
		} else {
			kernel.MergePrime(c.isa, m.radix, work, m.span, m.twiddles, m.roots, spare)
		}
	}
}

// transformStrip may work in place, since it reads all of the strip before it writes any.
func (c *columns[T]) transformStrip(dst, src, work []T, stride, width int, g gains[T]) {
	c.load(work, src, stride, width, g.sign)
	kernel.Store(c.isa, c.last.radix, dst, stride, width, work, c.last.span, c.last.twiddles, g.re, g.im)
}

// A cut divides the rows of a matrix into strips.
type cut struct {
	width  int // of the matrix
	step   int // the width of each strip but the last, which takes the remainder too
	strips int
}

// cut chooses strips whose work memory fits the first-level cache or, failing that, whose rows are
// long enough to use memory well and which fit the second.
func (c *columns[T]) cut(width int) cut {
	const goodRow = 256 // bytes; four cache lines
	caches, blockBytes := machine.Caches(), bytesOf[T](c.block)
	column := int64(c.n) * blockBytes
	blocks := max(int64(caches.L1/2)/column, min(goodRow/blockBytes, int64(caches.L2)/column), 1)
	step := min(int(blocks), width/c.block) * c.block
	return cut{width, step, (width/c.block*c.block + step - 1) / step}
}

// strip returns the bounds of strip i.
func (c cut) strip(i int) (lo, hi int) {
	if i == c.strips-1 {
		return i * c.step, c.width
	}
	return i * c.step, (i + 1) * c.step
}

// widest returns the greatest width of a strip.
func (c cut) widest() int { return max(c.step, c.width-(c.strips-1)*c.step) }

// A columnAxis transforms an axis whose neighbours are at least a block apart.
type columnAxis[T Float] struct {
	*columns[T]
	cut cut
}

func newColumnAxis[T Float](isa machine.ISA, a axis) *columnAxis[T] {
	c := newColumns[T](isa, a.n, true)
	return &columnAxis[T]{c, c.cut(2 * a.inner)}
}

func (a *columnAxis[T]) transform(workers int, dst, src []T, g gains[T]) {
	strips := len(src) / (a.n * a.cut.width) * a.cut.strips
	workers = min(workers, strips)
	work := scratch.Get[T](workers * a.workLen(a.cut.widest()))
	parallel.For(workers, strips, stripJob[T]{a, dst, src, work.S, g})
	work.Put()
}

type stripJob[T Float] struct {
	*columnAxis[T]
	dst, src, work []T
	gains          gains[T]
}

func (j stripJob[T]) Run(worker, task int) {
	lo, hi := j.cut.strip(task % j.cut.strips)
	start := task/j.cut.strips*j.n*j.cut.width + lo
	work := j.work[worker*j.workLen(j.cut.widest()):]
	j.transformStrip(j.dst[start:], j.src[start:], work, j.cut.width, hi-lo, j.gains)
}
