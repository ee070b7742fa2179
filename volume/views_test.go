package volume_test

import (
	"errors"
	"fmt"
	"image"
	"math"
	"slices"
	"testing"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/geom"
	"github.com/throughput/throughput/internal/testkit"
	"github.com/throughput/throughput/volume"
)

var white = volume.Transfer{{R: 1, G: 1, B: 1, Opacity: 1}}

// field returns a scan of unequal spacings and sheared axes, whose values are a function of the point in space.
func field[T volume.Voxel](tb testing.TB, n int, at func(p geom.Vec3) float32) *volume.Scan {
	spacing, axes, middle := geom.V(1, 0.9, 1.2), [3]geom.Vec3{{Y: -1}, {X: 1}, geom.V(0, 0.1, 1).Unit()}, float32(n-1)/2
	scan := scanOf(tb, n, n, n, func(x, y, z int) T {
		p := axes[0].Scale((float32(x)-middle)*spacing.X).AddScaled(axes[1], (float32(y)-middle)*spacing.Y)
		return T(at(p.AddScaled(axes[2], (float32(z)-middle)*spacing.Z)))
	})
	scan.Spacing, scan.Axes = spacing, axes
	return scan
}

// sight returns the ray of a pixel in a square image: at the depth d it is at origin + d·direction.
func sight(c volume.Camera, side, pixel int) (origin, direction geom.Vec3) {
	forward := c.Target.Sub(c.Position).Unit()
	right := forward.Cross(c.Up).Unit()
	aside := right.Scale((float32(pixel%side)+0.5)/float32(side)-0.5).AddScaled(forward.Cross(right), (float32(pixel/side)+0.5)/float32(side)-0.5)
	return c.Position.AddScaled(aside, c.Extent), forward.AddScaled(aside, 2*float32(math.Tan(float64(c.FieldOfView)/2)))
}

func near[F float32 | float64](t *testing.T, what string, got, want, tolerance F) {
	t.Helper()
	if !(max(got-want, want-got) <= tolerance) {
		t.Fatalf("%s is %v, want %v within %v", what, got, want, tolerance)
	}
}

func pick(t *testing.T, v *volume.Volume, side, pixel int, camera volume.Camera, o volume.Options) volume.Hit {
	t.Helper()
	corner := image.Pt(-3, 7)
	hit, err := v.Pick(image.Rect(0, 0, side, side).Add(corner), image.Pt(pixel%side, pixel/side).Add(corner), camera, o)
	testkit.Check(t, err)
	return hit
}

