package vec

import (
	_ "embed"

	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/opencl"
)

//go:embed zip.cl
var zipSource string

func zipOpenCL[T Float](call *dev.Call, dst, x, y dev.View[T], f Binary) {
	n, period, loadedOfY := x.Len(), y.Len(), y.Len()|y.Offset()
	if period == 1 {
		loadedOfY = 0
	}
	k := build[T](call, call.CL.Join(commonSource, zipSource), "zip", wantGroup, elementwiseLoads, n, dst.Offset(), x.Offset(), loadedOfY)
	call.CL.Launch(k.Kernel, k.grid(k.groups(n), k.group, 3), opencl.Int(int(f)),
		opencl.Index(n), opencl.Index(period), opencl.Index(k.group*k.width%period), dst.Arg(), x.Arg(), y.Arg())
}
