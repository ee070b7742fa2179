package main

import (
	"github.com/throughput/throughput/asm/simd"
	"github.com/throughput/throughput/internal/kernel/lbm/d3q19"
)

func update(s storage) simd.Kernel {
	return simd.Kernel{
		Name: "Update" + string(s),
		Doc: s.describe("Update", "streams and collides the cells of f from first on, and returns 0 unless one has diverged.\n"+
			rowsDoc+"\nA cell with a positive code holds no fluid: it cannot diverge, and its slots may be left\n"+
			"with any value. A negative code is minus the cell's depth in the absorbing layer."),
		Types: simd.Floats,
		Body: func(b *simd.Builder) {
			if s == full {
				b.Export("Lanes", "is the fewest cells that a row may have.", b.Lanes())
			}
			u := updater{rows: newRows(b, s), watcher: newWatcher(b)}
			parameters := b.Slice("parameters")
			u.spare = b.Pointer("spare", "*Spare", u.f.Elem)
			u.forEachModel(parameters, s, func(m model) {
				u.model = m
				u.walk(u.vector)
			})
		},
	}
}

// A watcher notes the lanes that diverge.
type watcher struct {
	b        *simd.Builder
	unstable simd.Vec // not zero once a lane has diverged
}

func newWatcher(b *simd.Builder) watcher { return watcher{b, b.ZeroOf(b.T.Signed())} }

func (w watcher) watch(watched, stable simd.Mask) {
	w.unstable.Set(w.unstable.Or(watched.AndNot(stable).Keep(w.b.ConstOf(w.unstable.Elem, 1))))
}

// forEachModel emits a sweep with Smagorinsky's model and one without, and then the kernel's result.
func (w watcher) forEachModel(parameters simd.Ptr, s storage, sweep func(m model)) {
	b := w.b
	b.IfElse(parameters.At(d3q19.Eddy).Broadcast().Equal(b.Zero()).Any(),
		func() { sweep(newModel(b, parameters, s, false)) },
		func() { sweep(newModel(b, parameters, s, true)) })
	b.ReturnInt(w.unstable.Reduce(simd.Vec.Or).First())
}

type updater struct {
	rows
	watcher
	model model
	spare simd.Ptr
}

// vector emits the update twice, so that the usual vector runs without the branches of the others.
func (u updater) vector(v vector) {
	u.If(u.fluid(v).Any(), func() {
		u.IfElse(v.special.Add(u.signs()).Is(0), func() { u.usual(v) }, func() { u.unusual(v) })
	})
}

// signs returns a number that is positive if one of the vector's codes is negative, and otherwise 0. It uses integer
// registers, as the vector units are the busy ones.
func (u updater) signs() simd.Int {
	const signBits = -0x7f7f7f80 // 0x80808080 in the low half
	if u.Lanes() < simd.U32.Size() {
		return u.codes.As(simd.U16).LoadInt().Masked(0x8080)
	}
	words := u.codes.As(simd.U32)
	sum := words.LoadInt().Masked(signBits)
	for n := 1; n < u.Lanes()/simd.U32.Size(); n++ {
		sum = sum.Add(words.At(n).LoadInt().Masked(signBits))
	}
	return sum
}

func (u updater) absorbing(v vector) simd.Mask { return v.codes.Less(u.ZeroOf(v.codes.Elem)) }

func (u updater) usual(v vector) {
	u.watch(u.fluid(v), u.model.collide(
		func(i int) simd.Vec { return u.load(u.slot(i)) },
		func(i int, f simd.Vec) { u.store(u.slot(d3q19.Opposite(i)), f) }))
}

// unusual updates a vector that holds a row's end, cells of the absorbing layer, or cells that are already done.
func (u updater) unusual(v vector) {
	word := v.codes.Elem
	repeated := func() simd.Mask { return u.Iota(word).Add(v.back.Splat(word)).Less(u.ZeroOf(word)) }

	in := u.loadWrapping(v)
	u.If(u.absorbing(v).Any(), func() { u.absorb(v, in) })
	var out [d3q19.Q]simd.Vec
	watched := u.fluid(v).AndNot(repeated())
	u.watch(watched, u.model.collide(
		func(i int) simd.Vec { return in[i] },
		func(i int, f simd.Vec) { out[d3q19.Opposite(i)] = f }))
	u.If(v.back.Is(0).Not(), func() {
		keep := repeated()
		for i, f := range out {
			f.Set(keep.Select(u.load(u.slot(i)), f))
		}
	})
	u.storeWrapping(v, out, u.spare)
}

// absorb moves the populations toward those of the far field, by a share that grows with the square of the depth.
func (u updater) absorb(v vector, f [d3q19.Q]simd.Vec) {
	// An integer added to the bits of the rounder is added to its value.
	rounder := u.Const(u.T.Rounder())
	depth := rounder.As(v.codes.Elem).Add(v.codes).As(u.T).Sub(rounder)
	share, inside := depth.Mul(depth).Mul(u.model.parameter(d3q19.Damping)), u.absorbing(v)
	for i, f := range f {
		f.Set(inside.Select(u.model.stored(d3q19.FarField+i).Sub(f).MulAdd(share, f), f))
	}
}
