package volume

import (
	"context"
	"fmt"
	"image"
	"image/color"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/kernel/volume/raycast"
	"github.com/throughput/throughput/internal/mem"
)

// A Mode is how the samples along a ray become a pixel.
type Mode int

const (
	Shaded   Mode = iota // composited from front to back, and lit from the eye with the gradient as the normal
	Unshaded             // composited in the transfer function's own colours
	Maximum              // maximum-intensity projection: the colour and opacity of the largest sample

	// Isosurface shows the solid whose values are at least Level, opaque and lit from the eye. The transfer function
	// gives only its colour: that of Level, or of each value on a cut face.
	Isosurface

	// Slice shows the plane that faces the camera and passes through its Target, in the colour and opacity of each
	// value. With a [Ramp] on a black Background, that is a grey window.
	Slice
)

// Options says how to render. The zero value shades the volume through its default transfer function.
type Options struct {
	_ struct{}

	Mode Mode

	// Transfer gives each value its colour and opacity. If it is empty, [Volume.DefaultTransfer] does.
	Transfer Transfer

	// Step is the distance between samples along the line of sight, in units of the finest spacing, such as
	// new(0.25). It must be positive, and nil means 0.5. Opacity is corrected for it. A [Maximum] projection shortens
	// it to fit a whole number of times between slices, so that a view along an axis meets every voxel.
	Step *float64

	// Clip has up to 8 planes, each of which cuts away one side of the volume. They may change freely between frames.
	Clip []Plane

	// Level is the value of an [Isosurface], such as new(300.0). Nil means the threshold of the default transfer function.
	Level *float64

	// Depth, if it is set, receives a float for each pixel of an [Isosurface], row by row from the top: how far the
	// surface lies in front of the camera along its line of sight, as in a z-buffer, or +Inf where there is none.
	// Use [backend.Wrap] for a slice.
	Depth backend.Buffer[float32]

	// Background lies behind the volume. The zero value is transparent.
	Background color.RGBA

	// NoSkipping samples empty space too. It is for measuring: no channel changes by more than 1/255.
	NoSkipping bool

	// Progress, if not nil, is called on the caller's goroutine with the rows that are finished and the image's height.
	Progress func(done, total int64)
}

// defaultStep takes two samples a voxel, which is the Nyquist rate.
const defaultStep = 0.5

// surfaceGain makes any gradient count on an isosurface, which is a surface however gently the values change.
const surfaceGain = 1000

// Render draws the volume as the camera sees it, over the whole of dst's bounds.
// If ctx ends first, Render returns its error, and dst is drawn in part.
func (v *Volume) Render(ctx context.Context, dst *image.RGBA, camera Camera, o Options) error {
	const op = "volume.Render"
	if dst == nil {
		return dev.Errorf(op, dev.ErrInvalid, "dst is nil")
	}
	return render(ctx, op, v, canvas[uint8]{dev.Wrap(dst.Pix), dst.Rect.Dx(), dst.Rect.Dy(), dst.Stride}, &camera, &o)
}

// RenderFloat is [Volume.Render] to 4·width·height floats from 0 to 1. They are laid out as in an [image.RGBA]:
// red, green, blue and alpha, with the colours multiplied by alpha, row by row from the top.
func (v *Volume) RenderFloat(ctx context.Context, dst []float32, width, height int, camera Camera, o Options) error {
	return renderPacked(ctx, "volume.RenderFloat", v, dev.Wrap(dst), width, height, &camera, &o)
}

// RenderBuffer is [Volume.Render] to a buffer of 4·width·height bytes, which may stay on a device.
func (v *Volume) RenderBuffer(ctx context.Context, dst backend.Buffer[uint8], width, height int, camera Camera, o Options) error {
	return renderPacked(ctx, "volume.RenderBuffer", v, dev.Span[uint8](dst), width, height, &camera, &o)
}

// RenderFloatBuffer is [Volume.RenderFloat] to a buffer, which may stay on a device.
func (v *Volume) RenderFloatBuffer(ctx context.Context, dst backend.Buffer[float32], width, height int, camera Camera, o Options) error {
	return renderPacked(ctx, "volume.RenderFloatBuffer", v, dev.Span[float32](dst), width, height, &camera, &o)
}

