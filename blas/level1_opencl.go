package blas

import (
	_ "embed"
	"math"

	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/opencl"
)

//go:embed level1.cl
var level1Source string

// groupsPerUnit is enough groups to fill a compute unit: NVIDIA's hold up to 2048 work-items.
const groupsPerUnit = 8

func scalOpenCL[T Float](call *dev.Call, alpha T, x dev.View[T]) {
	axpbyOpenCL(call, 0, x, alpha, x)
}

func axpbyOpenCL[T Float](call *dev.Call, alpha T, x dev.View[T], beta T, y dev.View[T]) {
	if alpha == 0 {
		x = dev.View[T]{} // x is not read, so do not upload it
	}
	k, group := build[T](call, call.CL.Join(commonSource, level1Source), "axpby", wholeVecs[T](x.Offset(), y.Offset()))
	call.InChunks(y.Len(), func() {
		call.CL.Launch(k, opencl.Grid1(mem.CeilDiv(y.Len(), lanes[T]()), group).Costing(opencl.Cost{Bytes: 3 * vecBytes}),
			opencl.Index(y.Len()), opencl.Value(alpha), x.Arg(), opencl.Value(beta), y.Arg())
	}, x.Operand(), y.Operand())
}

func dotOpenCL[T Float](call *dev.Call, x, y dev.View[T]) T {
	k, group := build[T](call, call.CL.Join(commonSource, level1Source), "dot_sums", wholeVecs[T](x.Offset(), y.Offset()))
	total := reduce[T](call, x.Len(), group, 1, func(grid opencl.Grid, first, n int, partials opencl.Arg) {
		call.CL.Launch(k, grid, opencl.Index(n), x.ArgAt(first), y.ArgAt(first), partials)
	})
	return T(total[0])
}

func nrm2OpenCL[T Float](call *dev.Call, x dev.View[T]) T {
	// The scale brings the whole of level1.cl's small and big ranges into its medium one.
	scale := 0x1p90
	if mem.SizeOf[T]() == 8 {
		scale = 0x1p600
	}
	k, group := build[T](call, call.CL.Join(commonSource, level1Source), "square_sums", wholeVecs[T](x.Offset()))
	squares := reduce[T](call, x.Len(), group, 3, func(grid opencl.Grid, first, n int, partials opencl.Arg) {
		call.CL.Launch(k, grid, opencl.Index(n), opencl.Value(T(scale)), x.ArgAt(first), partials)
	})
	small, medium, big := math.Sqrt(squares[0])/scale, math.Sqrt(squares[1]), math.Sqrt(squares[2])*scale
	if math.IsNaN(medium) {
		return T(medium) // Hypot would prefer an infinity
	}
	return T(math.Hypot(math.Hypot(small, medium), big))
}

// reduce returns up to three sums over n elements. The function launch makes each group write its partial sums,
// interleaved. Adding those few numbers on the host costs less than a second launch.
func reduce[T Float](call *dev.Call, n, group, sums int, launch func(grid opencl.Grid, first, n int, partials opencl.Arg)) (total [3]float64) {
	round := group * lanes[T]() // the elements that a group loads at once
	rounds := mem.CeilDiv(n, round)
	perLaunch := max(call.CL.PerLaunch(rounds, opencl.Cost{Bytes: 2 * bytesOf[T](round)}), 1)
	groups := min(perLaunch, groupsPerUnit*max(call.CL.Info().ComputeUnits, 1))
	perLaunch = min(perLaunch, groups*maxRun)
	launches := mem.CeilDiv(rounds, perLaunch)
	partials := dev.Temp[T](call, launches*groups*sums)
	for i := range launches {
		first := i * perLaunch * round
		launch(opencl.Grid1(groups*group, group), first, min(n-first, perLaunch*round), partials.ArgAt(i*groups*sums))
	}

	host := make([]T, partials.Len())
	dev.Read(call, host, partials, 0)
	for i, share := range host {
		total[i%sums] += float64(share)
	}
	return total
}
