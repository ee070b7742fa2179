package volume_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"image"
	"image/color"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/geom"
	"github.com/throughput/throughput/internal/testkit"
	"github.com/throughput/throughput/volume"
)

var long = flag.Bool("long", false, "render a volume of more than 2³² voxels, which takes 11 GB")

// A scene is an image to compare among backends.
type scene struct {
	scan          *volume.Scan
	camera        volume.Camera
	options       volume.Options
	width, height int
	want          []uint8
}

func randomVector(r *rand.Rand, length float32) geom.Vec3 {
	return geom.V(float32(r.NormFloat64()), float32(r.NormFloat64()), float32(r.NormFloat64())).Unit().Scale(length)
}

// randomScenes has each type of voxel in each mode, from outside and inside, through bands and ramps.
func randomScenes(t *testing.T, count, n, side int) []scene {
	r := testkit.Rand(t)
	scans := []*volume.Scan{ball[uint8](t, n, 1, 0), ball[int16](t, n, 100, -9000), ball[uint16](t, n, 250, 0), ball[float32](t, n, 1e-3, 5)}
	scans[1].Spacing, scans[2].Axes = geom.V(0.7, 0.9, 1.6), [3]geom.Vec3{{Y: -1}, {X: -1}, {Y: 0.3, Z: 1}}
	scenes := make([]scene, count)
	for i := range scenes {
		s := &scenes[i]
		s.scan, s.width, s.height = scans[i%4], side+r.IntN(side), side+r.IntN(side)
		v := open(t, backend.Naive(), s.scan)
		s.camera = v.Orbit(7*r.Float64(), 7*r.Float64())
		switch r.IntN(4) {
		case 0:
			s.camera = s.camera.Orthographic()
		case 1:
			s.camera.Position, s.camera.FieldOfView = randomVector(r, 0.42*float32(n)), 0.5+2*r.Float32()
		case 2:
			s.camera.Target, s.camera.FieldOfView = randomVector(r, 0.3*float32(n)), 0.1
		}
		s.options = volume.Options{Mode: modes[i%3], Step: new(0.3 + r.Float64()), Background: color.RGBA{0, 0, uint8(i % 2), uint8(i % 2 * 255)}}
		if i%5 > 0 {
			for _, value := range []float32{40, 80, 130, 150, 190, 250} {
				opacity := float32(len(s.options.Transfer)%3) / 2 * r.Float32()
				s.options.Transfer = append(s.options.Transfer, volume.Point{
					Value: value + 15*r.Float32(), R: r.Float32(), G: r.Float32(), B: r.Float32(), Opacity: opacity,
				})
			}
		}
		s.want = draw(t, v, s.width, s.height, s.camera, s.options)
	}
	return scenes
}

func checkScenes(t *testing.T, b *backend.Backend, scenes []scene) {
	volumes := map[*volume.Scan]*volume.Volume{} // so that each sees its transfer function change
	for i, s := range scenes {
		if volumes[s.scan] == nil {
			volumes[s.scan] = open(t, b, s.scan)
		}
		got := draw(t, volumes[s.scan], s.width, s.height, s.camera, s.options)
		checkLikeNaive(t, b, fmt.Sprint("scene ", i), got, s.want)
		s.options.NoSkipping = true
		checkWithinALevel(t, fmt.Sprint("skipping in scene ", i), got, draw(t, volumes[s.scan], s.width, s.height, s.camera, s.options))
	}
}

func TestFastBackendsMatchNaive(t *testing.T) {
	scenes := randomScenes(t, testkit.Size(24, 6), testkit.Size(75, 20), testkit.Size(24, 9))
	testkit.CPUs(t, func(t *testing.T, b *backend.Backend) { checkScenes(t, b, scenes) })
	t.Run("opencl", func(t *testing.T) { checkScenes(t, testkit.OpenCL(t), scenes) })
	t.Run("opencl without images", func(t *testing.T) { checkScenes(t, withoutImages(t, 1<<26), scenes[:4]) })
}

