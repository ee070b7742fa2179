package main

import "github.com/throughput/throughput/asm/simd"

// A codec holds the fields of the kernel package's Codec, each in every lane.
type codec struct {
	b                                               *simd.Builder
	magnitude, bias, lastNaN, minusZero, zero, flip simd.Vec
}

func codecParameter(b *simd.Builder) codec {
	fields := b.Pointer("codec", "*Codec", simd.U64)
	field := func(i int) simd.Vec { return fields.At(i).As(b.T).Broadcast() }
	return codec{b, field(0), field(1), field(2), field(3), field(4), field(5)}
}

// reflect inverts the magnitude of negative floats.
func (c codec) reflect(x simd.Vec) simd.Vec {
	signed := x.Elem.Signed()
	return x.Xor(x.As(signed).Less(c.b.ZeroOf(signed)).Keep(c.magnitude))
}

func (c codec) encode(key simd.Vec) simd.Vec {
	word := c.reflect(key).Add(c.bias).Max(c.lastNaN)
	return word.Equal(c.minusZero).Select(c.zero, word).Xor(c.flip)
}

func (c codec) decode(word simd.Vec) simd.Vec { return c.reflect(word.Xor(c.flip).Sub(c.bias)) }

func mapping(name, doc string, f func(codec, simd.Vec) simd.Vec) simd.Kernel {
	return simd.Kernel{Name: name, Doc: doc, Types: words, Body: func(b *simd.Builder) {
		dst, src, c := b.Slice("dst"), b.Slice("src"), codecParameter(b)
		b.Sweep(src.Len(), 2, simd.Along(dst, src), func(at simd.Cursor) {
			at.Store(dst, f(c, at.Load(src)))
		})
	}}
}

var (
	encode = mapping("Encode", "sets dst to the words of the keys in src. They may be the same slice.", codec.encode)
	decode = mapping("Decode", "sets dst to the keys of the words in src. They may be the same slice.", codec.decode)
)

var bounds = simd.Kernel{
	Name:  "Bounds",
	Doc:   "sets ends to the least and the greatest of at least MinVector words.",
	Types: words,
	Body: func(b *simd.Builder) {
		ends, src := b.Slice("ends"), b.Slice("src")
		n := src.Len()
		load := func(p simd.Ptr) simd.Vec { return p.Load().ToSortable() }

		lo := load(src.Index(n).AtVector(-1)) // covers what whole vectors leave
		hi := lo.Copy()
		for _, unroll := range []int{4, 1} {
			b.Blocks(n, unroll*b.Lanes(), func() {
				vs := make([]simd.Vec, unroll)
				for i := range vs {
					vs[i] = load(src.AtVector(i))
				}
				lo.Set(lo.Min(simd.Fold(vs, simd.Vec.Min)))
				hi.Set(hi.Max(simd.Fold(vs, simd.Vec.Max)))
				src.Advance(unroll * b.Lanes())
			})
		}
		ends.StoreFirst(lo.Reduce(simd.Vec.Min).FromSortable(b.T))
		ends.At(1).StoreFirst(hi.Reduce(simd.Vec.Max).FromSortable(b.T))
	},
}

var digits = simd.Kernel{
	Name:  "Digits",
	Doc:   "sets dst to the digit min((max(word, lo)-lo) >> shift, last) of each key's word.\nThe number of keys is a multiple of MinVector.",
	Types: words,
	Body: func(b *simd.Builder) {
		dst, keys, c := b.SliceOf("dst", simd.U32), b.Slice("keys"), codecParameter(b)
		lo, shift, last := b.Scalar("lo"), simd.RightShifter(b.Int("shift").Splat(b.T)), b.Scalar("last")
		digit := func(p simd.Ptr) simd.Vec {
			return shift(c.encode(p.Load()).Max(lo).Sub(lo)).Min(last).As(simd.U32)
		}
		step := b.LanesOf(simd.U32)
		b.Blocks(keys.Len(), step, func() {
			keys.Skip(b.Number(lookAhead)).Prefetch()
			d := digit(keys)
			if b.T == simd.U64 {
				d, _ = simd.Deinterleave(d, digit(keys.AtVector(1)))
			}
			dst.Store(d)
			keys.Advance(step)
			dst.Advance(step)
		})
	},
}

// lookAhead is how many bytes ahead Digits prefetches. The keys then arrive while scalar code works.
const lookAhead = 2048
