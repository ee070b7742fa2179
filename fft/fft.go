package fft

import (
	"cmp"
	"math"
	"slices"
	"unsafe"

	"github.com/throughput/throughput/internal/dev"
)

// Complex is the set of complex types.
type Complex interface{ ~complex64 | ~complex128 }

// Float is the set of floating-point types.
type Float interface{ ~float32 | ~float64 }

// A Norm says which direction is scaled, as NumPy's norm argument does. Its n is the product of
// the transformed lengths.
type Norm int

// The normalisations. Under each, Inverse undoes Forward.
const (
	NormBackward Norm = iota // Inverse divides by n
	NormOrtho                // both divide by √n, which keeps a signal's energy
	NormForward              // Forward divides by n
)

// Options are the settings of a plan. The zero value transforms every axis with NormBackward.
type Options struct {
	_ struct{}

	// Axes lists the axes to transform, each once. A negative one counts from the end, and an
	// empty list means all. A real plan halves the last one listed.
	Axes []int

	Norm Norm
}

// maxLength bounds one axis, so that the indices of its tables fit 32 bits even after padding.
const maxLength = 1 << 28

// An axis is one dimension of a row-major array.
type axis struct {
	n     int // its length
	inner int // the distance between neighbours along it
}

// block is the number of elements that the axis and all later ones span.
func (a axis) block() int { return a.n * a.inner }

// checkShape returns the number of elements of shape and the chosen axes, counted from the front.
func checkShape(c *dev.Call, shape, axes []int) (size int, chosen []int) {
	if len(shape) == 0 {
		c.Invalid("shape is empty")
	}
	for i, n := range shape {
		if n < 1 {
			c.Invalid("shape[%d] is %d, below 1", i, n)
		}
		if len(axes) == 0 {
			chosen = append(chosen, i)
		}
	}
	for _, given := range axes {
		i := given
		if i < 0 {
			i += len(shape)
		}
		if i < 0 || i >= len(shape) {
			c.Invalid("axis %d is out of range for a shape of rank %d", given, len(shape))
		} else if slices.Contains(chosen, i) {
			c.Invalid("axis %d is repeated in %v", i, slices.Clone(axes))
		}
		chosen = append(chosen, i)
	}
	return c.Size("shape", shape...), chosen
}

// checkPlan is checkShape with the limits and the norm, for a plan in precision C.
func checkPlan[C Complex](c *dev.Call, shape []int, o Options) (size int, chosen []int) {
	size, chosen = checkShape(c, shape, o.Axes)
	if o.Norm < NormBackward || o.Norm > NormForward {
		c.Invalid("Norm is %d, which is no normalisation", o.Norm)
	}
	if !c.OK() {
		return 0, nil
	}
	for _, i := range chosen {
		if shape[i] > maxLength {
			c.Invalid("shape[%d] is %d, above the limit of %d", i, shape[i], maxLength)
		} else if !isSmooth(shape[i]) {
			dev.Fits[[bluesteinCopies]C](c, shape[i])
		}
	}
	dev.Fits[C](c, size)
	return size, chosen
}

func axisOf(shape []int, i int) axis {
	a := axis{n: shape[i], inner: 1}
	for _, n := range shape[i+1:] {
		a.inner *= n
	}
	return a
}

// axesOf returns the chosen axes that have anything to transform, innermost first.
func axesOf(shape, chosen []int) []axis {
	var axes []axis
	for _, i := range chosen {
		if shape[i] > 1 {
			axes = append(axes, axisOf(shape, i))
		}
	}
	slices.SortFunc(axes, func(a, b axis) int { return cmp.Compare(a.inner, b.inner) })
	return axes
}

// A direction is the forward or the inverse transform, with its scale.
type direction struct {
	sign  float64 // 1 forward, and -1 for the inverse, which conjugates before and after
	scale float64
}

func (d direction) unscaled() direction { return direction{d.sign, 1} }

// directions returns the two transforms of the chosen axes.
func (norm Norm) directions(shape, chosen []int) (forward, inverse direction) {
	n := 1.0
	for _, i := range chosen {
		n *= float64(shape[i])
	}
	switch norm {
	case NormOrtho:
		return direction{1, 1 / math.Sqrt(n)}, direction{-1, 1 / math.Sqrt(n)}
	case NormForward:
		return direction{1, 1 / n}, direction{-1, 1}
	}
	return direction{1, 1}, direction{-1, 1 / n}
}

func bytesOf[T Float | Complex](n int) int64 { return int64(n) * int64(unsafe.Sizeof(*new(T))) }

func isSingle[C Complex]() bool { return bytesOf[C](1) == 8 }
