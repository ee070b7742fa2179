package fft

// A portable block is four complex numbers in order.
const (
	lanesGo = 4
	blockGo = 2 * lanesGo
)

func loadGo[T Float](radix int, work, src []T, stride, width int, places []int32, sign T) {
	var x [8]complex128
	rows, apart := radix*len(places), stride*len(places)
	for g, place := range places {
		for start := 0; start < width; start += blockGo {
			from, to := src[g*stride+min(start, width-blockGo):], work[start*rows+int(place)*blockGo:]
			for lane := 0; lane < blockGo; lane += 2 {
				for j := range radix {
					x[j] = scaled(at(from, j*apart+lane), 1, sign)
				}
				butterfly(&x, radix)
				for k, z := range x[:radix] {
					put(to, k*blockGo+lane, z)
				}
			}
		}
	}
}

// gather fills x from every apart-th element of work, and multiplies all but the first by twiddles.
func gather[T Float](x []complex128, work []T, apart int, twiddles []T) {
	x[0] = at(work, 0)
	for j := 1; j < len(x); j++ {
		x[j] = at(work, j*apart) * at(twiddles, 2*j-2)
	}
}

func mergeGo[T Float](radix int, work []T, span int, twiddles []T) {
	var x [8]complex128
	apart := span * blockGo
	for ; len(work) > 0; work = work[radix*apart:] {
		for i := 0; i < apart; i += 2 {
			gather(x[:radix], work[i:], apart, twiddles[i/blockGo*2*(radix-1):])
			butterfly(&x, radix)
			for k, z := range x[:radix] {
				put(work, i+k*apart, z)
			}
		}
	}
}

func mergePrimeGo[T Float](radix int, work []T, span int, twiddles, roots, _ []T) {
	var x [MaxPrime]complex128
	apart, half := span*blockGo, radix/2
	for ; len(work) > 0; work = work[radix*apart:] {
		for i := 0; i < apart; i += 2 {
			gather(x[:radix], work[i:], apart, twiddles[i/blockGo*2*(radix-1):])
			total := x[0]
			for j := 1; j <= half; j++ {
				x[j], x[radix-j] = x[j]+x[radix-j], timesMinusI(x[j]-x[radix-j])
				total += x[j]
			}
			put(work, i, total)
			for k := 1; k <= half; k++ {
				even, odd := x[0], 0i
				for j := 1; j <= half; j++ {
					root := at(roots, 2*((k-1)*half+j-1))
					even += times(real(root), x[j])
					odd += times(imag(root), x[radix-j])
				}
				put(work, i+k*apart, even+odd)
				put(work, i+(radix-k)*apart, even-odd)
			}
		}
	}
}

func storeGo[T Float](radix int, dst []T, stride, width int, work []T, span int, twiddles []T, re, im T) {
	var x [8]complex128
	for row := range span {
		for start := 0; start < width; start += blockGo {
			from, to := work[start*radix*span+row*blockGo:], dst[row*stride+min(start, width-blockGo):]
			for lane := 0; lane < blockGo; lane += 2 {
				gather(x[:radix], from[lane:], span*blockGo, twiddles[row*2*(radix-1):])
				butterfly(&x, radix)
				for k, z := range x[:radix] {
					put(to, k*span*stride+lane, scaled(z, re, im))
				}
			}
		}
	}
}

func finishGo[T Float](dst, work []T, rows int, fine, factors []T, re, im T) {
	var x [8]complex128
	for square := 0; square*lanesGo < rows; square++ {
		for i := range lanesGo {
			row := min(square*lanesGo, rows-lanesGo) + i
			x[0] = at(work, row*blockGo)
			for j := 1; j < lanesGo; j++ {
				x[j] = at(work, row*blockGo+2*j)
				if entry := square*(lanesGo-1) + j - 1; len(factors) > 0 {
					x[j] *= at(fine, (j-1)*blockGo+2*i) * at(factors, 2*entry)
				} else {
					x[j] *= at(fine, entry*blockGo+2*i)
				}
			}
			butterfly(&x, lanesGo)
			for k, z := range x[:lanesGo] {
				put(dst, 2*(k*rows+row), scaled(z, re, im))
			}
		}
	}
}

func twistGo[T Float](dst []T, stride int, work []T, rows int, fine, coarse, factors []T) {
	for square := 0; square*lanesGo < rows; square++ {
		first := min(square*lanesGo, rows-lanesGo)
		for lane := range lanesGo {
			base := at(coarse, square*blockGo+2*lane) * at(factors, 2*square)
			for i := range lanesGo {
				twiddle := base * at(fine, i*blockGo+2*lane)
				put(dst, lane*stride+2*(first+i), at(work, (first+i)*blockGo+2*lane)*twiddle)
			}
		}
	}
}
