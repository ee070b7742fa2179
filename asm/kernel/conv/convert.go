package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/x86"
	"github.com/throughput/throughput/asm/simd"
)

var integerPixels = []simd.Elem{simd.U8, simd.U16}

var widen = simd.Kernel{
	Name:  "Widen",
	Doc:   "converts src, which has at least MinConvert elements, to floats.",
	Types: integerPixels,
	Body: func(b *simd.Builder) {
		dst, src := b.SliceOf("dst", simd.F32), b.Slice("src")
		convert(b, dst, src, src.Len(), simd.F32, func(to, from simd.Ptr) {
			to.Store(from.LoadWidened(simd.I32).ToFloat())
		})
	},
}

var narrow = simd.Kernel{
	Name:  "Narrow",
	Doc:   "rounds and saturates src, which has at least MinConvert elements. A NaN becomes 0.",
	Types: integerPixels,
	Body: func(b *simd.Builder) {
		dst, src := b.Slice("dst"), b.SliceOf("src", simd.F32)
		zero, top := b.ZeroOf(simd.F32), b.ConstOf(simd.F32, float64(int(1)<<(8*b.T.Size())-1))
		convert(b, dst, src, src.Len(), simd.F32, func(to, from simd.Ptr) {
			storeNarrowed(b, to, from.Load().Max(zero).Min(top).RoundToInt())
		})
	},
}

var slide = simd.Kernel{
	Name:  "Slide",
	Doc:   "adds entering - leaving to sums, whose length is a multiple of MinConvert.",
	Types: integerPixels,
	Body: func(b *simd.Builder) {
		sums, entering, leaving := b.SliceOf("sums", simd.I32), b.Slice("entering"), b.Slice("leaving")
		lanes := b.LanesOf(simd.I32)
		b.Blocks(sums.Len(), lanes, func() {
			change := entering.LoadWidened(simd.I32).Sub(leaving.LoadWidened(simd.I32))
			sums.Store(change.Add(sums.Load()))
			sums.Advance(lanes)
			entering.Advance(lanes)
			leaving.Advance(lanes)
		})
	},
}

var scaleDifference = simd.Kernel{
	Name:  "ScaleDifference",
	Doc:   "sets dst, which has at least MinConvert elements, to scale·(sums[i+gap] - sums[i]), rounded.",
	Types: integerPixels,
	Body: func(b *simd.Builder) {
		dst, sums := b.Slice("dst"), b.SliceOf("sums", simd.I32)
		gap, scale := b.Int("gap"), b.ScalarOf("scale", simd.F32)
		convert(b, dst, sums, dst.Len(), simd.I32, func(to, from simd.Ptr) {
			storeNarrowed(b, to, from.Index(gap).Load().Sub(from.Load()).ToFloat().Mul(scale).RoundToInt())
		})
	},
}

// convert runs body over n elements, two vectors of the wide type at a step. The last step goes back
// over part of the one before it, so that no vector is partial.
func convert(b *simd.Builder, dst, src simd.Ptr, n simd.Int, wide simd.Elem, body func(to, from simd.Ptr)) {
	lanes := b.LanesOf(wide)
	i, last := b.Number(0).Copy(), n.Plus(-2*lanes)
	step := func(at simd.Int) {
		body(dst.Index(at), src.Index(at))
		body(dst.Index(at).At(lanes), src.Index(at).At(lanes))
	}
	b.While(i.Less(last), func() {
		step(i)
		i.Set(i.Plus(2 * lanes))
	})
	step(last)
}

// storeNarrowed writes each lane of v as one of p's smaller elements, which can hold it.
func storeNarrowed(b *simd.Builder, p simd.Ptr, v simd.Vec) {
	fromDwords, toBytes := v.Elem.Size() == 4, p.Elem.Size() == 1
	z := b.NewVec(p.Elem)
	switch b.Target {
	case simd.AVX512:
		move := x86.VPMOVWB
		if fromDwords && toBytes {
			move = x86.VPMOVDB
		} else if fromDwords {
			move = x86.VPMOVDW
		}
		b.X86(move(v.Reg(), p.Mem()))
	case simd.AVX2:
		b.X86(x86.VEXTRACTI128(operand.U8(1), v.Reg(), z.X()))
		if fromDwords {
			b.X86(x86.VPACKUSDW(z.X(), v.X(), z.X()))
		} else {
			b.X86(x86.VPACKUSWB(z.X(), v.X(), z.X()))
		}
		if fromDwords && toBytes {
			b.X86(x86.VPACKUSWB(z.X(), z.X(), z.X()))
			p.As(simd.U64).StoreFirst(z)
		} else {
			b.X86(x86.VMOVUPS(z.X(), p.Mem()))
		}
	case simd.NEON:
		if fromDwords {
			b.ARM("sqxtun v%w.4h, v%r.4s", z, v)
		} else {
			b.ARM("sqxtun v%w.8b, v%r.8h", z, v)
		}
		if fromDwords && toBytes {
			b.ARM("sqxtun v%w.8b, v%r.8h", z, z)
			p.As(simd.U32).StoreFirst(z)
		} else {
			p.As(simd.U64).StoreFirst(z)
		}
	}
}
