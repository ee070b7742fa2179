package suite

import (
	"context"
	"fmt"
	"math"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/measure/phantom"
	"github.com/throughput/throughput/volume"
)

var rc = Kernel{
	Name:      "rc",
	About:     "a shaded view of n×n×n bytes, at 2n×2n pixels",
	Size:      192,
	TestSizes: []int{3, 13, 50},
	New: func(n int) (Case, error) {
		if err := fits(4 * math.Pow(float64(n), 3)); err != nil {
			return nil, err
		}
		scan, err := volume.FromSlice(phantom.Bytes(n), n, n, n)
		return &rcCase{scan: scan, side: 2 * n}, err
	},
	Load: func(path string) (Case, int, error) {
		scan, err := volume.ReadFile(path, volume.ReadOptions{})
		if err != nil {
			return nil, 0, err
		}
		nx, ny, nz := scan.Size()
		n := max(nx, ny, nz)
		return &rcCase{scan: scan, side: min(2*n, rcLargestImage)}, n, nil
	},
}

const rcLargestImage = 1024 // for a user's file

type rcCase struct {
	scan *volume.Scan
	side int
	want []uint8 // the naive backend's image, once it is needed

	volume *volume.Volume
	image  backend.Buffer[uint8]
}

// Cost counts neither flops nor bytes, since skipping and early termination leave no least amount of either.
func (c *rcCase) Cost() Cost { return Cost{Amount: float64(c.side*c.side) / 1e6, Unit: "Mrays/s"} }

func (c *rcCase) SetUp(stage *Stage) (err error) {
	if c.volume, err = volume.NewOn(stage.Backend, c.scan); err == nil {
		stage.keep(c.volume)
		c.image = upload(stage, make([]uint8, 4*c.side*c.side))
	}
	return err
}

func (c *rcCase) render(v *volume.Volume, dst backend.Buffer[uint8]) error {
	return v.RenderBuffer(context.Background(), dst, c.side, c.side, v.Orbit(0.5, 0.35), volume.Options{})
}

func (c *rcCase) Run() error { return c.render(c.volume, c.image) }

// Check allows for the 8-bit weights of a device's sampler.
func (c *rcCase) Check() error {
	const leastPSNR = 40
	if c.want == nil {
		oracle, err := volume.NewOn(backend.Naive(), c.scan)
		if err != nil {
			return err
		}
		defer oracle.Close()
		want := make([]uint8, c.image.Len())
		if err := c.render(oracle, backend.Wrap(want)); err != nil {
			return err
		}
		c.want = want
	}
	got, err := download(c.image)
	if err != nil {
		return err
	}
	if psnr := phantom.PSNR(got, c.want); psnr < leastPSNR {
		return fmt.Errorf("the image is %.1f dB from the naive one, want %d or more", psnr, leastPSNR)
	}
	return nil
}