// Lone voxels in a void are what skipping would lose first.
func TestSkippingKeepsSpecks(t *testing.T) {
	r, n := testkit.Rand(t), testkit.Size(130, 40)
	scan := scanOf(t, n, n-9, n-21, func(_, _, _ int) uint8 { return 0 })
	for voxels := volume.Voxels[uint8](scan); slices.Max(voxels[:len(voxels)/8]) == 0; {
		for range 40 {
			voxels[r.IntN(len(voxels))] = 255
		}
	}
	testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
		if b == backend.Naive() {
			return
		}
		v, seen := open(t, b, scan), 0.0
		for i := range testkit.Size(4, 2) {
			camera, o := v.Orbit(7*r.Float64(), 7*r.Float64()), volume.Options{Transfer: volume.Ramp(0, 10), Step: new(1.0)}
			camera.Position, camera.FieldOfView = camera.Position.Scale(1/float32(1+8*(i%2))), 0.25+1.5*float32(i%2)
			got := draw(t, v, n*2/3, n/2, camera, o)
			o.NoSkipping, seen = true, seen+covered(got)
			checkWithinALevel(t, fmt.Sprint("view ", i), got, draw(t, v, n*2/3, n/2, camera, o))
		}
		if seen == 0 {
			t.Error("no view shows a speck")
		}
	})
}

func TestThinVolumes(t *testing.T) {
	r := testkit.Rand(t)
	for _, size := range [][3]int{{1, 1, 1}, {1, 7, 2}, {5, 1, 3}, {9, 4, 1}, {300, 2, 2}, {2, 131, 3}} {
		scan := scanOf(t, size[0], size[1], size[2], func(_, _, _ int) uint8 { return uint8(r.IntN(256)) })
		scan.Spacing = geom.V(1/float32(size[0]), 1/float32(size[1]), 1/float32(size[2]))
		naive := open(t, backend.Naive(), scan)
		camera, o := naive.Orbit(0.4, 0.7), volume.Options{Transfer: volume.Ramp(-100, 600)}
		want := draw(t, naive, 9, 9, camera, o)
		testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
			checkLikeNaive(t, b, scan.String(), draw(t, open(t, b, scan), 9, 9, camera, o), want)
		})
	}
}

// A mask's surface is smooth only if values between 0 and 1 survive, which they do not in every sampler.
func TestMaskOf16Bits(t *testing.T) {
	scan := scanOf(t, 9, 9, 9, func(x, y, z int) uint16 { return uint16(max(0, min(1, 12-(x-4)*(x-4)-(y-4)*(y-4)-(z-4)*(z-4)))) })
	naive := open(t, backend.Naive(), scan)
	camera := naive.Orbit(0.4, 0.7)
	want := draw(t, naive, 12, 12, camera, volume.Options{})
	testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
		checkLikeNaive(t, b, "the mask", draw(t, open(t, b, scan), 12, 12, camera, volume.Options{}), want)
	})
}

func TestEngine(t *testing.T) {
	if testing.Short() {
		t.Skip("the scan is large")
	}
	scan, err := volume.ReadFile(testkit.DataFile(t, "engine.nii.gz"), volume.ReadOptions{})
	testkit.Check(t, err)
	if scan.String() != "256×256×128 uint8" {
		t.Fatalf("the engine is %v", scan)
	}
	naive := open(t, backend.Naive(), scan)
	camera := naive.Orbit(0.5, 0.35)
	want := draw(t, naive, 96, 96, camera, volume.Options{})
	if share := covered(want); share < 0.1 || share > 0.25 {
		t.Errorf("the engine covers %.2f of its image", share)
	}
	scenes := []scene{{scan, camera, volume.Options{}, 96, 96, want}}
	checkScenes(t, testkit.CPU(t, backend.Best, 0), scenes)
	t.Run("opencl", func(t *testing.T) { checkScenes(t, testkit.OpenCL(t), scenes) })
}

