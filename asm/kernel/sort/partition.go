package main

import (
	"github.com/throughput/throughput/asm/simd"
)

const (
	partitionBatch = 4
	partitionAhead = 2048 // bytes between a prefetch and its load
)

var partition = simd.Kernel{
	Name: "Partition",
	Doc: `moves the words of src that are below pivot to the start of gap, and the others to its
end, and returns how many were below. It may overwrite len(src) places at each end.

Either src just fills gap and has at least 2·MinVector words, or their number is a multiple of
MinVector and gap is at least MinVector longer. In the second case they may be read Backwards, and
may lie within gap, if the end that they are read towards has room for them all.`,
	Types: words,
	Body: func(b *simd.Builder) {
		gap, src := b.Slice("gap"), b.Slice("src")
		p := partitioner{Builder: b, gap: gap, lesser: simd.LessThan(b.Scalar("pivot"))}
		direction, n, lanes := b.Int("direction"), src.Len(), b.Lanes()
		p.compress = b.Compressor(b.T)
		p.left, p.lastFree = b.Number(0).Copy(), gap.Index(gap.Len()).AtVector(-1).Copy()

		// The odd words go first, while the two ends are far apart. The lanes after them count as
		// lesser, which puts them between the true lesser words and the others.
		odd := n.Masked(lanes - 1)
		b.If(odd.Above(0), func() {
			v, signed := src.Load(), b.T.Signed()
			p.store(p.arrange(v, p.lesser(v).Or(odd.Plus(-1).Splat(signed).Less(b.Iota(signed)))))
			p.left.Set(p.left.Add(odd).Plus(-lanes))
			p.lastFree.AdvanceBytes(gap.Bytes(b.Number(lanes).Sub(odd)))
			src.Set(src.Index(odd))
		})
		b.IfElse(direction.Is(1), func() { p.sweep(src, n, 1) }, func() {
			src.Set(src.Index(n).AtVector(-1))
			p.sweep(src, n, -1)
		})
		b.ReturnInt(p.left)
	},
}

// A partitioner fills a gap from both ends.
type partitioner struct {
	*simd.Builder
	lesser   func(simd.Vec) simd.Mask
	compress simd.Compress
	gap      simd.Ptr
	left     simd.Int // the words at the gap's start
	lastFree simd.Ptr // the gap's last free vector, less left
}

// sweep partitions the whole vectors of n words. A load may have to wait for the address of every
// earlier store, so each batch is loaded before the one before it is stored.
func (p *partitioner) sweep(src simd.Ptr, n simd.Int, direction int) {
	batch := partitionBatch * p.Lanes()
	load := func() []simd.Vec {
		vs := make([]simd.Vec, partitionBatch)
		for i := range vs {
			vs[i] = src.AtVector(direction * i).Load()
			if i*p.Target.Bytes()%64 == 0 {
				src.AtVector(direction * i).As(simd.U8).At(direction * partitionAhead).Prefetch()
			}
		}
		src.Advance(direction * batch)
		return vs
	}
	arrangeAll := func(vs []simd.Vec) (all []arranged) {
		for _, v := range vs {
			all = append(all, p.arrange(v, p.lesser(v)))
		}
		return all
	}
	p.If(n.AtLeast(batch), func() {
		loaded := load()
		n.Set(n.Plus(-batch))
		p.Blocks(n, batch, func() {
			ready := arrangeAll(loaded)
			for i, v := range load() {
				loaded[i].Set(v)
			}
			p.store(ready...)
		})
		p.store(arrangeAll(loaded)...)
	})
	p.Blocks(n, p.Lanes(), func() {
		p.store(arrangeAll([]simd.Vec{src.Load()})...)
		src.Advance(direction * p.Lanes())
	})
}

// An arranged vector has its lesser words first.
type arranged struct {
	words  simd.Vec
	lesser simd.Int
}

func (p *partitioner) arrange(v simd.Vec, lesser simd.Mask) arranged {
	words, count := p.compress(v, lesser)
	return arranged{words, count}
}

// store writes each vector whole at both ends. Later stores cover the surplus.
func (p *partitioner) store(all ...arranged) {
	for i, a := range all {
		p.gap.Index(p.left).Store(a.words)
		p.lastFree.AtVector(-i).Index(p.left).Store(a.words)
		p.left.Set(p.left.Add(a.lesser))
	}
	p.lastFree.Advance(-len(all) * p.Lanes())
}
