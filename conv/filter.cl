// filter takes weights of any size. A work-item computes one element in each of ROWS rows. For each
// column of weights it slides a window of registers down the source, so that a load serves ROWS sums.
// If SEPARABLE is 1, the weights are a row and then a column, and the row's weigh the columns' sums.

// PIECE is the most products that are summed in one run, which keeps the error in a uint16 small.
#define PIECE 128

// The weights' first row lies on row top of the source for the first of the rows of dst.
__kernel void filter(RESTRICT(OUT, dst), const int dst_stride, const int rows, RESTRICT(const elem, src), const shape s,
		const int top, RESTRICT(const float, weights), const int width, const int height) {
	SEEK(dst);
	SEEK(src);
	SEEK(weights);
	const int e = get_global_id(0);
	const int y = get_global_id(1) * ROWS;
	if (e >= s.width * s.channels || y >= rows) {
		return;
	}
	const int x = e / s.channels;
	const int c = e - x * s.channels;

	float total[ROWS] = {0}, piece[ROWS] = {0}, window[ROWS];
	int taps = 0;
	for (int j = 0; j < width; j++) {
		const int column = column_of(s, x + j - width / 2, c);
		#pragma unroll
		for (int r = 1; r < ROWS; r++) {
			window[r] = fetch(src, s, locate(top + y + r - 1, s.height, s.border), column);
		}
		for (int i = 0; i < height; i++) {
			const float entering = fetch(src, s, locate(top + y + i + ROWS - 1, s.height, s.border), column);
			const float weight = weights[SEPARABLE ? width + i : i * width + j];
			#pragma unroll
			for (int r = 0; r < ROWS; r++) {
				window[r] = r + 1 < ROWS ? window[r + 1] : entering;
				piece[r] = MAD(weight, window[r], piece[r]);
			}
			if (SEPARABLE ? i == height - 1 : ++taps % PIECE == 0) {
				#pragma unroll
				for (int r = 0; r < ROWS; r++) {
					total[r] += SEPARABLE ? weights[j] * piece[r] : piece[r];
					piece[r] = 0;
				}
			}
		}
	}
	#pragma unroll
	for (int r = 0; r < ROWS; r++) {
		if (y + r < rows) {
			dst[(idx)(y + r) * dst_stride + e] = TO_OUT(total[r] + piece[r]);
		}
	}
}
