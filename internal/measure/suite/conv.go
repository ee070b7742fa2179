package suite

import (
	"fmt"
	"math"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/conv"
)

var convKernel = Kernel{
	Name:      "conv",
	About:     "a 5×5 convolution of an n×n float32 image",
	Size:      4096,
	TestSizes: []int{1, 37, 301},
	New: func(n int) (Case, error) {
		image, err := newConvImage(n)
		if err != nil {
			return nil, err
		}
		c := &convCase{convImage: image, values: uniform[float32](convSide*convSide, 2)}
		c.weights, err = conv.NewWeights(convSide, convSide, c.values)
		return c, err
	},
}

const convSide = 5

// A convImage is the input and output of a filter with clamped borders.
type convImage struct {
	conv.Image[float32]

	on       *backend.Backend
	dst, src conv.ImageBuffer[float32]
}

func newConvImage(n int) (convImage, error) {
	if err := fits(5 * 4 * float64(n) * float64(n)); err != nil {
		return convImage{}, err
	}
	return convImage{Image: conv.Image[float32]{Pix: uniform[float32](n*n, 1), Width: n, Height: n, Channels: 1, Stride: n}}, nil
}

func (m *convImage) SetUp(stage *Stage) error {
	m.on, m.src, m.dst = stage.Backend, m.With(upload(stage, m.Pix)), m.With(upload(stage, nans[float32](len(m.Pix))))
	return nil
}

func (m *convImage) cost(flopsPerPixel float64) Cost {
	n := float64(len(m.Pix))
	return Cost{Amount: n / 1e6, Unit: "Mpixels/s", Flops: flopsPerPixel * n, Bytes: 8 * n, Footprint: int64(8 * n)}
}

func (m *convImage) at(x, y int) float64 {
	return float64(m.Pix[min(max(y, 0), m.Height-1)*m.Stride+min(max(x, 0), m.Width-1)])
}

// compare checks every pixel of the output.
func (m *convImage) compare(oracle func(x, y int) (want, tolerance float64)) error {
	got, err := download(m.dst.Pix)
	if err != nil {
		return err
	}
	return checkParts(m.Height, func(from, to int) error {
		for y := from; y < to; y++ {
			for x, v := range got[y*m.Stride:][:m.Width] {
				if want, tolerance := oracle(x, y); !near(float64(v), want, tolerance) {
					return fmt.Errorf("pixel (%d, %d) is %v, want %v", x, y, v, want)
				}
			}
		}
		return nil
	})
}

type convCase struct {
	convImage
	values  []float32
	weights conv.Weights
}

func (c *convCase) Cost() Cost { return c.cost(2 * convSide * convSide) }

func (c *convCase) Run() error { return conv.FilterOn(c.on, c.dst, c.src, c.weights, conv.Clamp) }

// Check allows one rounding, perhaps toward zero, for each term.
func (c *convCase) Check() error {
	return c.compare(func(x, y int) (sum, tolerance float64) {
		for i, w := range c.values {
			term := float64(w) * c.at(x+i%convSide-convSide/2, y+i/convSide-convSide/2)
			sum += term
			tolerance += convSide * convSide * eps32 * math.Abs(term)
		}
		return sum, tolerance
	})
}
