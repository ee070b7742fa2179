package blas

import (
	_ "embed"
	"math"
	"slices"

	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/opencl"
)

var (
	//go:embed gemm.cl
	gemmSource string
	//go:embed gemm_direct.cl
	directSource string
	//go:embed gemm_matrix.cl
	matrixSource string
)

const (
	// A C of up to directArea elements would leave most of the smallest tile empty, so it goes to gemm_direct.cl. A
	// single product with k above directDepth is still tiled, because the tiled kernel can split k among groups.
	directArea  = 100
	directDepth = 256
)

func gemmOpenCL[T Float](call *dev.Call, s gemmShape, batch gemmBatch, alpha T, a, b subview[T], beta T, c subview[T]) {
	single := batch.count == 1
	switch {
	case alpha == 0 || s.k == 0:
		s.k = 0
		gemmDirect(call, s, batch, 0, subview[T]{}, subview[T]{}, beta, c)
	case single && s.n == 1 && s.ldc == 1 && (s.tB == Trans || s.ldb == 1): // c = op(A)·b
		rows, cols := s.tA.dims(s.m, s.k)
		gemvOpenCL(call, s.tA, rows, cols, alpha, a, s.lda, b, beta, c)
	case single && s.m == 1 && (s.tA == NoTrans || s.lda == 1): // cᵀ = op(B)ᵀ·aᵀ
		rows, cols := s.tB.dims(s.k, s.n)
		gemvOpenCL(call, Trans-s.tB, rows, cols, alpha, b, s.ldb, a, beta, c)
	case !single && s.k/maxRun > batch.count: // a few long products, each of which can then split k
		for i := range batch.count {
			gemmOpenCL(call, s, gemmBatch{count: 1}, alpha, a.from(i*batch.strideA), b.from(i*batch.strideB), beta, c.from(i*batch.strideC))
		}
	case s.m*s.n <= directArea && (!single || s.k <= directDepth):
		gemmDirect(call, s, batch, alpha, a, b, beta, c)
	default:
		// Whether a tile's registers fit its group is known only once its kernel is built, so plan again until one
		// fits.
		tiles := usableTiles(make([]tile, 0, 8), call.CL.Info(), mem.SizeOf[T]())
		for len(tiles) > 0 && call.OK() {
			plan := planGemm(tiles, s, batch.count, max(call.CL.Info().ComputeUnits, 1))
			if plan.depth > maxRun {
				gemmInPieces(call, s, batch, mem.CeilDiv(plan.depth, maxRun), alpha, a, b, beta, c)
				return
			}
			if gemmTiled(call, plan, s, batch, alpha, a, b, beta, c) {
				return
			}
			tiles = slices.DeleteFunc(tiles, func(t tile) bool { return t == plan.tile })
		}
		gemmDirect(call, s, batch, alpha, a, b, beta, c)
	}
}

// gemmInPieces divides a product along k into the given number of pieces, and adds them to C one after another.
func gemmInPieces[T Float](call *dev.Call, s gemmShape, batch gemmBatch, pieces int, alpha T, a, b subview[T], beta T, c subview[T]) {
	_, aStep := s.tA.steps(s.lda)
	bStep, _ := s.tB.steps(s.ldb)
	k, depth := s.k, partDepth(s.k, pieces)
	for front := 0; front < k && call.OK(); front += s.k {
		s.k = min(depth, k-front)
		gemmOpenCL(call, s, batch, alpha, a.from(front*aStep), b.from(front*bStep), beta, c)
		beta = 1
	}
}

func gemmDirect[T Float](call *dev.Call, s gemmShape, batch gemmBatch, alpha T, a, b subview[T], beta T, c subview[T]) {
	if s.k > maxRun {
		gemmInPieces(call, s, batch, mem.CeilDiv(s.k, maxRun), alpha, a, b, beta, c)
		return
	}
	aRow, aColumn := s.tA.steps(s.lda)
	bRow, bColumn := s.tB.steps(s.ldb)
	k, group := build[T](call, call.CL.Join(commonSource, directSource), "gemm_direct", false)
	call.CL.Launch(k, opencl.Grid1(s.m*s.n*batch.count, group).Costing(opencl.Cost{Bytes: bytesOf[T](s.k + 2)}),
		opencl.Index(s.m), opencl.Index(s.n), opencl.Index(s.k), opencl.Index(batch.count), opencl.Value(alpha),
		a.Arg(), opencl.Index(aRow), opencl.Index(aColumn), opencl.Index(batch.strideA),
		b.Arg(), opencl.Index(bRow), opencl.Index(bColumn), opencl.Index(batch.strideB),
		opencl.Value(beta), c.Arg(), opencl.Index(s.ldc), opencl.Index(batch.strideC))
}

