package vec

import (
	_ "embed"

	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/opencl"
)

//go:embed reduce.cl
var reduceSource string

// A work-item of a reduction makes reduceLoads loads at a time, in up to reduceRounds rounds.
const reduceLoads, reduceRounds = 4, 4

// reduceOpenCL reduces a long row in parts, and then the row of their results in the same way.
func reduceOpenCL[T Float](call *dev.Call, dst, x dev.View[T], f Reduction) {
	if !call.OK() {
		return
	}
	rows, cols := dst.Len(), x.Len()/dst.Len()
	k := build[T](call, call.CL.Join(commonSource, reduceSource), "reduce", wantGroup, reduceLoads, cols, x.Offset())
	team := max(k.teamFor(mem.CeilDiv(cols, reduceRounds)), min(k.teamFor(cols), opencl.Warp))
	length := team * k.held * reduceRounds
	parts, results := mem.CeilDiv(cols, length), dst
	if parts > 1 {
		results = dev.Temp[T](call, rows*parts)
	}
	call.CL.Launch(k.Kernel, k.grid(rows*parts, team, reduceRounds), opencl.Int(int(f)),
		opencl.Index(rows), opencl.Index(cols), opencl.Index(parts), opencl.Index(length), opencl.Int(team), results.Arg(), x.Arg())
	if parts > 1 {
		reduceOpenCL(call, dst, results, f.ofParts())
	}
}
