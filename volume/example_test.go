package volume_test

import (
	"context"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"log"
	"os"
	"strings"

	"github.com/throughput/throughput/geom"
	"github.com/throughput/throughput/volume"
)

// A ball of voxels, drawn in characters.
func Example() {
	const n = 32
	voxels := make([]uint8, n*n*n)
	for i := range voxels {
		if geom.V(float32(i%n), float32(i/n%n), float32(i/n/n)).Sub(geom.V(15.5, 15.5, 15.5)).Len() < 15 {
			voxels[i] = 200
		}
	}
	scan, err := volume.FromSlice(voxels, n, n, n)
	if err != nil {
		log.Fatal(err)
	}
	v, err := volume.New(scan)
	if err != nil {
		log.Fatal(err)
	}
	defer v.Close()

	picture := image.NewRGBA(image.Rect(0, 0, 7, 7))
	if err := v.Render(context.Background(), picture, v.Orbit(0, 0), volume.Options{}); err != nil {
		log.Fatal(err)
	}
	for y := 1; y < 6; y++ {
		for x := range 7 {
			fmt.Print([]string{"..", "##"}[picture.RGBAAt(x, y).A/128])
		}
		fmt.Println()
	}
	// Output:
	// ..............
	// ....######....
	// ....######....
	// ....######....
	// ..............
}

// The skeleton in a CT scan, as a PNG.
func ExampleReadFile() {
	scan, err := volume.ReadFile("head.nii.gz", volume.ReadOptions{})
	if err != nil {
		log.Fatal(err)
	}
	v, err := volume.New(scan)
	if err != nil {
		log.Fatal(err)
	}
	defer v.Close()

	picture := image.NewRGBA(image.Rect(0, 0, 1024, 1024))
	options := volume.Options{Transfer: volume.Bone(), Background: color.RGBA{A: 255}}
	if err := v.Render(context.Background(), picture, v.Orbit(0.5, 0.2), options); err != nil {
		log.Fatal(err)
	}
	if err := png.Encode(os.Stdout, picture); err != nil {
		log.Fatal(err)
	}
}

// A server limits what an uploaded scan may claim. This one's first two coordinates run against those of space.
func ExampleReadWith() {
	upload := strings.NewReader("NRRD0004\ntype: uint8\ndimension: 3\nsizes: 2 1 1\nencoding: text\n" +
		"space: left-posterior-superior\nspace directions: (1,0,0) (0,1,0) (0,0,1)\nspace origin: (5,6,7)\n\n10 20\n")
	scan, err := volume.ReadWith(upload, volume.ReadOptions{MaxBytes: 1 << 20})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(scan.At(1, 0, 0), scan.Origin, scan.Reversed)
	// Output: 20 {5 6 7} [true true false]
}
