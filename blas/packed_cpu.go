package blas

import (
	"github.com/throughput/throughput/internal/dev"
	kernel "github.com/throughput/throughput/internal/kernel/blas"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/parallel"
	"github.com/throughput/throughput/internal/scratch"
)

// A product with a packed B has the loops of Goto and van de Geijn in their usual order, so B is read straight through:
//
//	for each mc rows of A and C
//	  for each kc columns of A          that block of A stays in the L2 cache
//	    for each panel of B             kernel.GemmPanel, which prefetches the next meanwhile

const (
	packedKC = 384 // a block of a panel then fits AVX2's L1 cache, and C is updated seldom

	// packedParts is the parts of C for each worker. They cost no packing, and on 16 virtual cores, whose speeds differ,
	// four are 20% to 60% faster than one.
	packedParts = 4

	// thinPanelBytes is a block for very few rows: long streams, but a short assembly call.
	thinPanelBytes = 256 << 10

	// minPanelDepth is the least k for panels. Below it, a call for each panel costs more than its arithmetic on a few rows.
	minPanelDepth = 17

	// maxPanelDepth is the greatest k for panels. Beyond it so many blocks are added to C that Gemm is more accurate.
	maxPanelDepth = 1 << 20
)

// panelWidthCPU leaves a matrix of very few columns to Gemm's dot products, since panels would be mostly zeros.
func panelWidthCPU[T Float](isa machine.ISA, k, n int, bfloat16 bool) int {
	if n <= kernel.Lanes[T](isa)/2 || k > maxPanelDepth {
		return 1
	}
	if staysPlain[T](k, n, bfloat16) {
		return n
	}
	return kernel.TileColumns[T](isa)
}

// staysPlain reports whether Gemm multiplies by such a matrix with less set-up than panels need.
func staysPlain[T Float](k, n int, bfloat16 bool) bool {
	return !bfloat16 && (k < minPanelDepth || fitsL1[T](k, n))
}

func packCPU[T Float](cpu dev.CPU, to *panels[T], b operand[T]) {
	const grain = 32 << 10 // elements
	workers := parallel.Workers(cpu.Workers, int64(to.k)*int64(to.n), grain)
	parallel.For(workers, mem.CeilDiv(to.n, to.width), packJob[T]{cpu.ISA, *to, b})
}

// A packJob has a task for each panel.
type packJob[T Float] struct {
	isa machine.ISA
	panels[T]
	b operand[T]
}

func (j packJob[T]) Run(_, panel int) {
	unrounded, t := scratch.Get[T](packedKC*j.width), blocking{nr: j.width, lanes: kernel.Lanes[T](j.isa)}
	defer unrounded.Put()
	for pc := 0; pc < j.k; pc += packedKC {
		p := product[T]{isa: j.isa, k: min(packedKC, j.k-pc), n: min(j.width, j.n-panel*j.width), b: j.b.from(pc, panel*j.width)}
		if at := (panel*j.k + pc) * j.width; j.bfloat16 {
			p.packB(&t, unrounded.S)
			kernel.RoundPanel(j.isa, j.rounded.Host[at:], mem.Cast[float32](unrounded.S[:p.k*j.width]))
		} else {
			p.packB(&t, j.exact.Host[at:])
		}
	}
}

func mulPackedCPU[T Float](cpu dev.CPU, s gemmShape, alpha T, a []T, b *panels[T], beta T, c []T) {
	// Gemm's plan serves to divide C.
	job := packedJob[T]{gemmJob[T]{gridRows: 1, gridCols: 1}, *b}
	job.product = product[T]{
		isa: cpu.ISA, m: s.m, n: s.n, k: s.k, alpha: alpha, beta: beta, a: operand[T]{data: a, ld: s.lda}, c: operand[T]{data: c, ld: s.ldc},
	}
	job.mr, job.nr, job.lanes = kernel.TileRows[T](cpu.ISA), b.width, kernel.Lanes[T](cpu.ISA)
	job.kc, job.nc = evenBlock(s.k, packedKC, 16), s.n
	if job.readsInStreams() {
		job.kc = evenBlock(s.k, thinPanelBytes/mem.SizeOf[T]()/b.width, 16)
	}
	work := float64(max(s.m, columnCost)) * float64(s.n) * float64(s.k) / float64(job.lanes)
	workers := parallel.Workers(cpu.Workers, int64(min(work, 1<<62)), workGrain)
	if workers > 1 {
		job.gridRows, job.gridCols, _ = job.bestGrid(packedParts * workers)
	}
	parallel.For(workers, job.gridRows*job.gridCols, job)
}

