package conv_test

import (
	"errors"
	"fmt"
	"image"
	"image/color"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/conv"
	"github.com/throughput/throughput/internal/testkit"
)

func testConvert[D, S conv.Pixel](t *testing.T) {
	r := testkit.Rand(t)
	var trials []reshaping[D, S]
	for i := range 32 {
		from, to, scale := 1+i%4, 1+i/4%4, []float64{1, 1.25 * top[D]() / top[S]()}[i/16]
		s := size{[]int{3, 70, 601}[i%3], 2, from, i % 5}
		src := noise[S](r, s)
		in := plane(src, conv.Zero)
		want := func(x, y, c int) float64 {
			switch isAlpha := c == 3 || c == 1 && to == 2; {
			case isAlpha && from%2 == 1:
				return top[D]()
			case isAlpha:
				c = from - 1
			case from < 3:
				c = 0
			case to < 3:
				return scale * (299*in(x, y, 0) + 587*in(x, y, 1) + 114*in(x, y, 2)) / 1000
			}
			return scale * in(x, y, c)
		}
		s.channels = to
		trials = append(trials, trial[D, S]{
			fmt.Sprintf("Convert of %d channels by %v", from, scale), src, want,
			func(b *backend.Backend, dst conv.ImageBuffer[D], src conv.ImageBuffer[S]) error {
				return conv.ConvertOn(b, dst, src, scale)
			},
		}.into(s))
	}
	runReshapings(t, trials)
}

func TestConvert(t *testing.T) {
	t.Run("uint8", testConvert[uint8, uint8])
	t.Run("uint8 to float32", testConvert[float32, uint8])
	t.Run("float32 to uint16", testConvert[uint16, float32])
	if !testing.Short() {
		t.Run("uint16", testConvert[uint16, uint16])
		t.Run("uint16 to uint8", testConvert[uint8, uint16])
		t.Run("float32", testConvert[float32, float32])
	}
}

func TestConvertSaturates(t *testing.T) {
	inf := float32(math.Inf(1))
	src := conv.Image[float32]{Pix: slices.Repeat([]float32{inf - inf, inf, -inf, 1e30, -1, 0.5}, 20), Width: 120, Height: 1, Channels: 1, Stride: 120}
	testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
		dst := flat[uint16](size{120, 1, 1, 0}, gap)
		testkit.Check(t, conv.ConvertOn(b, dst.Wrap(), src.Wrap(), 5))
		if !slices.Equal(dst.Pix, slices.Repeat([]uint16{0, 65535, 0, 65535, 0, 2}, 20)) {
			t.Errorf("got %v", dst.Pix)
		}
		testkit.Invalid(t, conv.ConvertOn(b, dst.Wrap(), src.Wrap(), math.NaN()), "scale is NaN")
		testkit.Invalid(t, conv.ConvertOn(b, dst.Wrap(), src.Sub(image.Rect(0, 0, 5, 1)).Wrap(), 1), "Resize")
		testkit.Invalid(t, conv.ConvertOn(b, dst.Wrap(), dst.Wrap(), 1), "overlap")
	})
}

func testLookup[D conv.Pixel, S uint8 | uint16](t *testing.T) {
	r, levels := testkit.Rand(t), int(top[S]())+1
	tables := noise[D](r, size{levels, 1, 4, 0}).Pix
	var trials []reshaping[D, S]
	for i := range 16 {
		s, own := size{[]int{701, 5}[i/8], 3, 1 + i%4, i % 3}, i/4%2
		src, table := filled(s, func() S { return S(r.Uint32()) }), tables[:levels*max(own*s.channels, 1)]
		in := plane(src, conv.Zero)
		trials = append(trials, trial[D, S]{
			fmt.Sprintf("Lookup in %d entries", len(table)), src,
			func(x, y, c int) float64 { return float64(table[own*c*levels+int(in(x, y, c))]) },
			func(b *backend.Backend, dst conv.ImageBuffer[D], src conv.ImageBuffer[S]) error {
				return conv.LookupOn(b, dst, src, backend.Wrap(table))
			},
		}.into(s))
	}
	runReshapings(t, trials)

	src, dst := flat[S](size{300, 300, 3, 0}, 1), flat[D](size{300, 300, 3, 0}, 1)
	testkit.Invalid(t, conv.Lookup(dst, src, tables[:2*levels]), "table has")
	testkit.NoAllocs(t, func(b *backend.Backend) error {
		return conv.LookupOn(b, dst.Wrap(), src.Wrap(), backend.Wrap(tables[:levels]))
	})
}

