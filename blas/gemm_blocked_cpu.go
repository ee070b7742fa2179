package blas

import (
	"math"
	"unsafe"

	kernel "github.com/throughput/throughput/internal/kernel/blas"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
)

// This file is the general method, after Goto and van de Geijn, with the names that BLIS uses:
//
//	for each nc columns of B and C             multiplyBlocked
//	  for each kc rows of B
//	    pack that kc×nc block of B             packB, into panels nr wide that stay in the L2 cache
//	    for each mc rows of A                  macroKernel
//	      pack those rows, if needed           packA
//	      for each mr×nr tile of C             kernel.GemmBlock, in assembly
//	        add kc outer products              the micro-kernel, which holds the tile in registers
//
// Unlike BLIS, it keeps B rather than A in the L2 cache, and normally reads A in place, so that mc is all of m. It
// packs A only if A is transposed or its rows conflict in the L1 cache.

const (
	// smallL2 is the greatest L2 cache for which blocks of B are sized for the L3 cache instead. A block is normally
	// half the L2 cache, which two hardware threads may share. But the L3 cache is fast enough for the AVX2
	// micro-kernel, and a block of twice a small L2 cache moves A and C less often.
	smallL2 = 512 << 10

	// thinKC is kc for a product of at most 2·mr rows, which is limited by reading B. Such a product reads a few
	// whole rows of B at a time, which the hardware can prefetch. With at most mr rows, or on AVX-512, it does
	// not pack them.
	thinKC = 32

	// tallTileRows is the height of kernel.GemmSmall's tile, which reads B once where two tiles of mr rows would twice.
	tallTileRows = 8

	transposePanels = 8  // mc/mr for a transposed A: enough for the transpose to read whole cache lines
	rowPadding      = 16 // elements between packed rows of A, which put them in different cache sets

	// Rows of A that are a multiple of conflictStride bytes apart map to the same sets of the L1 cache. Packing them
	// is worthwhile if the cache has few ways (8 in those of up to lowAssociativityL1 bytes), and at least
	// minPanelsToPackA panels of B reuse the copy.
	conflictStride     = 2048
	lowAssociativityL1 = 32 << 10
	minPanelsToPackA   = 8

	// A few columns beyond the last whole vector are computed in a separate pass over A, by kernel.GemmEdge. That is
	// worthwhile if m and k are at least edgeMinSize, and A has at most edgeMaxElements and so stays in the cache.
	edgeMinSize     = 48
	edgeMaxElements = 32 << 10
)

// A blocking holds the block sizes and packing choices of the general method.
type blocking struct {
	mr, nr, lanes int  // the micro-kernel's tile of C is mr×nr, and a vector has so many lanes
	kc, nc        int  // a block of B is kc×nc
	bInPlace      bool // B is read in place, not packed
	packsA        bool // A is packed, not read in place
	bPacked       bool // the workspace already holds the packed block of B
	tallTile      bool // kernel.GemmSmall does each block
	edge          bool // the columns beyond the last whole vector go to GemmEdge
}

// fitsL1 reports whether k rows of ld elements fit the L1 cache, and are few enough to be summed as one block.
func fitsL1[T Float](k, ld int) bool {
	elements := machine.Caches().L1 / int(unsafe.Sizeof(T(0)))
	return k <= 2*maxRunningTerms && ld <= elements && int64(k)*int64(ld) <= int64(elements)
}

