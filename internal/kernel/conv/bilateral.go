package conv

import "math"

// BilateralBlock is a whole number of Bilateral's steps on every instruction set.
const BilateralBlock = 16

func bilateralGo(dst, src []float32, taps []int64, space []float32, scale float32, n, centre, plane, channels int) {
	for x := range n {
		var own, pull, difference [4]float32
		for c := range own[:channels] {
			own[c] = src[centre+c*plane+x]
		}
		total := float32(1)
		for i, tap := range taps {
			var distance float32
			for c := range difference[:channels] {
				difference[c] = src[int(tap)+c*plane+x] - own[c]
				distance += math.Float32frombits(math.Float32bits(difference[c]) &^ (1 << 31))
			}
			distance *= scale
			weight := exp2(space[i] - distance*distance)
			total += weight
			for c, d := range difference[:channels] {
				pull[c] += weight * d
			}
		}
		var zeroOrNaN float32 // a NaN if any channel is not finite
		for c := range own[:channels] {
			own[c] += pull[c] / total
			zeroOrNaN += own[c] * 0
		}
		for c, mean := range own[:channels] {
			dst[c*plane+x] = mean + zeroOrNaN
		}
	}
}

func bilateralBytesGo(dst, src []float32, taps []int64, space []float32, scale float32, n, centre, plane, channels int) {
	bilateralGo(dst, src, taps, space, scale, n, centre, plane, channels)
}

// exp2 returns 2^t for t ≤ 0 as the assembly does, with a relative error below 3e-6, and 0 below 2⁻⁶⁰.
func exp2(t float32) float32 {
	if !(t > -60) {
		return 0
	}
	whole := int32(t - 0.5)
	f := t - float32(whole)
	p := (((0.00957010*f+0.05591786)*f+0.24024745)*f+0.69312181)*f + 0.99999926
	return math.Float32frombits(math.Float32bits(p) + uint32(whole)<<23)
}

func rangeWeightsGo(dst, src []float32, centre, tap int, space, scale float32, plane, channels, _ int) {
	for x := range dst {
		var distance float32
		for at := x; at < x+channels*plane; at += plane {
			distance += math.Float32frombits(math.Float32bits(src[tap+at]-src[centre+at]) &^ (1 << 31))
		}
		distance *= scale
		dst[x] = exp2(space - distance*distance)
	}
}

func weightedMeansGo(dst, src []float32, taps []int64, weights []float32, places []int64, n, centre, plane, channels int, _, _ []uint8, _ int) {
	for x := range n {
		var zeroOrNaN float32
		for at := x; at < x+channels*plane; at += plane {
			own, pull, total := src[centre+at], float32(0), float32(1)
			for i, tap := range taps {
				weight := weights[int(places[i])+x]
				pull, total = pull+weight*(src[int(tap)+at]-own), total+weight
			}
			dst[at] = own + pull/total
			zeroOrNaN += dst[at] * 0
		}
		for at := x; at < x+channels*plane; at += plane {
			dst[at] += zeroOrNaN
		}
	}
}
