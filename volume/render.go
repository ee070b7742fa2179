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

	// Background lies behind the volume. The zero value is transparent.
	Background color.RGBA

	// NoSkipping samples empty space too. It is for measuring: no channel changes by more than 1/255.
	NoSkipping bool

	// Progress, if not nil, is called on the caller's goroutine with the rows that are finished and the image's height.
	Progress func(done, total int64)
}

// defaultStep takes two samples a voxel, which is the Nyquist rate.
const defaultStep = 0.5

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
	s := rendering{mode: o.Mode, skip: !o.NoSkipping, width: width, height: height}
	step, back := defaultStep, o.Background
	if o.Step != nil {
		step = *o.Step
	}
	switch {
	case min(width, height) < 0 || max(width, height) > maxPixels:
		c.Invalid("the image is %d×%d; each side must be from 0 to %d", width, height, maxPixels)
	case !(step > 0 && finite(step)):
		c.Invalid("Step is %v; it must be positive and finite", step)
	case o.Mode < Shaded || o.Mode > Maximum:
		c.Invalid("Mode is %d; it must be Shaded, Unshaded or Maximum", o.Mode)
	case max(back.R, back.G, back.B) > back.A:
		c.Invalid("Background is %v; a color.RGBA has no channel above its alpha", back)
	}
	o.Transfer.check(c)
	v.space.setRays(c, &s.Frame, camera, max(1, min(width, height)), step, o.Mode == Maximum)

	s.Background = [4]float32{float32(back.R) / 255, float32(back.G) / 255, float32(back.B) / 255, float32(back.A) / 255}
	for a := range s.Gain {
		s.Gain[a] = clampToFloat32(v.gain() / float64(s.Stretch[a]))
	}
	if s.Smooth = 1; v.nearest {
		s.Snap, s.Smooth = 0.5, 0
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

// drawBand draws the current band. It holds the volume's lock, which it shares unless the classification must
// change.
func drawBand[P channel](ctx context.Context, op string, v *Volume, s *rendering, dst canvas[P], o *Options) (err error) {
	v.lock.RLock()
	if v.open && v.classification.is(o) {
		defer v.lock.RUnlock()
	} else {
		v.lock.RUnlock()
		v.lock.Lock()
		defer v.lock.Unlock()
		if err := v.classify(op, o); err != nil {
			return err
		}
	}
	s.Scale, s.Bricks = v.classification.scale, v.bricks.Bricks

	c := dev.Begin(v.handle, op)
	defer c.Recover(&err)
	pix := dev.OutMatrix(&c, "dst", dst.pix.Slice(s.top*dst.stride, dst.pix.Len()), s.rows, 4*dst.width, dst.stride)
	switch {
	case !c.OK():
	case v.kind == uint8s:
		cast[uint8](ctx, &c, v, s, pix, dst.stride)
	case v.kind == int16s:
		cast[int16](ctx, &c, v, s, pix, dst.stride)
	case v.kind == uint16s:
		cast[uint16](ctx, &c, v, s, pix, dst.stride)
	default:
		cast[float32](ctx, &c, v, s, pix, dst.stride)
	}
	if s.rows < s.height {
		c.Wait()
	}
	return c.End()
}

func cast[T Voxel, P channel](ctx context.Context, c *dev.Call, v *Volume, s *rendering, pix dev.View[P], stride int) {
	switch {
	case dev.OpenCL && c.Kind == dev.Device:
		castOpenCL[T](c, v, s, pix, stride)
	case c.Kind == dev.Naive:
		castNaive(ctx, naiveVolume[T]{mem.Cast[T](v.voxels), v.space.size, v.classification.curve, v.nearest}, s, pix.Host, stride)
	default:
		c.RefreshWorkers()
		castCPU[T](ctx, c.CPU, v, s, pix.Host, stride)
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
