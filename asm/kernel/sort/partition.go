package main

import (
	"github.com/mmcloughlin/avo/x86"
	"github.com/throughput/throughput/asm/simd"
)

// partitioning is the targets whose vectors are wide enough for a quicksort.
var partitioning = []simd.Target{simd.AVX2, simd.AVX512}

const (
	partitionBatch = 4
	partitionAhead = 2048 // bytes between a prefetch and its load
)

var partition = simd.Kernel{
	Name: "PartitionBy",
	Doc: `is Partition. It reads src forwards if direction is 1, and backwards if it is -1, which needs
a multiple of MinVector words.`,
	Types: words,
	Only:  partitioning,
	Body: func(b *simd.Builder) {
		gap, src := b.Slice("gap"), b.Slice("src")
		p := partitioner{Builder: b, gap: gap, lesser: lessThan(b, b.Scalar("pivot"))}
		direction, n, lanes := b.Int("direction"), src.Len(), b.Lanes()
		p.lesserFirst = arranger(b, b.Pointer("orders", "*laneOrders", simd.U32))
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
	lesser      func(simd.Vec) simd.Mask
	lesserFirst func(v simd.Vec, lesser simd.Mask, bits simd.Int) simd.Vec
	gap         simd.Ptr
	left        simd.Int // the words at the gap's start
	lastFree    simd.Ptr // the gap's last free vector, less left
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
	chosen := lesser.Bits()
	a := arranged{p.lesserFirst(v, lesser, chosen), p.NewInt()}
	p.X86(x86.POPCNTQ(chosen.Reg(), a.lesser.Reg()))
	return a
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

// lessThan returns a function that finds the lanes below pivot. AVX2 compares only with a sign.
func lessThan(b *simd.Builder, pivot simd.Vec) func(simd.Vec) simd.Mask {
	if b.Target != simd.AVX2 {
		return func(v simd.Vec) simd.Mask { return v.Less(pivot) }
	}
	signed := b.T.Signed()
	sign := b.Bits(signed, 1<<(8*b.T.Size()-1)).Copy()
	pivot = pivot.As(signed).Xor(sign)
	return func(v simd.Vec) simd.Mask { return v.As(signed).Xor(sign).Less(pivot) }
}

// arranger returns a function that puts the chosen lanes of v first, in their order. It takes them
// both as a mask and as bits.
func arranger(b *simd.Builder, orders simd.Ptr) func(v simd.Vec, chosen simd.Mask, bits simd.Int) simd.Vec {
	if b.Lanes() == 16 { // too many for a table
		backwards := b.Pattern(b.T, func(lane int) uint64 { return uint64(15 - lane) }).Copy()
		return func(v simd.Vec, chosen simd.Mask, _ simd.Int) simd.Vec {
			rest, z := b.NewMask(b.T), v.Copy()
			b.X86(x86.KNOTW(chosen.Reg(), rest.Reg()))
			b.X86(x86.VPCOMPRESSD(v.Reg(), rest.Reg(), z.Reg()))
			b.X86(x86.VPERMD(z.Reg(), backwards.Reg(), z.Reg()))
			b.X86(x86.VPCOMPRESSD(v.Reg(), chosen.Reg(), z.Reg()))
			return z
		}
	}
	// An order names the source of each eighth of the vector in four bits.
	eighth, shift, move := simd.U32, x86.VPSRLVD, x86.VPERMD
	if b.Target == simd.AVX512 {
		eighth, shift, move = simd.U64, x86.VPSRLVQ, x86.VPERMQ
	}
	if b.Lanes() == 4 {
		orders = orders.At(1 << 8)
	}
	distances := b.Pattern(eighth, func(i int) uint64 { return uint64(4 * i) }).Copy()
	return func(v simd.Vec, _ simd.Mask, bits simd.Int) simd.Vec {
		sources, z := b.NewVec(eighth), b.NewVec(b.T)
		b.X86(shift(distances.Reg(), orders.Index(bits).Broadcast().Reg(), sources.Reg()))
		b.X86(move(v.Reg(), sources.Reg(), z.Reg()))
		return z
	}
}