func TestIsosurfaceOfASphere(t *testing.T) {
	const n, radius = 36, 14
	side, centre := testkit.Size(45, 14), geom.V(0.3, -0.7, 1.1)
	inside := func(p geom.Vec3) float32 { return radius - p.Sub(centre).Len() }
	floats, shorts := field[float32](t, n, inside), field[int16](t, n, func(p geom.Vec3) float32 { return 1000 * inside(p) })
	shorts.Slope, shorts.Intercept, floats.Intercept = 0.001, 5, 5
	cut := volume.Plane{Point: geom.V(0, 4, 0), Normal: geom.V(0.3, 1, 0.4).Unit()}
	testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
		for i := range 4 {
			v, depth := open(t, b, []*volume.Scan{floats, shorts}[i%2]), make([]float32, side*side)
			camera := v.Orbit(0.2*float64(i), 0.3)
			o := volume.Options{Mode: volume.Isosurface, Level: new(5.0), Transfer: white, Step: new(0.5 + 0.4*float64(i)), Depth: backend.Wrap(depth)}
			if camera.FieldOfView /= 1.8; i%3 == 0 {
				camera, o.Progress = camera.Orthographic(), func(_, _ int64) {} // which draws in bands
			}
			if i > 1 {
				o.Clip = []volume.Plane{cut}
			}
			pix, hits := drawFloat(t, v, side, side, camera, o), 0
			for pixel, got := range depth {
				what := fmt.Sprintf("view %d, pixel %d", i, pixel)
				origin, direction := sight(camera, side, pixel)
				closest := centre.Sub(origin).Dot(direction) / direction.Dot(direction)
				miss := origin.AddScaled(direction, closest).Sub(centre).Len()
				facing := float32(math.Sqrt(float64(max(1-miss*miss/(radius*radius), 0))))
				want, exit := closest-facing*radius/direction.Len(), closest+facing*radius/direction.Len()
				light := 0.25 + 0.75*facing + 0.25*float32(math.Pow(float64(facing), 32))
				face, uncertain := cut.Point.Sub(origin).Dot(cut.Normal)/direction.Dot(cut.Normal), facing < 0.3 && miss < radius+0.05
				if i > 1 {
					uncertain = uncertain || math.Abs(float64(inside(origin.AddScaled(direction, face)))) < 0.05
					if face > want {
						want, light = face, 0.25-0.75*direction.Unit().Dot(cut.Normal)
					}
				}
				switch {
				case uncertain: // a ray that grazes the sphere must still end on it
					if got != inf {
						near(t, what+": the distance from the sphere", min(inside(origin.AddScaled(direction, got)), 0), 0, 0.1)
					}
					continue
				case want >= exit:
					if got != inf || pix[4*pixel+3] != 0 || pixel%7 == 0 && pick(t, v, side, pixel, camera, o).Found {
						t.Fatalf("%s: it should miss, and has the depth %v", what, got)
					}
					continue
				}
				near(t, what+": the depth", got, want, 0.09) // a tenth of the finest spacing
				near(t, what+": the light", pix[4*pixel], min(light, 1), 0.12)
				if hits++; hits%9 == 0 {
					hit := pick(t, v, side, pixel, camera, o)
					near(t, what+": the picked point's error", hit.Point.Sub(origin.AddScaled(direction, want)).Len(), 0, 0.09)
				}
			}
			if hits < len(depth)/4 {
				t.Errorf("view %d has only %d hits", i, hits)
			}
		}
	})
}

// The values change only across the plane, so its face has one colour however the samples fall.
func TestCutFaceIsEven(t *testing.T) {
	const side = 12
	plane := volume.Plane{Point: geom.V(0.2, 0, 0.1), Normal: geom.V(0.5, -0.3, 1).Unit()}
	scan := field[float32](t, 24, func(p geom.Vec3) float32 { return p.Sub(plane.Point).Dot(plane.Normal) })
	transfer := volume.Transfer{{Value: -2, B: 1, Opacity: 0.95}, {Value: 0, R: 1, Opacity: 0.95}, {Value: 1, G: 1, Opacity: 1}}
	testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
		v := open(t, b, scan)
		for _, mode := range []volume.Mode{volume.Shaded, volume.Unshaded, volume.Maximum} {
			pix := drawFloat(t, v, side, side, fromAbove(6), volume.Options{Mode: mode, Transfer: transfer, Step: new(1.0), Clip: []volume.Plane{plane}})
			for i, got := range pix {
				near(t, fmt.Sprintf("mode %d, channel %d", mode, i), got, pix[i%4], 0.01)
			}
			near(t, "green, which is cut away,", pix[1], 0, 0.01)
			near(t, "red", pix[0], 0.85, 0.2)
		}
	})
}

func TestClippedSlabObeysBeerLambert(t *testing.T) {
	const side = 9
	scan, fog := scanOf(t, 20, 20, 20, func(_, _, _ int) uint8 { return 1 }), volume.Transfer{{R: 1, Opacity: 0.1}}
	clip := []volume.Plane{{Point: geom.V(0, 0, 2), Normal: geom.V(-1, 0, 2)}, {Point: geom.V(0, 0, -0.3), Normal: geom.V(0, 0, -7)}, {Normal: geom.V(0, 1, 0)}}
	testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
		v := open(t, b, scan)
		for _, step := range []float64{0.3, 1, 7} {
			pix := drawFloat(t, v, side, side, fromAbove(2*side), volume.Options{Transfer: fog, Step: &step, Clip: clip})
			for pixel := range side * side {
				origin, _ := sight(fromAbove(2*side), side, pixel)
				thickness := max(2.3+float64(origin.X)/2, 0)
				if pixel/side < side/2 { // the middle row lies within the third plane, and stays
					thickness = 0
				}
				near(t, fmt.Sprint("the opacity of pixel ", pixel), float64(pix[4*pixel+3]), 1-math.Pow(0.9, thickness), 4e-4)
			}
		}
	})
}

