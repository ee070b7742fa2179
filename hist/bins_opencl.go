package hist

import (
	_ "embed"

	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/opencl"
)

//go:embed bins.cl
var binsSource string

func binsOpenCL[T Number](call *dev.Call, counts dev.View[uint64], data dev.View[T], rule binning) {
	t := newTable(call.CL.Info(), counts.Len(), counts.Len(), false)
	k := buildBins[T](call, "count_bins", t)
	dev.Fill(call, counts, 0)
	launchBins(call, k, t, counts.Arg(), data, rule, func(int) []opencl.Arg { return nil })
}

func buildBins[T Number](call *dev.Call, name string, t table, options ...opencl.Option) *opencl.Kernel {
	key := opencl.DefineType[T]("KEY")
	if isFloat[T]() && mem.SizeOf[T]() == 4 {
		key = opencl.DefineType[int32]("KEY")
	} else if isFloat[T]() {
		key = opencl.DefineType[int64]("KEY")
	}
	options = append(options, key, opencl.DefineBool("FLOATING", isFloat[T]()))
	return opencl.Build[T](call.CL, call.CL.Join(tableSource, binsSource), name, t.options(options...)...)
}

// launchBins runs a kernel of bins.cl over the data. The function more gives its last arguments,
// for the part of the data from first on.
func launchBins[T Number](call *dev.Call, k *opencl.Kernel, t table, totals opencl.Arg, data dev.View[T], rule binning,
	more func(first int) []opencl.Arg,
) {
	r := newTypedEdges[T](rule.edges)
	defer r.free()
	if len(r.cuts) == 0 {
		return
	}
	cuts := dev.Temp[T](call, len(r.cuts)+1)
	dev.Write(call, cuts, 0, append(r.cuts[:len(r.cuts):len(r.cuts)], r.top))
	var scale float32
	if rule.even {
		scale = float32(float64(len(rule.edges)-1) / (rule.hi - rule.lo))
	}

	group, limit := k.Group(wantGroup), launchLimit(call, binOps)
	for first := 0; first < data.Len(); first += min(limit, data.Len()-first) {
		n := min(limit, data.Len()-first)
		args := t.args(totals, data.ArgAt(first), opencl.Int(n), cuts.Arg(), opencl.Int(len(r.cuts)), opencl.Value(float32(rule.lo)), opencl.Value(scale))
		call.CL.Launch(k, opencl.Grid1(groupsFor(call.CL.Info(), n)*group, group), append(args, more(first)...)...)
	}
}
