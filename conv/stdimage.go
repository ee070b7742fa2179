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
// keep 16-bit depth. It runs on the host's cores, whatever the default backend is.
func FromImage[T Pixel](m image.Image) (_ Image[T], err error) {
	defer dev.Recover("conv.FromImage", &err)
	if isNil(m) {
		return Image[T]{}, dev.Errorf("conv.FromImage", dev.ErrInvalid, "the image is nil")
	}
	channels, bounds := 4, m.Bounds()
	if model := m.ColorModel(); model == color.GrayModel || model == color.Gray16Model {
		channels = 1
	}
	out, err := NewImage[T](bounds.Dx(), bounds.Dy(), channels)
	if err != nil || len(out.Pix) == 0 {
		return out, err
	}
	if err := checkStandard(m); err != nil {
		return Image[T]{}, dev.Errorf("conv.FromImage", dev.ErrInvalid, "%v", err)
	}
	if !fromImageCPU(hostFor(out.shape()), out.onHost(), m) {
		fromAnyImage(out, m)
	}
	return out, nil
}

// onHost returns an image that is known to be valid.
func (m Image[T]) onHost() checkedImage[T] {
	return checkedImage[T]{dev.View[T]{Host: m.Pix}, m.shape()}
}

// fromAnyImage asks m for each pixel.
func fromAnyImage[T Pixel](out Image[T], m image.Image) {
	channels, bounds := out.Channels, m.Bounds()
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
//
// White is 1 in float32, but a filter from uint8 into float32 keeps the levels of 0 to 255, which would nearly all be
// white here. First [Convert] such an image to uint8, with a scale of 1.
func ToImage[T Pixel](m Image[T]) (_ image.Image, err error) {
	call := begin(backend.Naive(), "conv.ToImage")
	defer call.Recover(&err)
	checkChannels(&call, "m", m.Channels)
	dev.InMatrix(&call, "m", dev.Wrap(m.Pix), m.Height, call.Size("a row of m", m.Width, m.Channels), m.Stride)
	if !call.OK() {
		return nil, call.End()
	}
	var out image.Image
	switch bounds, cpu, src := image.Rect(0, 0, m.Width, m.Height), hostFor(m.shape()), m.onHost(); {
	case m.Channels == 1 && isByte[T]():
		grey := image.NewGray(bounds)
		toImageCPU[uint8](cpu, grey.Pix, 1, src)
		out = grey
	case m.Channels == 1:
		grey := image.NewGray16(bounds)
		toImageCPU[uint16](cpu, grey.Pix, 1, src)
		out = grey
	case isByte[T]():
		rgba := image.NewRGBA(bounds)
		toImageCPU[uint8](cpu, rgba.Pix, 4, src)
		out = rgba
	default:
		rgba := image.NewRGBA64(bounds)
		toImageCPU[uint16](cpu, rgba.Pix, 4, src)
		out = rgba
	}
	return out, call.End()
}
