package main

import (
	"image"
	_ "image/jpeg"
	_ "image/png"
	"os"
	"testing"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/bench/harness"
	"github.com/throughput/throughput/bench/peer/opencv"
	"github.com/throughput/throughput/bench/peer/pillow"
	"github.com/throughput/throughput/bench/peer/python"
	"github.com/throughput/throughput/conv"
	"github.com/throughput/throughput/hist"
	"github.com/throughput/throughput/internal/testkit"
)

func TestPhotographsAgreeWithOpenCV(t *testing.T) {
	peer, err := python.Start(opencv.Script)
	if err != nil {
		t.Skip(err)
	}
	defer peer.Close()
	for _, name := range []string{"camera.png", "coffee.png", "hubble_deep_field.jpg"} {
		t.Run(name, func(t *testing.T) {
			bytes, floats := photograph[uint8](t, name), photograph[float32](t, name)
			agree(t, peer, bytes)
			agree(t, peer, floats)

			counts := make([]uint64, 256*bytes.Channels)
			testkit.Check(t, hist.CountChannels(counts, hist.Image[uint8](bytes)))
			for c := range bytes.Channels {
				testkit.Check(t, prepareCount(peer, bytes, c, 1))
				want, err := python.Result[uint64](peer)
				testkit.Check(t, err)
				testkit.Check(t, harness.Equal(counts[256*c:][:256], want))
			}
		})
	}
}

func agree[T pixel](t *testing.T, peer *python.Peer, src conv.Image[T]) {
	dst := blank(src)
	for _, border := range []conv.Border{conv.Mirror, conv.Reflect, conv.Clamp, conv.Wrap, conv.Zero} {
		filters := map[string]filter[T]{"bilateral": bilateral[T](bilateralRadius, border)}
		if border != conv.Wrap { // which OpenCV's linear filters refuse
			filters["5×5"] = randomWeights[T](5, 5, border)
			filters["4×2"] = randomWeights[T](4, 2, border)
			filters["31×24"] = randomWeights[T](31, 24, border)
			filters["gaussian"] = gaussian[T](blurRadius, blurSigma, border)
			filters["box"] = box[T](7, border)
		}
		for name, f := range filters {
			testkit.Check(t, f.prepare(peer, src, 1))
			if err := f.check(backend.Default(), peer, dst, src); err != nil {
				t.Errorf("%s of %T with %v: %v", name, T(0), border, err)
			}
		}
	}
}

// photograph returns a file's levels from 0 to 255, as grey or RGB.
func photograph[T pixel](t *testing.T, name string) conv.Image[T] {
	file, err := os.Open(testkit.DataFile(t, name))
	testkit.Check(t, err)
	defer file.Close()
	decoded, _, err := image.Decode(file)
	testkit.Check(t, err)
	m, err := conv.FromImage[uint8](decoded)
	testkit.Check(t, err)
	out, err := conv.NewImage[T](m.Width, m.Height, min(m.Channels, 3))
	testkit.Check(t, err)
	testkit.Check(t, conv.Convert(out, m, 1))
	return out
}

func TestPhotographsAgreeWithPillow(t *testing.T) {
	peer, err := python.Start(pillow.Script)
	if err != nil {
		t.Skip(err)
	}
	defer peer.Close()
	for _, name := range []string{"camera.png", "coffee.png", "hubble_deep_field.jpg"} {
		t.Run(name, func(t *testing.T) { resizeLikePillow(t, peer, photograph[uint8](t, name), 1) })
	}
	resizeLikePillow(t, peer, photograph[float32](t, "camera.png"), 1e-3)
}

func resizeLikePillow[T pixel](t *testing.T, peer *python.Peer, src conv.Image[T], tolerance float64) {
	w, h := src.Width, src.Height
	for _, to := range [][2]int{{w * 7 / 10, h * 7 / 10}, {2 * w, 2 * h}, {w / 2, h / 2}, {w / 4, h / 4}, {37, 41}, {w, h / 3}, {w + 1, h}, {3 * w, 5}, {1, 1}} {
		dst, err := conv.NewImage[T](to[0], to[1], src.Channels)
		testkit.Check(t, err)
		for how := range conv.Lanczos + 1 {
			testkit.Check(t, preparePillow(peer, dst, src, how))
			want, err := python.Result[T](peer)
			testkit.Check(t, err)
			for _, b := range []*backend.Backend{backend.Naive(), backend.Default()} {
				testkit.Check(t, conv.ResizeOn(b, dst.Wrap(), src.Wrap(), how))
				if err := harness.Near(dst.Pix, want, tolerance); err != nil {
					t.Errorf("%v to %v on %v: %v", how, to, b, err)
				}
			}
		}
	}
}