// A packedJob has a task for each part of C.
type packedJob[T Float] struct {
	gemmJob[T]
	packed panels[T]
}

// readsInStreams reports whether the kernel reads several parts of a block in turn, and prefetches nothing. That is
// 40% faster on a Zen 3, and 15% slower on a Xeon with AVX-512.
func (j *packedJob[T]) readsInStreams() bool {
	return j.m <= kernel.ThinRows && j.isa != machine.AVX512
}

func (j packedJob[T]) Run(_, task int) {
	top, bottom := parallel.Split(j.m, j.gridRows, task/j.gridCols, j.mr)
	left, right := parallel.Split(j.n, j.gridCols, task%j.gridCols, j.nr)
	size := mem.SizeOf[T]()
	mc := evenBlock(bottom-top, max(machine.Caches().L2/2/size/packedKC, j.mr), j.mr)

	// Rows that lie a large power of two apart would share a few sets of each cache.
	var copied scratch.Block[T]
	if mc > j.mr && j.a.ld%(conflictStride/size) == 0 && right-left >= minPanelsToPackA/2*j.nr {
		copied = scratch.Get[T](mc * (j.kc + rowPadding))
		defer copied.Put()
	}
	for ic := top; ic < bottom; ic += mc {
		for pc := 0; pc < j.k; pc += j.kc {
			p := j.product
			p.m, p.k, p.beta, p.a = min(mc, bottom-ic), min(j.kc, j.k-pc), j.betaAt(pc), j.a.from(ic, pc)
			p.a, _ = p.packA(&blocking{packsA: copied.S != nil}, 0, p.m, copied.S)
			for jc := left; jc < right; jc += j.nr {
				p.n, p.c.data = min(j.nr, right-jc), j.c.data[ic*j.c.ld+jc:] // copying an operand would cost as much as a shallow panel
				next := (jc+j.nr)*j.k + pc*j.nr
				if jc+j.nr >= right {
					next = left*j.k + min(pc+j.kc, j.k)%j.k*j.nr
				}
				j.multiplyPanel(&p, jc*j.k+pc*j.nr, next)
			}
		}
	}
}

// multiplyPanel computes p, whose B starts at the given element. Its strips of rows share the prefetching of the next.
func (j *packedJob[T]) multiplyPanel(p *product[T], at, next int) {
	size, strips := mem.SizeOf[T](), mem.CeilDiv(p.m, j.mr)
	if j.packed.bfloat16 {
		size = 2
	}
	spread, advance := j.kc*j.nr*size/kernel.PanelStreams, mem.CeilDiv(scratch.Align, strips)
	if j.readsInStreams() {
		advance = 0
	}
	rowsPerCall := max(maxCallWork*j.lanes/j.mr/(j.nr*p.k), 1) * j.mr
	for done := 0; done < p.m; {
		m, a, c := j.nextRows(p.m-done, rowsPerCall), p.a.data[done*p.a.ld:], p.c.data[done*p.c.ld:]
		ahead := next + spread/size*(done/j.mr)/strips
		if j.packed.bfloat16 {
			b := j.packed.rounded.Host
			kernel.GemmPanelBFloat16(p.isa, m, p.n, p.k, float32(p.alpha), mem.Cast[float32](a), p.a.ld, b[at:],
				float32(p.beta), mem.Cast[float32](c), p.c.ld, b[min(ahead, len(b)-1):], spread, advance)
		} else {
			b := j.packed.exact.Host
			kernel.GemmPanel(p.isa, m, p.n, p.k, p.alpha, a, p.a.ld, b[at:], p.beta, c, p.c.ld, b[min(ahead, len(b)-1):], spread, advance)
		}
		done += m
	}
}