func TestSliceOfALinearField(t *testing.T) {
	const side = 13
	value := func(p geom.Vec3) float32 { return 3000 + 100*p.Dot(geom.V(1, -2, 0.5)) }
	scan := field[uint16](t, 16, value)
	scan.Intercept = -1000
	o := volume.Options{Mode: volume.Slice, Transfer: volume.Ramp(1500, 2600)}
	testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
		r, v := testkit.Rand(t), open(t, b, scan)
		for i := range 4 {
			camera := volume.Camera{Position: randomVector(r, 30), Target: randomVector(r, 1), Up: randomVector(r, 1), FieldOfView: 0.2}
			if i%2 == 0 {
				camera = camera.Orthographic()
			}
			pix := drawFloat(t, v, side, side, camera, o)
			for pixel := range side * side {
				origin, direction := sight(camera, side, pixel)
				point := origin.AddScaled(direction, camera.Target.Sub(camera.Position).Len())
				near(t, "the grey", pix[4*pixel], min(max((value(point)-2500)/1100, 0), 1), 1.0/255)
				if pixel%20 == 0 {
					hit := pick(t, v, side, pixel, camera, o)
					near(t, "the picked point's error", hit.Point.Sub(point).Len(), 0, 1e-3)
					near(t, "the picked value", hit.Value, float64(value(point)-1000), 3)
				}
			}
			if camera.Target = geom.V(0, 0, 40); covered(draw(t, v, side, side, camera, o)) > 0 || pick(t, v, side, 0, camera, o).Found {
				t.Error("a slice outside the volume shows something")
			}
		}
	})
}

// One voxel stands out. Every mode must find it, at the place that its file gives it.
func TestPickInTheFilesCoordinates(t *testing.T) {
	voxels := make([]byte, 24)
	voxels[1+4*(2+3*1)] = 200
	const lps = "\nspace: LPS\nspace directions: (0,0.5,0) (0.75,0,0) (0,0,-2)\nspace origin: (-10, 20.5,3)"
	files := map[geom.Vec3][]byte{
		{X: 0.5, Y: 1.5, Z: 2}:   byteHeader.with(voxels),
		{X: 9, Y: 23, Z: 34}:     byteHeader.shorts(254, 1).floats(280, -1, 0, 0, 10, 0, 0, 3, 20, 0, 2, 0, 30).with(voxels),
		{X: 3.5, Y: 6.5, Z: 5}:   byteHeader.shorts(252, 1).floats(76, -1).floats(256, 0, 0, math.Sqrt2/2, 5, 6, 7).with(voxels),
		{X: -8.5, Y: 21, Z: 1}:   nrrd(byteFields+lps, voxels),
		{X: 1.375, Y: 7, Z: 7.5}: nrrd(byteFields+"\naxis mins: 1 1 30\naxis maxs: 2 7 0\ncenters: cell node cell", voxels),
	}
	testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
		for want, file := range files {
			scan := read(t, file)
			scan.Labels = want.X < 0
			v := open(t, b, scan)
			camera := volume.Camera{Target: v.FromFile(want), Up: geom.V(0, 1, 0), Extent: 1}
			camera.Position = camera.Target.Add(geom.V(0, 0, 100))
			for mode := volume.Shaded; mode <= volume.Slice; mode++ {
				hit, reach := pick(t, v, 1, 0, camera, volume.Options{Mode: mode}), float32(0.7)
				if mode == volume.Slice {
					reach = 1e-4
				}
				if mode == volume.Slice || mode == volume.Maximum {
					near(t, "the value", hit.Value, 200, 1)
				}
				what := fmt.Sprintf("in mode %d, the error of %+v", mode, hit)
				near(t, what, hit.Voxel.Sub(geom.V(1, 2, 1)).Len(), 0, reach)
				near(t, what, geom.V(hit.File.X-want.X, hit.File.Y-want.Y, (hit.File.Z-want.Z)*1e-4/reach/15).Len(), 0, 1e-4)
				near(t, what, v.FromFile(hit.File).Sub(hit.Point).Len(), 0, 1e-4)
			}
		}
	})
	if scan := read(t, nrrd(byteFields+"\nspace origin: (1,x,3)", voxels)); scan.Origin.IsFinite() {
		t.Errorf("an origin that is no point is read as %v", scan.Origin)
	}
}

