// Package blas multiplies dense matrices and vectors of float32 or float64.
//
//	[Gemm]       C = alpha·op(A)·op(B) + beta·C
//	[GemmBatch]  the same for many matrices of one shape
//	[Pack]       a B that is stored once for many products, if wanted in bfloat16
//	[Gemv]       y = alpha·op(A)·x + beta·y
//	[Axpy]       y = alpha·x + y
//	[Axpby]      y = alpha·x + beta·y
//	[Scal]       x = alpha·x
//	[Dot]        the sum of x[i]·y[i]
//	[Nrm2]       the Euclidean length of x
//
// Each function takes slices and runs on [backend.Default], which is a GPU in a build with
// -tags opencl. Its twin, whose name ends in On, takes a backend and buffers: use it to choose
// the backend, to limit the workers, or to keep data on a device between calls. All are safe for
// concurrent use.
//
// # Layout
//
// Matrices are row-major. Element (i, j) of A is a[i*lda+j], where the leading dimension lda is
// at least the number of columns as stored, so a block of a larger matrix is a slice that starts
// at its first element. The slice must reach the last element and may go on. Elements between
// the rows keep their values. Vectors are whole slices, and their lengths must match exactly.
//
// # Zeros
//
// Where beta is 0 the output is not read, and where alpha is 0 the inputs are not, so NaNs in
// them have no effect. Any size may be 0; a sum of no terms is 0.
//
// # Errors
//
// A negative size, a short slice or an output that shares an element with an input is
// [backend.ErrInvalid], and nothing is written. Blocks of one matrix may interleave, and x may
// be y itself in Axpy and Axpby. A device without float64 returns [errors.ErrUnsupported] for it.
//
// # Accuracy
//
// Sums are kept in at least the precision of their terms. On terms of mixed sign, the tests hold
// each element of a product within 16·eps·(|alpha|·Σ|a||b| + |beta||c|), the bound of the
// reference BLAS's tests; sums are taken in blocks, so however many terms there are, the worst
// case has a few thousand in place of 16. A mean of millions of like float32 terms is good to
// about 1e-4. The order of the terms, and so the last bits, depends on the backend and the
// instruction set, but not on the number of workers. Some GPUs
// treat subnormal numbers as 0.
//
// On NVIDIA's H100 and H200, Gemm multiplies float32 on the tensor cores, as three products of each
// number's high and low parts. That keeps the bound, and infinities and NaNs act as everywhere else.
// But a single product may be off by 6·eps, where a multiply-add would be exact: sums of whole
// numbers are exact only if the factors are at most 2048 in size, and multiplying by the identity may
// change the last two bits.
package blas
