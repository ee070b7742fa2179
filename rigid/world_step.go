package rigid

import (
	"slices"
	"unsafe"

	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/kernel/collide/contact"
	"github.com/throughput/throughput/internal/kernel/collide/space"
	solver "github.com/throughput/throughput/internal/kernel/rigid"
	"github.com/throughput/throughput/internal/kernel/rigid/impulse"
	"github.com/throughput/throughput/internal/kernel/spmd"
	kernel "github.com/throughput/throughput/internal/kernel/world"
	"github.com/throughput/throughput/internal/kernel/world/step"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/parallel"
)

const (
	patchWords = int(unsafe.Sizeof(impulse.Patch{}) / 4)
	pairWords  = int(unsafe.Sizeof(contact.Pair{}) / 4)

	hostChunk, deviceChunk = 1024, 32 // pairs for one item of the counting sort by colour
	largePatches           = 160      // largeBatch for manifolds on the host, which take three times as long as points
	roundsPerRead          = 4        // of a device's colouring, before the host asks whether it is done

	minStep, maxStep = 1e-12, 1e6 // keep forces and distances within a float32

	// A body that lands stops this share of Slop short, so it is not seen to hover. With none, stacks rock.
	skinShare = 0.1

	// A step that is far shorter than usual would undo errors, if only of rounding, with huge forces, and the next would start
	// from those. So its recovery and its forces count in proportion to its length, and forces act for at most maxGrowth usual
	// steps. The usual step is the longest so far, or firstUsual, less usualDecay for each since.
	maxGrowth, firstUsual, usualDecay = 4, 1e-4, 0.02
)

// Step advances the world by the time dt, which is from 1e-12 to 1e6.
func (w *World) Step(dt float32) error {
	return w.call("rigid.World.Step", func(m *spmd.Machine) {
		if !(dt >= minStep && dt <= maxStep) {
			m.Invalid("dt is %v, want it from %g to %g", dt, minStep, maxStep)
		}
		if w.begin(w.Len(), dt, true); !m.OK() || w.Len() == 0 {
			return
		}
		rules := &w.state.Rules
		rules.Skin, w.warmTime = skinShare*rules.Slop, min(dt, maxGrowth*w.usualStep)*rules.Share
		usual := max(dt, w.usualStep*(1-usualDecay))
		rules.Trust = dt / usual
		rules.Recovery *= rules.Trust
		w.state.Batch.Warm *= min(dt/w.all.Plan.Time, 1)
		w.all.Plan.Time, w.all.Plan.Fall = dt, w.options.Gravity.Scale(dt)
		w.findContacts()
		w.beginBodies()
		w.colour()
		if w.arrange() {
			w.advance(w)
			w.run(kernel.EndBody, w.Len(), space.MediumTask)
			w.space.Moved(0)
		}
		if w.unchecked += dt; w.sleeps && w.unchecked >= step.CalmTime/2 {
			w.sleep()
		}
		if m.OK() {
			w.usualStep = usual
		} else {
			w.space.Forget()
		}
	})
}

func (w *World) run(k *spmd.Kernel[step.State], n, task int) {
	spmd.Run(&w.machine, worldProgram(&w.machine.Call), k, &w.all, n, task)
}

func (w *World) clearSignals() {
	clear(w.signals[:])
	spmd.Write(&w.machine, &w.all.Signals, 0, w.signals[:])
}

func (w *World) readSignals() []int32 {
	spmd.Read(&w.machine, w.signals[:], &w.all.Signals, 0)
	return w.signals[:]
}

func (w *World) findContacts() {
	if w.changed {
		w.run(kernel.DisturbPair, w.space.Pairs, space.LightTask)
		w.changed = false
	}
	w.space.ClearTally()
	w.run(kernel.PredictBody, w.Len(), space.MediumTask)
	w.space.ListPairs()
	w.space.Collide()
}

func (w *World) beginBodies() {
	m, all, n := &w.machine, &w.all, w.Len()
	if w.someAsleep {
		w.run(kernel.WakePair, w.space.Pairs, space.LightTask)
		w.run(kernel.WakeLink, len(w.links), space.LightTask)
	}
	if m.OnDevice() {
		w.reserve(1)
	} else {
		w.reserveHost()
	}
	spmd.Grow(m, &all.Surfaces, n, 0)
	spmd.Grow(m, &all.Taken, 2*n, 0)
	spmd.Grow(m, &all.Claims, n, 0)
	w.run(kernel.BeginBody, n, space.MediumTask)
}

// colour colours the pairs that have begun to touch.
func (w *World) colour() {
	m, all := &w.machine, &w.all
	spmd.Grow(m, &all.Fresh, w.space.Pairs, 0)
	w.clearSignals()
	w.run(kernel.MarkPair, w.space.Pairs, space.LightTask)
	fresh := int(w.readSignals()[step.SignalCount])
	if fresh == 0 || !m.OK() {
		return
	}
	w.run(kernel.GatherColours, w.space.Pairs, space.LightTask)
	if !m.OnDevice() {
		parallel.Between(m.Workers, func() {
			slices.Sort(all.Fresh[:fresh])
			for _, pair := range all.Fresh[:fresh] {
				all.Colour(pair)
			}
		})
		return
	}
	for more := true; more && m.OK(); more = w.readSignals()[step.SignalMore] != 0 {
		for round := range roundsPerRead {
			w.run(kernel.ClearClaims, fresh, 0)
			w.run(kernel.ClaimBodies, fresh, 0)
			if round == roundsPerRead-1 {
				w.clearSignals()
			}
			w.run(kernel.TakeColour, fresh, 0)
		}
	}
}

