package blas

import (
	"math"

	"github.com/throughput/throughput/internal/dev"
	kernel "github.com/throughput/throughput/internal/kernel/blas"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/parallel"
	"github.com/throughput/throughput/internal/scratch"
)

// On the CPU, C is cut into a grid with one part for each worker, and each part
// is an independent product: workers share no buffer and meet at no barrier.
// The method and the blocking of k follow from the whole shape alone, so each
// element is summed in the same order however C is cut.

const (
	// workGrain is the vector multiply-adds that pay for one more worker: about 10 µs.
	workGrain = 48 << 10

	// callWork is the most vector multiply-adds in one assembly call, which cannot be preempted.
	callWork = 128 << 10

	// Fetching a column of B costs a worker as much as multiplying it by about
	// columnCost rows. Rows of A are cheaper: they arrive during the arithmetic.
	// Transposing adds columnCost to either.
	columnCost = 24
	rowCost    = 8

	// Starting on a row of C, often in a new page, costs as much as startCost multiply-adds.
	startCost = 2048
)

// An operand is a matrix as the product sees it, after any transposition.
type operand[T Float] struct {
	data       []T
	ld         int
	transposed bool
}

// from returns the part of o that starts at row i and column j.
func (o operand[T]) from(i, j int) operand[T] {
	if o.transposed {
		i, j = j, i
	}
	o.data = o.data[i*o.ld+j:]
	return o
}

func (o operand[T]) transpose() operand[T] {
	o.transposed = !o.transposed
	return o
}

// A product is c = alpha·a·b + beta·c, where a is m×k and b is k×n.
type product[T Float] struct {
	isa         machine.ISA
	m, n, k     int
	alpha, beta T
	a, b, c     operand[T]
}

// transpose turns p into the same product written as cᵀ = bᵀ·aᵀ.
func (p *product[T]) transpose() {
	p.m, p.n = p.n, p.m
	p.a, p.b, p.c = p.b.transpose(), p.a.transpose(), p.c.transpose()
}

// betaAt is the factor of C for the block of k that starts at depth. Only the first one scales C.
func (p *product[T]) betaAt(depth int) T {
	if depth > 0 {
		return 1
	}
	return p.beta
}

func gemmCPU[T Float](cpu dev.CPU, s *gemmShape, batch gemmBatch, alpha T, a, b []T, beta T, c []T) {
	if batch.count == 1 && alpha != 0 && isTiny[T](cpu.ISA, s) {
		gemmTiny(cpu.ISA, s, alpha, a, b, beta, c)
		return
	}
	job := gemmJob[T]{batch: batch, down: 1, across: 1}
	job.product = product[T]{
		isa: cpu.ISA, m: s.m, n: s.n, k: s.k, alpha: alpha, beta: beta,
		a: operand[T]{a, s.lda, s.tA == Trans},
		b: operand[T]{b, s.ldb, s.tB == Trans},
		c: operand[T]{c, s.ldc, false},
	}
	if alpha == 0 || s.k == 0 {
		for i := range batch.count {
			for row := range s.m {
				scalCPU(cpu, beta, c[i*batch.strideC+row*s.ldc:][:s.n])
			}
		}
		return
	}
	job.choose()

	// A thin product is bound by reading its large operand, and costs what columnCost rows would.
	work := float64(batch.count) * float64(max(job.m, columnCost)) * float64(max(job.n, job.lanes)) * float64(job.k)
	workers := parallel.Workers(cpu.Workers, int64(min(work, 1<<62))/int64(job.lanes), workGrain)
	if workers > 1 && batch.count < 4*workers { // too few matrices to even out the load by themselves
		job.cut(workers / gcd(workers, batch.count))
	}
	tasks := batch.count * job.down * job.across
	workers = min(workers, tasks)

	// One block for all workers gives each the same memory, still in its cache, on every call.
	room := scratch.Get[T](workers * job.roomEach())
	job.room = room.S
	if tasks == 1 {
		job.multiply(&job.product, job.room)
	} else {
		parallel.For(workers, tasks, job)
	}
	room.Put()
}

// A method is one way to compute a product.
type method int

const (
	byTiles method = iota // register tiles over blocks of B
	byDots                // dot products of a few rows of A with the columns of B
	byRows                // one row of C, as a weighted sum of the rows of B
)

type gemmJob[T Float] struct {
	product[T]
	batch gemmBatch
	method
	tiling
	down, across int // parts of each C
	room         []T // scratch, in equal shares for the workers
}

