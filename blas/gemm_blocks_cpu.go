package blas

import (
	"math"
	"unsafe"

	kernel "github.com/throughput/throughput/internal/kernel/blas"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
)

// The general method, after Goto and van de Geijn: a block of B is packed to
// stay in cache, and every strip of A's rows sweeps across it.
// A is read where it lies, unless it is transposed or its rows collide in the cache.

const (
	// A block is half of the second-level cache, which two hardware threads may share. Beside a small one,
	// the third level keeps up with an AVX2 tile, and a block of twice its size gains by moving A and C less.
	smallCache = 512 << 10

	// A product of one or two strips is bound by reading B. It takes thinDepth whole rows
	// at a time, which the hardware can prefetch, and one strip does not even pack them.
	thinDepth = 32

	turnedStrips = 8  // of a transposed A are turned at a time: enough to read whole cache lines
	rowGap       = 16 // elements between copied rows of A, which keeps them in different cache sets

	// Rows a multiple of clashStride bytes apart share sets of the first-level cache. Copying
	// them pays if the cache has few ways (8 on those of up to 32 KB) and copyPanels use the copy.
	clashStride = 2048
	clashCache  = 32 << 10
	copyPanels  = 8

	// A few columns beyond the last whole vector get a pass of their own over A. That pays if
	// m and k are at least edgeFrom, and A has at most edgeElements and so stays in cache.
	edgeFrom     = 48
	edgeElements = 32 << 10
)

type tiling struct {
	rows, columns, lanes int  // of the register tile
	depth, width         int  // of a block of B
	inPlace              bool // B is read where it lies
	copyA                bool
	edge                 bool // the columns beyond the last whole vector go to GemmEdge
}

// fitsFirstCache reports whether k rows of ld elements do, and are few enough to be summed in one run.
func fitsFirstCache[T Float](k, ld int) bool {
	elements := machine.Caches().L1 / int(unsafe.Sizeof(T(0)))
	return k <= 2*runningTerms && ld <= elements && int64(k)*int64(ld) <= int64(elements)
}

func (p *product[T]) planBlocks(t *tiling) {
	t.copyA, t.edge = p.a.transposed, p.hasThinEdge(t)
	if !p.b.transposed && fitsFirstCache[T](p.k, p.b.ld) {
		t.depth, t.width, t.inPlace = p.k, p.n, true
		return
	}
	caches, size := machine.Caches(), int(unsafe.Sizeof(p.alpha))
	elements := caches.L2 / 2 / size
	if p.isa == machine.AVX2 && caches.L2 <= smallCache && caches.L3 >= 8*caches.L2 {
		elements *= 4
	}

	// A square block has the least traffic: C moves once for each depth, and A once for each width.
	t.depth = int(math.Sqrt(float64(elements)))
	t.inPlace = !p.b.transposed && p.m <= t.rows
	if !p.b.transposed && p.m <= 2*t.rows && p.n > copyPanels*t.columns {
		t.depth = thinDepth
	}
	t.depth = evenBlock(p.k, t.depth, t.lanes)
	t.width = max(elements/t.depth/t.columns, 1) * t.columns
	clash := caches.L1 <= clashCache && p.a.ld%(clashStride/size) == 0
	t.copyA = t.copyA || clash && !t.inPlace && p.n >= copyPanels*t.columns
}

// hasThinEdge reports whether C ends in at most a quarter of a vector that is best done apart. It is
// not if that leaves a tile of one vector, which is bound by loading A and no quicker than one of two.
func (p *product[T]) hasThinEdge(t *tiling) bool {
	if p.isa != machine.AVX512 || p.a.transposed || p.b.transposed || min(p.m, p.k) < edgeFrom {
		return false
	}
	return p.n%t.lanes <= t.lanes/4 && p.n%t.columns/t.lanes != 1 && int64(p.m)*int64(p.k) <= edgeElements
}

// evenBlock returns a multiple of unit, near most, that cuts n into blocks of nearly one size.
func evenBlock(n, most, unit int) int {
	if n <= most {
		return n
	}
	return mem.CeilDiv(mem.CeilDiv(n, mem.CeilDiv(n, most)), unit) * unit
}

// room returns the scratch elements that m×n of the product need, for a block of B and for rows of A.
func (t *tiling) room(m, n int) (packed, copied int) {
	packed = t.depth * t.columns
	if !t.inPlace {
		packed *= mem.CeilDiv(min(n, t.width), t.columns)
	}
	if t.copyA {
		copied = min(m, (turnedStrips+1)*t.rows) * (t.depth + rowGap)
	}
	return packed, copied
}