// gemmTiled carries out the plan. It does nothing and returns false if the device cannot run
// the plan's kernel.
func gemmTiled[T Float](call *dev.Call, plan gemmPlan, s gemmShape, batch gemmBatch, alpha T, a, b subview[T], beta T, c subview[T]) bool {
	t := plan.tile
	var al, bl, cl layout
	s.layouts(batch, &al, &bl, &cl)
	aligned := wholeVecs[T](a.Offset(), al.cols, s.lda, batch.strideA, b.Offset(), bl.cols, s.ldb, batch.strideB,
		c.Offset(), s.n, s.ldc, batch.strideC)
	k := buildTile[T](call, t, s, aligned, max(a.Len(), b.Len()) <= math.MaxInt32)
	if k == nil {
		return false
	}
	if plan.depth == s.k {
		launchTiles(call, k, t, s, batch, s.k, alpha, a, b, beta, c)
		return true
	}

	// The parts of a split-k product are launched as a batch whose strides step along k.
	_, aStep := s.tA.steps(s.lda)
	bStep, _ := s.tB.steps(s.ldb)
	parts := gemmBatch{mem.CeilDiv(s.k, plan.depth), plan.depth * aStep, plan.depth * bStep, s.m * s.n}
	part := s
	part.k, part.ldc = plan.depth, s.n
	sums := dev.Temp[T](call, parts.count*parts.strideC)
	launchTiles(call, k, t, part, parts, s.k-(parts.count-1)*plan.depth, 1, a, b, 0, whole(sums))
	merge(call, s.m, s.n, parts.count, alpha, sums, beta, c, s.ldc)
	return true
}

// buildTile returns the kernel of a tile, or nil if the device cannot run it.
func buildTile[T Float](call *dev.Call, t tile, s gemmShape, aligned, narrow bool) *opencl.Kernel {
	options := append(make([]opencl.Option, 0, 12), quiet(), opencl.DefineBool("ALIGNED", aligned),
		opencl.Define("TILE_M", t.m), opencl.Define("TILE_N", t.n), opencl.Define("TILE_K", t.k),
		opencl.Define("ITEM_M", t.itemM), opencl.Define("ITEM_N", t.itemN),
		opencl.DefineBool("ALONG_K_A", s.tA == NoTrans), opencl.DefineBool("ALONG_K_B", s.tB == Trans))
	if t.stages > 0 {
		return opencl.TryGroup[T](call.CL, call.CL.Join(commonSource, matrixSource), "gemm_matrix", t.group(),
			append(options, opencl.Define("STAGES", t.stages))...)
	}
	k := opencl.Build[T](call.CL, call.CL.Join(commonSource, gemmSource), "gemm", append(options, opencl.Define("GROUP", t.group()),
		opencl.DefineBool("PIPELINED", t.pipelines(aligned)), opencl.DefineBool("NARROW", narrow))...)
	if k.MaxGroup < t.group() || k.LocalMemory > call.CL.Info().LocalMemory {
		return nil
	}
	return k
}

// launchTiles runs the kernel over a batch whose last product is kLast deep.
func launchTiles[T Float](call *dev.Call, k *opencl.Kernel, t tile, s gemmShape, batch gemmBatch, kLast int,
	alpha T, a, b subview[T], beta T, c subview[T]) {
	each := opencl.Cost{Ops: float64(t.itemM*t.itemN) * float64(s.k), Bytes: 2 * bytesOf[T](t.itemM*t.itemN)}
	call.CL.Launch(k, opencl.Grid1(t.count(s.m, s.n)*batch.count*t.group(), t.group()).Costing(each),
		opencl.Index(s.m), opencl.Index(s.n), opencl.Index(s.k), opencl.Index(batch.count-1), opencl.Index(kLast), opencl.Value(alpha),
		a.Arg(), opencl.Index(s.lda), opencl.Index(batch.strideA),
		b.Arg(), opencl.Index(s.ldb), opencl.Index(batch.strideB),
		opencl.Value(beta), c.Arg(), opencl.Index(s.ldc), opencl.Index(batch.strideC))
}