// chooseBlocking fills in t from the shape and the cache sizes. The caller has set mr, nr and lanes.
func (p *product[T]) chooseBlocking(t *blocking) {
	t.packsA, t.edge = p.a.transposed, p.hasThinEdge(t)
	if !p.b.transposed && fitsL1[T](p.k, p.b.ld) {
		t.kc, t.nc, t.bInPlace = p.k, p.n, true
		return
	}
	caches, size := machine.Caches(), int(unsafe.Sizeof(p.alpha))
	elements := caches.L2 / 2 / size
	if p.isa == machine.AVX2 && caches.L2 <= smallL2 && caches.L3 >= 8*caches.L2 {
		elements *= 4
	}

	// A square block minimises memory traffic: C is read and written once for each kc, and A is read once for each
	// nc.
	t.kc = int(math.Sqrt(float64(elements)))
	t.bInPlace = !p.b.transposed && (p.m <= t.mr || p.b.ld <= t.nr) // a narrow B is a panel as it is
	if !p.b.transposed && p.m <= 2*t.mr && p.n > minPanelsToPackA*t.nr {
		t.kc = thinKC
		if p.isa == machine.AVX512 {
			t.bInPlace, t.tallTile = true, t.mr < p.m && p.m <= tallTileRows && !t.packsA
		}
	}
	t.kc = evenBlock(p.k, t.kc, t.lanes)
	t.nc = max(elements/t.kc/t.nr, 1) * t.nr
	conflict := caches.L1 <= lowAssociativityL1 && p.a.ld%(conflictStride/size) == 0
	t.packsA = t.packsA || conflict && !t.bInPlace && p.n >= minPanelsToPackA*t.nr
}

// hasThinEdge reports whether the last columns of C, at most a quarter of a vector, should go to kernel.GemmEdge.
// They should not if that leaves a tile one vector wide, which is limited by loading A and is no faster than one of
// two.
func (p *product[T]) hasThinEdge(t *blocking) bool {
	if p.isa != machine.AVX512 || p.a.transposed || p.b.transposed || min(p.m, p.k) < edgeMinSize {
		return false
	}
	return p.n%t.lanes <= t.lanes/4 && p.n%t.nr/t.lanes != 1 && int64(p.m)*int64(p.k) <= edgeMaxElements
}

// evenBlock returns a block size close to target that divides n into nearly equal blocks. It is a multiple of unit,
// unless one block holds all of n.
func evenBlock(n, target, unit int) int {
	if n <= target {
		return n
	}
	return mem.CeilDiv(mem.CeilDiv(n, mem.CeilDiv(n, target)), unit) * unit
}

// packedLens returns the scratch elements that an m×n part of C needs for packed B and for packed A.
func (t *blocking) packedLens(m, n int) (lenB, lenA int) {
	lenB = t.kc * t.nr
	if !t.bInPlace {
		lenB *= mem.CeilDiv(min(n, t.nc), t.nr)
	}
	if t.packsA {
		lenA = min(m, (transposePanels+1)*t.mr) * (t.kc + rowPadding)
	}
	return lenB, lenA
}

// multiplyBlocked runs the two outer loops, over the blocks of B.
func (p *product[T]) multiplyBlocked(t *blocking, workspace []T) {
	nc := evenBlock(p.n, t.nc, t.nr)
	lenB, _ := t.packedLens(p.m, p.n)
	for jc := 0; jc < p.n; jc += nc {
		for pc := 0; pc < p.k; pc += t.kc {
			block := *p
			block.n, block.k, block.beta = min(nc, p.n-jc), min(t.kc, p.k-pc), p.betaAt(pc)
			block.a, block.b, block.c = p.a.from(0, pc), p.b.from(pc, jc), p.c.from(0, jc)
			block.multiplyBlock(t, workspace[:lenB], workspace[lenB:])
		}
	}
}

