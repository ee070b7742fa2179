package selftest

import (
	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/conv"
)

// Images of 2¹⁴ elements get kernels built for their filter's size. Bytes may round either way.
var imageChecks = []Check{
	{"conv", "small weights on a large image", filtered(exact, 128, 128, 1, weighted[float32](3, 3, conv.Mirror))},
	{"conv", "wide weights on colour bytes", filtered(exact, 23, 14, 3, weighted[uint8](11, 2, conv.Wrap))},
	{"conv", "a Gaussian in one pass", filtered(1, 75, 73, 3, gaussian[uint8](1))},
	{"conv", "a Gaussian in two passes", filtered(1e-3, 37, 21, 1, gaussian[float32](8))},
	{"conv", "a box on bytes", filtered(1, 37, 21, 3, box[uint8])},
	{"conv", "a box on floats", filtered(1e-3, 37, 21, 1, box[float32])},
	{"conv", "a view with as many rows as its stride has bytes", agree(exact, leftHalf)},
	{"conv", "resizing colour bytes", agree(1, resized[uint8](conv.Lanczos))},
	{"conv", "resizing floats", agree(1e-3, resized[float32](conv.Linear))},
	{"conv", "resizing to the nearest pixel", agree(exact, resized[uint8](conv.Nearest))},
	{"conv", "colour to grey and alpha", agree(1, converted)},
	{"conv", "a table for each channel", filtered(exact, 19, 14, 3, lookup)},
	{"bilat", "tiles in local memory", filtered(1e-2, 131, 126, 1, bilateral[float32](1))},
	{"bilat", "colour bytes", filtered(1, 19, 14, 3, bilateral[uint8](2))},
}

type pixel interface{ uint8 | float32 }

type filter[T pixel] func(b *backend.Backend, dst, src conv.ImageBuffer[T]) error

// filtered runs f on an image of levels from 0 to 255.
func filtered[T pixel](tolerance float64, width, height, channels int, f filter[T]) func(*backend.Backend) error {
	return agree(tolerance, func(b *backend.Backend) ([]T, error) {
		src := pixels[T](width, height, channels)
		dst := src
		dst.Pix = make([]T, len(src.Pix))
		return dst.Pix, f(b, dst.Wrap(), src.Wrap())
	})
}

// leftHalf filters a part of a square image, whose rows go to the device and back as a rectangle.
func leftHalf(b *backend.Backend) ([]uint8, error) {
	const side = 32
	src := conv.Image[uint8]{Pix: whole[uint8](side*side, 0, 256, 1), Width: side / 2, Height: side, Channels: 1, Stride: side}
	dst := src
	dst.Pix = whole[uint8](side*side, 0, 256, 2)
	return dst.Pix, weighted[uint8](3, 3, conv.Mirror)(b, dst.Wrap(), src.Wrap())
}

func weighted[T pixel](width, height int, border conv.Border) filter[T] {
	return func(b *backend.Backend, dst, src conv.ImageBuffer[T]) error {
		w, err := conv.NewWeights(width, height, whole[float32](width*height, -1, 2, 2))
		if err != nil {
			return err
		}
		return conv.FilterOn(b, dst, src, w, border)
	}
}

func gaussian[T pixel](radius int) filter[T] {
	return func(b *backend.Backend, dst, src conv.ImageBuffer[T]) error {
		return conv.GaussianOn(b, dst, src, radius, float64(radius)/2, conv.Reflect)
	}
}

func box[T pixel](b *backend.Backend, dst, src conv.ImageBuffer[T]) error {
	return conv.BoxOn(b, dst, src, 3, conv.Zero)
}

func bilateral[T pixel](radius int) filter[T] {
	return func(b *backend.Backend, dst, src conv.ImageBuffer[T]) error {
		return conv.BilateralOn(b, dst, src, radius, 2, 60, conv.Mirror)
	}
}

func pixels[T pixel](width, height, channels int) conv.Image[T] {
	return conv.Image[T]{Pix: whole[T](width*height*channels, 0, 256, 1), Width: width, Height: height, Channels: channels, Stride: width * channels}
}

// resized makes an image narrower and taller.
func resized[T pixel](how conv.Interpolation) func(*backend.Backend) ([]T, error) {
	return func(b *backend.Backend) ([]T, error) {
		dst := pixels[T](11, 23, 3)
		return dst.Pix, conv.ResizeOn(b, dst.Wrap(), pixels[T](37, 14, 3).Wrap(), how)
	}
}

func converted(b *backend.Backend) ([]uint8, error) {
	dst := pixels[uint8](19, 14, 2)
	return dst.Pix, conv.ConvertOn(b, dst.Wrap(), pixels[uint8](19, 14, 3).Wrap(), 0.75)
}

func lookup(b *backend.Backend, dst, src conv.ImageBuffer[uint8]) error {
	return conv.LookupOn(b, dst, src, backend.Wrap(whole[uint8](256*src.Channels, 0, 256, 2)))
}
