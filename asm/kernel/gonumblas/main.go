// Command gonumblas generates the inner loops of package gonumblas. Each does a whole small
// operation in one call, since factorisations make thousands of them.
package main

import "github.com/throughput/throughput/asm/simd"

//go:generate go run .

func main() {
	simd.Generate("../../../internal/kernel/gonumblas", combine, dotRows, bothWays, rankOne, swap, sumAbs, solveLower, mulUpper)
}

// strided declares a slice and its stride, which it returns in bytes.
func strided(b *simd.Builder, name, stride string) (simd.Ptr, simd.Int) {
	p := b.Slice(name)
	return p, p.Bytes(b.Int(stride))
}

func zeros(b *simd.Builder, n int) []simd.Vec {
	vs := make([]simd.Vec, n)
	for i := range vs {
		vs[i] = b.Zero()
	}
	return vs
}

// inGroups calls body with four rows while m has that many, and then with one.
func inGroups(b *simd.Builder, m simd.Int, body func(rows int)) {
	for _, rows := range []int{4, 1} {
		b.Blocks(m, rows, func() { body(rows) })
	}
}

// An access reads and writes either whole vectors or single elements.
type access struct {
	load  func(simd.Ptr) simd.Vec
	store func(simd.Ptr, simd.Vec)
}

// rewrite runs body over n elements that it changes. It ends with single elements, as a masked
// store is slow on AMD's cores and stalls the next load of its neighbours on all.
func rewrite(b *simd.Builder, n simd.Int, moving []simd.Advancer, body func(at access)) {
	left := n.Copy()
	steps := func(size int, at access) {
		b.Blocks(left, size, func() {
			body(at)
			for _, p := range moving {
				p.Advance(size)
			}
		})
	}
	steps(b.Lanes(), access{simd.Ptr.Load, simd.Ptr.Store})
	steps(1, access{simd.Ptr.Broadcast, simd.Ptr.StoreFirst})
}