// Blocks lie before voxel 2³¹, between that and 2³², and beyond. Each must show where it is.
func TestVolumeBeyond32Bits(t *testing.T) {
	if !*long || math.MaxInt == math.MaxInt32 {
		t.Skip("run with -long on a 64-bit machine")
	}
	nx, ny, nz := 2048, 2048, 1100
	voxels := make([]uint8, nx*ny*nz)
	for block, z := range []int{100, 700, 1090} {
		for i := range 128 * 128 * 4 {
			voxels[block*512+i%128+nx*(ny-1-i/128%128+ny*(z+i/128/128))] = uint8(60 + 60*block)
		}
	}
	scan, err := volume.FromSlice(voxels, nx, ny, nz)
	testkit.Check(t, err)
	testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
		runtime.GC()
		v, err := volume.NewOn(b, scan)
		if onDevice(b) && errors.Is(err, backend.ErrOutOfMemory) {
			t.Skip(err)
		}
		testkit.Check(t, err)
		defer v.Close()
		for _, mode := range modes {
			pix := draw(t, v, 16, 16, fromAbove(2048), volume.Options{Mode: mode, Transfer: volume.Ramp(0, 255)})
			if mode == volume.Maximum && (pix[3] != 60 || pix[4*4+3] != 120 || pix[4*8+3] != 180) || covered(pix) != 3.0/256 {
				t.Errorf("mode %d: the top row is %v, and %v pixels are covered", mode, pix[:64], 256*covered(pix))
			}
		}
	})
}

func TestOutputsAgree(t *testing.T) {
	const width, height = 21, 19
	scan := ball[uint8](t, 12, 1, 0)
	testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
		v := open(t, b, scan)
		camera, o := v.Orbit(1, 0.5), volume.Options{Background: color.RGBA{9, 8, 7, 100}}
		want := draw(t, v, width, height, camera, o)

		whole := image.NewRGBA(image.Rect(-5, -3, width+2, height+1))
		whole.Pix = testkit.Guard(t, slices.Repeat([]uint8{77}, len(whole.Pix)))
		part := whole.SubImage(image.Rect(2, 1, width+2, height+1)).(*image.RGBA)
		testkit.Check(t, v.Render(t.Context(), part, camera, o))
		for i := range len(whole.Pix) / 4 {
			x, y, pixel := i%whole.Rect.Dx()-7, i/whole.Rect.Dx()-4, []uint8{77, 77, 77, 77}
			if x >= 0 && y >= 0 {
				pixel = want[4*(y*width+x):][:4]
			}
			if !slices.Equal(whole.Pix[4*i:][:4], pixel) {
				t.Fatalf("pixel (%d, %d) of a sub-image is %v, want %v", x, y, whole.Pix[4*i:][:4], pixel)
			}
		}

		for _, p := range testkit.Placements {
			bytes, floats := testkit.Place(t, b, p, make([]uint8, len(want))), testkit.Place(t, b, p, slices.Repeat([]float32{nan}, len(want)))
			testkit.Check(t, v.RenderBuffer(t.Context(), bytes, width, height, camera, o))
			testkit.Check(t, v.RenderFloatBuffer(t.Context(), floats, width, height, camera, o))
			if !slices.Equal(testkit.Download(t, bytes), want) {
				t.Errorf("%v: the buffer differs from the image", p)
			}
			for i, level := range testkit.Download(t, floats) {
				if !(math.Abs(255*float64(level)-float64(want[i])) < 0.51) {
					t.Fatalf("%v: float %d is %v, and the byte %d", p, i, level, want[i])
				}
			}
		}
		testkit.Check(t, v.Render(t.Context(), &image.RGBA{}, camera, o))
	})
}

func TestProgressAndCancelling(t *testing.T) {
	scan := ball[uint8](t, 8, 1, 0)
	testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
		v := open(t, b, scan)
		dst, camera := image.NewRGBA(image.Rect(0, 0, 20, 50)), v.Orbit(0, 0)
		var reports []int64
		o := volume.Options{Progress: func(done, total int64) { reports = append(reports, 100*done/total) }}
		testkit.Check(t, v.Render(t.Context(), dst, camera, o))
		if len(reports) < 2 || !slices.IsSorted(reports) || reports[len(reports)-1] != 100 {
			t.Errorf("the reports are %v%%", reports)
		}
		if !slices.Equal(dst.Pix, draw(t, v, 20, 50, camera, volume.Options{})) {
			t.Error("reporting progress changes the image")
		}

		ctx, cancel := context.WithCancel(t.Context())
		clear(dst.Pix)
		o = volume.Options{Background: color.RGBA{A: 255}, Progress: func(_, _ int64) { cancel() }}
		if err := v.Render(ctx, dst, camera, o); !errors.Is(err, context.Canceled) || covered(dst.Pix) > 0.5 {
			t.Errorf("a cancelled call drew %v of the image and returned %v", covered(dst.Pix), err)
		}

		o.Progress = func(_, _ int64) { testkit.Check(t, v.Close()) }
		if err := v.Render(t.Context(), dst, camera, o); !errors.Is(err, backend.ErrClosed) {
			t.Errorf("closing in mid-frame gives %v", err)
		}
	})
}