// multiplyBlock computes a product whose B is a single block. It modifies p.
func (p *product[T]) multiplyBlock(t *blocking, packedB, packedA []T) {
	if t.tallTile {
		kernel.GemmSmall(p.isa, p.m, p.n, p.k, p.alpha, p.a.data, p.a.ld, p.b.data, p.b.ld, p.beta, p.c.data, p.c.ld, 1, 0, 0, 0)
		return
	}
	if edge := p.n & (t.lanes - 1); t.edge && edge > 0 {
		p.n -= edge
		kernel.PackEdge(p.k, edge, packedB, p.b.data[p.n:], p.b.ld)
		kernel.GemmEdge(p.isa, p.m, edge, p.k, p.alpha, p.a.data, p.a.ld, packedB, p.beta, p.c.data[p.n:], p.c.ld)
		if p.n == 0 {
			return
		}
	}
	if t.bInPlace {
		whole := p.n
		if p.n&(t.lanes-1) != 0 { // pack the last panel even so, because vector loads would overrun B
			whole -= p.n % t.nr
		}
		if whole > 0 {
			p.macroKernel(t, whole, t.nr, packedA)
		}
		if whole == p.n {
			return
		}
		p.n, p.b, p.c = p.n-whole, p.b.from(0, whole), p.c.from(0, whole)
	}
	if !t.bPacked {
		p.packB(t, packedB)
	}
	p.b = operand[T]{data: packedB, ld: t.nr}
	p.macroKernel(t, p.n, p.k*t.nr, packedA)
}

// packB copies B into panels of nr columns, each of which the micro-kernel reads sequentially.
func (p *product[T]) packB(t *blocking, packedB []T) {
	panelSize := p.k * t.nr
	if !p.b.transposed {
		kernel.Pack(p.isa, p.k, p.n, packedB, panelSize, p.b.data, p.b.ld)
		return
	}
	for jc := 0; jc < p.n; jc += t.nr {
		panel, columns := packedB[jc*p.k:][:panelSize], min(t.nr, p.n-jc)
		if columns&(t.lanes-1) != 0 {
			clear(panel) // stale subnormals in the unused lanes would be slow
		}
		kernel.Transpose(p.isa, columns, p.k, panel, t.nr, p.b.from(0, jc).data, p.b.ld)
	}
}

// macroKernel multiplies all of A by the first n columns of B, whose panels start panelStep elements apart. It takes
// mc rows of A at a time, and divides them further so that no assembly call exceeds maxCallWork.
func (p *product[T]) macroKernel(t *blocking, n, panelStep int, packedA []T) {
	mc, rowsPerCall := p.m, p.m
	if work := max(n, t.lanes) * p.k; int64(work)*int64(p.m) > int64(maxCallWork*t.lanes) {
		rowsPerCall = max(maxCallWork*t.lanes/t.mr/work, 1) * t.mr
	}
	if p.a.transposed {
		mc = transposePanels * t.mr
	} else if t.packsA {
		mc = t.mr
	}
	for ic := 0; ic < p.m; {
		rows := t.nextRows(p.m-ic, mc)
		a, source := p.packA(t, ic, rows, packedA)
		for done := 0; done < rows; {
			m := t.nextRows(rows-done, rowsPerCall)
			kernel.GemmBlock(p.isa, m, n, p.k, p.alpha, a.data[done*a.ld:], a.ld, p.b.data, p.b.ld, panelStep,
				p.beta, p.c.data[(ic+done)*p.c.ld:], p.c.ld, source.data[done*source.ld:], source.ld)
			done += m
		}
		ic += rows
	}
}

// packA returns rows of A for the micro-kernel, packed into buf if the blocking says so. It also returns the matrix
// whose next rows the micro-kernel should prefetch.
func (p *product[T]) packA(t *blocking, ic, rows int, buf []T) (a, source operand[T]) {
	source = p.a.from(ic, 0)
	if !t.packsA {
		return source, source
	}
	a = operand[T]{data: buf, ld: p.k + rowPadding}
	if source.transposed {
		kernel.Transpose(p.isa, p.k, rows, a.data, a.ld, source.data, source.ld)
		return a, a
	}
	for i := range rows {
		copy(a.data[i*a.ld:][:p.k], source.data[i*source.ld:])
	}
	return a, source
}

// nextRows returns how many of the remaining rows to do next: want, or all of them if fewer than mr would be left.
func (t *blocking) nextRows(remaining, want int) int {
	if remaining-want < t.mr {
		return remaining
	}
	return want
}
