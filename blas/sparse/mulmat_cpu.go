package sparse

import (
	"sort"

	"github.com/throughput/throughput/internal/dev"
	kernel "github.com/throughput/throughput/internal/kernel/sparse"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/parallel"
	"github.com/throughput/throughput/internal/scratch"
)

const (
	stripColumns    = 128 // of B and C in one pass over A; it bounds an assembly call and the pieces' sums
	rangesPerWorker = 8   // ranges of rows for each worker, so that work stealing can make up for a slow one
)

func mulMatCPU[T Float](call *dev.Call, f *form[T], n int, alpha T, b []T, ldb int, beta T, c []T, ldc int) {
	pieces := f.cpu.pieces
	partials := scratch.Get[T](len(pieces) * min(n, stripColumns))
	for left := 0; left < n; left += stripColumns {
		width := min(stripColumns, n-left)
		workers := workersFor(call, int64(len(f.csr.Values)+f.csr.Rows)*int64(2+width/8))
		job := mulMatJob[T]{
			a: f.csr, pieces: pieces, isa: call.CPU.ISA, shares: workers * rangesPerWorker,
			n: width, ldb: ldb, ldc: ldc, alpha: alpha, beta: beta, b: b[left:], c: c[left:], partials: partials.S,
		}
		parallel.For(workers, job.shares+len(pieces), job)
		addPieces(pieces, partials.S, width, job.c, ldc)
	}
	partials.Put()
}

// The tasks of a mulMatJob are ranges of rows, and then the pieces of very long rows.
type mulMatJob[T Float] struct {
	a                   *CSR[T]
	pieces              []piece
	isa                 machine.ISA
	shares, n, ldb, ldc int
	alpha, beta         T
	b, c, partials      []T
}

func (j mulMatJob[T]) Run(_, task int) {
	if k := task - j.shares; k >= 0 {
		j.combine(j.pieces[k].lo, j.pieces[k].hi, 0, j.partials[k*j.n:])
		return
	}
	for i, end := j.firstRow(task), j.firstRow(task+1); i < end; i++ {
		lo, hi := j.a.head(i)
		j.combine(lo, hi, j.beta, j.c[i*j.ldc:])
	}
}

// firstRow divides the rows evenly by their entries, counting each row as one more.
func (j *mulMatJob[T]) firstRow(share int) int {
	before := (int64(len(j.a.Values)) + int64(j.a.Rows)) * int64(share) / int64(j.shares)
	return sort.Search(j.a.Rows, func(i int) bool { return int64(j.a.RowPtr[i])+int64(i) >= before })
}

func (j *mulMatJob[T]) combine(lo, hi int32, beta T, out []T) {
	kernel.CombineRows(j.isa, j.alpha, j.a.ColIdx[lo:hi], j.a.Values[lo:hi], j.b, j.ldb, beta, out[:j.n])
}
