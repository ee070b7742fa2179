package blas

import (
	_ "embed"

	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/opencl"
)

//go:embed gemv.cl
var gemvSource string

const (
	rowLoads   = 4  // the vecs that each work-item should load, so that several loads are in flight
	columnTeam = 32 // work-items across the columns, whose vecs make 512 contiguous bytes
	partLoads  = 16 // the fewest vecs for each work-item that justify splitting a sum
)

// gemvOpenCL needs an alpha that is not 0.
func gemvOpenCL[T Float](call *dev.Call, t Transpose, m, n int, alpha T, a subview[T], lda int, x subview[T], beta T, y subview[T]) {
	text, vecs := call.CL.Join(commonSource, gemvSource), mem.CeilDiv(n, lanes[T]())
	aligned := wholeVecs[T](a.Offset()) && (m == 1 || wholeVecs[T](lda))

	var k *opencl.Kernel
	var group, team, groups, loads int
	if t == NoTrans {
		k, group = build[T](call, text, "gemv_rows", aligned && wholeVecs[T](x.Offset()))
		team = k.Group(min(group, vecs/rowLoads))
		groups, loads = mem.CeilDiv(m, group/team), vecs/team
	} else {
		k, group = build[T](call, text, "gemv_columns", aligned)
		team = k.Group(min(group, columnTeam, 2*vecs-1))
		groups, loads = mem.CeilDiv(vecs, team), m/(group/team)
	}

	outputs, terms := t.dims(m, n)
	partsToFill := groupsPerUnit * call.CL.Info().ComputeUnits / groups
	depth := partDepth(terms, max(min(partsToFill, loads/partLoads, maxParts), 1, mem.CeilDiv(loads, maxRun)))
	parts := mem.CeilDiv(terms, depth)
	grid := opencl.Grid1(parts*groups*group, group).Costing(opencl.Cost{Bytes: vecBytes * float64(loads/parts+1)})
	launch := func(alpha, beta T, out subview[T]) {
		call.CL.Launch(k, grid, opencl.Index(m), opencl.Index(n), opencl.Index(depth), opencl.Int(team),
			opencl.Value(alpha), a.Arg(), opencl.Index(lda), x.Arg(), opencl.Value(beta), out.Arg())
	}
	if parts == 1 {
		launch(alpha, beta, y)
		return
	}
	sums := dev.Temp[T](call, parts*outputs)
	launch(1, 0, whole(sums))
	merge(call, 1, outputs, parts, alpha, sums, beta, y, outputs)
}
