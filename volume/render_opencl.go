package volume

import (
	_ "embed"
	"errors"
	"math"
	"slices"

	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/kernel/volume/raycast"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/opencl"
)

var (
	//go:embed voxels.cl
	voxelsSource string
	//go:embed render.cl
	renderSource string
	//go:embed probe.cl
	probeSource string
)

// A deviceVolume is what stays on a device between frames. The voxels are in the image or else in the buffer.
type deviceVolume struct {
	image  opencl.Image
	buffer dev.Span[byte]
}

// A deviceClassification is a classification's copy on a device.
type deviceClassification struct {
	table     dev.Span[float32]
	clearance dev.Span[uint8]
}

func (d *deviceVolume) closeVoxels() error { return errors.Join(d.image.Close(), d.buffer.Close()) }
func (d *deviceClassification) close() error {
	return errors.Join(d.table.Close(), d.clearance.Close())
}

func loadOpenCL[T Voxel](c *dev.Call, v *Volume, voxels []T) {
	bytes, size := mem.Cast[byte](voxels), v.space.size
	if limit := c.CL.Info().MaxAlloc; int64(len(bytes)) > limit {
		c.Failf(dev.ErrOutOfMemory, "the voxels take %.3g GB, and the device's largest buffer is %.3g GB; use fewer or smaller voxels, or the CPU",
			float64(len(bytes))/1e9, float64(limit)/1e9)
		return
	}
	v.grid = newGrid(v.handle.Host(), voxels, size)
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

func (l *classification) upload(h *dev.Handle, op string) (err error) {
	if err := l.device.close(); err != nil {
		return err
	}
	c := dev.Begin(h, op)
	defer c.Recover(&err)
	if l.device.table = dev.NewFrom(&c, l.table); l.clearance != nil {
		l.device.clearance = dev.NewFrom(&c, l.clearance)
	}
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

// buildReading returns a kernel that reads the voxels, their argument, and the stored value that a sampler reads as 1.
func buildReading[T Voxel](c *dev.Call, v *Volume, source, name string, options ...opencl.Option) (k *opencl.Kernel, voxels opencl.Arg, texel float32) {
	d := &v.device
	source = c.CL.Join(voxelsSource, source)
	options = append(options, opencl.DefineBool("SAMPLER", d.image.Exists()), opencl.DefineBool("NEAREST", v.nearest))
	if d.image.Exists() {
		k = opencl.Build[float32](c.CL, source, name, options...) // one program reads every format
		return k, d.image.Arg(), [...]float32{math.MaxUint8, math.MaxInt16, math.MaxUint16, 1}[v.kind]
	}
	return opencl.Build[T](c.CL, source, name, options...), dev.In(c, "the voxels", d.buffer).Arg(), 1
}

func probeOpenCL[T Voxel](c *dev.Call, v *Volume, s *rendering, samples []sample) {
	k, voxels, texel := buildReading[T](c, v, probeSource, "probe")
	list := dev.Temp[sample](c, len(samples))
	dev.Write(c, list, 0, samples)
	c.CL.Launch(k, opencl.Grid1(len(samples), k.Group(tileSide*tileSide)),
		opencl.Value([4]float32{s.Last[0], s.Last[1], s.Last[2], texel}), voxels, list.Arg(), opencl.Int(len(samples)))
	dev.Read(c, samples, list, 0)
}

func castOpenCL[T Voxel, P channel](c *dev.Call, v *Volume, s *rendering, out output[P]) {
	k, voxels, texel := buildReading[T](c, v, renderSource, "cast_rays", opencl.DefineBool("MAXIMUM", s.look.premultiplied()),
		opencl.DefineBool("ISOSURFACE", s.mode == Isosurface), opencl.DefineBool("CONFINED", s.Confined != 0),
		opencl.DefineBool("BYTES", isByte[P]()), opencl.Define("TILE", tileSide), opencl.Define("CELL", cellSide))
	table, clearance := dev.In(c, "the table", s.look.device.table).Arg(), dev.In(c, "the grid", s.look.device.clearance).Arg()
	clips := dev.Temp[raycast.HalfSpace](c, int(s.ClipCount))
	if s.ClipCount > 0 {
		dev.Write(c, clips, 0, slices.Clone(s.Clips[:s.ClipCount])) // a copy keeps s off the heap
	}
	confinement := [2]float32{s.FaceLayer}
	if s.mode == Isosurface {
		confinement = [2]float32{s.eye, s.gap}
	}
	flags := 4*s.ClipCount + 2*s.Shaded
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
			opencl.Value(s.Lens), opencl.Value(s.Box), opencl.Value(values), opencl.Value(sizes), opencl.Value(confinement),
			voxels, table, clearance, clips.Arg(), out.depth.Arg(), out.pix.Arg(), opencl.Index(out.stride))
	}
}
