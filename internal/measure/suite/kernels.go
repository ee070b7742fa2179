package suite

// Kernels lists every kernel, in the order in which the command runs them.
var Kernels = []Kernel{
	sgemm,
	saxpy,
	lbmKernel,
	convKernel,
	bilat,
	histKernel,
	fftKernel,
	sortKernel,
	search,
	spmv,
	mc,
	gjk,
	solv,
	rc,
}
