package blas

import (
	_ "embed"
	"math/bits"

	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/opencl"
)

//go:embed packed.cl
var packedSource string

const (
	packedColumns = 4   // that a work-item loads at once
	packedGroup   = 128 // work-items in a group, where the device allows it
	maxThinRows   = 16  // with more rows of A the arithmetic matters, and Gemm's tiles do it
)

// buildPacked returns a kernel of packed.cl, and the size of its groups.
func buildPacked[T Float](call *dev.Call, name string, bfloat16 bool, rows int) (*opencl.Kernel, int) {
	return opencl.BuildGroup[T](call.CL, call.CL.Join(commonSource, packedSource), name, packedGroup, quiet(),
		opencl.Define("ALIGNED", 0), opencl.DefineBool("BFLOAT16", bfloat16), opencl.Define("ROWS", rows), opencl.Define("DEPTH", minDepth/2))
}

func (b *panels[T]) arg() opencl.Arg {
	if b.bfloat16 {
		return b.rounded.Arg()
	}
	return b.exact.Arg()
}

func packOpenCL[T Float](call *dev.Call, to *panels[T], t Transpose, b dev.View[T], ldb int) {
	rowStep, columnStep := t.steps(ldb)
	k, group := buildPacked[T](call, "pack_matrix", to.bfloat16, 1)
	call.CL.Launch(k, opencl.Grid1(to.k*to.width, group).Costing(opencl.Cost{Bytes: 2 * vecBytes}),
		opencl.Index(to.k), opencl.Index(to.n), opencl.Index(to.width), to.arg(), b.Arg(), opencl.Index(rowStep), opencl.Index(columnStep))
}

func mulPackedOpenCL[T Float](call *dev.Call, s gemmShape, alpha T, a dev.View[T], b *panels[T], beta T, c dev.View[T]) {
	plain := b.exact
	switch {
	case alpha == 0 || s.k == 0:
	case b.bfloat16 && s.m <= maxThinRows && s.n >= packedGroup && s.k <= maxParts*maxRun:
		mulThinOpenCL(call, s, alpha, a, b, beta, c)
		return
	case b.bfloat16:
		plain = dev.Temp[T](call, b.rounded.Len())
		k, group := buildPacked[T](call, "widen_matrix", true, 1)
		fours := plain.Len() / packedColumns
		call.CL.Launch(k, opencl.Grid1(fours, group).Costing(opencl.Cost{Bytes: 2 * vecBytes}), opencl.Index(fours), plain.Arg(), b.arg())
	}
	gemmOpenCL(call, s, gemmBatch{count: 1}, alpha, whole(a), whole(plain), beta, whole(c))
}

func mulThinOpenCL[T Float](call *dev.Call, s gemmShape, alpha T, a dev.View[T], b *panels[T], beta T, c dev.View[T]) {
	rows := 1 << bits.Len(uint(s.m-1))
	k, group := buildPacked[T](call, "packed_product", b.bfloat16, rows)

	// More parts keep more loads in flight, but each writes its sums: with many rows, fewer are better.
	groups, perUnit := mem.CeilDiv(b.width, packedColumns*group), min(4, 2*maxThinRows/rows)
	depth := partDepth(s.k, max(min(perUnit*call.CL.Info().ComputeUnits/groups, maxParts), 1, mem.CeilDiv(s.k, maxRun)))
	parts := mem.CeilDiv(s.k, depth)
	sums := dev.Temp[T](call, call.Size("the partial sums", parts, s.m, s.n))
	each := opencl.Cost{Ops: float64(packedColumns * rows * depth), Bytes: bytesOf[T](packedColumns * depth)}
	call.CL.Launch(k, opencl.Grid1(parts*groups*group, group).Costing(each), opencl.Int(s.m), opencl.Index(s.n), opencl.Index(s.k),
		opencl.Index(b.width), opencl.Index(depth), a.Arg(), opencl.Index(s.lda), b.arg(), sums.Arg())
	merge(call, s.m, s.n, parts, alpha, sums, beta, whole(c), s.ldc)
}
