package conv

import (
	"image"
	"unsafe"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/mem"
)

// Pixel is the type of one channel of a pixel.
type Pixel interface{ ~uint8 | ~uint16 | ~float32 }

const maxChannels = 4

// An Image is rows of pixels with 1 to 4 interleaved channels. Channel c of the pixel at (x, y) is
// Pix[y*Stride+x*Channels+c]. Stride counts elements, and the last row needs no padding.
type Image[T Pixel] struct {
	Pix                             []T
	Width, Height, Channels, Stride int
}

// An ImageBuffer is an [Image] whose pixels may live on a device.
type ImageBuffer[T Pixel] struct {
	Pix                             backend.Buffer[T]
	Width, Height, Channels, Stride int
}

// NewImage returns an image of zeros with no gaps between its rows.
func NewImage[T Pixel](width, height, channels int) (_ Image[T], err error) {
	call := begin(backend.Naive(), "conv.NewImage")
	defer call.Recover(&err)
	checkChannels(&call, "the image", channels)
	n := call.Size("the image", width, channels, height)
	if !dev.Fits[T](&call, n) {
		return Image[T]{}, call.End()
	}
	return Image[T]{make([]T, n), width, height, channels, width * channels}, call.End()
}

// Wrap returns m as the On functions take it, sharing its pixels.
func (m Image[T]) Wrap() ImageBuffer[T] { return m.With(backend.Wrap(m.Pix)) }

// With returns an image that is laid out like m in pix, such as an upload of m.Pix.
func (m Image[T]) With(pix backend.Buffer[T]) ImageBuffer[T] {
	return ImageBuffer[T]{pix, m.Width, m.Height, m.Channels, m.Stride}
}

// Sub returns the part of m inside r, sharing its pixels. A filter takes the edges of that part for
// its borders, and touches nothing outside it.
//
// Unlike SubImage in package image, r counts from m's own top left corner, and the result's corner is (0, 0) again. For
// a rectangle in the coordinates of a standard image, take a view of its SubImage, or pass r.Sub(photo.Bounds().Min).
func (m Image[T]) Sub(r image.Rectangle) Image[T] {
	part, start := m.shape().sub(r, len(m.Pix))
	return Image[T]{m.Pix[start:], part.width, part.height, m.Channels, m.Stride}
}

// Sub is [Image.Sub] for a buffer.
func (m ImageBuffer[T]) Sub(r image.Rectangle) ImageBuffer[T] {
	part, start := m.shape().sub(r, m.Pix.Len())
	return ImageBuffer[T]{m.Pix.Slice(start, m.Pix.Len()), part.width, part.height, m.Channels, m.Stride}
}

// A shape is an image without its pixels.
type shape struct{ width, height, channels, stride int }

func (m Image[T]) shape() shape       { return shape{m.Width, m.Height, m.Channels, m.Stride} }
func (m ImageBuffer[T]) shape() shape { return shape{m.Width, m.Height, m.Channels, m.Stride} }

// rowLen returns the elements in a row.
func (s shape) rowLen() int { return s.width * s.channels }

// sub returns the part of s inside r, and where it starts among n elements. A part that lies beyond
// them starts at n, and so fails the call that it is given to.
func (s shape) sub(r image.Rectangle, n int) (part shape, start int) {
	r = r.Intersect(image.Rectangle{Max: image.Pt(s.width, s.height)})
	s.width, s.height = r.Dx(), r.Dy()
	down, ok := mem.Mul(r.Min.Y, s.stride)
	across, alsoOK := mem.Mul(r.Min.X, s.channels)
	if !ok || !alsoOK || down > n-across {
		return s, n
	}
	return s, down + across
}

// A checkedImage is an image that a call has accepted.
type checkedImage[T Pixel] struct {
	dev.View[T]
	shape
}

// row returns row y of an image on the host.
func (p checkedImage[T]) row(y int) []T { return p.Host[y*p.stride:][:p.rowLen()] }

func begin[B *backend.Backend](b B, op string) dev.Call {
	return dev.Begin((*dev.Handle)((*backend.Backend)(b)), op)
}

// declareImages checks an output and an input of any two sizes.
func declareImages[D, S Pixel](call *dev.Call, dst ImageBuffer[D], src ImageBuffer[S]) (checkedImage[D], checkedImage[S]) {
	checkChannels(call, "src", src.Channels)
	checkChannels(call, "dst", dst.Channels)
	in := dev.InMatrix(call, "src", dev.Span[S](src.Pix), src.Height, call.Size("a row of src", src.Width, src.Channels), src.Stride)
	out := dev.OutMatrix(call, "dst", dev.Span[D](dst.Pix), dst.Height, call.Size("a row of dst", dst.Width, dst.Channels), dst.Stride)
	call.RefreshWorkers()
	return checkedImage[D]{out, dst.shape()}, checkedImage[S]{in, src.shape()}
}

// declare checks what every filter takes, and reports whether there is work to do.
func declare[D, S Pixel](call *dev.Call, dst ImageBuffer[D], src ImageBuffer[S], border Border) (checkedImage[D], checkedImage[S], bool) {
	out, in := declareImages(call, dst, src)
	if dst.Width != src.Width || dst.Height != src.Height || dst.Channels != src.Channels {
		call.Invalid("dst is %d×%d with %d channels, and src is %d×%d with %d",
			dst.Width, dst.Height, dst.Channels, src.Width, src.Height, src.Channels)
	}
	if border < Mirror || border > Zero {
		call.Invalid("border is %v", border)
	}
	return out, in, call.OK() && src.Width > 0 && src.Height > 0
}

func checkChannels(call *dev.Call, name string, channels int) {
	if channels < 1 || channels > maxChannels {
		call.Invalid("%s has %d channels, not 1 to %d", name, channels, maxChannels)
	}
}

func isFloat[T Pixel]() bool { return unsafe.Sizeof(T(0)) == 4 }
func isByte[T Pixel]() bool  { return unsafe.Sizeof(T(0)) == 1 }
