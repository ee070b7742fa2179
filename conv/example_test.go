package conv_test

import (
	"errors"
	"fmt"
	"image"
	"image/color"
	"log"
	"math"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/conv"
)

func ExampleGaussian() {
	photo := image.NewGray(image.Rect(0, 0, 5, 5))
	photo.SetGray(2, 2, color.Gray{Y: 255})

	blurred := image.NewGray(photo.Rect)
	if err := conv.Gaussian(conv.ViewGray(blurred), conv.ViewGray(photo), 2, 1, conv.Zero); err != nil {
		log.Fatal(err)
	}
	fmt.Println(blurred.Pix[10:15])
	// Output: [6 25 41 25 6]
}

// A float32 output keeps the sign of a derivative.
func ExampleFilter() {
	ridge := conv.Image[uint8]{Pix: []uint8{0, 0, 9, 0, 0}, Width: 5, Height: 1, Channels: 1, Stride: 5}
	slope, err := conv.NewImage[float32](5, 1, 1)
	if err != nil {
		log.Fatal(err)
	}
	if err := conv.Filter(slope, ridge, conv.SobelX(), conv.Clamp); err != nil {
		log.Fatal(err)
	}
	fmt.Println(slope.Pix)
	// Output: [0 36 0 -36 0]
}

// The noise goes, and the step stays.
func ExampleBilateral() {
	step := conv.Image[uint8]{Pix: []uint8{10, 12, 10, 200, 202, 200}, Width: 6, Height: 1, Channels: 1, Stride: 6}
	smooth, err := conv.NewImage[uint8](6, 1, 1)
	if err != nil {
		log.Fatal(err)
	}
	if err := conv.Bilateral(smooth, step, 2, 3, 20, conv.Wrap); err != nil {
		log.Fatal(err)
	}
	fmt.Println(smooth.Pix)
	// Output: [11 11 11 201 201 201]
}

func ExampleResize() {
	photo := image.NewGray(image.Rect(0, 0, 8, 2))
	copy(photo.Pix, []uint8{0, 0, 0, 0, 200, 200, 200, 200, 0, 0, 0, 0, 200, 200, 200, 200})

	thumbnail := image.NewGray(image.Rect(0, 0, 4, 1))
	if err := conv.Resize(conv.ViewGray(thumbnail), conv.ViewGray(photo), conv.Linear); err != nil {
		log.Fatal(err)
	}
	fmt.Println(thumbnail.Pix)
	// Output: [0 25 175 200]
}

// The derivative of an opaque alpha is 0, so alpha is dropped first. The signed result is then brought into the range
// of ToImage.
func ExampleSobelX() {
	photo := &image.RGBA{Pix: []uint8{0, 0, 0, 255, 200, 100, 0, 255}, Stride: 8, Rect: image.Rect(0, 0, 2, 1)}
	colours, errColours := conv.NewImage[uint8](2, 1, 3)
	slope, errSlope := conv.NewImage[float32](2, 1, 3)
	err := errors.Join(errColours, errSlope,
		conv.Convert(colours, conv.ViewRGBA(photo), 1),
		conv.Filter(slope, colours, conv.SobelX(), conv.Clamp),
		conv.Convert(colours, slope, 0.25))
	picture, errPicture := conv.ToImage(colours)
	if err := errors.Join(err, errPicture); err != nil {
		log.Fatal(err)
	}
	fmt.Println(slope.Pix[:3], picture.At(0, 0))
	// Output: [800 400 0] {200 100 0 255}
}

// A gamma curve.
func ExampleLookup() {
	table := make([]uint8, 256)
	for i := range table {
		table[i] = uint8(math.Round(255 * math.Sqrt(float64(i)/255)))
	}
	dark, light := &image.Gray{Pix: []uint8{0, 16, 64, 255}, Stride: 4, Rect: image.Rect(0, 0, 4, 1)}, image.NewGray(image.Rect(0, 0, 4, 1))
	if err := conv.Lookup(conv.ViewGray(light), conv.ViewGray(dark), table); err != nil {
		log.Fatal(err)
	}
	fmt.Println(light.Pix)
	// Output: [0 64 128 255]
}

// Sub counts from the view's corner. A rectangle in the standard image's coordinates is moved there first.
func ExampleImage_Sub() {
	photo := &image.Gray{Pix: []uint8{10, 11, 12, 13, 14}, Stride: 5, Rect: image.Rect(2, 0, 7, 1)}
	r := image.Rect(2, 0, 3, 1)
	view := conv.ViewGray(photo)
	fmt.Println(photo.GrayAt(2, 0).Y, view.Sub(r).Pix[0], view.Sub(r.Sub(photo.Rect.Min)).Pix[0])
	// Output: 10 12 10
}

// A thumbnail of a photograph.
func Example() {
	var photo image.Image = image.NewYCbCr(image.Rect(0, 0, 80, 60), image.YCbCrSubsampleRatio420) // or from image.Decode
	src, err := conv.FromImage[uint8](photo)
	if err != nil {
		log.Fatal(err)
	}
	dst, err := conv.NewImage[uint8](src.Width/4, src.Height/4, src.Channels)
	if err != nil {
		log.Fatal(err)
	}
	if err := conv.Resize(dst, src, conv.Lanczos); err != nil {
		log.Fatal(err)
	}
	thumbnail, err := conv.ToImage(dst)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(thumbnail.Bounds())
	// Output: (0,0)-(20,15)
}

// A frame is shrunk, made grey and inverted. On a GPU only the frame goes up, and only the result comes down.
func ExampleResizeOn() {
	be := backend.Default()
	frame := conv.Image[uint8]{Pix: []uint8{200, 0, 0, 100, 0, 0, 0, 0, 0, 0, 0, 0}, Width: 4, Height: 1, Channels: 3, Stride: 12}
	between, err := backend.Alloc[uint8](be, 8)
	if err != nil {
		log.Fatal(err)
	}
	defer between.Close()
	small := conv.ImageBuffer[uint8]{Pix: between.Slice(0, 6), Width: 2, Height: 1, Channels: 3, Stride: 6}
	grey := conv.ImageBuffer[uint8]{Pix: between.Slice(6, 8), Width: 2, Height: 1, Channels: 1, Stride: 2}

	negative, inverse := image.NewGray(image.Rect(0, 0, 2, 1)), make([]uint8, 256)
	for i := range inverse {
		inverse[i] = uint8(255 - i)
	}
	err = errors.Join(
		conv.ResizeOn(be, small, frame.Wrap(), conv.Nearest),
		conv.ConvertOn(be, grey, small, 1),
		conv.LookupOn(be, conv.ViewGray(negative).Wrap(), grey, backend.Wrap(inverse)))
	fmt.Println(negative.Pix, err)
	// Output: [225 255] <nil>
}
