package sparse

import (
	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/opencl"
)

func mulMatOpenCL[T Float](call *dev.Call, d *deviceForm[T], n int, alpha T, b dev.View[T], ldb int, beta T, c dev.View[T], ldc int) {
	k, group := build[T](call, "mul_rows")
	rows, count, pieces := d.rowPtr.Len()-1, d.pieces.Len(), part(call, d.pieces)
	items := call.Size("c", rows+count, n)
	partials := dev.Temp[T](call, count*n)
	call.CL.Launch(k, opencl.Grid1(items, group).Costing(d.entriesCost(rows+count)),
		opencl.Index(rows), opencl.Index(count), opencl.Index(n),
		part(call, d.rowPtr), part(call, d.colIdx), part(call, d.entries), pieces,
		opencl.Value(alpha), b.Arg(), opencl.Index(ldb), opencl.Value(beta), c.Arg(), opencl.Index(ldc), partials.Arg())
	if alpha != 0 {
		d.addPieces(call, pieces, n, partials, c, ldc)
	}
}
