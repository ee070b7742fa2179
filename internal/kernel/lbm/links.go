package lbm

func writeLinksGo[T float | ~uint16](f []T, first int, bounced []T, links []uint16, offsets *[128]int) {
	for n, v := range bounced[:len(links)] {
		f[first+int(links[n]>>7)+offsets[links[n]&127]] = v
	}
}

func readLinksGo[T float | ~uint16](f []T, first int, bounced []T, links []uint16, offsets *[128]int) {
	bounced = bounced[:len(links)]
	for n, l := range links {
		bounced[n] = f[first+int(l>>7)+offsets[l&127]]
	}
}

// prefetchGo does nothing, since Go has no such hint.
func prefetchGo([]uint8) {}
