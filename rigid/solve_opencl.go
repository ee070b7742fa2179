package rigid

import (
	_ "embed"
	"math"
	"runtime"

	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/kernel/clgeom"
	kernel "github.com/throughput/throughput/internal/kernel/rigid"
	"github.com/throughput/throughput/internal/kernel/rigid/impulse"
	"github.com/throughput/throughput/internal/kernel/spmd"
	"github.com/throughput/throughput/internal/kernel/spmd/lane"
	"github.com/throughput/throughput/internal/opencl"
	"github.com/throughput/throughput/internal/parallel"
)

var (
	//go:embed solve.cl
	solveSource string
	//go:embed sweep.cl
	sweepSource string
	//go:embed chains.cl
	chainsSource string
)

const (
	groupSize         = 64       // small, so that a batch of a few thousand spreads over many compute units
	sequenceGroupSize = 256      // for a group that solves a whole sequence
	hostGrain         = 16 << 10 // constraints whose colouring justifies waking one more worker
)

// itemCost is an upper bound on the work for one body or constraint in a launch.
var itemCost = opencl.Cost{Ops: 400, Bytes: 400}

// program returns the OpenCL text of the solver.
func program(call *dev.Call) string {
	if dev.OpenCL && call.Kind == dev.Device {
		return call.CL.Join(clgeom.Source, kernel.Source, solveSource, sweepSource, chainsSource)
	}
	return ""
}

// launch runs a kernel whose first argument is its number of items.
func launch(call *dev.Call, program, name string, n int, args ...opencl.Arg) {
	k := opencl.Build[float32](call.CL, program, name)
	call.CL.Launch(k, opencl.Grid1(n, k.Group(groupSize)).Costing(itemCost), append([]opencl.Arg{opencl.Int(n)}, args...)...)
}

// stepOpenCL does all the arithmetic on the device. The host colours the contacts, from two indices for each, and puts the
// joints in chains.
func (s *Solver) stepOpenCL(bodies dev.View[Body], contacts dev.View[Contact], joints dev.View[Joint]) {
	m, call, plan, n := &s.machine, &s.machine.Call, &s.schedule, contacts.Len()
	if s.listOpenCL(bodies, contacts, joints); !call.OK() {
		return
	}
	if s.static == 0 || s.static != s.nBodies { // otherwise the last call has done it
		s.reserve(1)
	}
	s.eachBody(kernel.BeginBody)
	plan.pairs = s.list[:n]
	if !plan.plan(call, parallel.Workers(runtime.GOMAXPROCS(0), int64(n), hostGrain), bodies.Len(), 1) {
		return
	}
	s.planChains(s.list[n:])
	plan.place(0, n)
	d := devicePoints{s, contacts, dev.Temp[int32](call, n)}
	dev.Write(call, d.order, 0, plan.order)
	s.uploadSchedule(pointWords)
	launch(call, program(call), "load_joints", joints.Len(), joints.Arg(), spmd.Arg(m, &s.state.Links))
	s.advance(d)
	s.eachBody(kernel.EndBody)
	launch(call, program(call), "store_joints", joints.Len(), spmd.Arg(m, &s.state.Links), joints.Arg())
}

// listOpenCL fills s.list, or fails the call at the first bad item. It waits for the device once.
func (s *Solver) listOpenCL(bodies dev.View[Body], contacts dev.View[Contact], joints dev.View[Joint]) {
	const none = math.MaxInt32
	call, n := &s.machine.Call, contacts.Len()+joints.Len()
	list := dev.Temp[bodyPair](call, n+2) // the last two have the first bad body, contact and joint
	dev.Fill(call, list, bodyPair{none, none})
	launch(call, program(call), "list_pairs", max(bodies.Len(), n), opencl.Int(bodies.Len()), opencl.Int(contacts.Len()), opencl.Int(joints.Len()),
		bodies.Arg(), contacts.Arg(), joints.Arg(), list.Arg())
	if !resize(call, &s.list, n+2) {
		return
	}
	if dev.Read(call, s.list, list, 0); !call.OK() {
		return
	}
	if i := int(s.list[n].a); i != none {
		bad := fetch(call, bodies, i)
		refuse(call, "body", i, bad, bad.fault(), bodies.Len())
	} else if i := int(s.list[n].b); i != none {
		bad := fetch(call, contacts, i)
		refuse(call, "contact", i, bad, bad.fault(bodies.Len()), bodies.Len())
	} else if i := int(s.list[n+1].a); i != none {
		bad := fetch(call, joints, i)
		refuse(call, "joint", i, bad, bad.fault(bodies.Len()), bodies.Len())
	}
	s.list = s.list[:n]
}

// devicePoints are a solver's contacts and their schedule on a device.
type devicePoints struct {
	*Solver
	contacts dev.View[Contact]
	order    dev.View[int32]
}

func (d devicePoints) sweep(p pass) {
	m, call, state, n := &d.machine, &d.machine.Call, d.state, d.contacts.Len()
	rules, bundles := opencl.Value(state.Rules), spmd.Arg(m, &d.bundles)
	if p.kind == warmPass {
		batch := impulse.Batch{Last: int32(n - 1), Spare: int32(d.nBodies)}
		launch(call, program(call), "prepare", n, rules, opencl.Value(batch), d.order.Arg(), d.contacts.Arg(), spmd.Arg(m, &state.Frames), bundles)
	}
	d.sweepDevice(program(call), p)
	if p.last {
		launch(call, program(call), "store_impulses", n, flag(p.kind == relaxPass), bundles, d.contacts.Arg())
	}
}

func flag(set bool) opencl.Arg {
	if set {
		return opencl.Int(1)
	}
	return opencl.Int(0)
}

func fetch[T Body | Contact | Joint](call *dev.Call, items dev.View[T], i int) T {
	var item [1]T
	dev.Read(call, item[:], items, i)
	return item[0]
}

// uploadSchedule gives the device the batches and sequences, and makes room for their constraints.
func (s *stepper) uploadSchedule(words int) {
	if len(s.schedule.order) == 0 {
		return
	}
	m := &s.machine
	spmd.Set(m, &s.starts, s.schedule.starts)
	spmd.Set(m, &s.sequences, s.schedule.sequences)
	spmd.Grow(m, &s.bundles, m.Size("the constraints", len(s.schedule.order)+lane.BundleWidth, words), 0)
}

// sweepDevice launches once for each stage.
func (s *stepper) sweepDevice(program string, p pass) {
	m, plan, state := &s.machine, &s.schedule, s.state
	k := opencl.Build[float32](m.CL, program, [...]string{warmPass: "warm_pass", solvePass: "solve_pass", relaxPass: "relax_pass"}[p.kind])
	for i := range plan.stages {
		stage, group := plan.stage(i, p.backward), k.Group(sequenceGroupSize)
		grid := opencl.Grid1((stage.end-stage.first)*group, group)
		if first, end := plan.span(stage.first); stage.split {
			grid = opencl.Grid1(end-first, k.Group(groupSize))
		}
		m.CL.Launch(k, grid, opencl.Int(1+p.repeats), flag(p.backward), flag(stage.split), opencl.Value(state.Rules),
			spmd.ArgAt(m, &s.sequences, stage.first), spmd.Arg(m, &s.starts), spmd.Arg(m, &s.bundles), spmd.Arg(m, &state.Motions), spmd.Arg(m, &state.Shifts))
	}
}
