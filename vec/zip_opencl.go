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
	items, alongX := n/max(period, k.width), dev.View[T]{} // an item is a row, unless y is one number or as long as x
	if period == n {
		items, alongX = n/k.width, y
	}
	call.InChunks(items, func() {
		call.CL.Launch(k.Kernel, k.grid(k.groups(x.Len()), k.group, 3), opencl.Int(int(f)),
			opencl.Index(x.Len()), opencl.Index(y.Len()), opencl.Index(k.group*k.width%y.Len()), dst.Arg(), x.Arg(), y.Arg())
	}, dst.Operand(), x.Operand(), alongX.Operand())
}
