package main

import (
	"math"
	"math/rand/v2"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/bench/harness"
	"github.com/throughput/throughput/conv"
	"github.com/throughput/throughput/hist"
)

// square returns an n×n image as the naive backend takes it.
func square(pix []float32, n int) conv.ImageBuffer[float32] {
	return conv.Image[float32]{Pix: pix, Width: n, Height: n, Channels: 1, Stride: n}.Wrap()
}

func clamp(i, n int) int { return min(max(i, 0), n-1) }

func convolution(*harness.Env) (harness.Pair, error) {
	const n = 1024
	src, got, want, values := harness.Uniform[float32](n*n, 1), make([]float32, n*n), make([]float32, n*n), harness.Uniform[float32](25, 2)
	weights, err := conv.NewWeights(5, 5, values)
	return pair(func() error { return conv.FilterOn(naive, square(got, n), square(src, n), weights, conv.Clamp) },
		func() { plainFilter(want, src, n, (*[25]float32)(values)) }, func() error { return harness.Near(got, want, 1e-4) }), err
}

func plainFilter(dst, src []float32, n int, weights *[25]float32) {
	for y := range n {
		for x := range n {
			var sum float32
			for i := range 5 {
				row := src[clamp(y+i-2, n)*n:][:n]
				for j := range 5 {
					sum += weights[5*i+j] * row[clamp(x+j-2, n)]
				}
			}
			dst[y*n+x] = sum
		}
	}
}

const radius, sigmaSpace, sigmaRange = 4, 3, 0.5

func bilateral(*harness.Env) (harness.Pair, error) {
	const n = 256
	src, got, want := harness.Uniform[float32](n*n, 1), make([]float32, n*n), make([]float32, n*n)
	return pair(func() error {
		return conv.BilateralOn(naive, square(got, n), square(src, n), radius, sigmaSpace, sigmaRange, conv.Clamp)
	}, func() { plainBilateral(want, src, n) }, func() error { return harness.Near(got, want, 1e-4) }), nil
}

func plainBilateral(dst, src []float32, n int) {
	for y := range n {
		for x := range n {
			centre := src[y*n+x]
			var sum, total float64
			for dy := -radius; dy <= radius; dy++ {
				row := src[clamp(y+dy, n)*n:][:n]
				for dx := -radius; dx <= radius; dx++ {
					if r2 := dx*dx + dy*dy; r2 <= radius*radius {
						v := row[clamp(x+dx, n)]
						d := float64(v - centre)
						weight := math.Exp(float64(r2)*(-0.5/(sigmaSpace*sigmaSpace)) + d*d*(-0.5/(sigmaRange*sigmaRange)))
						sum += weight * float64(v)
						total += weight
					}
				}
			}
			dst[y*n+x] = float32(sum / total)
		}
	}
}

func histogram(*harness.Env) (harness.Pair, error) {
	data, got := make([]uint8, 16<<20), make([]uint64, 256)
	_, err := rand.NewChaCha8([32]byte{}).Read(data)
	var want [256]uint64
	return pair(func() error { return hist.CountOn(naive, backend.Wrap(got), backend.Wrap(data)) },
		func() { want = plainCount(data) }, func() error { return harness.Equal(got, want[:]) }), err
}

func plainCount(data []uint8) (counts [256]uint64) {
	for _, v := range data {
		counts[v]++
	}
	return counts
}
