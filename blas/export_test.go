package blas

import (
	"fmt"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/opencl"
)

// GemmPlanned is Gemm on a CPU backend by the methods for large products, whatever the size.
func GemmPlanned[T Float](be *backend.Backend, tA, tB Transpose, m, n, k int, alpha T, a []T, lda int, b []T, ldb int, beta T, c []T, ldc int) {
	gemmPlanned((*dev.Handle)(be).CPU(), &gemmShape{tA, tB, m, n, k, lda, ldb, ldc}, gemmBatch{count: 1}, alpha, a, b, beta, c)
}

// A TiledGemm is Gemm on an OpenCL device, with one given tile and its sums cut into parts.
// It reports whether the device could run the tile.
type TiledGemm[T Float] func(be *backend.Backend, parts int, tA, tB Transpose, m, n, k int,
	alpha T, a []T, lda int, b []T, ldb int, beta T, c []T, ldc int) (bool, error)

// TiledGemms returns a TiledGemm for each tile that fits be's device, by name. It lets a test on
// a small device reach the tiles that only large ones would choose.
func TiledGemms[T Float](be *backend.Backend) map[string]TiledGemm[T] {
	info := *(*dev.Handle)(be).Info()
	info.GPU, info.UnifiedMemory = true, false
	info.MatrixUnits = info.MatrixUnits || info.Warps != opencl.PTXWarps // multiply-adds then stand in for the units
	all := map[string]TiledGemm[T]{}
	for _, t := range usableTiles(nil, &info, mem.SizeOf[T]()) {
		all[fmt.Sprintf("%dx%dx%d,%d", t.m, t.n, t.k, t.stages)] = func(be *backend.Backend, parts int, tA, tB Transpose, m, n, k int,
			alpha T, a []T, lda int, b []T, ldb int, beta T, c []T, ldc int) (bool, error) {
			call := dev.Begin((*dev.Handle)(be), "TiledGemm")
			as, bs := dev.In(&call, "a", dev.Wrap(a)), dev.In(&call, "b", dev.Wrap(b))
			cs := dev.InOut(&call, "c", dev.Wrap(c))
			ran := gemmTiled(&call, gemmPlan{t, partDepth(k, parts)}, gemmShape{tA, tB, m, n, k, lda, ldb, ldc},
				gemmBatch{count: 1}, alpha, whole(as), whole(bs), beta, whole(cs))
			return ran, call.End()
		}
	}
	return all
}
