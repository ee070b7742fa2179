package conv

import (
	"cmp"
	"fmt"
	"image"
	"reflect"
	"slices"
)

// isNil reports whether m is nil, or a nil pointer that cannot even give its bounds.
func isNil(m image.Image) (unusable bool) {
	if v := reflect.ValueOf(m); v.Kind() != reflect.Pointer || !v.IsNil() {
		return m == nil
	}
	defer func() { unusable = recover() != nil }()
	m.Bounds()
	return false
}

// checkStandard reports what keeps an image of package image, which is not empty, from giving all its pixels. Programs
// fill in such images themselves, around the frames of a camera or a video decoder.
func checkStandard(m image.Image) error {
	width, height := m.Bounds().Dx(), m.Bounds().Dy()
	switch m := m.(type) {
	case *image.Gray:
		return checkPlane("Pix", m.Pix, width, height, 1, m.Stride)
	case *image.Alpha:
		return checkPlane("Pix", m.Pix, width, height, 1, m.Stride)
	case *image.Gray16:
		return checkPlane("Pix", m.Pix, width, height, 2, m.Stride)
	case *image.Alpha16:
		return checkPlane("Pix", m.Pix, width, height, 2, m.Stride)
	case *image.RGBA:
		return checkPlane("Pix", m.Pix, width, height, 4, m.Stride)
	case *image.NRGBA:
		return checkPlane("Pix", m.Pix, width, height, 4, m.Stride)
	case *image.CMYK:
		return checkPlane("Pix", m.Pix, width, height, 4, m.Stride)
	case *image.RGBA64:
		return checkPlane("Pix", m.Pix, width, height, 8, m.Stride)
	case *image.NRGBA64:
		return checkPlane("Pix", m.Pix, width, height, 8, m.Stride)
	case *image.Paletted:
		return checkPaletted(m)
	case *image.YCbCr:
		return checkYCbCr(m)
	case *image.NYCbCrA:
		return cmp.Or(checkYCbCr(&m.YCbCr), checkPlane("A", m.A, width, height, 1, m.AStride))
	}
	return nil
}

// checkPlane checks that pix holds the rows, whose pixels have size bytes. As in package image, rows may overlap.
func checkPlane(name string, pix []uint8, width, height, size, stride int) error {
	if len(pix)/size < width || height > 1 && (stride < 0 || stride > (len(pix)-width*size)/(height-1)) {
		return fmt.Errorf("%s has %d bytes, which do not hold %d×%d pixels with stride %d", name, len(pix), width, height, stride)
	}
	return nil
}

func checkYCbCr(m *image.YCbCr) error {
	// With a stride of 0, the last pixel's offset is its column of chroma. With 1 and the first column, it is its row.
	probe, last := *m, m.Rect.Max.Sub(image.Pt(1, 1))
	probe.CStride = 0
	width := probe.COffset(last.X, last.Y) + 1
	probe.CStride = 1
	height := probe.COffset(m.Rect.Min.X, last.Y) + 1
	return cmp.Or(
		checkPlane("Y", m.Y, m.Rect.Dx(), m.Rect.Dy(), 1, m.YStride),
		checkPlane("Cb", m.Cb, width, height, 1, m.CStride),
		checkPlane("Cr", m.Cr, width, height, 1, m.CStride))
}

func checkPaletted(m *image.Paletted) error {
	width, height, colours := m.Rect.Dx(), m.Rect.Dy(), len(m.Palette)
	if err := checkPlane("Pix", m.Pix, width, height, 1, m.Stride); err != nil {
		return err
	}
	if colours == 0 || colours >= paletteSize { // without a palette, an image is transparent
		return nil
	}
	for y := range height {
		if index := int(slices.Max(m.Pix[y*m.Stride:][:width])); index >= colours {
			return fmt.Errorf("row %d has the index %d, but the palette has %d colours", y, index, colours)
		}
	}
	return nil
}
