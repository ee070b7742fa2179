#include <Eigen/SparseCore>
#include <stdio.h>

extern "C" void eigen_spmv(int times, int rows, int cols, const int32_t *row_ptr, const int32_t *col_idx, const double *values,
                           const double *x, double *y) {
	using Matrix = Eigen::SparseMatrix<double, Eigen::RowMajor, int32_t>;
	const Eigen::Map<const Matrix> a(rows, cols, row_ptr[rows], row_ptr, col_idx, values);
	const Eigen::Map<const Eigen::VectorXd> in(x, cols);
	Eigen::Map<Eigen::VectorXd> out(y, rows);
	for (int i = 0; i < times; i++) {
		out.noalias() = a * in;
	}
}

extern "C" const char *eigen_version(void) {
	static char text[80];
	snprintf(text, sizeof text, "Eigen %d.%d.%d, row-major, -O3 with AVX2 and FMA on x86", EIGEN_WORLD_VERSION, EIGEN_MAJOR_VERSION,
	         EIGEN_MINOR_VERSION);
	return text;
}
