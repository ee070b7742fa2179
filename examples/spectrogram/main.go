// Command spectrogram draws a WAV file's spectrogram as a PNG: time runs to the right, frequency
// upwards to half the sampling rate, and brightness is the level in decibels. It draws the mean of
// the channels, which hold integers of 8 to 32 bits or floats.
//
//	go run ./examples/spectrogram sound.wav picture.png
//	go run ./examples/spectrogram -mel 80 -window 400 -hop 160 speech.wav picture.png
package main

import (
	"bytes"
	"cmp"
	"errors"
	"flag"
	"fmt"
	"image/png"
	"os"

	"github.com/throughput/throughput/examples/spectrogram/spectra"
)

func main() {
	var c spectra.Config
	flag.IntVar(&c.Window, "window", 1024, "samples in one transform")
	flag.IntVar(&c.Hop, "hop", 0, "samples between transforms (default: a quarter of the window)")
	flag.IntVar(&c.Bands, "mel", 0, "so many `bands` on the mel scale, in place of evenly spaced bins")
	width := flag.Int("width", 2000, "most columns in the picture")
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "usage: spectrogram [flags] sound.wav picture.png")
		flag.PrintDefaults()
	}
	flag.Parse()
	if flag.NArg() != 2 {
		flag.Usage()
		os.Exit(2)
	}
	if err := run(flag.Arg(0), flag.Arg(1), c, *width); err != nil {
		fmt.Fprintln(os.Stderr, "spectrogram:", err)
		os.Exit(1)
	}
}

func run(input, output string, c spectra.Config, width int) error {
	const largest, mostBands = 1 << 16, 1 << 10
	if c.Window < 4 || c.Window > largest || width < 1 || width > largest {
		return fmt.Errorf("-window is %d and -width %d; they must be at least 4 and 1, and at most %d", c.Window, width, largest)
	}
	if c.Hop < 0 || c.Hop > c.Window || c.Bands < 0 || c.Bands > mostBands {
		return fmt.Errorf("-hop is %d and -mel %d; they must be from 0 to the window, and to %d", c.Hop, c.Bands, mostBands)
	}
	if sameFile(input, output) {
		return errors.New("the picture would overwrite the sound")
	}
	data, err := os.ReadFile(input)
	if err != nil {
		return err
	}
	s, err := decodeWAV(data)
	if err != nil {
		return fmt.Errorf("%s: %w", input, err)
	}
	c.Hop, c.Rate = cmp.Or(c.Hop, c.Window/4), float64(s.rate)
	picture, err := draw(s.samples, c, width)
	if err != nil {
		return err
	}
	var encoded bytes.Buffer
	if err := png.Encode(&encoded, picture); err != nil {
		return err
	}
	if err := os.WriteFile(output, encoded.Bytes(), 0o666); err != nil {
		return err
	}
	fmt.Printf("%s: 0 to %.2f s across, 0 to %d Hz up\n", output, float64(len(s.samples))/float64(s.rate), s.rate/2)
	return nil
}

func sameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}
