package suite

import (
	"math"

	"github.com/throughput/throughput/conv"
)

var bilat = Kernel{
	Name:      "bilat",
	About:     "a bilateral filter of radius 4 on an n×n float32 image",
	Size:      1024,
	TestSizes: []int{1, 21, 150},
	New: func(n int) (Case, error) {
		image, err := newConvImage(n)
		return &bilatCase{image}, err
	},
}

const (
	bilatRadius                      = 4
	bilatSigmaSpace, bilatSigmaRange = 3, 0.5

	// bilatFlops is for 48 neighbours, each with a difference, its square in an exponent, the exponential
	// counted as one, and the two sums.
	bilatFlops = 48 * 8
)

type bilatCase struct{ convImage }

func (b *bilatCase) Cost() Cost { return b.cost(bilatFlops) }

func (b *bilatCase) Run() error {
	return conv.BilateralOn(b.on, b.dst, b.src, bilatRadius, bilatSigmaSpace, bilatSigmaRange, conv.Clamp)
}

// Check allows for the exponential's error and the sums' rounding, on pixels of at most 1.
func (b *bilatCase) Check() error {
	return b.compare(func(x, y int) (mean, tolerance float64) {
		var sum, total float64
		for dy := -bilatRadius; dy <= bilatRadius; dy++ {
			for dx := -bilatRadius; dx <= bilatRadius; dx++ {
				if r2 := float64(dx*dx + dy*dy); r2 <= bilatRadius*bilatRadius {
					v := b.at(x+dx, y+dy)
					d := (v - b.at(x, y)) / bilatSigmaRange
					weight := math.Exp(-(r2/(bilatSigmaSpace*bilatSigmaSpace) + d*d) / 2)
					sum += weight * v
					total += weight
				}
			}
		}
		return sum / total, 1e-5
	})
}
