package rigid

import (
	_ "embed"

	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/kernel/rigid/impulse"
	"github.com/throughput/throughput/internal/kernel/spmd"
	kernel "github.com/throughput/throughput/internal/kernel/world"
	"github.com/throughput/throughput/internal/opencl"
)

//go:embed world.cl
var worldSource string

// worldProgram returns the OpenCL text of a world's own kernels.
func worldProgram(call *dev.Call) string {
	if dev.OpenCL && call.Kind == dev.Device {
		return call.CL.Join(kernel.Source, worldSource, sweepSource)
	}
	return ""
}

func (w *World) sweepOpenCL(p pass) {
	m, all, n, program := &w.machine, &w.all, len(w.schedule.order), worldProgram(&w.machine.Call)
	rules, bundles, manifolds := opencl.Value(w.state.Rules), spmd.Arg(m, &w.bundles), spmd.Arg(m, &all.Space.Manifolds)
	if p.kind == warmPass {
		batch := impulse.Batch{Last: all.Plan.Pairs - 1, Spare: int32(w.nBodies), Warm: w.warmTime}
		launch(&m.Call, program, "prepare_patches", n, rules, opencl.Value(batch), spmd.Arg(m, &all.Order), spmd.Arg(m, &all.Space.Pairs),
			manifolds, spmd.Arg(m, &w.state.Frames), spmd.Arg(m, &all.Surfaces), bundles)
	}
	w.sweepDevice(program, p)
	if p.last {
		launch(&m.Call, program, "finish_patches", n, rules, bundles, manifolds)
	}
}
