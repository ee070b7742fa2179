package fft

import "github.com/throughput/throughput/internal/scratch"

type naiveConvolver[F Float] struct {
	taps []F
	past []F // the last len(taps)-1 samples
}

func (v *naiveConvolver[F]) process(dst, src []F) {
	x := scratch.Append(v.past[:len(v.past):len(v.past)], src...)
	for i := range dst {
		sum, window := 0.0, x[i:][:len(v.taps)]
		for k, tap := range v.taps {
			sum += float64(tap) * float64(window[len(window)-1-k])
		}
		dst[i] = F(sum)
	}
	copy(v.past, x[len(src):])
}
