package hist

import (
	_ "embed"

	"github.com/throughput/throughput/internal/dev"
)

//go:embed count.cl
var countSource string

// blockBytes is what a work-item of count_levels loads at once.
const blockBytes = 16

func countOpenCL[T Level](call *dev.Call, counts dev.View[uint64], data dev.View[T], l layout) {
	info, bins := call.Info(), counts.Len()/l.channels
	t := newTable(info, counts.Len(), counts.Len(), false)
	k := dev.Build[T](call, call.Join(tableSource, countSource), "count_levels",
		t.options(dev.Define("CHANNELS", l.channels), dev.DefineBool("COMPLETE", bins >= 1<<(8*sizeOf[T]())))...)
	limit := launchLimit(call, countOps)

	dev.Fill(call, counts, 0)
	for x := 0; x < l.rowLen; x += min(limit, l.rowLen-x) {
		length := min(limit, l.rowLen-x)
		band := limit / length
		across, down := k.Group2(wantGroup, dev.CeilDiv(length*sizeOf[T](), blockBytes)) // short rows share a group
		for y := 0; y < l.rows; y += band {
			rows := min(band, l.rows-y)
			groups := groupsFor(info, rows*length)
			groupsDown := min(groups, dev.CeilDiv(rows, down))
			call.Launch(k, dev.Grid2(groups/groupsDown*across, groupsDown*down, across, down), t.args(counts.Arg(),
				data.ArgAt(y*l.stride+x), dev.Int(rows), dev.Int(length), dev.Index(l.stride), dev.Int(bins))...)
		}
	}
}
