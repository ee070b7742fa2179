// Package output holds what the examples share in writing their results.
package output

import (
	"errors"
	"fmt"
	"image/color"
	"io"
	"os"
	"path/filepath"
)

// Check finds common mistakes in the names of the flags -o and -vtk, before a long run rather than after it.
func Check(picture, vtk string) error {
	if filepath.Clean(picture) == filepath.Clean(vtk) {
		return fmt.Errorf("-o and -vtk are both %q", picture)
	}
	for _, path := range []string{picture, vtk} {
		if _, err := os.Stat(filepath.Dir(path)); err != nil {
			return fmt.Errorf("cannot write %s: %w", path, err)
		}
	}
	return nil
}

// WriteFile creates a file, and has write fill it.
func WriteFile(path string, write func(io.Writer) error) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join(write(file), file.Close())
}

// A Ramp is two or more colours, evenly spaced from 0 to 1.
type Ramp []color.RGBA

// At returns the colour of x, which is not negative. That of 1 holds beyond.
func (r Ramp) At(x float64) color.RGBA {
	place := min(x, 1) * float64(len(r)-1)
	i := min(int(place), len(r)-2)
	mix := func(a, b uint8) uint8 { return uint8(float64(a) + (place-float64(i))*(float64(b)-float64(a)) + 0.5) }
	return color.RGBA{mix(r[i].R, r[i+1].R), mix(r[i].G, r[i+1].G), mix(r[i].B, r[i+1].B), 255}
}
