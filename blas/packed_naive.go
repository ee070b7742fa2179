package blas

import (
	"github.com/throughput/throughput/internal/dev"
	kernel "github.com/throughput/throughput/internal/kernel/blas"
	"github.com/throughput/throughput/internal/scratch"
)

// The naive backend keeps a plain matrix. So does the CPU, for shapes that panels do not suit.

func packPlainly[T Float](to *panels[T], t Transpose, b []T, ldb int) {
	rowStep, columnStep := t.steps(ldb)
	for p := range to.k {
		for j := range to.n {
			at, x := (j/to.width*to.k+p)*to.width+j%to.width, b[p*rowStep+j*columnStep]
			if to.bfloat16 {
				to.rounded.Host[at] = kernel.ToBFloat16(float32(x))
			} else {
				to.exact.Host[at] = x
			}
		}
	}
}

func mulPlainly[T Float](call *dev.Call, s gemmShape, alpha T, a []T, b *panels[T], beta T, c []T) {
	plain := b.exact.Host
	if b.bfloat16 && alpha != 0 {
		widened := scratch.Get[T](len(b.rounded.Host))
		defer widened.Put()
		plain = widened.S
		for i, x := range b.rounded.Host {
			plain[i] = T(kernel.FromBFloat16(x))
		}
	}
	if call.Kind == dev.Naive {
		gemmNaive(s, gemmBatch{count: 1}, alpha, a, plain, beta, c)
	} else {
		gemmCPU(call.CPU, &s, gemmBatch{count: 1}, alpha, a, plain, beta, c)
	}
}