func TestBadArguments(t *testing.T) {
	good := *ball[uint8](t, 4, 1, 0)
	testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
		for phrase, spoil := range map[string]func(*volume.Scan){
			"no voxels":       func(s *volume.Scan) { *s = volume.Scan{} },
			"Spacing is {NaN": func(s *volume.Scan) { s.Spacing = geom.V(nan, 1, 1) },
			"{1 0 1}":         func(s *volume.Scan) { s.Spacing = geom.V(1, 0, 1) },
			"{1 1 +Inf}":      func(s *volume.Scan) { s.Spacing = geom.V(1, 1, inf) },
			"Axes":            func(s *volume.Scan) { s.Axes = [3]geom.Vec3{{X: 1}, {Y: 1}, {X: 1, Y: 1}} },
			"Slope is -1":     func(s *volume.Scan) { s.Slope = -1 },
			"Intercept NaN":   func(s *volume.Scan) { s.Intercept = math.NaN() },
		} {
			scan := good
			spoil(&scan)
			_, err := volume.NewOn(b, &scan)
			testkit.Invalid(t, err, phrase)
		}

		type call struct {
			volume.Camera
			volume.Options
		}
		v, dst := open(t, b, &good), image.NewRGBA(image.Rect(0, 0, 3, 3))
		for phrase, spoil := range map[string]func(*call){
			"Step is 0":          func(c *call) { c.Step = new(0.0) },
			"Step is -1":         func(c *call) { c.Step = new(-1.0) },
			"Step is NaN":        func(c *call) { c.Step = new(math.NaN()) },
			"samples across":     func(c *call) { c.Step = new(1e-300) },
			"differ":             func(c *call) { c.Position = c.Target },
			"Position is {NaN":   func(c *call) { c.Position.X = nan },
			"Up is {0 0 0}":      func(c *call) { c.Up = geom.Vec3{} },
			"line of sight":      func(c *call) { c.Up = c.Position },
			"FieldOfView is 0":   func(c *call) { c.FieldOfView = 0 },
			"FieldOfView is 45":  func(c *call) { c.FieldOfView = 45 },
			"Extent 2":           func(c *call) { c.Extent = 2 },
			"voxels from":        func(c *call) { c.FieldOfView, c.Extent = 0, 1e30 },
			"Mode is 5":          func(c *call) { c.Mode = 5 },
			"Background":         func(c *call) { c.Background = color.RGBA{R: 9} },
			"must not fall":      func(c *call) { c.Transfer = volume.Ramp(2, 1) },
			"Transfer[1].Value":  func(c *call) { c.Transfer = volume.Ramp(2, nan) },
			"Opacity:NaN":        func(c *call) { c.Transfer = volume.Transfer{{Opacity: nan}} },
			"must be from 0 to ": func(c *call) { c.Transfer = volume.Transfer{{R: 255}} },
		} {
			c := call{v.Orbit(1, 1), volume.Options{Background: color.RGBA{A: 255}}}
			spoil(&c)
			testkit.Invalid(t, v.Render(t.Context(), dst, c.Camera, c.Options), phrase)
		}
		if covered(dst.Pix) > 0 {
			t.Error("a refused call wrote to its image")
		}
		camera, o := v.Orbit(0, 0), volume.Options{}
		testkit.Invalid(t, v.Render(t.Context(), nil, camera, o), "dst is nil")
		testkit.Invalid(t, v.Render(t.Context(), &image.RGBA{Pix: dst.Pix[1:], Stride: 12, Rect: dst.Rect}, camera, o), "dst")
		testkit.Invalid(t, v.RenderFloat(t.Context(), make([]float32, 9), 3, 3, camera, o), "9 elements")
		testkit.Invalid(t, v.RenderFloat(t.Context(), nil, -1, 0, camera, o), "-1×0")
		testkit.Invalid(t, v.RenderFloat(t.Context(), nil, math.MaxInt/2+1, 4, camera, o))
	})
	_, err := volume.FromSlice(make([]uint8, 7), 2, 2, 2)
	testkit.Invalid(t, err, "the slice has 7")
	_, err = volume.FromSlice([]uint8{}, math.MaxInt/2+1, 2, 2)
	testkit.Invalid(t, err, "the size is")
}