// arrange sorts the pairs by colour, and makes a batch of each colour and of each pair that has none.
func (w *World) arrange() bool {
	m, all, plan := &w.machine, &w.all, &w.schedule
	lanes, chunk, shared := kernel.BundleLanes(w.isa()), hostChunk, int32(largePatches)
	if m.OnDevice() {
		lanes, chunk, shared = 1, deviceChunk, largeBatch
	}
	chunks := mem.CeilDiv(w.space.Pairs, chunk)
	all.Plan.Pairs, all.Plan.Chunk, all.Plan.Chunks, all.Plan.Lanes = int32(w.space.Pairs), int32(chunk), int32(chunks), int32(lanes)
	if all.Plan.Asleep = 0; w.someAsleep {
		all.Plan.Asleep = 1
	}
	w.space.ReserveSums(step.Colours * chunks)
	w.run(kernel.CountColours, chunks, 1)
	w.space.Scan(step.Colours * chunks)
	w.run(kernel.FindBins, len(w.bins), len(w.bins))
	if spmd.Read(m, w.bins[:], &all.Bins, 0); !m.OK() {
		return false
	}
	plan.bins = plan.bins[:0]
	for colour := range step.Overflow {
		plan.bins = append(plan.bins, w.bins[colour+1]-w.bins[colour])
	}
	for range w.bins[step.Colours] - w.bins[step.Overflow] {
		plan.bins = append(plan.bins, 1)
	}
	plan.layOut(&m.Call, lanes, shared)
	w.bins[step.Overflow] *= int32(lanes)
	for colour, start := range plan.bins[:min(len(plan.bins), step.Colours)] {
		w.bins[colour] = start - w.bins[colour]
	}
	spmd.Write(m, &all.Bins, 0, w.bins[:])
	if dev.OpenCL && m.OnDevice() {
		spmd.Grow(m, &all.Order, len(plan.order), 0)
		w.uploadSchedule(patchWords)
	} else {
		all.Order = plan.order
		spmd.Grow(m, &w.bundles, m.Size("the constraints", len(plan.order), patchWords), 0)
	}
	w.run(kernel.PlacePairs, chunks, 1)
	return m.OK()
}

func (w *World) sweep(p pass) {
	if dev.OpenCL && w.machine.OnDevice() {
		w.sweepOpenCL(p)
	} else {
		w.sweepHost(w, p)
	}
}

func (w *World) visit(p pass, first, end int, spare int32) {
	isa, all, state, bundles := w.isa(), &w.all, w.state, w.bundles[first*patchWords:end*patchWords]
	switch {
	case p.kind == warmPass:
		next := w.schedule.order[end:min(end+callConstraints, len(w.schedule.order))]
		solver.Fetch(isa, next, mem.Cast[float32](all.Space.Pairs), pairWords, w.space.Pairs)
		w.number(first, end, patchWords)
		batch := impulse.Batch{Last: all.Plan.Pairs - 1, Spare: spare, Warm: w.warmTime}
		kernel.PreparePatch(isa, bundles, all.Space.Pairs, all.Space.Manifolds, state.Frames, all.Surfaces, &batch, &state.Rules)
		kernel.WarmPatch(isa, bundles, state.Motions)
	case p.kind == relaxPass && p.backward:
		kernel.RelaxPatchBack(isa, bundles, state.Motions, state.Shifts, &state.Rules)
	case p.kind == relaxPass:
		kernel.RelaxPatch(isa, bundles, state.Motions, state.Shifts, &state.Rules)
	case p.backward:
		kernel.SolvePatchBack(isa, bundles, state.Motions, &state.Rules)
	default:
		kernel.SolvePatch(isa, bundles, state.Motions, &state.Rules)
	}
	if p.last {
		kernel.FinishPatch(isa, bundles, all.Space.Manifolds, &state.Rules)
	}
}

// sleep finds the islands, if any body is calm, and stops those whose bodies all are.
func (w *World) sleep() {
	n := w.Len()
	w.unchecked = 0
	spmd.Grow(&w.machine, &w.all.Parents, n, 0)
	w.clearSignals()
	if w.run(kernel.StartIsland, n, space.LightTask); w.readSignals()[step.SignalMore] == 0 {
		return
	}
	w.run(kernel.JoinPair, w.space.Pairs, space.LightTask)
	w.run(kernel.JoinLink, len(w.links), space.LightTask)
	w.run(kernel.JudgeBody, n, space.LightTask)
	w.run(kernel.SleepBody, n, space.LightTask)
	w.someAsleep = w.readSignals()[step.SignalAsleep] != 0 || !w.machine.OK()
}
