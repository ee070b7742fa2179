package vec

func greatestIndexGo(index []uint32) (greatest uint32) {
	for _, i := range index {
		greatest = max(greatest, i)
	}
	return greatest
}

func gatherGo[T ~uint32 | ~uint64](dst, src []T, index []int32, _ int) {
	dst = dst[:len(index)]
	for i, from := range index {
		dst[i] = src[from]
	}
}

func streamGo[T Float](to, from []T) { copy(to, from) }

func fenceGo() {}
