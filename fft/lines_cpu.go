package fft

import (
	kernel "github.com/throughput/throughput/internal/kernel/fft"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/parallel"
	"github.com/throughput/throughput/internal/scratch"
)

// cachedLines transforms lines that fit the L2 cache. It treats a line as a matrix one block wide, transforms the
// columns, and ends with one butterfly across the lanes.
type cachedLines[T Float] struct {
	*columns[T]
	fine, factors []T // the twiddles of kernel.Finish
}

func newCachedLines[T Float](isa machine.ISA, n int) *cachedLines[T] {
	lanes := kernel.Lanes[T](isa)
	l := &cachedLines[T]{columns: newColumns[T](isa, n/lanes, false)}
	roots, squares := newRootTable(n), mem.CeilDiv(l.n, lanes)

	// Storing a twiddle for every point saves a multiplication, but is faster only while the table fits the L1
	// cache.
	listed := squares
	if bytesOf[T](2*n) > int64(machine.Caches().L1/4) {
		listed = 1
		l.factors = table[T](squares, lanes-1, func(square, j int) complex128 { return roots.at((j + 1) * l.firstRow(square)) })
	}
	l.fine = l.blockTable(listed*(lanes-1), func(i, row int) complex128 {
		square, j := i/(lanes-1), i%(lanes-1)
		return roots.at((j + 1) * (l.firstRow(square) + row))
	})
	return l
}

// firstRow returns the first row of a square, which is a lanes×lanes tile. The last square may overlap the one
// before.
func (c *columns[T]) firstRow(square int) int { return min(square*c.lanes(), c.n-c.lanes()) }

func (l *cachedLines[T]) transform(_ int, dst, src []T, g scaling[T]) {
	line := l.n * l.block
	work := scratch.Get[T](line + l.primeScratch)
	for i := 0; i < len(src); i += line {
		l.load(work.S, src[i:], l.block, l.block, g.sign)
		kernel.Finish(l.isa, dst[i:], work.S, l.n, l.fine, l.factors, g.re, g.im)
	}
	work.Put()
}

// shortLines transforms lines too short to fill vectors on their own, with one line in each lane.
type shortLines[T Float] struct{ *columns[T] }

func newShortLines[T Float](isa machine.ISA, n int) *shortLines[T] {
	return &shortLines[T]{newColumns[T](isa, n, true)}
}

func (l *shortLines[T]) transform(_ int, dst, src []T, g scaling[T]) {
	line := 2 * l.n
	most := min(l.wholeBlocks(len(src)/l.n), max(machine.Caches().L1/4/int(bytesOf[T](l.n*l.block)), 1)*l.block) // of a strip's width
	buf := scratch.Get[T](l.n*most + l.workLen(most))
	for i := 0; i < len(src); i += l.n * most {
		lines := min(l.n*most, len(src)-i) / line
		width := l.wholeBlocks(2 * lines)
		strip, work := buf.S[:l.n*width], buf.S[l.n*most:]
		if width > 2*lines {
			clear(strip) // stale subnormal numbers in idle lanes would be slow
		}
		kernel.Transpose(l.isa, strip, width, src[i:], line, lines, l.n)
		l.transformStrip(strip, strip, work, width, width, g)
		kernel.Transpose(l.isa, dst[i:], line, strip, width, l.n, lines)
	}
	buf.Put()
}

// gathered transforms an axis of any stride, by copying a few lines at a time to contiguous memory.
type gathered[T Float] struct {
	isa machine.ISA
	axis
	lines  method[T]
	across method[T] // if set, it transforms the inner axis too, while the lines are contiguous
}

// gatherWidth is how many neighbouring lines are copied together, to use all of each cache line.
const gatherWidth = 8

// absorb takes over the inner axis, and reports whether it could. That spares short rows two more transposes.
func (a *gathered[T]) absorb(inner axis) bool {
	if inner.n != a.inner || a.inner > gatherWidth || a.n <= maxDense {
		return false
	}
	a.across = planAxis[T](a.isa, axis{a.inner, a.n})
	return true
}

func (a *gathered[T]) transform(workers int, dst, src []T, g scaling[T]) {
	width := gatherWidth
	if workers > 1 && a.inner >= 2*gatherWidth*workers && bytesOf[T](4*gatherWidth*a.n) <= maxCachedBytes {
		width *= 2 // workers then share fewer cache lines
	}
	groups := mem.CeilDiv(a.inner, width)
	tasks := len(src) / (2 * a.block()) * groups
	parallel.For(workers, tasks, gatherJob[T]{a, width, groups, max(workers/tasks, 1), dst, src, g})
}

type gatherJob[T Float] struct {
	*gathered[T]
	width, groups, workers int // the lines in a group, the groups in a block, and the workers for each group
	dst, src               []T
	scaling                scaling[T]
}

func (j gatherJob[T]) Run(_, task int) {
	first := task % j.groups * j.width
	start, width := 2*(task/j.groups*j.block()+first), min(j.width, j.inner-first)
	buf := scratch.Get[T](2 * j.n * width)
	kernel.Transpose(j.isa, buf.S, 2*j.n, j.src[start:], 2*j.inner, j.n, width)
	if j.across != nil {
		j.across.transform(j.workers, buf.S, buf.S, scaling[T]{j.scaling.sign, 1, 1})
		j.scaling.sign = 1
	}
	j.lines.transform(j.workers, buf.S, buf.S, j.scaling)
	kernel.Transpose(j.isa, j.dst[start:], 2*j.inner, buf.S, 2*j.n, width, j.n)
	buf.Put()
}
