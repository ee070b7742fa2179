package volume

import (
	_ "embed"
	"errors"
	"math"
	"slices"

	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/opencl"
)

//go:embed render.cl
var renderSource string

// A deviceVolume is what stays on a device between frames. The voxels are in the image or else in the buffer.
type deviceVolume struct {
	image  opencl.Image
	buffer dev.Span[byte]

	table     dev.Span[float32]
	clearance dev.Span[uint8]
}

func (d *deviceVolume) closeVoxels() error { return errors.Join(d.image.Close(), d.buffer.Close()) }
func (d *deviceVolume) closeClassification() error {
	return errors.Join(d.table.Close(), d.clearance.Close())
}

func loadOpenCL[T Voxel](c *dev.Call, v *Volume, voxels []T) {
	bytes, size := mem.Cast[byte](voxels), v.space.size
	if limit := c.CL.Info().MaxAlloc; int64(len(bytes)) > limit {
		c.Failf(dev.ErrOutOfMemory, "the voxels take %.3g GB, and the device's largest buffer is %.3g GB; use fewer or smaller voxels, or the CPU",
			float64(len(bytes))/1e9, float64(limit)/1e9)
		return
	}
	v.grid = newGrid(host(v.handle), voxels, size)
	if !v.nearest && canFilter(c.CL.Info(), voxels, &v.grid, &v.valueStats) {
		v.device.image = opencl.NewImage3D(c.CL, voxels, 1, size[0], size[1], size[2])
	}
	if !v.device.image.Exists() {
		v.device.buffer = dev.NewFrom(c, bytes)
	}
}

// fewestLevels is the least span of 16-bit voxels for a sampler. NVIDIA's rounds what it interpolates to 16 bits,
// which would turn a mask of zeros and ones into cubes.
const fewestLevels = 1 << 9

// canFilter reports whether a sampler keeps the voxels' values. What it makes of a NaN or an infinity is undefined,
// and it reads the lowest int16 as the next, which matters only if the values span little.
func canFilter[T Voxel](info *opencl.Info, voxels []T, g *grid, s *valueStats) bool {
	switch kindOf[T]() {
	case uint8s:
		return true
	case float32s:
		return info.FiltersFloats && !slices.ContainsFunc(mem.Cast[float32](voxels), func(x float32) bool { return !finite(x) })
	}
	return s.high-s.low >= fewestLevels && (g.lowest > math.MinInt16 || g.highest-g.lowest > 1<<12)
}

func (v *Volume) uploadClassification(op string) (err error) {
	if err := v.device.closeClassification(); err != nil {
		return err
	}
	c := dev.Begin(v.handle, op)
	defer c.Recover(&err)
	v.device.table, v.device.clearance = dev.NewFrom(&c, v.classification.table), dev.NewFrom(&c, v.classification.clearance)
	return c.End()
}

const (
	tileSide = 8 // pixels along a group's square, which render.cl knows as TILE

	// The most planes of all rays together in one launch, for each compute unit. A phone's unit shades something like
	// 10⁸ samples a second and a desktop's 10⁹, so no launch takes more than some tens of milliseconds.
	mobileSamples, desktopSamples = 4 << 20, 32 << 20
)

func tilesPerLaunch(info *opencl.Info, s *rendering) int {
	samples := float64(desktopSamples)
	if opencl.Mobile(info) {
		samples = mobileSamples
	}
	tiles := samples * float64(info.ComputeUnits) / (tileSide * tileSide * float64(s.Far-s.Near+1))
	return int(max(1, min(tiles, 1<<22)))
}

func castOpenCL[T Voxel, P channel](c *dev.Call, v *Volume, s *rendering, pix dev.View[P], stride int) {
	d := &v.device
	options := []opencl.Option{opencl.DefineBool("MAXIMUM", s.mode == Maximum), opencl.DefineBool("SAMPLER", d.image.Exists()),
		opencl.DefineBool("NEAREST", v.nearest), opencl.DefineBool("BYTES", isByte[P]()), opencl.Define("TILE", tileSide), opencl.Define("CELL", cellSide)}
	var k *opencl.Kernel
	var voxels opencl.Arg
	texel := float32(1) // the stored value that a sampler reads as 1
	if d.image.Exists() {
		k = opencl.Build[float32](c.CL, renderSource, "cast_rays", options...) // one program reads every format
		voxels, texel = d.image.Arg(), [...]float32{math.MaxUint8, math.MaxInt16, math.MaxUint16, 1}[v.kind]
	} else {
		k = opencl.Build[T](c.CL, renderSource, "cast_rays", options...)
		voxels = dev.In(c, "the voxels", d.buffer).Arg()
	}
	table, clearance := dev.In(c, "the table", d.table).Arg(), dev.In(c, "the grid", d.clearance).Arg()
	flags := 2 * s.Shaded
	if s.skip {
		flags++
	}
	u, w := s.fromMiddle(0, s.top)
	values := [8]float32{s.Zero, s.PerValue, s.LastEntry, s.Lowest, s.Highest, texel, u, w}
	columns := mem.CeilDiv(s.width, tileSide)
	tiles, most := c.Size("the tiles", columns, mem.CeilDiv(s.rows, tileSide)), tilesPerLaunch(c.CL.Info(), s)
	for first := 0; first < tiles; first += most {
		count := min(most, tiles-first)
		sizes := [8]int32{int32(s.width), int32(s.rows), int32(columns), int32(first), int32(first + count),
			int32(v.grid.size[0]), int32(v.grid.size[1]), flags}
		c.CL.Launch(k, opencl.Grid1(count*tileSide*tileSide, k.Group(tileSide*tileSide)),
			opencl.Value(s.Lens), opencl.Value(s.Box), opencl.Value(values), opencl.Value(sizes), voxels, table, clearance, pix.Arg(), opencl.Index(stride))
	}
}