// A program that ignores an error goes on with nil, and is told so by the next call that can tell it.
func TestNilIsNoCrash(t *testing.T) {
	scan, err := volume.Read(nil)
	testkit.Invalid(t, err, "r is nil")
	_, err = volume.ReadRaw[uint8](nil, 1, 1, 1, nil)
	testkit.Invalid(t, err, "r is nil")
	if !math.IsNaN(scan.At(0, 0, 0)) || volume.Voxels[uint8](scan) != nil || scan.String() != "no scan" {
		t.Error("a nil scan has voxels")
	}
	for _, v := range []*volume.Volume{nil, {}} {
		o := volume.Options{Transfer: v.DefaultTransfer(volume.Shaded)}
		if err := v.RenderFloat(t.Context(), make([]float32, 4), 1, 1, v.Orbit(0, 0), o); !errors.Is(err, backend.ErrClosed) {
			t.Errorf("a volume that New did not make gives %v", err)
		}
		testkit.Check(t, v.Close())
	}
}

// Whatever passes the checks must stay inside the voxels and the table, and give levels from 0 to 1.
func TestExtremeArgumentsAreRefusedOrSafe(t *testing.T) {
	testkit.CPUs(t, func(t *testing.T, b *backend.Backend) {
		r := testkit.Rand(t)
		wild := func() float32 {
			return float32(math.Pow(10, max(-44, min(38.5, r.NormFloat64()*[]float64{0.5, 3, 30}[r.IntN(3)]))))
		}
		signed := func() float32 { return wild() * float32(r.IntN(3)-1) }
		for i := range testkit.Size(400, 30) {
			scan := scanOf(t, 5, 3, 4, func(_, _, _ int) float32 { return signed() })
			scan.Spacing, scan.Slope = geom.V(1, 2, 1+min(wild(), 100)).Scale(min(wild(), 1e30)), float64(wild())
			v, lo, hi := open(t, b, scan), signed(), signed()
			camera := v.Orbit(0, 0)
			if i%4 > 0 {
				camera.Position, camera.FieldOfView, camera.Extent = geom.V(signed(), signed(), signed()), min(3.14159, wild())*float32(i%2), wild()*float32(1-i%2)
			}
			o := volume.Options{Mode: volume.Mode(i % 5), Transfer: volume.Ramp(min(lo, hi), max(lo, hi))[:r.IntN(3)], Step: new(max(0.1, float64(wild())))}
			for range i % 3 {
				o.Clip = append(o.Clip, volume.Plane{Point: geom.V(signed(), signed(), signed()), Normal: geom.V(signed(), signed(), wild())})
			}
			if _, err := v.Pick(image.Rect(0, 0, 5, 5), image.Pt(2, 2), camera, o); err != nil {
				testkit.Invalid(t, err)
			}
			dst := make([]float32, 4*5*5)
			if err := v.RenderFloat(t.Context(), dst, 5, 5, camera, o); err != nil {
				testkit.Invalid(t, err)
			} else if !(slices.Min(dst) >= 0 && slices.Max(dst) <= 1) {
				t.Fatalf("call %d, with %+v and %+v, gives %v", i, camera, o, dst)
			}
		}
	})
}

