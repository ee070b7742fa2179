package fft

// These are the definitions. Plans take lines in pairs only where there is assembly.

func loadPairGo[T Float](radix int, work, src []T, apart int, places []int32, sign T) {
	var both []T
	for row := range radix * len(places) {
		both = append(both, src[row*lanesGo:][:lanesGo]...)
		both = append(both, src[apart+row*lanesGo:][:lanesGo]...)
	}
	loadGo(radix, work, both, blockGo, blockGo, places, sign)
}

func finishPairGo[T Float](dst []T, apart int, work []T, rows int, fine []T, re, im T) {
	for square := 0; square*lanesGo < rows; square++ {
		for i := range lanesGo {
			row, twiddle := min(square*lanesGo, rows-lanesGo)+i, at(fine, square*blockGo+2*i)
			for line := range 2 {
				x, y := at(work, row*blockGo+line*lanesGo), at(work, row*blockGo+line*lanesGo+2)*twiddle
				put(dst, line*apart+2*row, scaled(x+y, re, im))
				put(dst, line*apart+2*(rows+row), scaled(x-y, re, im))
			}
		}
	}
}
