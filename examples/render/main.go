// Command render draws a CT scan as a PNG, or as a GIF that turns.
//
//	go run ./examples/render -o head.png head.nii.gz
//	go run ./examples/render -preset bone -o head.gif head.nrrd
//	go run ./examples/render -raw 256x256x128 -type uint8 -mode maximum engine.raw
//	go run ./examples/render -clip 0,0,0:0,0,1 -pick 380,400 engine.nii.gz
//	go run ./examples/render -mode isosurface -level 300 -depth depth.png head.nii.gz
//	go run ./examples/render -mode slice -preset=-160:240 -at 0,0,35 -azimuth 180 -elevation 90 head.nii.gz
//	go run ./examples/render -phantom 512 -o phantom.png
package main

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"io"
	"math"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"time"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/volume"
)

type settings struct {
	input
	view
	output, mode, preset     string
	size, frames             int
	azimuth, elevation, zoom float64
	step                     float64
	orthographic             bool
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, os.Args[1:], os.Stdout)
	stop()
	if err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "render:", err)
		os.Exit(1)
	}
}

func parse(args []string) (*settings, error) {
	var s settings
	flags := flag.NewFlagSet("render [flags] FILE", flag.ContinueOnError)
	flags.StringVar(&s.output, "o", "render.png", "the picture: a .png, or a .gif for a turntable")
	flags.IntVar(&s.size, "size", 768, "pixels along each side")
	flags.IntVar(&s.frames, "frames", 48, "frames in a turntable")
	flags.StringVar(&s.mode, "mode", "shaded", "shaded, unshaded, maximum, isosurface or slice")
	flags.StringVar(&s.preset, "preset", "auto", "auto; for Hounsfield units bone, tissue, skin or lungs; or a grey window LOW:HIGH")
	flags.Float64Var(&s.azimuth, "azimuth", 30, "degrees around the volume, from its front")
	flags.Float64Var(&s.elevation, "elevation", 20, "degrees above it")
	flags.Float64Var(&s.zoom, "zoom", 1, "magnification")
	flags.Float64Var(&s.step, "step", 0.5, "distance between samples, in voxels")
	flags.BoolVar(&s.orthographic, "ortho", false, "cast parallel rays")
	s.input.declare(flags)
	s.view.declare(flags)

	// Flags may come before the file and after it.
	err := flags.Parse(args)
	if err == nil && flags.NArg() > 0 {
		s.path = flags.Arg(0)
		err = flags.Parse(flags.Args()[1:])
	}
	switch extension := strings.ToLower(filepath.Ext(s.output)); {
	case err != nil:
		return nil, err
	case flags.NArg() > 0 || (s.path == "") == (s.phantom == 0):
		return nil, errors.New("name one NIfTI, NRRD or raw file, or give -phantom 256; -h lists the flags")
	case extension != ".png" && extension != ".gif":
		return nil, fmt.Errorf("-o is %q; it must end in .png or .gif", s.output)
	case s.size < 1 || s.size > 16384 || !(s.zoom > 0):
		return nil, fmt.Errorf("-size is %d and -zoom %v; they must be positive, and -size at most 16384", s.size, s.zoom)
	case extension == ".png":
		s.frames = 0
	case s.frames < 1 || float64(s.frames)*float64(s.size*s.size) > 1<<28:
		return nil, fmt.Errorf("-frames is %d; a GIF has at least one, and at most 2²⁸ pixels in all", s.frames)
	}
	return &s, nil
}

func (s *settings) options() (volume.Options, error) {
	o := volume.Options{Step: &s.step, Level: s.level, Background: color.RGBA{16, 18, 24, 255}}
	modes := map[string]volume.Mode{
		"shaded": volume.Shaded, "unshaded": volume.Unshaded, "maximum": volume.Maximum, "isosurface": volume.Isosurface, "slice": volume.Slice,
	}
	presets := map[string]volume.Transfer{
		"auto": nil, "bone": volume.Bone(), "tissue": volume.SoftTissue(), "skin": volume.Skin(), "lungs": volume.Lungs(),
	}
	var ok bool
	if o.Mode, ok = modes[s.mode]; !ok {
		return o, fmt.Errorf("-mode is %q; it must be shaded, unshaded, maximum, isosurface or slice", s.mode)
	}
	if o.Transfer, ok = presets[s.preset]; !ok {
		var low, high float32
		if _, err := fmt.Sscanf(s.preset+"\n", "%g:%g\n", &low, &high); err != nil {
			return o, fmt.Errorf("-preset is %q; it must be auto, bone, tissue, skin, lungs or LOW:HIGH", s.preset)
		}
		o.Transfer = volume.Ramp(low, high)
	}
	if s.phantom != 0 && s.preset == "auto" && o.Mode != volume.Maximum && o.Mode != volume.Slice {
		o.Transfer = phantomColors
	}
	if o.Mode == volume.Slice {
		o.Background = color.RGBA{A: 255}
	}
	if s.depthFile != "" && (o.Mode != volume.Isosurface || s.frames > 0) {
		return o, errors.New("-depth needs -mode isosurface, and a .png for -o")
	}
	return o, nil
}

// camera returns the view after a share of one turn.
func (s *settings) camera(v *volume.Volume, turn float64) volume.Camera {
	camera := v.Orbit((s.azimuth/360+turn)*2*math.Pi, s.elevation*math.Pi/180)
	camera.FieldOfView = float32(2 * math.Atan(math.Tan(float64(camera.FieldOfView)/2)/s.zoom))
	if s.centre != nil {
		camera.Target = v.FromFile(*s.centre)
		camera.Position = camera.Position.Add(camera.Target)
	}
	if s.orthographic {
		return camera.Orthographic()
	}
	return camera
}

func run(ctx context.Context, args []string, log io.Writer) error {
	s, err := parse(args)
	if err != nil {
		return err
	}
	options, err := s.options()
	if err != nil {
		return err
	}
	scan, err := s.read()
	if err != nil {
		return err
	}
	v, err := volume.New(scan)
	if err != nil {
		return err
	}
	defer v.Close()

	options.Clip = s.planes(v)
	var depths []float32
	if s.depthFile != "" {
		depths = make([]float32, s.size*s.size)
		options.Depth = backend.Wrap(depths)
	}
	frames, start := make([]*image.RGBA, max(1, s.frames)), time.Now()
	for i := range frames {
		frames[i] = image.NewRGBA(image.Rect(0, 0, s.size, s.size))
		if err := v.Render(ctx, frames[i], s.camera(v, float64(i)/float64(len(frames))), options); err != nil {
			return err
		}
	}
	each := time.Since(start) / time.Duration(len(frames))
	fmt.Fprintf(log, "%v voxels on %v: %v a frame\n", scan, backend.Default(), each.Round(10*time.Microsecond))

	if s.pick != nil {
		hit, err := v.Pick(frames[0].Rect, *s.pick, s.camera(v, 0), options)
		if err != nil {
			return err
		}
		report(log, *s.pick, hit)
	}
	if depths != nil {
		if err := save(s.depthFile, png.Encode, depthImage(log, depths, s.size)); err != nil {
			return err
		}
	}
	if s.frames > 0 {
		return save(s.output, encodeTurntable, frames)
	}
	return save(s.output, png.Encode, image.Image(frames[0]))
}

func save[P any](path string, encode func(io.Writer, P) error, picture P) error {
	var file bytes.Buffer
	if err := encode(&file, picture); err != nil {
		return err
	}
	return os.WriteFile(path, file.Bytes(), 0o666)
}
