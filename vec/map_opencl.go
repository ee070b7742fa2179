package vec

import (
	_ "embed"

	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/opencl"
)

//go:embed map.cl
var mapSource string

// elementwiseLoads keeps enough bytes in flight to reach an H200's bandwidth.
const elementwiseLoads = 2

func mapOpenCL[T Float](call *dev.Call, dst, x dev.View[T], f Unary) {
	k := build[T](call, call.CL.Join(commonSource, mapSource), "map", wantGroup, elementwiseLoads, x.Len(), dst.Offset(), x.Offset())
	call.InChunks(x.Len()/k.width, func() {
		call.CL.Launch(k.Kernel, k.grid(k.groups(x.Len()), k.group, 2), opencl.Int(int(f)), opencl.Index(x.Len()), dst.Arg(), x.Arg())
	}, dst.Operand(), x.Operand())
}