func (p *product[T]) byTiles(t *tiling, room []T) {
	width := evenBlock(p.n, t.width, t.columns)
	packed, _ := t.room(p.m, p.n)
	for left := 0; left < p.n; left += width {
		for front := 0; front < p.k; front += t.depth {
			block := *p
			block.n, block.k, block.beta = min(width, p.n-left), min(t.depth, p.k-front), p.betaAt(front)
			block.a, block.b, block.c = p.a.from(0, front), p.b.from(front, left), p.c.from(0, left)
			block.multiplyBlock(t, room[:packed], room[packed:])
		}
	}
}

// multiplyBlock computes a product whose B is one block.
func (p *product[T]) multiplyBlock(t *tiling, packed, copied []T) {
	if edge := p.n & (t.lanes - 1); t.edge && edge > 0 {
		p.n -= edge
		kernel.PackEdge(p.k, edge, packed, p.b.data[p.n:], p.b.ld)
		kernel.GemmEdge(p.isa, p.m, edge, p.k, p.alpha, p.a.data, p.a.ld, packed, p.beta, p.c.data[p.n:], p.c.ld)
		if p.n == 0 {
			return
		}
	}
	if t.inPlace {
		whole := p.n
		if p.n&(t.lanes-1) != 0 { // the last panel is packed after all, as vectors would overrun it
			whole -= p.n % t.columns
		}
		if whole > 0 {
			p.sweep(t, whole, t.columns, copied)
		}
		if whole == p.n {
			return
		}
		p.n, p.b, p.c = p.n-whole, p.b.from(0, whole), p.c.from(0, whole)
	}
	p.pack(t, packed)
	p.b = operand[T]{data: packed, ld: t.columns}
	p.sweep(t, p.n, p.k*t.columns, copied)
}

// pack copies B into panels that are one tile wide.
func (p *product[T]) pack(t *tiling, packed []T) {
	panelSize := p.k * t.columns
	if !p.b.transposed {
		kernel.Pack(p.isa, p.k, p.n, packed, panelSize, p.b.data, p.b.ld)
		return
	}
	for left := 0; left < p.n; left += t.columns {
		panel, columns := packed[left*p.k:][:panelSize], min(t.columns, p.n-left)
		if columns&(t.lanes-1) != 0 {
			clear(panel) // stale subnormals in the unused lanes would be slow
		}
		kernel.Transpose(p.isa, columns, p.k, panel, t.columns, p.b.from(0, left).data, p.b.ld)
	}
}

// sweep multiplies all of A by the first n columns of B, whose panels start panelStep apart.
func (p *product[T]) sweep(t *tiling, n, panelStep int, copied []T) {
	batch, perCall := p.m, p.m
	if work := max(n, t.lanes) * p.k; int64(work)*int64(p.m) > int64(callWork*t.lanes) {
		perCall = max(callWork*t.lanes/t.rows/work, 1) * t.rows
	}
	if p.a.transposed {
		batch = turnedStrips * t.rows
	} else if t.copyA {
		batch = t.rows
	}
	for top := 0; top < p.m; {
		rows := t.take(p.m-top, batch)
		a, source := p.rowsOfA(t, top, rows, copied)
		for done := 0; done < rows; {
			m := t.take(rows-done, perCall)
			kernel.GemmBlock(p.isa, m, n, p.k, p.alpha, a.data[done*a.ld:], a.ld, p.b.data, p.b.ld, panelStep,
				p.beta, p.c.data[(top+done)*p.c.ld:], p.c.ld, source.data[done*source.ld:], source.ld)
			done += m
		}
		top += rows
	}
}

// rowsOfA returns rows of A as the kernel reads them, and the matrix whose next rows it should prefetch.
func (p *product[T]) rowsOfA(t *tiling, top, rows int, room []T) (a, source operand[T]) {
	source = p.a.from(top, 0)
	if !t.copyA {
		return source, source
	}
	a = operand[T]{data: room, ld: p.k + rowGap}
	if source.transposed {
		kernel.Transpose(p.isa, p.k, rows, a.data, a.ld, source.data, source.ld)
		return a, a
	}
	for i := range rows {
		copy(a.data[i*a.ld:][:p.k], source.data[i*source.ld:])
	}
	return a, source
}

// take returns how many of the rows that are left to do next: want, unless less than a strip would remain.
func (t *tiling) take(left, want int) int {
	if left-want < t.rows {
		return left
	}
	return want
}
