package main

import (
	"image"
	"image/color"
	"image/draw"
	"os"
	"path/filepath"
	"testing"

	"github.com/throughput/throughput/internal/testkit"
)

func TestEffectsOnAStep(t *testing.T) {
	const dark, light = 0x4001, 0xa001
	step := image.NewGray16(image.Rect(0, 0, 16, 4))
	for i := range 16 * 4 {
		step.SetGray16(i%16, i/16, color.Gray16{Y: [...]uint16{dark, light}[i%16/8]})
	}
	dir := t.TempDir()
	in, out := filepath.Join(dir, "in.png"), filepath.Join(dir, "out.png")
	testkit.Check(t, save(in, step))

	for effect, right := range map[string]func(besideStep uint16) bool{
		"blur":    func(v uint16) bool { return v > dark+0x1000 && v < light },
		"sharpen": func(v uint16) bool { return v == 0 },
		"denoise": func(v uint16) bool { return v >= dark && v <= dark+1 },
	} {
		testkit.Check(t, run(in, out, options{effect: effect, radius: 4, noise: 20}))
		result, err := load(out)
		testkit.Check(t, err)
		if m := result.(*image.Gray16); m.Gray16At(0, 0).Y != dark || !right(m.Gray16At(7, 0).Y) {
			t.Errorf("%s gives %v far from the step and %v beside it", effect, m.At(0, 0), m.At(7, 0))
		}
		chart, err := load(filepath.Join(dir, "out-histogram.png"))
		testkit.Check(t, err)
		if m := chart.(*image.Gray); m.GrayAt(0x40*barWidth, chartHeight/2).Y != ink || m.GrayAt(0x20*barWidth, chartHeight-1).Y != paper {
			t.Errorf("%s: the histogram's bars are in the wrong places", effect)
		}
	}
	if run(in, out, options{effect: "melt"}) == nil || run(in, out, options{effect: "blur", histogram: in}) == nil {
		t.Error("bad options were accepted")
	}
}

func TestHistogramOverwritesNoPicture(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	testkit.Check(t, save("in.png", image.NewGray(image.Rect(0, 0, 2, 2))))
	for _, name := range []string{"in.png", "out.png"} {
		if run("in.png", "out.png", options{effect: "blur", histogram: filepath.Join(dir, name)}) == nil {
			t.Errorf("the histogram replaced %s", name)
		}
	}
	if run("in.png", "out.bmp", options{effect: "blur"}) == nil {
		t.Error("an unknown format was accepted")
	}
	if files, err := os.ReadDir(dir); err != nil || len(files) != 1 {
		t.Errorf("failed runs left %v, %v", files, err)
	}
}

func TestTransparencyBecomesWhiteInJPEG(t *testing.T) {
	t.Chdir(t.TempDir())
	square := image.NewNRGBA(image.Rect(0, 0, 48, 48))
	draw.Draw(square, image.Rect(16, 16, 32, 32), image.Black, image.Point{}, draw.Src)
	testkit.Check(t, save("in.png", square))
	testkit.Check(t, run("in.png", "out.jpg", options{effect: "blur", radius: 1}))
	result, err := load("out.jpg")
	testkit.Check(t, err)
	grey := func(x, y int) uint8 { return color.GrayModel.Convert(result.At(x, y)).(color.Gray).Y }
	if grey(2, 2) < 250 || grey(24, 24) > 5 {
		t.Errorf("the ground is %d and the square %d", grey(2, 2), grey(24, 24))
	}
}

func TestEffectsOnColour(t *testing.T) {
	t.Chdir(t.TempDir())
	halves := image.NewRGBA(image.Rect(0, 0, 90, 60))
	draw.Draw(halves, halves.Rect, image.NewUniform(color.RGBA{64, 64, 64, 255}), image.Point{}, draw.Src)
	draw.Draw(halves, image.Rect(45, 0, 90, 60), image.NewUniform(color.RGBA{255, 0, 0, 255}), image.Point{}, draw.Src)
	testkit.Check(t, save("in.png", halves))
	for _, c := range []struct {
		effect   string
		size, at image.Point
		want     color.RGBA
	}{
		{"thumbnail", image.Pt(20, 13), image.Pt(19, 12), color.RGBA{255, 0, 0, 255}},
		{"brighten", halves.Rect.Max, image.Pt(0, 0), color.RGBA{128, 128, 128, 255}},
		{"edges", halves.Rect.Max, image.Pt(45, 9), color.RGBA{12, 12, 12, 255}}, // red is a grey of 76
	} {
		testkit.Check(t, run("in.png", "out.png", options{effect: c.effect, size: 20, gamma: 2}))
		result, err := load("out.png")
		testkit.Check(t, err)
		if got := color.RGBAModel.Convert(result.At(c.at.X, c.at.Y)); result.Bounds().Max != c.size || got != c.want {
			t.Errorf("%s gives %v with %v at %v", c.effect, result.Bounds(), got, c.at)
		}
	}
}

func TestBrightenIgnoresOpacity(t *testing.T) {
	grey := image.NewNRGBA(image.Rect(0, 0, 4, 1))
	for x, alpha := range []uint8{255, 192, 128, 64} {
		grey.SetNRGBA(x, 0, color.NRGBA{64, 64, 64, alpha})
	}
	result, err := apply[uint8](grey, options{effect: "brighten", gamma: 2})
	testkit.Check(t, err)
	for x := range 4 {
		alpha := grey.NRGBAAt(x, 0).A
		half := uint8((int(alpha) + 1) / 2) // the square root of a quarter, premultiplied
		if got, want := result.At(x, 0), (color.RGBA{half, half, half, alpha}); got != want {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}
