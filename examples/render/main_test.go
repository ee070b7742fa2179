package main

import (
	"bytes"
	"image/gif"
	"image/png"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/throughput/throughput/internal/measure/phantom"
	"github.com/throughput/throughput/internal/testkit"
)

// picture runs the program and returns the file that it writes.
func picture(t *testing.T, name string, args ...string) []byte {
	path := filepath.Join(t.TempDir(), name)
	testkit.Check(t, run(t.Context(), append(args, "-size", "32", "-o", path), io.Discard))
	data, err := os.ReadFile(path)
	testkit.Check(t, err)
	return data
}

func TestRawAndNRRDGiveOnePicture(t *testing.T) {
	raw, nrrd, voxels := filepath.Join(t.TempDir(), "a.raw"), filepath.Join(t.TempDir(), "a.nrrd"), phantom.Bytes(20)
	const header = "NRRD0004\ntype: uint8\ndimension: 3\nsizes: 20 20 20\nspacings: 1 1 1.5\nencoding: raw\n\n"
	testkit.Check(t, os.WriteFile(raw, voxels, 0o666))
	testkit.Check(t, os.WriteFile(nrrd, append([]byte(header), voxels...), 0o666))
	file := picture(t, "a.png", nrrd)
	if !bytes.Equal(file, picture(t, "b.png", "-raw", "20x20x20", "-spacing", "1x1x1.5", raw)) {
		t.Error("the pictures differ")
	}
	img, err := png.Decode(bytes.NewReader(file))
	testkit.Check(t, err)
	middle, _, _, _ := img.At(16, 16).RGBA()
	if corner, _, _, _ := img.At(0, 0).RGBA(); middle < 4*corner {
		t.Errorf("red is %d in the middle and %d in the corner", middle, corner)
	}
}

func TestTurntableTurns(t *testing.T) {
	movie, err := gif.DecodeAll(bytes.NewReader(picture(t, "a.gif", "-phantom", "20", "-frames", "3")))
	testkit.Check(t, err)
	if len(movie.Image) != 3 || slices.Equal(movie.Image[0].Pix, movie.Image[1].Pix) {
		t.Errorf("the GIF has %d frames, or the first two are equal", len(movie.Image))
	}
}

func TestCutIsosurface(t *testing.T) {
	var log strings.Builder
	depth := filepath.Join(t.TempDir(), "depth.png")
	args := strings.Fields("-phantom 20 -size 9 -mode isosurface -level -1 -azimuth 0 -elevation 0 -at 4,0,6 -clip 0,12,0:0,1,0 -pick 4,4")
	testkit.Check(t, run(t.Context(), append(args, "-depth", depth, "-o", filepath.Join(t.TempDir(), "a.png")), &log))
	if !strings.Contains(log.String(), "shows 4.00,12.00,6.00") {
		t.Errorf("the output is %q", &log)
	}
	file, err := os.ReadFile(depth)
	testkit.Check(t, err)
	img, err := png.Decode(bytes.NewReader(file))
	testkit.Check(t, err)
	middle, _, _, _ := img.At(4, 4).RGBA()
	if corner, _, _, _ := img.At(8, 8).RGBA(); middle == 0 || corner != 0 {
		t.Errorf("the depth is %d in the middle and %d in the corner", middle, corner)
	}
}

func TestBadFlags(t *testing.T) {
	for args, phrase := range map[string]string{
		"": "name one", "a.nii b.nii": "name one", "missing.nii": "missing.nii", "-o a.jpg a.nii": ".png or .gif", "-size 0 a.nii": "-size",
		"-mode x a.nii": "-mode", "-preset 5 a.nii": "-preset", "-raw 4x4 a.raw": "-raw", "-phantom 4 -step 0": "Step is 0",
		"-depth d.png a.nii": "-depth needs", "-phantom 4 -clip 0,0,0:0,0,0": "Clip[0]", "-phantom 4 -size 9 -pick 9,0": "outside",
	} {
		if err := run(t.Context(), strings.Fields(args), io.Discard); err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("%q gives %v, want %q", args, err, phrase)
		}
	}
}
