package sparse

import (
	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/opencl"
)

func mulVecOpenCL[T Float](c *dev.Call, d *deviceForm[T], alpha T, x dev.View[T], beta T, y dev.View[T]) {
	k, group := build[T](c, "mul_slices")
	if alpha == 0 || group < deviceHeight { // no slice to read, or no group that holds one
		mulMatOpenCL(c, d, 1, alpha, x, 1, beta, y, 1)
		return
	}
	count, partials := d.slices.Len()-1, dev.Temp[T](c, d.pieces.Len())
	c.CL.Launch(k, opencl.Grid1(count*deviceHeight, group).Costing(d.entriesCost(count*deviceHeight)), opencl.Index(count),
		part(c, d.slices), part(c, d.starts), part(c, d.columns), part(c, d.values), part(c, d.order),
		opencl.Value(alpha), x.Arg(), opencl.Value(beta), y.Arg(), partials.Arg())
	d.addPieces(c, part(c, d.pieces), 1, partials, y, 1)
}
