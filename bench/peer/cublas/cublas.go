// Package cublas holds the script that calls cuBLAS through PyTorch.
package cublas

import _ "embed"

// Script is a peer for package python. Its job gemm(a, b, m, n, k, trans_a, trans_b) multiplies two matrices.
//
//go:embed cublas.py
var Script string
