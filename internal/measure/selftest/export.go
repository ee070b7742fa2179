package selftest

import "github.com/throughput/throughput/blas"

// These names are for the tests, which lie outside the package. A single test file inside it, even an export_test.go,
// would have go test compile every kernel's generic code a second time.
var (
	Variants     = variants
	ImageChecks  = imageChecks
	VolumeChecks = volumeChecks
	Agree        = agree[float32]
)

// ExtraChecks reach the kernels for matrix units and for forward progress, at sizes that suit a simulator.
var ExtraChecks = []Check{
	{"sgemm", "on matrix units", gemm[float32](blas.NoTrans, 36, 68, 132, 1)},
	{"sgemm", "64-bit floats on matrix units", gemm[float64](blas.Trans, 35, 67, 70, 1)},
	{"sort", "16-bit keys with values, in one sweep", agree(exact, pairs)},
	{"sort", "the order of floats, in one sweep", agree(exact, argsort[float32])},
}
