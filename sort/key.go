package sort

import (
	"cmp"
	"unsafe"

	kernel "github.com/throughput/throughput/internal/kernel/sort"
	"github.com/throughput/throughput/internal/mem"
)

// Key is the set of types that can be sorted and searched.
type Key interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 |
		~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr |
		~float32 | ~float64
}

// An Order is the direction of a sort.
type Order int

// The orders.
const (
	Ascending Order = iota
	Descending
)

// precedes reports whether a must come before b.
func precedes[K Key](a, b K, o Order) bool {
	if o == Descending {
		a, b = b, a
	}
	return cmp.Less(a, b)
}

func isFloat[K Key]() bool  { return K(1)/2 != 0 }
func isSigned[K Key]() bool { return K(0)-1 < 0 }

func signBit[K Key]() uint64 { return 1 << (8*mem.SizeOf[K]() - 1) }

// nanCount returns the number of NaNs of each sign in a float type.
func nanCount[K Key]() uint64 {
	if mem.SizeOf[K]() == 4 {
		return 1<<23 - 1
	}
	return 1<<52 - 1
}

// losslessCodec returns the codec that gives every bit pattern of K a word of its own. A word is an unsigned integer
// of K's size that orders as the key does.
//
// Inverting the magnitude of negative floats orders them like integers, with NaNs at both ends.
// The bias makes that order unsigned, and wraps the upper NaNs around to join the lower.
func losslessCodec[K Key](o Order) kernel.Codec {
	var c kernel.Codec
	switch {
	case isFloat[K]():
		c.Magnitude, c.Bias = signBit[K]()-1, signBit[K]()+nanCount[K]()
	case isSigned[K]():
		c.Bias = signBit[K]()
	}
	if o == Descending {
		c.Flip = ^uint64(0)
	}
	return c
}

// stableCodec returns the codec that gives equal keys equal words.
func stableCodec[K Key](o Order) kernel.Codec {
	c := losslessCodec[K](o)
	if isFloat[K]() {
		c.LastNaN, c.MinusZero, c.Zero = 2*nanCount[K]()-1, c.Bias-1, c.Bias
	}
	return c
}

// wordOf returns the word of a key, whatever its size.
func wordOf[K Key](c *kernel.Codec, key K) uint64 {
	switch bits := unsafe.Pointer(&key); unsafe.Sizeof(key) {
	case 1:
		return uint64(kernel.WordOf(c, *(*uint8)(bits)))
	case 2:
		return uint64(kernel.WordOf(c, *(*uint16)(bits)))
	case 4:
		return uint64(kernel.WordOf(c, *(*uint32)(bits)))
	default:
		return kernel.WordOf(c, *(*uint64)(bits))
	}
}
