package hist

import (
	_ "embed"

	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/opencl"
)

//go:embed count.cl
var countSource string

// blockBytes is what a work-item of count_levels loads at once.
const blockBytes = 16

func countOpenCL[T Level](call *dev.Call, counts dev.View[uint64], data dev.View[T], l layout) {
	info, bins := call.CL.Info(), counts.Len()/l.channels
	t := newTable(info, counts.Len(), counts.Len(), false)
	k := opencl.Build[T](call.CL, call.CL.Join(tableSource, countSource), "count_levels",
		t.options(opencl.Define("CHANNELS", l.channels), opencl.DefineBool("COMPLETE", bins >= 1<<(8*mem.SizeOf[T]())))...)
	limit := launchLimit(call, countOps)

	dev.Fill(call, counts, 0)
	for x := 0; x < l.rowLen; x += min(limit, l.rowLen-x) {
		length := min(limit, l.rowLen-x)
		band := limit / length
		across, down := k.Group2(wantGroup, mem.CeilDiv(length*mem.SizeOf[T](), blockBytes)) // short rows share a group
		for y := 0; y < l.rows; y += band {
			rows := min(band, l.rows-y)
			groups := groupsFor(info, rows*length)
			groupsDown := min(groups, mem.CeilDiv(rows, down))
			call.CL.Launch(k, opencl.Grid2(groups/groupsDown*across, groupsDown*down, across, down), t.args(counts.Arg(),
				data.ArgAt(y*l.stride+x), opencl.Int(rows), opencl.Int(length), opencl.Index(l.stride), opencl.Int(bins))...)
		}
	}
}