type channel interface{ uint8 | float32 }

// A canvas is an image to draw on.
type canvas[P channel] struct {
	pix                   dev.Span[P]
	width, height, stride int
}

// maxPixels bounds each side of an image, so that a float32 holds a pixel's place exactly.
const maxPixels = 1 << 20

func renderPacked[P channel](ctx context.Context, op string, v *Volume, pix dev.Span[P], width, height int, camera *Camera, o *Options) error {
	if pix.Valid() && min(width, height) >= 0 && float64(pix.Len()) != 4*float64(width)*float64(height) {
		return dev.Errorf(op, dev.ErrInvalid, "dst has %d elements, and %d×%d pixels have 4 each", pix.Len(), width, height)
	}
	return render(ctx, op, v, canvas[P]{pix, width, height, 4 * width}, camera, o)
}

// A rendering is the state of one call that draws an image.
type rendering struct {
	raycast.Frame
	mode          Mode
	skip          bool
	width, height int
	top, rows     int // the current band
	look          *classification
	eye, gap      float32 // the camera's plane, and the distance between planes
}

// progressBands is the least number of progress reports for an image.
const progressBands = 16

func render[P channel](ctx context.Context, op string, v *Volume, dst canvas[P], camera *Camera, o *Options) (err error) {
	if v == nil || v.handle == nil {
		return dev.Errorf(op, dev.ErrClosed, "the volume did not come from New")
	}
	c := dev.Begin(v.handle, op)
	defer c.Recover(&err)
	if ctx == nil {
		c.Invalid("ctx is nil; pass context.Background()")
	}
	s := v.newRendering(&c, dst.width, dst.height, camera, o)
	dev.OutMatrix(&c, "dst", dst.pix, dst.height, 4*dst.width, dst.stride)
	if depth := dev.Span[float32](o.Depth); depth != (dev.Span[float32]{}) {
		if dev.Out(&c, "Depth", depth); o.Mode != Isosurface {
			c.Invalid("Depth is set, but only an Isosurface has one")
		} else if float64(depth.Len()) != float64(dst.width)*float64(dst.height) {
			c.Invalid("Depth has %d elements, and the image is %d×%d", depth.Len(), dst.width, dst.height)
		}
	}
	band := dst.height
	if dev.OpenCL && c.OK() && c.Kind == dev.Device {
		band = tileSide * max(1, tilesPerLaunch(c.CL.Info(), &s)/max(1, mem.CeilDiv(dst.width, tileSide)))
	}
	if err := c.End(); err != nil || dst.width == 0 {
		return err
	}
	if o.Progress != nil {
		band = min(band, beamSide*mem.CeilDiv(dst.height, beamSide*progressBands))
	}

	for ; s.top < dst.height; s.top += s.rows {
		s.rows = min(band, dst.height-s.top)
		if ctx.Err() == nil {
			if err := drawBand(ctx, op, v, &s, dst, o); err != nil {
				return err
			}
		}
		if err := ctx.Err(); err != nil {
			return fmt.Errorf("%s: stopped: %w", op, err)
		}
		if o.Progress != nil {
			o.Progress(int64(s.top+s.rows), int64(dst.height))
		}
	}
	return nil
}

