package main

import (
	"bytes"
	"image"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/throughput/throughput/examples/spectrogram/spectra"
	"github.com/throughput/throughput/internal/testkit"
)

// wav returns a file at 8000 Hz as a streaming recorder writes it: sizes unknown, and an odd chunk first.
func wav(tag, channels, bits byte, data []byte) []byte {
	frame := channels * bits / 8
	format := le.AppendUint32([]byte{tag, 0, channels, 0, 0x40, 0x1f, 0, 0}, 8000*uint32(frame))
	return slices.Concat([]byte("RIFF\xff\xff\xff\xffWAVEJUNK\x01\x00\x00\x00x\x00fmt \x10\x00\x00\x00"),
		format, []byte{frame, 0, bits, 0}, []byte("data\xff\xff\xff\xff"), data)
}

func TestEncodings(t *testing.T) {
	for name, file := range map[string][]byte{
		"8 bits":  wav(tagPCM, 1, 8, []byte{64}),
		"stereo":  wav(tagPCM, 2, 16, []byte{0, 0x80, 0, 0}),
		"24 bits": wav(tagPCM, 1, 24, []byte{0, 0, 0xc0}),
		"float":   wav(tagFloat, 1, 32, le.AppendUint32(nil, math.Float32bits(-0.5))),
	} {
		if s, err := decodeWAV(file); err != nil || s.rate != 8000 || !slices.Equal(s.samples, []float32{-0.5}) {
			t.Errorf("%s: got %v, %v", name, s, err)
		}
		for n := range len(file) {
			if _, err := decodeWAV(file[:n]); err == nil {
				t.Errorf("%s: accepted the first %d bytes", name, n)
			}
		}
	}
}

func TestSamplesInWiderSlots(t *testing.T) {
	for name, data := range map[string][]byte{
		"high bytes": {0, 0, 0, 0xc0, 0, 1, 0, 0},
		"low bytes":  {0, 0, 0xc0, 0xff, 1, 0, 0, 0},
	} {
		file := wav(tagPCM, 1, 32, data)
		file[len(file)-len(data)-10] = 24 // the bits in a sample
		if s, err := decodeWAV(file); err != nil || !slices.Equal(s.samples, []float32{-0.5, 0x1p-23}) {
			t.Errorf("%s: got %v, %v", name, s, err)
		}
	}
}

func TestSizesOutsideTheDataChunk(t *testing.T) {
	const (
		format = "fmt \x10\x00\x00\x00\x01\x00\x01\x00\x40\x1f\x00\x00\x40\x1f\x00\x00\x01\x00\x08\x00"
		list   = "LIST\x04\x00\x00\x00INFO"
	)
	sizes := "ds64\x1c\x00\x00\x00" + string([]byte{0: 86, 8: 2, 16: 2, 27: 0})
	for name, file := range map[string]string{
		"sizes of zero":   "RIFF\x00\x00\x00\x00WAVE" + format + "data\x00\x00\x00\x00\x40\xc0",
		"an empty header": "RIFF\x24\x00\x00\x00WAVE" + format + "data\x00\x00\x00\x00\x40\xc0",
		"RF64":            "RF64\xff\xff\xff\xffWAVE" + sizes + format + "data\xff\xff\xff\xff\x40\xc0" + list,
	} {
		if s, err := decodeWAV([]byte(file)); err != nil || !slices.Equal(s.samples, []float32{-0.5, 0.5}) {
			t.Errorf("%s: got %v, %v", name, s, err)
		}
	}
	if s, err := decodeWAV([]byte("RIFF\x30\x00\x00\x00WAVE" + format + "data\x00\x00\x00\x00" + list)); err == nil {
		t.Errorf("the tags of an empty file became %v", s)
	}
}

func TestTwoTones(t *testing.T) {
	var data []byte
	for i := range 8000 {
		pitch := float64(1000 + i/4000*2000)
		data = le.AppendUint16(data, uint16(int16(32767*math.Sin(2*math.Pi*pitch*float64(i)/8000))))
	}
	input, output := filepath.Join(t.TempDir(), "tones.wav"), filepath.Join(t.TempDir(), "tones.png")
	testkit.Check(t, os.WriteFile(input, wav(tagPCM, 1, 16, data), 0o666))
	// A bin is 100 Hz. A band is 143 mels, and the tones are at 1000 and 1876.
	for _, scale := range []struct{ bands, low, high int }{{0, 10, 30}, {14, 6, 12}} {
		testkit.Check(t, run(input, output, spectra.Config{Window: 80, Bands: scale.bands}, 100))
		file, err := os.ReadFile(output)
		testkit.Check(t, err)
		decoded, err := png.Decode(bytes.NewReader(file))
		testkit.Check(t, err)

		picture, top := decoded.(*image.Paletted), decoded.Bounds().Dy()-1
		for _, c := range []struct{ x, loud, quiet int }{{25, scale.low, scale.high}, {75, scale.high, scale.low}} {
			if loud, quiet := picture.ColorIndexAt(c.x, top-c.loud), picture.ColorIndexAt(c.x, top-c.quiet); loud != 255 || quiet > 40 {
				t.Errorf("with %d bands, column %d has shade %d at its tone and %d at the other", scale.bands, c.x, loud, quiet)
			}
		}
	}
}
