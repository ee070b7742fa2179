package main

import (
	"github.com/throughput/throughput/asm/simd"
	"github.com/throughput/throughput/internal/kernel/lbm/d3q19"
)

func updateMasked(s storage) simd.Kernel {
	return simd.Kernel{
		Name: "UpdateMasked" + string(s),
		Doc: s.describe("UpdateMasked", "is Update with a word of links for each cell, and no ends that wrap. Where bit i is set,\n"+
			"population i uses the slot that own gives. Bit 0 marks a cell without fluid, whose slots\n"+
			"are left alone. It reads up to two vectors past the last cell."),
		Types: simd.Floats,
		Only:  []simd.Target{simd.AVX512}, // AVX2's masked stores are very slow on AMD
		Body: func(b *simd.Builder) {
			if s == full {
				b.Export("Masks", "is 1 if UpdateMasked is assembly, and otherwise 0.", 1)
			}
			r := maskedRow{lattice: newLattice(b, s), watcher: newWatcher(b)}
			r.links, r.own = b.SliceOf("links", simd.U32), r.streams("own")
			left := r.links.Len()
			r.forEachModel(b.Slice("parameters"), s, func(m model) {
				r.model = m
				r.sweep(left)
			})
		},
	}
}

// A maskedRow is a row whose lanes choose between two slots for each population.
type maskedRow struct {
	lattice
	watcher
	model model
	links simd.Ptr
	own   simd.Streams
}

// sweep updates left cells, a vector at a time. Lanes past the last cell count as solid.
func (r maskedRow) sweep(left simd.Int) {
	word := r.T.Signed()
	// Along x, a vector's loads overlap the stores of the one before. They go first, so as not to wait for those.
	early := map[int]simd.Vec{}
	for _, i := range alongX {
		early[i] = r.arriving(i, r.f, r.links.LoadWidened(word))
	}
	r.While(left.Above(0), func() {
		r.prefetch()
		r.links.At(codesAhead).Prefetch()
		links := r.Iota(word).Less(left.Splat(word)).Select(r.links.LoadWidened(word), r.ConstOf(word, 1))
		r.update(links, early)
		r.f.Advance(r.Lanes())
		r.links.Advance(r.Lanes())
		left.Set(left.Plus(-r.Lanes()))
	})
}

// alongX are the directions that stay in a row.
var alongX = []int{1, 2}

// arriving returns population i of the cells at f.
func (r maskedRow) arriving(i int, f simd.Ptr, links simd.Vec) simd.Vec {
	v := r.load(r.slots.At(f, i))
	if i > 0 {
		v = r.loadWhere(r.own.At(f, i), r.bit(links, i), v)
	}
	return v
}

func (r maskedRow) update(links simd.Vec, early map[int]simd.Vec) {
	fluid := r.bit(links, 0).Not()
	links = fluid.Keep(links)
	stable := r.model.collide(func(i int) simd.Vec {
		next, ok := early[i]
		if !ok {
			return r.arriving(i, r.f, links)
		}
		f := next.Copy()
		next.Set(r.arriving(i, r.f.At(r.Lanes()), r.links.At(r.Lanes()).LoadWidened(links.Elem)))
		return f
	}, func(i int, f simd.Vec) {
		i = d3q19.Opposite(i)
		r.storeWhere(r.slot(i), fluid, f)
		if i > 0 {
			r.storeWhere(r.own.At(r.f, i), r.bit(links, i), f)
		}
	})
	r.watch(fluid, stable)
}

// bit returns the lanes whose word has bit i.
func (r maskedRow) bit(links simd.Vec, i int) simd.Mask {
	return links.HasAny(r.Bits(links.Elem, 1<<i))
}
