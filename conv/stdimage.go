package conv

import (
	"image"
	"image/color"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/dev"
)

// ViewGray returns m as one channel, sharing its pixels. In every view, (0, 0) is m.Rect.Min.
func ViewGray(m *image.Gray) Image[uint8] { return view(m.Pix, m.Rect, 1, m.Stride) }

// ViewRGBA returns m as four channels, sharing its pixels. They are premultiplied, as a blur needs.
func ViewRGBA(m *image.RGBA) Image[uint8] { return view(m.Pix, m.Rect, 4, m.Stride) }

// ViewNRGBA returns m as four channels, sharing its pixels. They are not premultiplied, so a blur
// spreads the colour of transparent pixels; [FromImage] avoids that.
func ViewNRGBA(m *image.NRGBA) Image[uint8] { return view(m.Pix, m.Rect, 4, m.Stride) }

// ViewLuma returns the Y plane of m as one channel, sharing its pixels.
func ViewLuma(m *image.YCbCr) Image[uint8] { return view(m.Y, m.Rect, 1, m.YStride) }

func view(pix []uint8, r image.Rectangle, channels, stride int) Image[uint8] {
	return Image[uint8]{pix, r.Dx(), r.Dy(), channels, stride}
}

// white returns the value of full intensity.
func white[T Pixel]() float64 {
	switch {
	case isFloat[T]():
		return 1
	case isByte[T]():
		return 0xff
	}
	return 0xffff
}

// FromImage copies any image: a grey one into one channel, and any other into premultiplied red,
// green, blue and alpha. White is 255 in uint8, 65535 in uint16 and 1 in float32; the last two
// keep 16-bit depth.
func FromImage[T Pixel](m image.Image) (Image[T], error) {
	if m == nil {
		return Image[T]{}, dev.Errorf("conv.FromImage", dev.ErrInvalid, "the image is nil")
	}
	channels, bounds := 4, m.Bounds()
	if model := m.ColorModel(); model == color.GrayModel || model == color.Gray16Model {
		channels = 1
	}
	out, err := NewImage[T](bounds.Dx(), bounds.Dy(), channels)
	if err != nil {
		return out, err
	}
	at := func(x, y int) color.RGBA64 { return color.RGBA64Model.Convert(m.At(x, y)).(color.RGBA64) }
	if direct, ok := m.(image.RGBA64Image); ok {
		at = direct.RGBA64At // allocates nothing
	}
	for y := range out.Height {
		for x := range out.Width {
			p := at(bounds.Min.X+x, bounds.Min.Y+y)
			levels := [...]uint16{p.R, p.G, p.B, p.A}
			for c, level := range levels[:channels] {
				out.Pix[y*out.Stride+x*channels+c] = fromLevel[T](level)
			}
		}
	}
	return out, nil
}

func fromLevel[T Pixel](level uint16) T {
	switch {
	case isFloat[T]():
		return T(float32(level) / 0xffff)
	case isByte[T]():
		return T((uint32(level) + 0x80) / 0x101)
	}
	return T(level)
}

// ToImage copies m, on the scale of [FromImage]. One channel gives an *image.Gray, and more an
// *image.RGBA; uint16 and float32 give their 16-bit counterparts. Two channels are grey and alpha, three are
// opaque, and four are premultiplied RGBA. Colours are limited to their alpha, so the result is
// valid even after weights that overshoot.
func ToImage[T Pixel](m Image[T]) (_ image.Image, err error) {
	call := begin(backend.Naive(), "conv.ToImage")
	defer call.Recover(&err)
	checkChannels(&call, "m", m.Channels)
	dev.InMatrix(&call, "m", dev.Wrap(m.Pix), m.Height, call.Size("a row of m", m.Width, m.Channels), m.Stride)
	if err := call.End(); err != nil {
		return nil, err
	}

	var out interface {
		image.Image
		SetRGBA64(x, y int, c color.RGBA64)
	}
	switch bounds := image.Rect(0, 0, m.Width, m.Height); {
	case m.Channels == 1 && isByte[T]():
		out = image.NewGray(bounds)
	case m.Channels == 1:
		out = image.NewGray16(bounds)
	case isByte[T]():
		out = image.NewRGBA(bounds)
	default:
		out = image.NewRGBA64(bounds)
	}
	for y := range m.Height {
		for x := range m.Width {
			out.SetRGBA64(x, y, toColour(m.Pix[y*m.Stride+x*m.Channels:][:m.Channels]))
		}
	}
	return out, nil
}

func toColour[T Pixel](pixel []T) color.RGBA64 {
	alpha := uint16(0xffff)
	level := func(c int) uint16 { return min(toPixel[uint16](float64(pixel[c])*(0xffff/white[T]())), alpha) }
	if len(pixel)%2 == 0 {
		alpha = level(len(pixel) - 1)
	}
	if len(pixel) <= 2 {
		return color.RGBA64{R: level(0), G: level(0), B: level(0), A: alpha}
	}
	return color.RGBA64{R: level(0), G: level(1), B: level(2), A: alpha}
}
