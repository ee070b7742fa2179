package limit

import (
	_ "embed"
	"errors"
	"unsafe"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/opencl"
)

//go:embed limit.cl
var source string

const (
	groupItems = 256

	// A launch of multiply_add lasts half a millisecond on a large GPU and ten on a phone's.
	rounds       = 32
	roundSteps   = 256 // as in limit.cl
	gpuUnitItems = 8192
	cpuUnitItems = 1024

	deviceFar = 1 << 30
	mobileFar = 64 << 20 // for four compute units: far beyond a phone's caches, and a launch of tens of milliseconds
)

// launcher returns a probe's Run for a kernel of limit.cl.
func launcher[T float32 | float64](b *backend.Backend, name string, width, items int, data backend.Buffer[T]) func(int) error {
	return func(n int) (err error) {
		c := dev.Begin((*dev.Handle)(b), "limit."+name)
		defer c.Recover(&err)
		view := dev.InOut(&c, "data", dev.Span[T](data))
		// Without -w, PoCL prints a warning for each vector that is wider than the processor's.
		k := opencl.Build[T](c.CL, source, name, opencl.Define("WIDTH", width), opencl.Define("ROUNDS", rounds), opencl.Flag("-w"))
		for range n {
			c.CL.Launch(k, opencl.Grid1(items, k.Group(groupItems)), view.Arg())
		}
		c.Wait()
		return c.End()
	}
}

// Exercise runs each kernel once on a few work-items, for a simulator that is too slow to measure.
func Exercise(b *backend.Backend) error {
	const width = 4
	data := backend.Wrap(make([]float32, 2*width*groupItems))
	var err error
	for _, name := range []string{"read_halves", "copy_half", "update_halves"} {
		err = errors.Join(err, launcher(b, name, width, groupItems, data)(1))
	}
	return errors.Join(err, launcher(b, "multiply_add", width, 1, data)(1))
}

func deviceFMA[T float32 | float64](p *Probe, b *backend.Backend, info *opencl.Info) error {
	sink, err := backend.Alloc[T](b, 2*sinkElements)
	if err != nil {
		return err
	}
	p.buffers = append(p.buffers, sink)

	// A GPU's lanes are its work-items. A processor's driver needs vectors as wide as its registers.
	items, widths := info.ComputeUnits*gpuUnitItems, []int{2}
	if !info.GPU {
		size := int(unsafe.Sizeof(T(0)))
		items, widths = info.ComputeUnits*cpuUnitItems, []int{32 / size, 64 / size}
	}
	for _, width := range widths {
		flops := 2 * rounds * roundSteps * float64(width) * float64(items)
		if err := p.try(flops, launcher(b, "multiply_add", width, items, sink)); err != nil {
			return err
		}
	}
	return nil
}

func deviceBandwidth(p *Probe, b *backend.Backend, info *opencl.Info, ways Access, footprint int64) error {
	const (
		width      = 4
		groupBytes = 2 * 4 * width * groupItems
	)
	far := min(deviceFar, info.MaxAlloc, info.Memory/4)
	if opencl.Mobile(info) {
		far = min(far, mobileFar*int64(mem.CeilDiv(info.ComputeUnits, 4)))
	}
	bytes := clamp(footprint, groupBytes, far) / groupBytes * groupBytes
	half := int(bytes / 8)
	data, err := backend.Alloc[float32](b, 2*half)
	if err != nil {
		return err
	}
	p.buffers = append(p.buffers, data)

	// The two ends of clEnqueueCopyBuffer are separate buffers, as drivers expect them to be.
	var other backend.Buffer[float32]
	if ways&Copy != 0 {
		if other, err = backend.Alloc[float32](b, half); err != nil {
			return err
		}
		p.buffers = append(p.buffers, other)
	}
	driverCopy := func(n int) error {
		for range n {
			if err := backend.Copy(b, other, data.Slice(0, half)); err != nil {
				return err
			}
		}
		return b.Sync()
	}

	if err := backend.Fill(b, data, 1); err != nil {
		return err
	}
	return p.tryEach(ways, []candidate{
		{Read, float64(bytes), launcher(b, "read_halves", width, half/width, data)},
		{Copy, float64(bytes), launcher(b, "copy_half", width, half/width, data)},
		{Copy, float64(bytes), driverCopy},
		{Update, 2 * float64(bytes), launcher(b, "update_halves", width, half/width, data)},
	})
}