func TestLookup(t *testing.T) {
	t.Run("uint8", testLookup[uint8, uint8])
	t.Run("uint8 to float32", testLookup[float32, uint8])
	t.Run("uint16", testLookup[uint16, uint16])
}

// onEachISA runs f with each limit on the instruction set of FromImage and ToImage.
func onEachISA(t *testing.T, f func(t *testing.T)) {
	for _, isa := range []string{"portable", "avx2", "best"} {
		t.Run(isa, func(t *testing.T) {
			t.Setenv("THROUGHPUT_ISA", isa)
			f(t)
		})
	}
}

// sameAsAt compares the copy of m with one that is made from its At method.
func sameAsAt[T conv.Pixel](t *testing.T, m image.Image) {
	got, err := conv.FromImage[T](m)
	testkit.Check(t, err)
	want, err := conv.FromImage[T](struct{ image.RGBA64Image }{m.(image.RGBA64Image)})
	testkit.Check(t, err)
	if i := testkit.FirstDifference(got.Pix, want.Pix); i >= 0 {
		t.Errorf("%T of %v as %T: element %d is %v, want %v", m, m.Bounds(), T(0), i, got.Pix[i], want.Pix[i])
	}
}

func TestFromImageAgreesWithAt(t *testing.T) {
	r := testkit.Rand(t)
	random := func(pix *[]uint8) {
		for i := range *pix {
			(*pix)[i] = uint8(r.Uint32())
		}
		*pix = testkit.Guard(t, *pix)
	}
	var images []image.Image
	for _, bounds := range []image.Rectangle{image.Rect(0, 0, 700, testkit.Size(50, 3)), image.Rect(3, 1, 70, 5), image.Rect(-5, -3, 4, 2)} {
		grey, grey16, rgba, rgba64 := image.NewGray(bounds), image.NewGray16(bounds), image.NewRGBA(bounds), image.NewRGBA64(bounds)
		nrgba, nrgba64 := image.NewNRGBA(bounds), image.NewNRGBA64(bounds)
		for _, pix := range []*[]uint8{&grey.Pix, &grey16.Pix, &rgba.Pix, &rgba64.Pix, &nrgba.Pix, &nrgba64.Pix} {
			random(pix)
		}
		part := image.Rect(1, 1, 134, 3)
		images = append(images, grey, grey16, rgba, rgba64, nrgba, nrgba64, nrgba.SubImage(part), grey16.SubImage(part), rgba.SubImage(image.Rectangle{}))
		cmyk, paletted := image.NewCMYK(bounds), image.NewPaletted(bounds, nil)
		random(&cmyk.Pix)
		random(&paletted.Pix)
		for range 300 {
			paletted.Palette = append(paletted.Palette, color.NRGBA{uint8(r.Uint32()), uint8(r.Uint32()), uint8(r.Uint32()), uint8(r.Uint32())})
		}
		images = append(images, cmyk, cmyk.SubImage(part), paletted, paletted.SubImage(part),
			image.NewPaletted(bounds, nil), image.NewPaletted(bounds, color.Palette{color.White, nil}))
		for ratio := range image.YCbCrSubsampleRatio410 + 1 {
			m := image.NewYCbCr(bounds, ratio)
			random(&m.Y)
			random(&m.Cb)
			random(&m.Cr)
			images = append(images, m, m.SubImage(part))
		}
	}
	onEachISA(t, func(t *testing.T) {
		for _, m := range images {
			sameAsAt[uint8](t, m)
			sameAsAt[uint16](t, m)
			sameAsAt[float32](t, m)
		}
	})
}

func TestFromImageRefusesNil(t *testing.T) {
	type wrapper struct{ image.RGBA }
	for _, m := range []image.Image{nil, (*image.RGBA)(nil), (*image.YCbCr)(nil), (*image.Paletted)(nil), (*wrapper)(nil)} {
		if _, err := conv.FromImage[uint8](m); !errors.Is(err, backend.ErrInvalid) || !strings.Contains(err.Error(), "nil") {
			t.Errorf("a nil %T gives %v", m, err)
		}
	}
}

