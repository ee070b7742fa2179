package montecarlo

import (
	_ "embed"

	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/opencl"
)

var (
	//go:embed random.cl
	randomSource string
	//go:embed fill.cl
	fillSource string
)

const (
	launchBlocks = 1 << 24 // keeps a launch's items countable in 32 bits
	blockOps     = 300     // instructions for one block of the generator, made into normals
)

// pair returns a 64-bit number as a device takes it.
func pair(x uint64) opencl.Arg { return opencl.Value([2]uint32{uint32(x), uint32(x >> 32)}) }

func fillOpenCL[T random](call *dev.Call, dst dev.View[T], from source) {
	var k *opencl.Kernel
	if form, out := opencl.Define("FORM", int(from.form)), opencl.DefineType[T]("OUT"); perBlock[T]() == 4 {
		k = opencl.Build[float32](call.CL, randomSource+fillSource, "fill", form, out)
	} else {
		k = opencl.Build[float64](call.CL, randomSource+fillSource, "fill", form, out)
	}
	for done := 0; done < dst.Len(); from.block, from.skip = from.block+launchBlocks, 0 {
		n := min(dst.Len()-done, launchBlocks*perBlock[T]()-from.skip)
		call.CL.Launch(k, opencl.Grid1(mem.CeilDiv(from.skip+n, perBlock[T]()), k.Group(256)).Costing(opencl.Cost{Ops: blockOps}),
			pair(from.Seed), pair(from.Index), pair(from.block), opencl.Int(from.skip), opencl.Index(n), dst.ArgAt(done))
		done += n
	}
}
