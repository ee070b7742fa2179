// Command render draws a CT scan as a PNG, or as a GIF that turns.
//
//	go run ./examples/render -o head.png head.nii.gz
//	go run ./examples/render -preset bone -o head.gif head.nrrd
//	go run ./examples/render -raw 256x256x128 -type uint8 -mode maximum engine.raw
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
	flags.StringVar(&s.mode, "mode", "shaded", "shaded, unshaded or maximum")
	flags.StringVar(&s.preset, "preset", "auto", "auto; for Hounsfield units bone, tissue, skin or lungs; or a grey window LOW:HIGH")
	flags.Float64Var(&s.azimuth, "azimuth", 30, "degrees around the volume, from its front")
	flags.Float64Var(&s.elevation, "elevation", 20, "degrees above it")
	flags.Float64Var(&s.zoom, "zoom", 1, "magnification")
	flags.Float64Var(&s.step, "step", 0.5, "distance between samples, in voxels")
	flags.BoolVar(&s.orthographic, "ortho", false, "cast parallel rays")
	s.input.declare(flags)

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
	o := volume.Options{Step: &s.step, Background: color.RGBA{16, 18, 24, 255}}
	modes := map[string]volume.Mode{"shaded": volume.Shaded, "unshaded": volume.Unshaded, "maximum": volume.Maximum}
	presets := map[string]volume.Transfer{
		"auto": nil, "bone": volume.Bone(), "tissue": volume.SoftTissue(), "skin": volume.Skin(), "lungs": volume.Lungs(),
	}
	var ok bool
	if o.Mode, ok = modes[s.mode]; !ok {
		return o, fmt.Errorf("-mode is %q; it must be shaded, unshaded or maximum", s.mode)
	}
	if o.Transfer, ok = presets[s.preset]; !ok {
		var low, high float32
		if _, err := fmt.Sscanf(s.preset+"\n", "%g:%g\n", &low, &high); err != nil {
			return o, fmt.Errorf("-preset is %q; it must be auto, bone, tissue, skin, lungs or LOW:HIGH", s.preset)
		}
		o.Transfer = volume.Ramp(low, high)
	}
	if s.phantom != 0 && s.preset == "auto" && o.Mode != volume.Maximum {
		o.Transfer = phantomColors
	}
	return o, nil
}

// camera returns the view after a share of one turn.
func (s *settings) camera(v *volume.Volume, turn float64) volume.Camera {
	camera := v.Orbit((s.azimuth/360+turn)*2*math.Pi, s.elevation*math.Pi/180)
	camera.FieldOfView = float32(2 * math.Atan(math.Tan(float64(camera.FieldOfView)/2)/s.zoom))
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

	frames, start := make([]*image.RGBA, max(1, s.frames)), time.Now()
	for i := range frames {
		frames[i] = image.NewRGBA(image.Rect(0, 0, s.size, s.size))
		if err := v.Render(ctx, frames[i], s.camera(v, float64(i)/float64(len(frames))), options); err != nil {
			return err
		}
	}
	each := time.Since(start) / time.Duration(len(frames))
	fmt.Fprintf(log, "%v voxels on %v: %v a frame\n", scan, backend.Default(), each.Round(10*time.Microsecond))

	var file bytes.Buffer
	if s.frames > 0 {
		err = encodeTurntable(&file, frames)
	} else {
		err = png.Encode(&file, frames[0])
	}
	if err != nil {
		return err
	}
	return os.WriteFile(s.output, file.Bytes(), 0o666)
}
