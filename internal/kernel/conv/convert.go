// Package conv holds the inner loops of the public package conv: generated assembly and its portable twins.
package conv

// MinConvert is the shortest row that the conversions take in assembly: two of the widest vectors.
const MinConvert = 64

// shifter is so large that a float32 sum with it is rounded to a whole number.
const shifter = 0x1p23

type integer interface{ ~uint8 | ~uint16 }

func widenGo[T integer](dst []float32, src []T) {
	dst = dst[:len(src)]
	for i, v := range src {
		dst[i] = float32(v)
	}
}

func narrowGo[T integer](dst []T, src []float32) {
	dst = dst[:len(src)]
	top := ^T(0)
	for i, v := range src {
		switch {
		case v >= float32(top):
			dst[i] = top
		case v > 0:
			dst[i] = T(int32(v+shifter) - shifter)
		default:
			dst[i] = 0
		}
	}
}
