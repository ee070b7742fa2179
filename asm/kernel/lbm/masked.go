package main

import (
	"github.com/throughput/throughput/asm/simd"
	"github.com/throughput/throughput/internal/kernel/lbm/d3q19"
)

var updateMasked = simd.Kernel{
	Name: "UpdateMasked",
	Doc: "is Update with a word of links for each cell. Where bit i is set, population i uses\n" +
		"the slot that own gives. Bit 0 marks a cell without fluid, whose slots are left alone.\n" +
		"It reads up to two vectors past the last cell, and prefetches ahead cells on.",
	Types: simd.Floats,
	Only:  []simd.Target{simd.AVX512}, // AVX2's masked stores are very slow on AMD
	Body: func(b *simd.Builder) {
		b.Export("Masks", "is 1 if UpdateMasked is assembly, and otherwise 0.", 1)
		r := maskedRow{row: newRow(b)}
		r.links = b.SliceOf("links", simd.U32)
		r.slots = b.Pointer("offsets", "*offsets", simd.I64).Streams(d3q19.Q, b.T)
		r.own = b.Pointer("own", "*offsets", simd.I64).Streams(d3q19.Q, b.T)
		r.ahead = b.Int("ahead")
		left := r.links.Len()
		r.forEachModel(b.Slice("parameters"), func(m model) {
			r.model = m
			r.sweep(left)
		})
	},
}

// A maskedRow is a row whose lanes choose between two slots for each population.
type maskedRow struct {
	row
	links simd.Ptr
	own   simd.Streams
	ahead simd.Int
}

// sweep updates left cells, a vector at a time. Lanes past the last cell count as solid.
func (r maskedRow) sweep(left simd.Int) {
	word := r.T.Signed()
	// Along x, a vector's loads overlap the stores of the one before. They go first, so as not to wait for those.
	early := map[int]simd.Vec{}
	for _, i := range alongX {
		early[i] = r.load(i, r.f, r.links.LoadWidened(word))
	}
	r.While(left.Above(0), func() {
		r.links.Index(r.ahead).Prefetch()
		links := r.Iota(word).Less(left.Splat(word)).Select(r.links.LoadWidened(word), r.ConstOf(word, 1))
		r.update(links, early)
		r.f.Advance(r.Lanes())
		r.links.Advance(r.Lanes())
		left.Set(left.Plus(-r.Lanes()))
	})
}

// alongX are the directions that stay in a row.
var alongX = []int{1, 2}

// load returns population i of the cells at f.
func (r maskedRow) load(i int, f simd.Ptr, links simd.Vec) simd.Vec {
	v := r.slots.At(f, i).Load()
	if i > 0 {
		v = r.own.At(f, i).LoadWhere(r.bit(links, i), v)
	}
	return v
}

func (r maskedRow) update(links simd.Vec, early map[int]simd.Vec) {
	fluid, coming := r.bit(links, 0).Not(), r.f.Index(r.ahead).Copy()
	links = fluid.Keep(links)
	stable := r.model.collide(func(i int) simd.Vec {
		r.slots.At(coming, i).PrefetchFar()
		next, ok := early[i]
		if !ok {
			if i > 0 {
				r.own.At(coming, i).PrefetchFar()
			}
			return r.load(i, r.f, links)
		}
		f := next.Copy()
		next.Set(r.load(i, r.f.AtVector(1), r.links.At(r.Lanes()).LoadWidened(links.Elem)))
		return f
	}, func(i int, f simd.Vec) {
		i = d3q19.Opposite(i)
		r.slot(i).StoreWhere(fluid, f)
		if i > 0 {
			bounces := r.bit(links, i)
			r.own.At(r.f, i).StoreWhere(bounces, f)
		}
	})
	r.watch(fluid, stable)
}

// bit returns the lanes whose word has bit i.
func (r maskedRow) bit(links simd.Vec, i int) simd.Mask {
	return links.HasAny(r.Bits(links.Elem, 1<<i))
}
