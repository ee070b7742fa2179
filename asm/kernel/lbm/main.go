// Command lbm generates the inner loop of package lbm.
package main

import (
	"github.com/throughput/throughput/asm/simd"
	"github.com/throughput/throughput/internal/kernel/lbm/d3q19"
)

//go:generate go run .

func main() {
	simd.Generate("../../../internal/kernel/lbm", update, updateMasked, writeLinks, readLinks, prefetch)
}

// prefetchCells is how far ahead each stream is fetched. Nineteen streams are more than the hardware's
// prefetchers follow well, and the caller writes what bounces back into the next 256 cells before it calls again,
// so those should have arrived.
const prefetchCells = 544

// A row is a run of cells under update.
type row struct {
	*simd.Builder
	f        simd.Ptr
	slots    simd.Streams // where each population arrives
	model    model
	unstable simd.Vec // not zero once a lane has diverged
}

var update = simd.Kernel{
	Name: "Update",
	Doc: "streams and collides the cells of f from first on, one for each of kinds and at\n" +
		"least Lanes. It returns 0 unless one has diverged. A cell whose kind is not 0\n" +
		"holds no fluid: it cannot diverge, and its slots may be left with any value.",
	Types: simd.Floats,
	Body: func(b *simd.Builder) {
		b.Export("Lanes", "is the fewest cells that Update takes.", b.Lanes())
		r := newRow(b)
		kinds := b.SliceOf("kinds", simd.U8)
		offsets := b.Pointer("offsets", "*offsets", simd.I64)
		parameters, left := b.Slice("parameters"), kinds.Len()
		r.forEachModel(parameters, func(m model) {
			r.model, r.slots = m, offsets.Streams(d3q19.Q, b.T)
			r.sweep(kinds, left)
		})
	},
}

// newRow declares the parameters f and first.
func newRow(b *simd.Builder) row {
	b.AllowSpills()
	r := row{Builder: b, unstable: b.ZeroOf(b.T.Signed())}
	r.f = b.Slice("f").Index(b.Int("first")).Copy()
	return r
}

// forEachModel emits a sweep with Smagorinsky's model and one without, and then the kernel's result.
func (r row) forEachModel(parameters simd.Ptr, sweep func(m model)) {
	r.IfElse(parameters.At(d3q19.Eddy).Broadcast().Equal(r.Zero()).Any(),
		func() { sweep(newModel(r.Builder, parameters, false)) },
		func() { sweep(newModel(r.Builder, parameters, true)) })
	r.ReturnInt(r.unstable.Reduce(simd.Vec.Or).First())
}

// sweep updates left cells, a vector at a time. The last vector steps back to fit, and leaves the cells
// that it repeats as they are.
func (r row) sweep(kinds simd.Ptr, left simd.Int) {
	word := r.T.Signed()
	fluidAt := func(kinds simd.Ptr) simd.Mask { return kinds.LoadWidened(word).Equal(r.ZeroOf(word)) }
	r.Blocks(left, r.Lanes(), func() {
		kinds.At(prefetchCells).Prefetch()
		fluid := fluidAt(kinds)
		r.If(fluid.Any(), func() {
			r.update(left, fluid, func(slot simd.Ptr, f simd.Vec) { slot.Store(f) })
		})
		r.f.Advance(r.Lanes())
		kinds.Advance(r.Lanes())
	})
	r.If(left.Above(0), func() {
		back := left.Plus(-r.Lanes())
		r.f.Set(r.f.Index(back))
		repeated := r.Iota(word).Add(back.Splat(word)).Less(r.ZeroOf(word))
		r.update(left, fluidAt(kinds.Index(back)).AndNot(repeated), func(slot simd.Ptr, f simd.Vec) {
			slot.Store(repeated.Select(slot.Load(), f))
		})
	})
}

func (r row) slot(i int) simd.Ptr { return r.slots.At(r.f, i) }

// update collides one vector of cells, and notes whether any of the watched ones has diverged.
func (r row) update(left simd.Int, watched simd.Mask, store func(slot simd.Ptr, f simd.Vec)) {
	source := r.slots.Prefetching(r.f, prefetchCells, left)
	stable := r.model.collide(
		func(i int) simd.Vec { return source(i).Load() },
		func(i int, f simd.Vec) { store(r.slot(d3q19.Opposite(i)), f) })
	r.watch(watched, stable)
}

func (r row) watch(watched, stable simd.Mask) {
	r.unstable.Set(r.unstable.Or(watched.AndNot(stable).Keep(r.ConstOf(r.unstable.Elem, 1))))
}