func TestNewViewsMatchNaive(t *testing.T) {
	r, scenes := testkit.Rand(t), randomScenes(t, testkit.Size(30, 10), testkit.Size(40, 12), testkit.Size(24, 6))
	for i := range scenes {
		s := &scenes[i]
		if s.options.Mode = volume.Mode(i % 5); s.options.Mode == volume.Isosurface && i%2 == 0 {
			s.options.Level = new(100 + 100*r.Float64())
		}
		for range (i / 5) % 4 * 2 {
			outward := randomVector(r, 1)
			s.options.Clip = append(s.options.Clip, volume.Plane{Point: outward.Scale(8*r.Float32() - 1), Normal: outward})
		}
		s.want = draw(t, open(t, backend.Naive(), s.scan), s.width, s.height, s.camera, s.options)
	}
	testkit.Backends(t, func(t *testing.T, b *backend.Backend) { checkScenes(t, b, scenes) })
}

// A mask's ones are inside at the level 1, its box cuts it flat, and what is no number is outside.
func TestIsosurfaceAtTheValuesOwnLevel(t *testing.T) {
	mask := scanOf(t, 4, 4, 6, func(x, _, z int) uint8 { return uint8(77 * min(1, (5-z)/3+x/2)) })
	spoilt := scanOf(t, 4, 4, 6, func(x, _, z int) float32 { return []float32{77, 77, nan, 0, inf, 0, 77, 77}[min(z+x/2*6, 7)] })
	testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
		for scan, top := range map[*volume.Scan]float32{mask: -0.5, spoilt: -1.5} {
			depth, camera := testkit.Upload(t, b, make([]float32, 4)), fromAbove(5)
			camera.Position.Z = 10
			draw(t, open(t, b, scan), 2, 2, camera, volume.Options{Mode: volume.Isosurface, Level: new(77.0), Depth: depth})
			got := testkit.Download(t, depth)
			near(t, "the depth of the face", got[1], 7, 1e-3)
			if scan == mask {
				near(t, "the depth of the step", got[0], 10-top, 0.1)
			} else if got[0] < 10-top-0.1 {
				t.Errorf("the depth is %v, among voxels that are no numbers", got[0])
			}
		}
	})
}

func TestBadViews(t *testing.T) {
	testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
		v, dst := open(t, b, ball[uint8](t, 4, 1, 0)), make([]float32, 4*6)
		up := volume.Plane{Normal: geom.V(0, 0, 1)}
		for phrase, o := range map[string]volume.Options{
			"Clip has 9":           {Clip: slices.Repeat([]volume.Plane{up}, 9)},
			"Clip[1]":              {Clip: []volume.Plane{up, {}}},
			"Clip[0]":              {Clip: []volume.Plane{{Point: geom.V(nan, 0, 0), Normal: up.Normal}}},
			"Level is set":         {Level: new(1.0)},
			"Level is NaN":         {Mode: volume.Isosurface, Level: new(math.NaN())},
			"Depth is set":         {Depth: backend.Wrap(make([]float32, 6))},
			"Depth has 5 elements": {Mode: volume.Isosurface, Depth: backend.Wrap(make([]float32, 5))},
			"overlap":              {Mode: volume.Isosurface, Depth: backend.Wrap(dst[:6])},
		} {
			testkit.Invalid(t, v.RenderFloat(t.Context(), dst, 3, 2, v.Orbit(0, 0), o), phrase)
		}
		_, err := v.Pick(image.Rect(0, 0, 3, 2), image.Pt(3, 0), v.Orbit(0, 0), volume.Options{})
		testkit.Invalid(t, err, "outside the bounds")
		testkit.Check(t, v.Close())
		for _, closed := range []*volume.Volume{v, nil} {
			if _, err := closed.Pick(image.Rect(0, 0, 1, 1), image.Point{}, fromAbove(1), volume.Options{}); !errors.Is(err, backend.ErrClosed) {
				t.Errorf("Pick on a closed volume gives %v", err)
			}
		}
	})
}
