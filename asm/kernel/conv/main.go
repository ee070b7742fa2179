// Command conv generates the inner loops of package conv.
package main

import "github.com/throughput/throughput/asm/simd"

//go:generate go run .

func main() {
	simd.Generate("../../../internal/kernel/conv",
		widen, narrow, correlate, correlatePair, toFixed, fromFixed, symmetric, sumTaps, sumFour, bilateral, bilateralBytes,
		slide, slideBytes, scan, scaleDifference, scaleDifferenceBytes, smallMeans, accumulate, addScaled,
		rangeWeights, weightedMeans, toPlanes, fromPlanes, widenRanges, excess,
		toColumns, fromColumns, resampleColumns, resampleRows, toPairs, resamplePairs, halve,
		fromYCbCr, premultiply, limitToAlpha, shuffleBlocks, toGrey, quantize, normalize, lookupBytes)
}

const cacheLine = 64

// times returns the results of f for 0 to n-1.
func times[V simd.Value](n int, f func(i int) V) []V {
	values := make([]V, n)
	for i := range values {
		values[i] = f(i)
	}
	return values
}
