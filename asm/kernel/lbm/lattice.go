package main

import (
	"math/bits"

	"github.com/throughput/throughput/asm/simd"
	"github.com/throughput/throughput/internal/kernel/lbm/d3q19"
)

// A storage is how populations are kept in memory. It is also the suffix of a kernel's name.
type storage string

const (
	full storage = ""     // as T
	half storage = "Half" // as binary16, times d3q19.HalfUnit
)

// describe returns the doc comment of a kernel, given that of its form for full storage.
func (s storage) describe(name, doc string) string {
	if s == half {
		return "is " + name + " for populations in half storage."
	}
	return doc
}

// A lattice is a kernel's view of the populations.
type lattice struct {
	*simd.Builder
	storage
	f     simd.Ptr     // at the current vector's first cell
	slots simd.Streams // where each population arrives
	prefetcher
}

// newLattice declares the parameters f, first, offsets and coming.
func newLattice(b *simd.Builder, s storage) lattice {
	b.AllowSpills()
	var f simd.Ptr
	if s == half {
		f = b.SliceOf("f", simd.U16)
	} else {
		f = b.Slice("f")
	}
	l := lattice{Builder: b, storage: s, f: f.Index(b.Int("first")).Copy()}
	l.slots = l.streams("offsets")
	l.prefetcher = newPrefetcher(b, f)
	return l
}

// streams declares a parameter that holds the offsets of the nineteen populations.
func (l lattice) streams(name string) simd.Streams {
	return l.Pointer(name, "*offsets", simd.I64).Streams(d3q19.Q, l.f.Elem)
}

func (l lattice) slot(i int) simd.Ptr { return l.slots.At(l.f, i) }

func (l lattice) load(p simd.Ptr) simd.Vec {
	if l.storage == half {
		return p.LoadFloat16As(l.T)
	}
	return p.Load()
}

func (l lattice) loadWhere(p simd.Ptr, m simd.Mask, other simd.Vec) simd.Vec {
	if l.storage == half {
		return m.Select(l.load(p), other)
	}
	return p.LoadWhere(m, other)
}

func (l lattice) store(p simd.Ptr, f simd.Vec) {
	if l.storage == half {
		p.StoreFloat16(f)
	} else {
		p.Store(f)
	}
}

func (l lattice) storeWhere(p simd.Ptr, m simd.Mask, f simd.Vec) {
	if l.storage == half {
		p.StoreFloat16Where(m, f)
	} else {
		p.StoreWhere(m, f)
	}
}

// A prefetcher asks for the cache lines of the cells that a Coming describes. Nineteen streams are more than the
// hardware's prefetchers follow well. It takes the streams in four groups, so that it can go slower than the kernel,
// or serve vectors that are narrower than a line, without asking for any line twice.
type prefetcher struct {
	base      simd.Ptr
	offsets   simd.Ptr
	pace      simd.Int // what each vector adds to due
	due, done simd.Int // groups; due is in units of 1/groupUnit
}

const (
	prefetchGroups = 4
	groupStreams   = (d3q19.Q + prefetchGroups - 1) / prefetchGroups
	groupUnit      = d3q19.FullPace * simd.CacheLine / prefetchGroups
)

func newPrefetcher(b *simd.Builder, f simd.Ptr) prefetcher {
	coming := b.Pointer("coming", "*Coming", simd.I64)
	return prefetcher{
		base:    f.Index(coming.LoadInt()).Copy(),
		pace:    coming.At(1).LoadInt().Times(b.Lanes() * f.Elem.Size()),
		offsets: coming.At(2).LoadInt().Ptr(simd.I64),
		due:     b.Number((prefetchGroups - 1) * groupUnit).Copy(), // so that the last line is whole
		done:    b.Number(0).Copy(),
	}
}

// prefetch issues one vector's share of the prefetches.
func (l lattice) prefetch() {
	p := l.prefetcher
	p.due.Set(p.due.Add(p.pace))
	l.While(p.due.AtLeast(groupUnit), func() {
		line := p.base.Skip(p.done.Shr(bits.TrailingZeros(prefetchGroups)).Shl(bits.TrailingZeros(simd.CacheLine))).Copy()
		group := p.offsets.Index(p.done.Masked(prefetchGroups - 1).Times(groupStreams)).Copy()
		for i := range groupStreams {
			line.Index(group.At(i).LoadInt()).PrefetchFar()
		}
		p.done.Set(p.done.Plus(1))
		p.due.Set(p.due.Plus(-groupUnit))
	})
}

// codesAhead is how many cells ahead the kernels prefetch their codes or link masks.
const codesAhead = 544
