package conv

import (
	"math"
	"slices"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/dev"
)

// maxWeights is the most weights in a [Weights], or in one direction of [Separable].
const maxWeights = 1 << 22

// Weights is a rectangle of weights for [Filter]. It never changes, and the zero value is not valid.
type Weights struct {
	width, height int
	values        []float32
}

// NewWeights copies height rows of width finite weights, 2²² at most. The one in column width/2
// of row height/2 lies over the pixel being computed.
func NewWeights(width, height int, w []float32) (_ Weights, err error) {
	call := begin(backend.Naive(), "conv.NewWeights")
	defer call.Recover(&err)
	if n := call.Size("the rectangle", width, height); n != len(w) {
		call.Invalid("w has %d elements, but %d×%d needs %d", len(w), width, height, n)
	}
	checkWeights(&call, "w", w)
	if err := call.End(); err != nil {
		return Weights{}, err
	}
	return Weights{width, height, slices.Clone(w)}, nil
}

func checkWeights(call *dev.Call, name string, w []float32) {
	if len(w) == 0 || len(w) > maxWeights {
		call.Invalid("%s has %d weights, not 1 to %d", name, len(w), maxWeights)
		return
	}
	for i, v := range w {
		if math.IsNaN(float64(v)) || math.IsInf(float64(v), 0) {
			call.Invalid("%s[%d] is %v", name, i, v)
			return
		}
	}
}

var (
	sharpen = [...]float32{
		0, -1, 0,
		-1, 5, -1,
		0, -1, 0,
	}
	emboss = [...]float32{
		-2, -1, 0,
		-1, 1, 1,
		0, 1, 2,
	}
	sobelX = [...]float32{
		-1, 0, 1,
		-2, 0, 2,
		-1, 0, 1,
	}
	sobelY = [...]float32{
		-1, -2, -1,
		0, 0, 0,
		1, 2, 1,
	}
)

// Sharpen returns 3×3 weights that push a pixel away from its four neighbours.
func Sharpen() Weights { return Weights{3, 3, sharpen[:]} }

// Emboss returns 3×3 weights that give a relief, lit from the top left. Flat regions keep their colour.
func Emboss() Weights { return Weights{3, 3, emboss[:]} }

// SobelX returns Sobel's 3×3 derivative to the right. Filter into float32 to keep its sign.
//
// Alpha is filtered too, and the derivative of an opaque alpha is 0, which is invisible. So first [Convert] an RGBA image
// to three channels or to one.
func SobelX() Weights { return Weights{3, 3, sobelX[:]} }

// SobelY returns Sobel's 3×3 derivative downward. Filter into float32 to keep its sign, and drop alpha first, as for
// [SobelX].
func SobelY() Weights { return Weights{3, 3, sobelY[:]} }
