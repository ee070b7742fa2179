package main

import (
	"flag"
	"fmt"
	"image"
	"image/color"
	"io"
	"math"
	"slices"

	"github.com/throughput/throughput/geom"
	"github.com/throughput/throughput/volume"
)

// A view says how to cut the volume and what to report of it. Its points are in the file's own coordinates.
type view struct {
	clip      []volume.Plane
	centre    *geom.Vec3
	level     *float64
	pick      *image.Point
	depthFile string
}

func (w *view) declare(flags *flag.FlagSet) {
	flags.Func("clip", "cut away what lies beyond a plane, given as a point and a normal: `X,Y,Z:X,Y,Z`; may be repeated", func(text string) error {
		var p, n geom.Vec3
		_, err := fmt.Sscanf(text+"\n", "%g,%g,%g:%g,%g,%g\n", &p.X, &p.Y, &p.Z, &n.X, &n.Y, &n.Z)
		w.clip = append(w.clip, volume.Plane{Point: p, Normal: n})
		return err
	})
	flags.Func("at", "the point `X,Y,Z` to look at, through which a slice passes (default the middle)", func(text string) error {
		w.centre = new(geom.Vec3)
		_, err := fmt.Sscanf(text+"\n", "%g,%g,%g\n", &w.centre.X, &w.centre.Y, &w.centre.Z)
		return err
	})
	flags.Func("level", "the `value` of an isosurface (default Otsu's threshold)", func(text string) error {
		w.level = new(float64)
		_, err := fmt.Sscanf(text+"\n", "%g\n", w.level)
		return err
	})
	flags.Func("pick", "print the point under the pixel `X,Y`", func(text string) error {
		w.pick = new(image.Point)
		_, err := fmt.Sscanf(text+"\n", "%d,%d\n", &w.pick.X, &w.pick.Y)
		return err
	})
	flags.StringVar(&w.depthFile, "depth", "", "write an isosurface's depths to this 16-bit PNG, the nearest white")
}

// planes returns the clipping planes in the volume's space.
func (w *view) planes(v *volume.Volume) (planes []volume.Plane) {
	for _, p := range w.clip {
		point := v.FromFile(p.Point)
		planes = append(planes, volume.Plane{Point: point, Normal: v.FromFile(p.Point.AddScaled(p.Normal.Unit(), 100)).Sub(point)})
	}
	return planes
}

func report(log io.Writer, pixel image.Point, hit volume.Hit) {
	if !hit.Found {
		fmt.Fprintf(log, "pixel %v shows only the background\n", pixel)
		return
	}
	fmt.Fprintf(log, "pixel %v shows %.2f,%.2f,%.2f, which is voxel %.1f,%.1f,%.1f with the value %.5g\n",
		pixel, hit.File.X, hit.File.Y, hit.File.Z, hit.Voxel.X, hit.Voxel.Y, hit.Voxel.Z, hit.Value)
}

// depthImage spreads a square of depths from white to the darkest grey, and leaves the background black.
func depthImage(log io.Writer, depths []float32, side int) image.Image {
	nearest, furthest := slices.Min(depths), float32(0)
	for _, depth := range depths {
		if depth <= math.MaxFloat32 {
			furthest = max(furthest, depth)
		}
	}
	picture := image.NewGray16(image.Rect(0, 0, side, side))
	for i, depth := range depths {
		if depth <= furthest {
			share := (depth - nearest) / max(furthest-nearest, math.SmallestNonzeroFloat32)
			picture.SetGray16(i%side, i/side, color.Gray16{Y: math.MaxUint16 - uint16(share*(math.MaxUint16-1))})
		}
	}
	if nearest <= furthest {
		fmt.Fprintf(log, "depths run from %.6g at 65535 to %.6g at 1\n", nearest, furthest)
	}
	return picture
}