// choose picks the method, and transposes the product if that makes a thin one's m small.
func (j *gemmJob[T]) choose() {
	j.rows, j.columns, j.lanes = kernel.TileRows[T](j.isa), kernel.TileColumns[T](j.isa), kernel.Lanes[T](j.isa)
	long := j.k >= dotFrom*j.lanes
	narrow := j.n <= j.lanes/2 && j.n < j.m && !j.a.transposed && (long || j.n == 1)
	if narrow || j.n == 1 && j.m > 1 && j.c.ld == 1 {
		j.transpose()
		j.c.transposed = j.c.transposed && (j.m > 1 || j.c.ld > 1) // a packed column is a row
		j.batch.strideA, j.batch.strideB = j.batch.strideB, j.batch.strideA
	}
	switch {
	case j.b.transposed && (j.c.transposed || j.m == 1 || long && j.m <= dotRows):
		j.method = byDots
	case j.m == 1 && (!j.a.transposed || j.a.ld == 1):
		j.method = byRows
	default:
		j.planBlocks(&j.tiling)
	}
}

// cut divides C for the given number of workers. It makes several parts for each if that costs
// little, so that a worker which is held up can leave some to the others.
func (j *gemmJob[T]) cut(workers int) {
	if j.method != byTiles {
		j.across = min(workers, mem.CeilDiv(j.n, j.columnUnit()))
		return
	}
	const mostEach, affordable = 4, 1.02
	least := 0.0
	for each := 1; each <= mostEach; each *= 2 {
		down, across, cost := j.grid(each * workers)
		if each == 1 {
			least = cost
		}
		if cost*float64(mem.CeilDiv(down*across, workers)) <= affordable*least {
			j.down, j.across = down, across
		}
	}
}

// grid cuts C into at most parts pieces, so that the slowest is as quick as can be, and returns its cost.
func (j *gemmJob[T]) grid(parts int) (down, across int, least float64) {
	perColumn, perRow := float64(columnCost), rowCost+startCost/float64(j.k)
	if j.b.transposed {
		perColumn += columnCost
	}
	if j.a.transposed {
		perRow += columnCost
	}
	strips, panels := mem.CeilDiv(j.m, j.rows), mem.CeilDiv(j.n, j.columns)
	for a := 1; a <= min(parts, panels); a++ {
		d := min(parts/a, strips)
		height, width := float64(mem.CeilDiv(strips, d)*j.rows), float64(mem.CeilDiv(panels, a)*j.columns)
		cost := height*width + perColumn*width + perRow*height*math.Ceil(width/float64(j.width))
		if a == 1 || cost < least {
			down, across, least = d, a, cost
		}
	}
	return down, across, least
}

// columnUnit is the multiple of columns at which C may be cut.
func (j *gemmJob[T]) columnUnit() int {
	if j.method == byDots {
		return dotGroup
	}
	return j.columns
}

func (j gemmJob[T]) Run(worker, task int) {
	matrix, part := task/(j.down*j.across), task%(j.down*j.across)
	top, bottom := parallel.Split(j.m, j.down, part/j.across, j.rows)
	left, right := parallel.Split(j.n, j.across, part%j.across, j.columnUnit())

	each := j.roomEach()
	p := &j.product
	p.a.data = p.a.data[matrix*j.batch.strideA:]
	p.b.data = p.b.data[matrix*j.batch.strideB:]
	p.c.data = p.c.data[matrix*j.batch.strideC:]
	p.m, p.n = bottom-top, right-left
	p.a, p.b, p.c = p.a.from(top, 0), p.b.from(0, left), p.c.from(top, left)
	j.multiply(p, j.room[worker*each:][:each])
}

// roomEach returns the scratch elements that one part needs, in whole cache lines.
func (j *gemmJob[T]) roomEach() int {
	if j.method != byTiles {
		return 0
	}
	packed, copied := j.tiling.room(j.m, mem.CeilDiv(j.n, j.across))
	return (packed + copied + rowGap - 1) &^ (rowGap - 1)
}

func (j *gemmJob[T]) multiply(p *product[T], room []T) {
	switch depth := j.safeDepth(); {
	case int64(p.k) > depth:
		j.multiplyInParts(p, room, int(depth))
	case j.method == byDots:
		p.byDots()
	case j.method == byRows:
		p.byRows()
	default:
		p.byTiles(&j.tiling, room)
	}
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}
