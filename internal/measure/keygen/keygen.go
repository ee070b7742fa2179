// Package keygen makes the keys that package sort is tested and timed on.
package keygen

import (
	"math"
	"math/rand/v2"
	"slices"
	"unsafe"
)

// Number is the set of key types.
type Number interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 |
		~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr |
		~float32 | ~float64
}

// A Distribution is a kind of input.
type Distribution string

// The distributions.
const (
	Uniform     Distribution = "uniform" // over every integer, or floats from -1 to 1
	Sorted      Distribution = "sorted"
	Reversed    Distribution = "reversed"
	AllEqual    Distribution = "all-equal"
	FewDistinct Distribution = "few-distinct"   // sixteen uniform keys
	Zipf        Distribution = "Zipf"           // k from 1 to n, with a probability near 1/k
	OneHot      Distribution = "one-hot-bucket" // nineteen in twenty share their top byte
)

// Distributions lists every Distribution.
var Distributions = []Distribution{Uniform, Sorted, Reversed, AllEqual, FewDistinct, Zipf, OneHot}

// Keys returns n seeded keys.
func Keys[K Number](d Distribution, n int, seed uint64) []K {
	r := rand.New(rand.NewPCG(seed, 0))
	var few [16]K
	for i := range few {
		few[i] = uniform[K](r)
	}
	keys := make([]K, n)
	for i := range keys {
		switch {
		case d == AllEqual:
			keys[i] = few[0]
		case d == FewDistinct:
			keys[i] = few[r.IntN(len(few))]
		case d == Zipf:
			keys[i] = K(int64(math.Exp(r.Float64() * math.Log(float64(n)))))
		case d == OneHot && r.IntN(20) > 0:
			keys[i] = FromBits[K](0x3e<<56 | r.Uint64()>>8)
		default:
			keys[i] = uniform[K](r)
		}
	}
	if d == Sorted || d == Reversed {
		slices.Sort(keys)
	}
	if d == Reversed {
		slices.Reverse(keys)
	}
	return keys
}

func uniform[K Number](r *rand.Rand) K {
	if K(1)/2 != 0 {
		return K(2*r.Float64() - 1)
	}
	return K(r.Uint64())
}

// FromBits returns the key that has the leading bits of x.
func FromBits[K Number](x uint64) (key K) {
	switch p := unsafe.Pointer(&key); unsafe.Sizeof(key) {
	case 1:
		*(*uint8)(p) = uint8(x >> 56)
	case 2:
		*(*uint16)(p) = uint16(x >> 48)
	case 4:
		*(*uint32)(p) = uint32(x >> 32)
	default:
		*(*uint64)(p) = x
	}
	return key
}
