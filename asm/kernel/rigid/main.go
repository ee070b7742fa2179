// Command rigid generates the inner loops of package rigid, for SIMD and for OpenCL, from package impulse.
package main

import (
	"github.com/throughput/throughput/asm/simd"
	"github.com/throughput/throughput/asm/spmd"
)

//go:generate go run .

func main() {
	p := spmd.NewProgram(spmd.Load("internal/kernel/rigid/impulse"))
	p.Kernels("BeginBody", "MoveBody", "WarmBody", "EndBody",
		"StiffenChain", "WarmChain", "FactorChain", "SolveChain", "WarmHinges", "AimHinges", "SolveHinges")
	p.Transposed("Point")
	for _, method := range []string{"Prepare", "Warm", "Solve", "Relax", "Finish"} {
		p.Functions("Point." + method)
		p.Vectorize(method+"Point", "Point."+method, false)
	}
	p.Vectorize("SolvePointBack", "Point.Solve", true)
	p.Vectorize("RelaxPointBack", "Point.Relax", true)
	for _, method := range []string{"Warm", "Factor", "Forward", "Back"} {
		p.Vectorize(method+"Block", "Block."+method, method == "Back")
	}
	p.Write("internal/kernel/rigid", fetch)
}

var fetch = simd.Kernel{
	Name:  "Fetch",
	Doc:   "asks for the first and last lines of the records of the given size that order lists, up to last, and does not wait for them.",
	Types: []simd.Elem{simd.F32},
	Body: func(b *simd.Builder) {
		order, records, size, last := b.SliceOf("order", simd.I32), b.Slice("records"), b.Int("size"), b.Int("last")
		b.Blocks(order.Len(), 1, func() {
			first := order.LoadInt().Min(last).Mul(size)
			records.Index(first).Prefetch()
			records.Index(first.Add(size)).At(-1).Prefetch()
			order.Advance(1)
		})
	},
}
