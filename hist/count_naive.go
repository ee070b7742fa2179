package hist

import "unsafe"

func countNaive[T Level](counts []uint64, data []T, l layout) {
	clear(counts)
	bins := len(counts) / l.channels
	for y := range l.rows {
		row := data[y*l.stride:][:l.rowLen]
		for c := range l.channels {
			countEvery(counts[c*bins:][:bins], row[min(c, len(row)):], l.channels)
		}
	}
}

// countEvery counts every step-th value that has a bin.
func countEvery[T Level](counts []uint64, values []T, step int) {
	if step == 1 && len(counts) >= 256 && unsafe.Sizeof(values[0]) == 1 { // every byte has a bin
		table := (*[256]uint64)(counts)
		// Four at a time, since the speed of a loop over one varies twofold with where the linker puts it.
		for ; len(values) > 4; values = values[4:] {
			table[uint8(values[0])]++
			table[uint8(values[1])]++
			table[uint8(values[2])]++
			table[uint8(values[3])]++
		}
	}
	for i := 0; i < len(values); i += step {
		if v := values[i]; int(v) < len(counts) {
			counts[v]++
		}
	}
}
