package main

import (
	"bytes"
	"image"
	"image/jpeg"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/throughput/throughput/conv"
	"github.com/throughput/throughput/internal/testkit"
)

func TestUpright(t *testing.T) {
	stored := &image.Gray{Pix: []byte("abcdef"), Stride: 3, Rect: image.Rect(0, 0, 3, 2)}
	for o, want := range []string{
		"abc def", "abc def", "cba fed", "fed cba", "def abc", "ad be cf", "da eb fc", "fc eb da", "cf be ad", "abc def",
	} {
		m, err := conv.FromImage[uint8](upright(stored, o))
		testkit.Check(t, err)
		if got := bytes.Join(slices.Collect(slices.Chunk(m.Pix, m.Width)), []byte(" ")); string(got) != want {
			t.Errorf("orientation %d gives %q, want %q", o, got, want)
		}
	}
}

func TestPortraitFromACamera(t *testing.T) {
	var plain bytes.Buffer
	testkit.Check(t, jpeg.Encode(&plain, image.NewGray(image.Rect(0, 0, 3, 2)), nil))
	for _, tiff := range []string{
		"MM\x00*\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00\x06\x00\x00",
		"II*\x00\x08\x00\x00\x00\x01\x00\x12\x01\x03\x00\x01\x00\x00\x00\x06\x00\x00\x00",
	} {
		for n := range len(tiff) + 1 {
			want := image.Pt(3, 2) // Exif data that is cut short is ignored
			if n == len(tiff) {
				want = image.Pt(2, 3)
			}
			path := filepath.Join(t.TempDir(), "in.jpg")
			file := slices.Concat([]byte{0xff, 0xd8, 0xff, 0xe1, 0, byte(8 + n)}, []byte("Exif\x00\x00"+tiff[:n]), plain.Bytes()[2:])
			testkit.Check(t, os.WriteFile(path, file, 0o666))
			m, err := load(path)
			testkit.Check(t, err)
			if got := m.Bounds().Size(); got != want {
				t.Errorf("%q: the size is %v, want %v", tiff[:n], got, want)
			}
			if n == len(tiff) {
				testkit.Check(t, run(path, path, options{effect: "thumbnail", size: 2}))
				if m, err := load(path); err != nil || m.Bounds().Size() != image.Pt(1, 2) {
					t.Errorf("the thumbnail is not upright: %v", err)
				}
			}
		}
	}
}
