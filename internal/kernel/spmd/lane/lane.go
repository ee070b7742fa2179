// Package lane holds the operations that asm/spmd compiles to single instructions, in their Go form.
package lane

import (
	"math"
	"math/bits"
	"sync/atomic"
)

// BundleWidth is the number of records that are transposed together on a device.
const BundleWidth = 32

// Abs returns the magnitude of x.
func Abs(x float32) float32 { return math.Float32frombits(math.Float32bits(x) &^ (1 << 31)) }

// Sqrt returns the square root of x.
func Sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }

// Sign returns 1 or -1, with the sign of x.
func Sign(x float32) float32 { return math.Float32frombits(math.Float32bits(x)&(1<<31) | 0x3f800000) }

// LowestBit returns the number of the lowest bit that is set in x, which is not 0.
func LowestBit(x uint32) int32 { return int32(bits.TrailingZeros32(x)) }

// AtomicLoad reads a number in global memory that other items may be changing.
func AtomicLoad(p *int32) int32 { return atomic.LoadInt32(p) }

// AtomicAdd adds to a number in global memory, and returns its old value.
func AtomicAdd(p *int32, x int32) int32 { return atomic.AddInt32(p, x) - x }

// AtomicOr sets bits of a number in global memory.
func AtomicOr(p *int32, set int32) {
	if atomic.LoadInt32(p)&set != set {
		atomic.OrInt32(p, set)
	}
}

// AtomicMin lowers a number in global memory to x.
func AtomicMin(p *int32, x int32) {
	for old := atomic.LoadInt32(p); x < old && !atomic.CompareAndSwapInt32(p, old, x); {
		old = atomic.LoadInt32(p)
	}
}

// AtomicReplace sets a number in global memory to x if it is old, and returns old if and only if it did.
func AtomicReplace(p *int32, old, x int32) int32 {
	if atomic.CompareAndSwapInt32(p, old, x) {
		return old
	}
	return ^old
}
