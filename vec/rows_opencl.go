package vec

import (
	_ "embed"

	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/opencl"
)

var (
	//go:embed rows.cl
	rowsSource string
	//go:embed softmax.cl
	softmaxSource string
	//go:embed layernorm.cl
	layerNormSource string
)

// rowShapes are the groups that hold a whole row, and the loads of each work-item. The first is the fastest, and
// the only one for a small GPU or a CPU's driver. The last fills half the registers of an NVIDIA compute unit.
var rowShapes = [...]struct{ group, loads int }{{wantGroup, 4}, {wantGroup, 8}, {512, 8}, {1024, 8}}

func softmaxOpenCL[T Float](call *dev.Call, dst, x dev.View[T], cols int) {
	call.InChunks(x.Len()/cols, func() {
		rowsOpenCL(call, softmaxSource, dst, x, dev.View[T]{}, dev.View[T]{}, cols, 0)
	}, dst.Operand(), x.Operand())
}

func layerNormOpenCL[T Float](call *dev.Call, dst, x, gain, bias dev.View[T], eps T) {
	call.InChunks(x.Len()/gain.Len(), func() {
		rowsOpenCL(call, layerNormSource, dst, x, gain, bias, gain.Len(), eps)
	}, dst.Operand(), x.Operand())
}

// rowsOpenCL runs rows.cl after the given source.
func rowsOpenCL[T Float](call *dev.Call, source string, dst, x, gain, bias dev.View[T], cols int, eps T) {
	text, rows := call.CL.Join(commonSource, source, rowsSource), x.Len()/cols
	kernel := func(name string, group, loads int) deviceKernel {
		return build[T](call, text, name, group, loads, cols, dst.Offset(), x.Offset(), gain.Offset(), bias.Offset())
	}
	var statistics dev.View[[4]T]
	launch := func(k deviceKernel, teams, team, parts int) {
		call.CL.Launch(k.Kernel, k.grid(teams, team, 2), opencl.Index(rows), opencl.Index(cols), opencl.Index(parts), opencl.Int(team),
			opencl.Value(eps), statistics.Arg(), dst.Arg(), x.Arg(), gain.Arg(), bias.Arg())
	}

	shapes := rowShapes[:]
	if info := call.CL.Info(); !info.GPU || opencl.Mobile(info) {
		shapes = shapes[:1]
	}
	for _, shape := range shapes {
		if cols > shape.group*shape.loads*loadBytes/mem.SizeOf[T]() {
			continue
		}
		if k := kernel("whole_rows", shape.group, shape.loads); k.groups(cols) == 1 {
			team := k.teamFor(cols)
			if team > opencl.Warp && call.CL.Info().Warps == opencl.SubGroupWarps {
				team = k.group // Intel's CPU runtime mixes up the statistics of such teams if they share a group
			}
			launch(k, rows, team, 1)
			return
		}
		break
	}

	// The three kernels must agree on the length of a part.
	for group, loads := shapes[0].group, shapes[0].loads; ; group /= 2 {
		measure, merge, finish := kernel("measure_parts", group, loads), kernel("merge_parts", group, loads), kernel("finish_parts", group, loads)
		if measure.group == merge.group && merge.group == finish.group || !call.OK() {
			parts := measure.groups(cols)
			statistics = dev.Temp[[4]T](call, rows*(1+parts))
			launch(measure, rows*parts, measure.group, parts)
			launch(merge, rows, merge.group, parts)
			launch(finish, rows*parts, finish.group, parts)
			return
		}
	}
}