// newRendering checks the arguments, and fills in all of the frame that does not depend on the transfer function.
func (v *Volume) newRendering(c *dev.Call, width, height int, camera *Camera, o *Options) rendering {
	s := rendering{mode: o.Mode, skip: !o.NoSkipping && o.Mode != Slice, width: width, height: height}
	step, back := defaultStep, o.Background
	if o.Step != nil {
		step = *o.Step
	}
	switch {
	case min(width, height) < 0 || max(width, height) > maxPixels:
		c.Invalid("the image is %d×%d; each side must be from 0 to %d", width, height, maxPixels)
	case !(step > 0 && finite(step)):
		c.Invalid("Step is %v; it must be positive and finite", step)
	case o.Mode < Shaded || o.Mode > Slice:
		c.Invalid("Mode is %d; it must be Shaded, Unshaded, Maximum, Isosurface or Slice", o.Mode)
	case o.Level != nil && o.Mode != Isosurface:
		c.Invalid("Level is set, but only an Isosurface has one")
	case o.Level != nil && !finite(*o.Level):
		c.Invalid("Level is %v; it must be finite", *o.Level)
	case max(back.R, back.G, back.B) > back.A:
		c.Invalid("Background is %v; a color.RGBA has no channel above its alpha", back)
	}
	o.Transfer.check(c)
	v.space.setRays(c, &s, camera, step)
	v.space.setClips(c, &s.Frame, o.Clip, o.Mode)
	gain := v.gain()
	if o.Mode == Isosurface {
		s.Level, gain = v.storedLevel(o.Level), gain*surfaceGain
	}

	s.Background = [4]float32{float32(back.R) / 255, float32(back.G) / 255, float32(back.B) / 255, float32(back.A) / 255}
	for a := range s.Gain {
		s.Gain[a] = clampToFloat32(gain / float64(s.Stretch[a]))
	}
	if s.Smooth = 1; v.nearest {
		s.Snap, s.Smooth, s.Nearest = 0.5, 0, 1
	}
	if o.Mode == Shaded {
		s.Shaded = 1
	}
	return s
}

// fromMiddle returns where a pixel's centre lies from the image's.
func (s *rendering) fromMiddle(x, y int) (u, v float32) {
	return float32(2*x+1-s.width) / 2, float32(2*y+1-s.height) / 2
}

// drawBand draws the current band.
func drawBand[P channel](ctx context.Context, op string, v *Volume, s *rendering, dst canvas[P], o *Options) (err error) {
	held, err := v.hold(op, s, o)
	defer held.release()
	if err != nil {
		return err
	}

	c := dev.Begin(v.handle, op)
	defer c.Recover(&err)
	out := output[P]{stride: dst.stride}
	out.pix = dev.OutMatrix(&c, "dst", dst.pix.Slice(s.top*dst.stride, dst.pix.Len()), s.rows, 4*dst.width, dst.stride)
	if depth := dev.Span[float32](o.Depth); depth.Len() > 0 {
		out.depth = dev.Out(&c, "Depth", depth.Slice(s.top*s.width, (s.top+s.rows)*s.width))
	}
	switch {
	case !c.OK():
	case v.kind == uint8s:
		cast[uint8](ctx, &c, v, s, out)
	case v.kind == int16s:
		cast[int16](ctx, &c, v, s, out)
	case v.kind == uint16s:
		cast[uint16](ctx, &c, v, s, out)
	default:
		cast[float32](ctx, &c, v, s, out)
	}
	if s.rows < s.height {
		c.Wait()
	}
	return c.End()
}

// An output is the band's part of the image, and of the depths if they are wanted.
type output[P channel] struct {
	pix    dev.View[P]
	stride int
	depth  dev.View[float32]
}

// depthOf returns the depth of a plane, which may be +Inf.
func (s *rendering) depthOf(plane float32) float32 { return max((plane-s.eye)*s.gap, 0) }

func cast[T Voxel, P channel](ctx context.Context, c *dev.Call, v *Volume, s *rendering, out output[P]) {
	switch {
	case dev.OpenCL && c.Kind == dev.Device:
		castOpenCL[T](c, v, s, out)
	case c.Kind == dev.Naive:
		castNaive(ctx, newNaiveVolume[T](v, s), s, out.pix.Host, out.stride, out.depth.Host)
	default:
		c.RefreshWorkers()
		castCPU[T](ctx, c.CPU, v, s, out.pix.Host, out.stride, out.depth.Host)
	}
}

// isByte reports whether P is uint8.
func isByte[P channel]() bool { return P(1)/2 == 0 }

// toChannel converts a level from 0 to 1.
func toChannel[P channel](level float32) P {
	if isByte[P]() {
		return P(255*level + 0.5)
	}
	return P(level)
}