func TestSmallDevice(t *testing.T) {
	b := withoutImages(t, 1<<20)
	if _, err := volume.NewOn(b, scanOf(t, 128, 128, 65, func(_, _, _ int) uint8 { return 0 })); !errors.Is(err, backend.ErrOutOfMemory) {
		t.Errorf("a volume beyond the largest buffer gives %v", err)
	}
	if testkit.Simulated(b) {
		return
	}
	// So fine a step cuts the frame into bands, and each of those into launches.
	scan := ball[uint8](t, 10, 1, 0)
	v, o := open(t, b, scan), volume.Options{Step: new(5e-4)}
	camera := v.Orbit(1, 0.4)
	checkLikeNaive(t, b, "in pieces", draw(t, v, 27, 19, camera, o), draw(t, open(t, backend.Naive(), scan), 27, 19, camera, o))
}

func TestMemory(t *testing.T) {
	for _, size := range [][3]int{{32, 32, 32}, {97, 101, 67}, {256, 256, 128}, {385, 33, 193}}[:testkit.Size(4, 2)] {
		scan, err := volume.FromSlice(make([]uint8, size[0]*size[1]*size[2]), size[0], size[1], size[2])
		testkit.Check(t, err)
		b, before := testkit.CPU(t, backend.Best, 1), liveBytes()
		v := open(t, b, scan)
		draw(t, v, 1, 1, v.Orbit(0, 0), volume.Options{})
		own, taken := float64(len(volume.Voxels[uint8](scan))), float64(liveBytes()-before)
		ratio := (taken - 1<<16) / own // less the transfer table
		if own > 1<<21 {
			ratio -= (1 << 21) / own // and the padding before a huge page, which is never touched
		}
		runtime.KeepAlive(scan)
		if t.Logf("%v: %.3f", scan, ratio); ratio > 1.4 {
			t.Errorf("%v takes %.3f times its own size", scan, ratio)
		}
	}
}

func liveBytes() int64 {
	var stats runtime.MemStats
	for range 3 { // which empties the pools
		runtime.GC()
	}
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestPromises(t *testing.T) {
	const width, height = 70, 50
	scan, dst := ball[int16](t, testkit.Size(48, 12), 10, -1000), make([]float32, 4*width*height)
	volumes, o := map[*backend.Backend]*volume.Volume{}, volume.Options{Step: new(float64(testkit.Size(5, 2)) / 10)}
	transfers := []volume.Transfer{volume.Ramp(50, 300), volume.Ramp(100, 200), nil, nil}
	o.Clip = []volume.Plane{{Normal: geom.V(1, 2, 3)}}
	call := func(b *backend.Backend) error {
		if volumes[b] == nil {
			volumes[b] = open(t, b, scan)
		}
		var err error
		for i, transfer := range transfers {
			o.Mode, o.Transfer = []volume.Mode{volume.Maximum, volume.Slice, volume.Isosurface, volume.Shaded}[i], transfer
			err = errors.Join(err, volumes[b].RenderFloat(context.Background(), dst, width, height, volumes[b].Orbit(1, 1), o))
		}
		return err
	}
	testkit.SameBits(t, func(b *backend.Backend) ([]float32, error) { return dst, call(b) })
	testkit.NoAllocs(t, call)
	testkit.NoGoroutines(t, call)
	testkit.Profiled(t, call)
}

func TestConcurrentCallsWithTheirOwnTransfers(t *testing.T) {
	scan := ball[uint8](t, 12, 1, 0)
	testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
		v := open(t, b, scan)
		options := []volume.Options{{}, {Transfer: volume.Ramp(150, 200)}}
		want := [][]uint8{draw(t, v, 9, 20, v.Orbit(0, 0), options[0]), draw(t, v, 9, 20, v.Orbit(0, 0), options[1])}
		testkit.Concurrently(t, func(g int) error {
			dst, o := image.NewRGBA(image.Rect(0, 0, 9, 20)), options[g%2]
			o.Progress = func(_, _ int64) { runtime.Gosched() }
			if err := v.Render(t.Context(), dst, v.Orbit(0, 0), o); err != nil || slices.Equal(dst.Pix, want[g%2]) {
				return err
			}
			return errors.New("the image is not that of its own transfer function")
		})
	})
}
