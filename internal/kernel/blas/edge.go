package blas

import "unsafe"

// EdgeColumns is the most columns that GemmEdge takes.
const EdgeColumns = 4

// edgeDepth is how many rows of b share a vector: 16 bytes of each column.
func edgeDepth[T float]() int { return 16 / int(unsafe.Sizeof(T(0))) }

// PackEdge copies a k×n matrix for GemmEdge: a few rows at a time, column by column, with zeros
// for the columns up to EdgeColumns and for the rows that complete the last group.
func PackEdge[T float](k, n int, dst, src []T, ld int) {
	depth := edgeDepth[T]()
	clear(dst[:(k+depth-1)/depth*depth*EdgeColumns])
	for p := range k {
		to := dst[edgeIndex[T](p):]
		for j, v := range src[p*ld:][:n] {
			to[j*depth] = v
		}
	}
}

// edgeIndex returns where row p starts in a packed edge.
func edgeIndex[T float](p int) int {
	within := p & (edgeDepth[T]() - 1)
	return (p-within)*EdgeColumns + within
}

func gemmEdgeGo[T float](m, n, k int, alpha T, a []T, lda int, b []T, beta T, c []T, ldc int) {
	for i := range m {
		for j := range n {
			var sum T
			for p, v := range a[i*lda:][:k] {
				sum += v * b[edgeIndex[T](p)+j*edgeDepth[T]()]
			}
			if out := &c[i*ldc+j]; beta == 0 {
				*out = alpha * sum
			} else {
				*out = alpha*sum + beta**out
			}
		}
	}
}
