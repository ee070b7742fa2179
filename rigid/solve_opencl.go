package rigid

import (
	_ "embed"
	"math"
	"runtime"

	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/kernel/clgeom"
	"github.com/throughput/throughput/internal/kernel/rigid/impulse"
	"github.com/throughput/throughput/internal/opencl"
	"github.com/throughput/throughput/internal/parallel"
)

//go:embed solve.cl
var solveSource string

const (
	planes            = 10       // the arrays of float4 that hold the constraints
	groupSize         = 64       // small, so that a batch of a few thousand spreads over many compute units
	sequenceGroupSize = 256      // for a group that solves a whole sequence
	hostGrain         = 16 << 10 // constraints whose colouring justifies waking one more worker
)

// itemCost is an upper bound on the work for one body or constraint in a launch.
var itemCost = opencl.Cost{Ops: 400, Bytes: 400}

func build(call *dev.Call, name string) *opencl.Kernel {
	program := call.CL.Join(clgeom.Source, solveSource)
	return opencl.Build[float32](call.CL, program, name)
}

// launch runs a kernel whose first argument is its number of items.
func launch(call *dev.Call, name string, n int, args ...opencl.Arg) {
	k := build(call, name)
	call.CL.Launch(k, opencl.Grid1(n, k.Group(groupSize)).Costing(itemCost), append([]opencl.Arg{opencl.Int(n)}, args...)...)
}

// stepOpenCL does all the arithmetic on the device. The host does only the colouring, from two indices for each
// constraint.
func (s *Solver) stepOpenCL(call *dev.Call, st step, bodies dev.View[Body], contacts dev.View[Contact], joints dev.View[Joint]) {
	const none = math.MaxInt32
	n, plan, nContacts := contacts.Len()+joints.Len(), &s.schedule, opencl.Int(contacts.Len())
	frames, motions := dev.Temp[impulse.Frame](call, bodies.Len()), dev.Temp[impulse.Motion](call, bodies.Len())
	list, faults := dev.Temp[bodyPair](call, n), dev.Temp[int32](call, 3)
	dev.Fill(call, faults, none)
	launch(call, "begin_bodies", bodies.Len(), opencl.Value(st), bodies.Arg(), frames.Arg(), motions.Arg(), faults.Arg())
	launch(call, "list_pairs", n, nContacts, opencl.Int(bodies.Len()), contacts.Arg(), joints.Arg(), bodies.Arg(), list.Arg(), faults.Arg())

	first := []int32{none, none, none}
	dev.Read(call, first, faults, 0)
	if i := int(first[0]); i != none {
		bad := fetch(call, bodies, i)
		refuse(call, "body", i, bad, bad.fault(), bodies.Len())
	} else if i := int(first[1]); i != none {
		bad := fetch(call, contacts, i)
		refuse(call, "contact", i, bad, bad.fault(bodies.Len()), bodies.Len())
	} else if i := int(first[2]); i != none {
		bad := fetch(call, joints, i)
		refuse(call, "joint", i, bad, bad.fault(bodies.Len()), bodies.Len())
	}

	if n > 0 && resize(call, &plan.pairs, n) {
		dev.Read(call, plan.pairs, list, 0)
		workers := parallel.Workers(runtime.GOMAXPROCS(0), int64(n), hostGrain)
		if !call.OK() || !plan.plan(call, workers, bodies.Len(), 1) {
			return
		}
		plan.place(0, n)
		order, rows := dev.Temp[int32](call, n), dev.Temp[[4]float32](call, planes*n)
		dev.Write(call, order, 0, plan.order)
		launch(call, "prepare", n, nContacts, opencl.Value(st), order.Arg(), contacts.Arg(), joints.Arg(), bodies.Arg(), frames.Arg(), rows.Arg())
		s.iterateOpenCL(call, rows, motions)
		launch(call, "store_impulses", n, nContacts, order.Arg(), rows.Arg(), contacts.Arg(), joints.Arg())
	}
	launch(call, "end_bodies", bodies.Len(), opencl.Value(st), frames.Arg(), motions.Arg(), bodies.Arg())
}

// iterateOpenCL launches once for each stage of each pass, or once for many passes if there is a single sequence.
// Pass 0 is the warm start.
func (s *Solver) iterateOpenCL(call *dev.Call, rows dev.View[[4]float32], motions dev.View[impulse.Motion]) {
	plan, k := &s.schedule, build(call, "sweep")
	starts, sequences := dev.Temp[int32](call, len(plan.starts)), dev.Temp[int32](call, len(plan.sequences))
	dev.Write(call, starts, 0, plan.starts)
	dev.Write(call, sequences, 0, plan.sequences)
	passesPerLaunch := 1
	if plan.stages[0].end == 1 && len(plan.stages) == 1 {
		passesPerLaunch = max(1, maxLaunchBatches/len(plan.starts))
	}
	for pass := 0; pass <= s.options.Iterations && call.OK(); pass += passesPerLaunch {
		for i := range plan.stages {
			stage := plan.stage(i, pass > s.options.forward())
			group := k.Group(sequenceGroupSize)
			grid, split := opencl.Grid1((stage.end-stage.first)*group, group), 0
			if first, end := plan.span(stage.first); stage.split {
				grid, split = opencl.Grid1(end-first, k.Group(groupSize)), 1
			}
			call.CL.Launch(k, grid, opencl.Int(len(plan.order)), opencl.Int(pass), opencl.Int(min(pass+passesPerLaunch, s.options.Iterations+1)),
				opencl.Int(s.options.forward()), opencl.Int(split), sequences.ArgAt(stage.first), starts.Arg(), rows.Arg(), motions.Arg())
		}
	}
}

func fetch[T Body | Contact | Joint](call *dev.Call, items dev.View[T], i int) T {
	var item [1]T
	dev.Read(call, item[:], items, i)
	return item[0]
}
