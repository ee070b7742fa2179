package opencl

import (
	"reflect"
	"unsafe"

	"github.com/throughput/throughput/internal/dev/fault"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/opencl/cl"
)

// A Texel is the type of an image's channel. Read with read_imagef, uint8 and uint16 become 0…1, int16 becomes −1…1
// (it is divided by 32767, and −32768 reads as −32767 does) and float32 is itself. uint32 is for read_imageui.
type Texel interface {
	~uint8 | ~int16 | ~uint16 | ~uint32 | ~float32
}

// An Image is a read-only OpenCL image, which a kernel reads through the texture cache and the hardware's sampler.
// It belongs to the object that made it. The zero Image stands for none.
//
// A program that names an image type does not compile on a device without images, so keep such code behind a macro.
type Image struct {
	buffer *Buffer
}

// NewImage2D copies packed pixels of 1 or 4 channels to an image. If the device has no image of that format and
// size, the result is the zero Image and the call goes on: every kernel has a way to do without.
func NewImage2D[T Texel](c *Call, pixels []T, channels, width, height int) Image {
	if info := c.Info(); width > info.MaxImage2D[0] || height > info.MaxImage2D[1] {
		return Image{}
	}
	return newImage(c, pixels, channels, [3]int{width, height, 0})
}

// NewImage3D is [NewImage2D] for a volume. OpenCL 1.1 has none with a depth of 1.
func NewImage3D[T Texel](c *Call, pixels []T, channels, width, height, depth int) Image {
	info := c.Info()
	if width > info.MaxImage3D[0] || height > info.MaxImage3D[1] || depth > info.MaxImage3D[2] || depth < 2 {
		return Image{}
	}
	return newImage(c, pixels, channels, [3]int{width, height, depth})
}

func newImage[T Texel](c *Call, pixels []T, channels int, size [3]int) Image {
	if n := int64(channels) * int64(size[0]) * int64(size[1]) * int64(max(size[2], 1)); n != int64(len(pixels)) || channels != 1 && channels != 4 {
		c.failf(fault.ErrInvalid, "%d elements are no image of %v with %d channels", len(pixels), size, channels)
	}
	bytes := len(pixels) * mem.SizeOf[T]()
	if !c.OK() || !c.device.info.Images || bytes == 0 || bytes > c.device.maxBuffer() {
		return Image{}
	}
	b := c.adopt(c.allocateWith(bytes, func() (cl.Mem, error) {
		return c.device.context.NewImage(imageFormat[T](channels), size, unsafe.Pointer(&pixels[0]))
	}))
	if b != nil {
		b.freeWhenUnreachable()
	}
	return Image{b}
}

func imageFormat[T Texel](channels int) cl.ImageFormat {
	format := cl.ImageFormat{Order: cl.OrderR}
	if channels == 4 {
		format.Order = cl.OrderRGBA
	}
	switch reflect.TypeFor[T]().Kind() {
	case reflect.Uint8:
		format.Type = cl.TypeUNorm8
	case reflect.Int16:
		format.Type = cl.TypeSNorm16
	case reflect.Uint16:
		format.Type = cl.TypeUNorm16
	case reflect.Uint32:
		format.Type = cl.TypeUint32
	default:
		format.Type = cl.TypeFloat
	}
	return format
}

// Exists reports whether m is anything but the zero Image.
func (m Image) Exists() bool { return m.buffer != nil }

// Arg passes an image that exists to one parameter, a __read_only image2d_t or image3d_t.
func (m Image) Arg() Arg { return Arg{kind: imageArg, image: m.buffer} }

// Close frees the image. Like [Buffer.Close] it may be repeated, and must not be called inside a call.
func (m Image) Close() error {
	if !Enabled {
		return nil
	}
	return m.buffer.Close()
}
