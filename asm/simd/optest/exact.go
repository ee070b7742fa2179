package optest

import (
	"math"
	"reflect"
	"slices"
	"unsafe"

	"github.com/throughput/throughput/asm/simd"
)

// ExactVectors is the number of vectors that an [ExactOp] may read, and may write.
const ExactVectors = 4

// An ExactOp is an operation that is tested bit for bit, on the whole range of its inputs. Both of its forms write
// their results to memory, and must leave the rest of it alone.
type ExactOp struct {
	Name  string
	Build func(b *simd.Builder, out, in simd.Ptr)
	Want  func(out, in []byte) // each is ExactVectors long
}

type integer interface {
	uint8 | uint16 | uint32 | uint64 | int8 | int16 | int32 | int64
}

type number interface{ integer | float32 | float64 }

func elemOf[T number]() (e simd.Elem) {
	for e = simd.U8; e.String() != reflect.TypeFor[T]().String(); {
		e++
	}
	return e
}

func bitsOf[T number]() int { return 8 * elemOf[T]().Size() }

// view returns the memory of s as elements of another type.
func view[To, From number](s []From) []To {
	return unsafe.Slice((*To)(unsafe.Pointer(&s[0])), len(s)*bitsOf[From]()/bitsOf[To]())
}

// exact makes a row that reads elements of type I and writes ones of type O. in[v] is input vector v.
func exact[I, O number](name string, build func(b *simd.Builder, out, in simd.Ptr), want func(out []O, in [][]I)) ExactOp {
	return ExactOp{name + " of " + elemOf[I]().String(),
		func(b *simd.Builder, out, in simd.Ptr) { build(b, out.As(elemOf[O]()), in.As(elemOf[I]())) },
		func(out, in []byte) {
			all := view[I](in)
			want(view[O](out), slices.Collect(slices.Chunk(all, len(all)/ExactVectors)))
		},
	}
}

// each makes a row for a function of three vectors, lane by lane.
func each[T number](name string, build func(b *simd.Builder, x, y, z vec) vec, want func(x, y, z T) T) ExactOp {
	return exact(name,
		func(b *simd.Builder, out, in simd.Ptr) {
			v := load(in, 3)
			out.Store(build(b, v[0], v[1], v[2]))
		},
		func(out []T, in [][]T) {
			for l := range in[0] {
				out[l] = want(in[0][l], in[1][l], in[2][l])
			}
		})
}

func eachPair[T number](name string, build func(x, y vec) vec, want func(x, y T) T) ExactOp {
	return each(name,
		func(_ *simd.Builder, x, y, _ vec) vec { return build(x, y) },
		func(x, y, _ T) T { return want(x, y) })
}

// stores makes a row that stores one element for each lane.
func stores[I, O number](name string, build func(out simd.Ptr, v vec), want func(x I) O) ExactOp {
	return exact(name,
		func(_ *simd.Builder, out, in simd.Ptr) { build(out, in.Load()) },
		func(out []O, in [][]I) {
			for l, x := range in[0] {
				out[l] = want(x)
			}
		})
}

func storeAll(out simd.Ptr, vs ...vec) {
	for i, v := range vs {
		out.AtVector(i).Store(v)
	}
}

func either[T number](c bool, yes, no T) T {
	if c {
		return yes
	}
	return no
}

// Exact lists the operations that are tested bit for bit. Its order numbers them.
var Exact = slices.Concat(
	saturating[uint8](0, math.MaxUint8), saturating[int8](math.MinInt8, math.MaxInt8),
	saturating[uint16](0, math.MaxUint16), saturating[int16](math.MinInt16, math.MaxInt16),
	narrowing[int16, uint8](), narrowing[int32, uint8](), narrowing[int32, uint16](),
	wideIntegers[uint32](), wideIntegers[int32](), wideIntegers[uint64](), wideIntegers[int64](),
	shuffles[uint32](), shuffles[uint64](), masked[uint32](), masked[uint64](),
	multiplies, bytewise, blockwise, scalars, halves, signs[float32](), signs[float64]())

func saturating[T integer](lo, hi int) []ExactOp {
	return []ExactOp{
		eachPair("AddSaturated", vec.AddSaturated, func(x, y T) T { return T(min(max(int(x)+int(y), lo), hi)) }),
		eachPair("SubSaturated", vec.SubSaturated, func(x, y T) T { return T(min(max(int(x)-int(y), lo), hi)) }),
	}
}

func narrowing[I, O integer]() []ExactOp {
	top := I(^O(0))
	return []ExactOp{
		stores("StoreSaturated as "+elemOf[O]().String(), simd.Ptr.StoreSaturated, func(x I) O { return O(min(max(x, 0), top)) }),
		stores("StoreNarrowed as "+elemOf[O]().String(),
			func(out simd.Ptr, v vec) {
				unsigned, spare := v.As(v.Elem.Unsigned()), bitsOf[I]()-bitsOf[O]()
				out.StoreNarrowed(unsigned.Shr(spare).As(v.Elem))
			},
			func(x I) O { return O(x >> (bitsOf[I]() - bitsOf[O]())) }),
	}
}

