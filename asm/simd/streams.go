package simd

import "math/bits"

// CacheLine is the size of a cache line in bytes, on the processors that the kernels are tuned for.
const CacheLine = 64

// Streams are runs of elements that lie at given distances from one moving pointer. There may be more of them
// than x86 has registers, so there each distance is looked up when it is needed. NEON keeps them in registers.
type Streams struct {
	n     int
	table Ptr
	bytes []Int // the distances, on NEON
}

// Streams returns n streams of e, whose distances in elements are the integers at p. Call it outside a loop.
func (p Ptr) Streams(n int, e Elem) Streams {
	s := Streams{n: n, table: p}
	if p.b.Target == NEON {
		for i := range n {
			s.bytes = append(s.bytes, p.As(e).Bytes(p.At(i).LoadInt()))
		}
	}
	return s
}

// At returns the place in stream i that belongs to base.
func (s Streams) At(base Ptr, i int) Ptr {
	if s.bytes == nil {
		return base.Index(s.table.At(i).LoadInt())
	}
	p := base.Skip(s.bytes[i])
	p.direct = true
	return p
}

// Prefetching returns a function that is At, and sees to it that each stream is prefetched so many elements
// ahead, as by [Ptr.PrefetchFar]. Call it in each iteration of a loop that takes one vector of every stream,
// and in which left falls by a vector's lanes.
//
// x86 prefetches with each load. A NEON vector is only a quarter of a line, so there each iteration prefetches a
// different quarter of the streams.
func (s Streams) Prefetching(base Ptr, ahead int, left Int) func(i int) Ptr {
	b := base.b
	if b.Target != NEON {
		return func(i int) Ptr {
			p := s.At(base, i)
			p.At(ahead).PrefetchFar()
			return p
		}
	}
	const phases = CacheLine / BlockBytes
	phase := left.Shr(bits.TrailingZeros(uint(b.LanesOf(base.Elem)))).Masked(phases - 1)
	group := s.table.Index(phase.Times(s.n).Shr(bits.TrailingZeros(phases)))
	for i := range (s.n + phases - 1) / phases {
		base.Index(group.At(i).LoadInt()).At(ahead).PrefetchFar()
	}
	return func(i int) Ptr { return s.At(base, i) }
}
