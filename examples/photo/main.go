// Command photo makes a thumbnail of a PNG or JPEG, or applies another effect, and draws the result's histogram.
//
//	go run ./examples/photo -effect thumbnail -size 400 in.jpg out.jpg
//	go run ./examples/photo -effect denoise -histogram levels.png in.jpg out.png
//
// With -tags opencl the same program runs on the GPU. A PNG keeps its 16-bit depth and its alpha. A JPEG
// is rotated upright as its Exif data says. No metadata is copied.
package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"image/png"
	"os"
	"path/filepath"
	"strings"
)

type options struct {
	effect, histogram string
	radius, size      int
	noise, gamma      float64
}

func main() {
	var o options
	flag.StringVar(&o.effect, "effect", "blur", effects)
	flag.StringVar(&o.histogram, "histogram", "", "the `file` for the histogram (default: OUT with -histogram.png for its extension)")
	flag.IntVar(&o.radius, "radius", 4, "the reach of blur and denoise, in pixels")
	flag.Float64Var(&o.noise, "noise", 20, "the differences that denoise smooths, in levels of 255")
	flag.IntVar(&o.size, "size", 400, "the longer side of a thumbnail, in pixels")
	flag.Float64Var(&o.gamma, "gamma", 1.5, "how much brighten lifts the shadows")
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "usage: photo [flags] IN OUT")
		flag.PrintDefaults()
	}
	flag.Parse()
	if flag.NArg() != 2 {
		flag.Usage()
		os.Exit(2)
	}
	if err := run(flag.Arg(0), flag.Arg(1), o); err != nil {
		fmt.Fprintln(os.Stderr, "photo:", err)
		os.Exit(1)
	}
}

func run(in, out string, o options) error {
	if o.histogram == "" {
		o.histogram = strings.TrimSuffix(out, filepath.Ext(out)) + "-histogram.png"
	}
	if sameFile(o.histogram, in) || sameFile(o.histogram, out) {
		return fmt.Errorf("the histogram would overwrite %s", o.histogram)
	}
	photo, err := load(in)
	if err != nil {
		return err
	}
	// Every effect is symmetric, so the decoder's own pixels go through it, and only the result is turned.
	turn, turned := photo.(oriented)
	if turned {
		photo = turn.Image
	}
	switch photo.ColorModel() {
	case color.Gray16Model, color.RGBA64Model, color.NRGBA64Model:
		photo, err = apply[uint16](photo, o)
	default:
		photo, err = apply[uint8](photo, o)
	}
	if err != nil {
		return err
	}
	chart, err := histogram(photo)
	if err != nil {
		return err
	}
	if turned {
		turn.Image = photo
		photo = turn
	}
	if err := save(out, photo); err != nil {
		return err
	}
	return save(o.histogram, chart)
}

// sameFile reports whether two paths lead to one file, which need not exist yet.
func sameFile(a, b string) bool {
	same := func(a, b string) bool {
		first, errA := os.Stat(a)
		second, errB := os.Stat(b)
		return errA == nil && errB == nil && os.SameFile(first, second)
	}
	return same(a, b) || filepath.Base(a) == filepath.Base(b) && same(filepath.Dir(a), filepath.Dir(b))
}

func load(path string) (image.Image, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	photo, _, err := image.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, fmt.Errorf("reading %s as PNG or JPEG: %w", path, err)
	}
	return upright(photo, orientation(data)), nil
}

// save encodes first, so that a failure leaves an older file as it was.
func save(path string, m image.Image) error {
	var data bytes.Buffer
	var err error
	switch strings.ToLower(filepath.Ext(path)) {
	case ".png":
		err = png.Encode(&data, m)
	case ".jpg", ".jpeg":
		err = jpeg.Encode(&data, onWhite(m), &jpeg.Options{Quality: 92})
	default:
		err = errors.New("the name must end in .png, .jpg or .jpeg")
	}
	if err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	return os.WriteFile(path, data.Bytes(), 0o666)
}

// onWhite returns m over a white ground, for a format without alpha.
func onWhite(m image.Image) image.Image {
	if o, ok := m.(interface{ Opaque() bool }); ok && o.Opaque() {
		return m
	}
	flat := image.NewRGBA(m.Bounds())
	draw.Draw(flat, flat.Rect, image.White, image.Point{}, draw.Src)
	draw.Draw(flat, flat.Rect, m, flat.Rect.Min, draw.Over)
	return flat
}
