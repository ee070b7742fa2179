package conv

// HalveSums is the number of sums that Halve carries for each block.
const HalveSums = 8

func halveGo[T ~uint8](dst, upper, lower []T, carried []uint16, order []T, n, step, channels int) {
	across := func(row []T, at int) uint16 {
		return uint16(row[at]) + 3*(uint16(row[at+channels])+uint16(row[at+2*channels])) + uint16(row[at+3*channels])
	}
	for block := range n {
		for i := range step {
			at, sum := 2*block*step+int(order[2*i]), &carried[block*HalveSums+i]
			x, y := across(upper, at), across(lower, at)
			dst[block*step+i], *sum = T((*sum+3*x+y+32)>>6), x+3*y
		}
	}
}
