// Command volume times package volume beside OSPRay, its own naive backend, one thread, and its best view direction.
// Run it with -h for the flags. The engine's rows need THROUGHPUT_TESTDATA.
package main

import (
	"context"
	"errors"
	"fmt"
	"image"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"time"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/bench/harness"
	"github.com/throughput/throughput/internal/measure/phantom"
	"github.com/throughput/throughput/volume"
)

const (
	side        = 1024 // pixels
	checkSide   = 128  // pixels of the image that is compared with the naive backend's
	phantomAxis = 512  // voxels
	unit        = "frames/s"
)

// A subject is a scan, which is made when a row first needs it.
type subject struct {
	name string
	scan func() (*volume.Scan, error)
}

var (
	engine = subject{"engine", sync.OnceValues(func() (*volume.Scan, error) {
		folder := os.Getenv("THROUGHPUT_TESTDATA")
		if folder == "" {
			return nil, fmt.Errorf("%w: THROUGHPUT_TESTDATA names no folder with engine.nii.gz", harness.ErrNoPeer)
		}
		return volume.ReadFile(filepath.Join(folder, "engine.nii.gz"), volume.ReadOptions{})
	})}
	ball = subject{"phantom 512³", sync.OnceValues(func() (*volume.Scan, error) {
		return volume.FromSlice(phantom.Bytes(phantomAxis), phantomAxis, phantomAxis, phantomAxis)
	})}
)

func main() {
	harness.Main(func(t *harness.Table) error {
		t.Kernel = "rc"
		scaling := 0.75 * float64(runtime.GOMAXPROCS(0)) // 12 on 16 cores
		osprayRows(t)
		for _, s := range []subject{engine, ball} {
			t.Run(harness.Row{Work: "rc " + s.name, Peer: "naive", Where: harness.One, Unit: unit, Target: 4},
				s.beside(naive, volume.Options{}, volume.Options{}))
			t.Run(harness.Row{Work: "rc " + s.name + ", no skipping", Peer: "naive", Where: harness.One, Unit: unit, Target: 2},
				s.beside(naive, volume.Options{NoSkipping: true}, volume.Options{}))
			t.Run(harness.Row{Work: "rc " + s.name + ", scaling", Peer: "one thread", Where: harness.All, Unit: unit, Target: scaling},
				s.beside(func() (*backend.Backend, error) { return backend.CPU(backend.Options{Workers: 1, ISA: t.ISA}) }, volume.Options{}, volume.Options{}))
			t.Run(harness.Row{Work: "rc " + s.name + ", to the host", Peer: "CPU", Where: harness.GPU, Unit: unit, Within: time.Second / 200},
				s.beside(func() (*backend.Backend, error) { return backend.CPU(backend.Options{ISA: t.ISA}) }, volume.Options{}, volume.Options{}))
			viewRows(t, s)
		}
		t.Run(harness.Row{Work: "dense 512³, worst direction", Peer: "best direction", Where: harness.One | harness.GPU, Unit: unit, Target: 1 / 1.5},
			directions)
		return nil
	})
}

func naive() (*backend.Backend, error) { return backend.Naive(), nil }

// A view is a volume, a camera and an image to draw it on.
type view struct {
	*volume.Volume
	camera  volume.Camera
	options volume.Options
	image   *image.RGBA
}

func (s subject) open(e *harness.Env, on *backend.Backend, o volume.Options) (view, error) {
	scan, err := s.scan()
	if err != nil {
		return view{}, err
	}
	v, err := volume.NewOn(on, scan)
	if err != nil {
		return view{}, err
	}
	e.Keep(v)
	return view{v, v.Orbit(0.5, 0.35), o, square(side)}, nil
}

func square(n int) *image.RGBA { return image.NewRGBA(image.Rect(0, 0, n, n)) }

func (v view) render() error { return v.Render(context.Background(), v.image, v.camera, v.options) }

// check compares a small image with the naive backend's.
func (s subject) check(e *harness.Env, v view) error {
	oracle, err := s.open(e, backend.Naive(), v.options)
	if err != nil {
		return err
	}
	v.image, oracle.image, oracle.camera = square(checkSide), square(checkSide), v.camera
	if err := errors.Join(v.render(), oracle.render(), oracle.Close()); err != nil {
		return err
	}
	least := 45.0
	if e.Threads == 0 {
		least = 40 // a device's sampler has 8-bit weights
	}
	if psnr := phantom.PSNR(v.image.Pix, oracle.image.Pix); psnr < least {
		return fmt.Errorf("the image is %.1f dB from the naive one, want %v or more", psnr, least)
	}
	return nil
}

func (s subject) beside(peer func() (*backend.Backend, error), o, peerOptions volume.Options) func(*harness.Env) (harness.Pair, error) {
	return func(e *harness.Env) (harness.Pair, error) {
		ours, err := s.open(e, e.Backend, o)
		if err != nil {
			return harness.Pair{}, err
		}
		on, err := peer()
		if err != nil {
			return harness.Pair{}, err
		}
		other, err := s.open(e, on, peerOptions)
		check := func() error { return s.check(e, ours) }
		return harness.Pair{Ours: harness.Loop(ours.render), Peer: harness.Loop(other.render), Amount: 1, Check: check}, err
	}
}

// directions times the phantom as a haze, in which every sample is shaded and no ray stops, so that every direction
// takes the same number of samples. It tries the axes and the diagonals, and pairs the slowest with the fastest.
// Its long step leaves less arithmetic to hide the memory's preference for a direction.
func directions(e *harness.Env) (harness.Pair, error) {
	haze := volume.Transfer{{Value: 0, R: 1, G: 0.5, Opacity: 0.001}, {Value: 255, G: 0.5, B: 1, Opacity: 0.004}}
	v, err := ball.open(e, e.Backend, volume.Options{Transfer: haze, Step: new(2.0)})
	if err != nil {
		return harness.Pair{}, err
	}
	if err := ball.check(e, v); err != nil { // which also does the first frame's extra work
		return harness.Pair{}, err
	}
	const right, eighth = math.Pi / 2, math.Pi / 4
	var best, worst view
	least, most, times := time.Duration(math.MaxInt64), time.Duration(0), ""
	for _, d := range []struct {
		name               string
		azimuth, elevation float64
	}{{"x", right, 0}, {"y", 0, 0}, {"z", 0, right}, {"xy", eighth, 0}, {"xz", right, eighth}, {"yz", 0, eighth}, {"xyz", eighth, math.Atan(1 / math.Sqrt2)}} {
		v.camera = v.Orbit(d.azimuth, d.elevation).Orthographic()
		took, err := harness.Loop(v.render)(1)
		if err != nil {
			return harness.Pair{}, err
		}
		if took < least {
			best, least = v, took
		}
		if took > most {
			worst, most = v, took
		}
		times += fmt.Sprintf(" %s %v;", d.name, took.Round(10*time.Microsecond))
	}
	e.Note(fmt.Sprintf("A frame of the dense volume on %v, along%s", e.Backend, times[:len(times)-1]))
	check := func() error { return ball.check(e, worst) }
	return harness.Pair{Ours: harness.Loop(worst.render), Peer: harness.Loop(best.render), Amount: 1, Check: check}, nil
}