func wideIntegers[T integer]() []ExactOp {
	e, last := elemOf[T](), T(bitsOf[T]()-1)
	shift := func(name string, build func(x, n vec) vec, want func(x, n T) T) ExactOp {
		return each(name,
			func(b *simd.Builder, x, y, _ vec) vec { return build(x, y.And(b.Bits(e, uint64(last)))) },
			func(x, y, _ T) T { return want(x, y&last) })
	}
	ops := []ExactOp{
		eachPair("Min", vec.Min, func(x, y T) T { return min(x, y) }),
		eachPair("Max", vec.Max, func(x, y T) T { return max(x, y) }),
		eachPair("Exchange", exchanged, func(x, y T) T { return max(x, y) - min(x, y) }),
		eachPair("Sortable",
			func(x, y vec) vec { return x.ToSortable().Min(y.ToSortable()).FromSortable(e) },
			func(x, y T) T { return min(x, y) }),
		each("LessThan",
			func(_ *simd.Builder, x, y, z vec) vec { return simd.LessThan(y)(x).Fill(z) },
			func(x, y, z T) T { return either(x < y, ^T(0), z) }),
		each("HasAny",
			func(b *simd.Builder, x, _, z vec) vec { return x.HasAny(b.Bits(e, 0x21<<(last-7))).Keep(z) },
			func(x, _, z T) T { return either(x&(0x21<<(last-7)) != 0, z, 0) }),
		shift("ShlBy", vec.ShlBy, func(x, n T) T { return x << n }),
	}
	if e != simd.I64 {
		ops = append(ops, shift("ShrBy", vec.ShrBy, func(x, n T) T { return x >> n }))
	}
	return ops
}

// exchanged returns the difference of the results of Exchange.
func exchanged(x, y vec) vec {
	lo, hi := simd.Exchange(x, y)
	return hi.Sub(lo)
}

var multiplies = []ExactOp{
	each("MulFraction",
		func(b *simd.Builder, x, y, _ vec) vec {
			return x.MulFraction(y.Max(b.ConstOf(simd.I16, -math.MaxInt16)))
		},
		func(x, y, _ int16) int16 { return int16((int(x)*int(max(y, -math.MaxInt16)) + 1<<14) >> 15) }),
	exact("MulWide",
		func(_ *simd.Builder, out, in simd.Ptr) {
			high, low := in.Load().MulWide(0xd2511f53)
			storeAll(out, high, low)
		},
		func(out []uint32, in [][]uint32) {
			for l, x := range in[0] {
				out[l], out[len(in[0])+l] = uint32(uint64(x)*0xd2511f53>>32), x*0xd2511f53
			}
		}),
	exact("MulAddPairs",
		func(_ *simd.Builder, out, in simd.Ptr) {
			v := load(in, 3)
			out.Store(v[0].MulAddPairs(v[1], v[2].As(simd.I32)))
		},
		func(out []int32, in [][]int16) {
			copy(out, view[int32](in[2]))
			for l, x := range in[0] {
				out[l/2] += int32(x) * int32(in[1][l])
			}
		}),
}

var bytewise = []ExactOp{
	each("Xor3", func(_ *simd.Builder, x, y, z vec) vec { return x.Xor3(y, z) }, func(x, y, z uint8) uint8 { return x ^ y ^ z }),
	exact("AddCarrySave",
		func(_ *simd.Builder, out, in simd.Ptr) {
			v := load(in, 3)
			storeAll(out, v[0], v[0].AddCarrySave(v[1], v[2]), v[1])
		},
		func(out []uint8, in [][]uint8) {
			for l, x := range in[0] {
				y, z, n := in[1][l], in[2][l], len(in[0])
				out[l], out[n+l], out[2*n+l] = x^y^z, x&y|y&z|z&x, y
			}
		}),
	exact("LookupBytes",
		func(_ *simd.Builder, out, in simd.Ptr) { out.Store(in.Load().LookupBytes(in.AtVector(1).Load())) },
		func(out []uint8, in [][]uint8) {
			for l, index := range in[1] {
				out[l] = either(index < 128, in[0][l&^15+int(index&15)], 0)
			}
		}),
	exact("SumBytes",
		func(_ *simd.Builder, out, in simd.Ptr) { out.Store(in.Load().SumBytes()) },
		func(out []uint64, in [][]uint8) {
			clear(out[:len(in[0])/8])
			for l, x := range in[0] {
				out[l/8] += uint64(x)
			}
		}),
}

var scalars = []ExactOp{
	exact("UnsignedShrBy",
		func(b *simd.Builder, out, in simd.Ptr) {
			x := in.LoadInt()
			for i, e := range []simd.Elem{simd.U8, simd.U16, simd.U32} {
				out.At(i).StoreInt(x.Unsigned(e))
			}
			b.Pause()
			out.At(3).StoreInt(x.ShrBy(in.At(1).LoadInt().Masked(63)))
		},
		func(out []uint64, in [][]uint64) {
			x := in[0][0]
			copy(out, []uint64{x & 0xff, x & 0xffff, x & 0xffffffff, x >> (in[0][1] & 63)})
		}),
	addInt[uint32](), addInt[uint64](),
}

func addInt[T integer]() ExactOp {
	return exact("AddIntIncrement",
		func(_ *simd.Builder, out, in simd.Ptr) {
			out.AddInt(in.LoadInt())
			out.At(2).Increment()
		},
		func(out []T, in [][]T) {
			out[0] += in[0][0]
			out[2]++
		})
}
