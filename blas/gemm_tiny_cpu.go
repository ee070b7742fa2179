package blas

import (
	"github.com/throughput/throughput/internal/dev"
	kernel "github.com/throughput/throughput/internal/kernel/blas"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
)

// isTiny reports whether the whole product can be one call of kernel.GemmBlock, with no packing. Planning would be a
// large part of such a product's cost.
func isTiny[T Float](isa machine.ISA, s *gemmShape) bool {
	lanes := kernel.Lanes[T](isa)
	return s.tA == NoTrans && s.tB == NoTrans && s.m > 1 && s.k > 0 && s.n&(lanes-1) == 0 &&
		fitsL1[T](s.k, s.ldb) && s.m <= workGrain && int64(s.m)*int64(s.n*s.k) < int64(2*workGrain*lanes)
}

func gemmTiny[T Float](isa machine.ISA, s *gemmShape, alpha T, a, b []T, beta T, c []T) {
	kernel.GemmBlock(isa, s.m, s.n, s.k, alpha, a, s.lda, b, s.ldb, kernel.TileColumns[T](isa), beta, c, s.ldc, a, s.lda)
}

// gemmShortCut computes a tiny product without a call scope, which would cost as much as a 16×16×16 product. If the
// arguments might be invalid, it does nothing and reports false, and the scope then checks them.
func gemmShortCut[T Float](h *dev.Handle, s *gemmShape, alpha T, a, b dev.Span[T], beta T, c dev.Span[T]) bool {
	const maxSize = 1 << 15 // no product of two sizes overflows
	if alpha == 0 || uint(s.m-1)|uint(s.n-1)|uint(s.k-1)|uint(s.lda|s.ldb|s.ldc) >= maxSize || s.lda < s.k || min(s.ldb, s.ldc) < s.n {
		return false
	}
	aLen, bLen, cLen := (s.m-1)*s.lda+s.k, (s.k-1)*s.ldb+s.n, (s.m-1)*s.ldc+s.n
	as, bs, cs := a.Wrapped(), b.Wrapped(), c.Wrapped()
	isa, ok := dev.ShortCall(h)
	if !ok || len(as) < aLen || len(bs) < bLen || len(cs) < cLen || !isTiny[T](isa, s) ||
		!mem.Apart(as[:aLen], cs[:cLen]) || !mem.Apart(bs[:bLen], cs[:cLen]) {
		return false
	}
	gemmTiny(isa, s, alpha, as, bs, beta, cs)
	return true
}
