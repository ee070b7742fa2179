// Command sparse generates the inner loops of package sparse.
package main

import "github.com/throughput/throughput/asm/simd"

//go:generate go run .

func main() {
	simd.Generate("../../../internal/kernel/sparse", mulSlices, mulListed, combineRows)
}

func zeros(b *simd.Builder, n int) []simd.Vec {
	vs := make([]simd.Vec, n)
	for i := range vs {
		vs[i] = b.Zero()
	}
	return vs
}

// combine sets sums to alpha·sums + beta·old, without loading old if beta is 0.
func combine(b *simd.Builder, alpha simd.Vec, sums []simd.Vec, beta simd.Vec, old func(slot int) simd.Vec) {
	for _, sum := range sums {
		sum.Set(sum.Mul(alpha))
	}
	b.If(beta.Equal(b.Zero()).Any().Not(), func() {
		for i, sum := range sums {
			sum.AddProduct(beta, old(i))
		}
	})
}

// update combines sums with the vectors at y, and stores them there.
func update(b *simd.Builder, alpha simd.Vec, sums []simd.Vec, beta simd.Vec, y simd.Ptr, at func(slot int) simd.Cursor) {
	combine(b, alpha, sums, beta, func(i int) simd.Vec { return at(i).Load(y) })
	for i, sum := range sums {
		at(i).Store(y, sum)
	}
}

func whole(slot int) simd.Cursor { return simd.Cursor{Slot: slot} }