func TestFromImageChecksPlanes(t *testing.T) {
	bounds := image.Rect(3, 1, 70, 6)
	try := func(m image.Image, stride *int, planes ...*[]uint8) {
		refused := func(fault string) {
			if _, err := conv.FromImage[uint8](m); !errors.Is(err, backend.ErrInvalid) {
				t.Errorf("%T with %s: got %v", m, fault, err)
			}
		}
		sameAsAt[uint8](t, m)
		for _, plane := range planes {
			whole := *plane
			*plane = whole[:len(whole)-1]
			refused("a short plane")
			*plane = whole
		}
		right := *stride
		for _, *stride = range []int{-1, right + 1, math.MaxInt/2 + 1} {
			refused(fmt.Sprint("stride ", *stride))
		}
		*stride = 0 // package image then repeats the first row
		sameAsAt[uint8](t, m)
		*stride = right
	}
	grey, grey16, alpha, alpha16 := image.NewGray(bounds), image.NewGray16(bounds), image.NewAlpha(bounds), image.NewAlpha16(bounds)
	rgba, rgba64, nrgba, nrgba64 := image.NewRGBA(bounds), image.NewRGBA64(bounds), image.NewNRGBA(bounds), image.NewNRGBA64(bounds)
	cmyk, paletted := image.NewCMYK(bounds), image.NewPaletted(bounds, color.Palette{color.White})
	try(grey, &grey.Stride, &grey.Pix)
	try(grey16, &grey16.Stride, &grey16.Pix)
	try(alpha, &alpha.Stride, &alpha.Pix)
	try(alpha16, &alpha16.Stride, &alpha16.Pix)
	try(rgba, &rgba.Stride, &rgba.Pix)
	try(rgba64, &rgba64.Stride, &rgba64.Pix)
	try(nrgba, &nrgba.Stride, &nrgba.Pix)
	try(nrgba64, &nrgba64.Stride, &nrgba64.Pix)
	try(cmyk, &cmyk.Stride, &cmyk.Pix)
	try(paletted, &paletted.Stride, &paletted.Pix)
	for ratio := range image.YCbCrSubsampleRatio410 + 1 {
		m := image.NewNYCbCrA(bounds, ratio)
		try(&m.YCbCr, &m.YStride, &m.Y)
		try(&m.YCbCr, &m.CStride, &m.Cb, &m.Cr)
		try(m, &m.AStride, &m.A, &m.Cb)
	}
	paletted.SetColorIndex(69, 5, 1)
	if _, err := conv.FromImage[uint8](paletted); !errors.Is(err, backend.ErrInvalid) {
		t.Errorf("an index beyond the palette: got %v", err)
	}
}

func testToImage[T conv.Pixel](t *testing.T) {
	r := testkit.Rand(t)
	for i := range 8 {
		m := noise[T](r, size{[]int{5, 601}[i/4], 3, 1 + i%4, i})
		m.Pix = testkit.Guard(t, m.Pix)
		got, err := conv.ToImage(m)
		testkit.Check(t, err)
		in := plane(m, conv.Zero)
		for i := range m.Width * m.Height {
			x, y, alpha := i%m.Width, i/m.Width, uint16(0xffff)
			level := func(c int) uint16 { return min(uint16(math.RoundToEven(in(x, y, c)*0xffff/top[T]())), alpha) }
			if m.Channels%2 == 0 {
				alpha = level(m.Channels - 1)
			}
			next := m.Channels / 3
			if want := (color.RGBA64{level(0), level(next), level(2 * next), alpha}); color.RGBA64Model.Convert(got.At(x, y)) != want {
				t.Fatalf("%d channels of %T: (%d, %d) is %v, want %v", m.Channels, T(0), x, y, got.At(x, y), want)
			}
		}
	}
}

func TestToImage(t *testing.T) {
	onEachISA(t, func(t *testing.T) {
		testToImage[uint8](t)
		testToImage[uint16](t)
		testToImage[float32](t)
	})
}
