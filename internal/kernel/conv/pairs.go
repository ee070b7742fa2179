package conv

import "github.com/throughput/throughput/internal/machine"

const (
	// PairReach is the number of bytes of each row that a step of ToPairs may read.
	PairReach = 4 * blockBytes

	// MaxOddPairs is the greatest odd number of pairs that ResamplePairs takes.
	MaxOddPairs = 5
)

// HasPairs reports whether ToPairs and ResamplePairs are faster than their counterparts for floats.
func HasPairs(isa machine.ISA) bool { return isa == machine.AVX2 || isa == machine.AVX512 }

// PairStep returns the number of bytes of each row that a step of ToPairs takes.
func PairStep(channels int) int {
	if channels == 3 {
		return 3 * blockBytes
	}
	return 4 * blockBytes
}

// PairOrder returns the shuffle after which the even bytes of each word are one pair, and the odd bytes the next.
func PairOrder(channels int) (order [blockBytes]uint8) {
	for i := range order {
		pair, second := i/4*2+i%2, i/2%2
		order[i] = uint8((pair/channels*2+second)*channels + pair%channels)
	}
	return order
}

func toPairsGo(dst []int16, src []uint8, rows []int64, _ []uint8, n, channels, _ int) {
	for lane, row := range rows {
		for i, v := range src[row:][:n*PairStep(channels)] {
			x, c := i/channels, i%channels
			dst[((x/2*channels+c)*len(rows)+lane)*2+x%2] = int16(v)
		}
	}
}

func resamplePairsGo(dst []float32, src []int16, firsts []int64, weights []int16, pairs, origin, channels int, scale float32) {
	pixel := channels * columnRowsGo
	for x, first := range firsts {
		for i := range pixel {
			sum := int32(0)
			for k, w := range weights[2*x*pairs:][:2*pairs] {
				sum += int32(w) * int32(src[((int(first)-origin+k/2)*pixel+i)*2+k%2])
			}
			dst[x*pixel+i] = min(float32(max(sum, 0))*scale, 255)
		}
	}
}
