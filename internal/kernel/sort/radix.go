package sort

import "unsafe"

const (
	// BufferBytes is the size of a bucket's buffer in Distribute. Each flush is a mispredicted
	// branch, so a buffer spans several cache lines.
	BufferBytes = 256

	// MaxWindow is the largest Window of any instruction set.
	MaxWindow = 64

	windowGo = 8
)

func countGo[W Word](counts []uint32, src []W, lo W, shift int) {
	for _, word := range src {
		counts[(word-lo)>>(shift&63)]++
	}
}

func scatterGo[W Word](dst, src []W, next []uint32, lo W, shift int) {
	for _, word := range src {
		position := &next[(word-lo)>>(shift&63)]
		dst[*position] = word
		*position++
	}
}

func distributeGo[W Word](dst, src, buffers []W, digits []uint32, bucketOf []uint16, next *int, _ int) {
	places := BufferBytes / int(unsafe.Sizeof(W(0)))
	positions := unsafe.Slice(next, len(buffers)/places)
	for i, word := range src {
		bucket := int(bucketOf[digits[i]])
		position := positions[bucket]
		positions[bucket]++
		place := position & (places - 1)
		buffers[bucket*places+place] = word
		if place == places-1 {
			copy(dst[position-place:], buffers[bucket*places:][:places])
		}
	}
}

// sortWindowGo is an insertion sort that carries each word all the way down, so that it has no
// branch to mispredict.
func sortWindowGo[W Word](dst, src []W) {
	from, to := (*[windowGo]W)(src), (*[windowGo]W)(dst)
	for i, word := range from {
		for j := i; j > 0; j-- {
			to[j], word = max(word, to[j-1]), min(word, to[j-1])
		}
		to[0] = word
	}
}
