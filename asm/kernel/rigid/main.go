// Command rigid generates the inner loops of package rigid, for SIMD and for OpenCL, from package impulse.
package main

import (
	"github.com/throughput/throughput/asm/simd"
	"github.com/throughput/throughput/asm/spmd"
)

//go:generate go run .

func main() {
	p := spmd.NewProgram(spmd.Load("internal/kernel/rigid/impulse"))
	p.Kernels("BeginBody", "MoveBody", "WarmBody", "CoastBody", "EndBody",
		"StiffenChain", "WarmChain", "FactorChain", "SolveChain", "WarmTree", "FactorTree", "SolveTree")
	p.Functions("State.RewindBody", "Block.Warm", "Block.Aim", "Block.Diagonal", "Block.Coupling", "Block.Eliminate",
		"Block.Residual", "Block.Reduce", "Block.Substitute", "Block.Apply")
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
	p.Write("internal/kernel/rigid", fetch, moveMotions, warmMotions)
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

var moveMotions = simd.Kernel{
	Name:  "MoveMotions",
	Doc:   "is State.MoveBody on the words of many bodies.",
	Types: []simd.Elem{simd.F32},
	Body: func(b *simd.Builder) {
		shifts, motions, time := b.Slice("shifts"), b.Slice("motions"), b.Scalar("time")
		b.Sweep(shifts.Len(), 4, simd.Along(shifts, motions), func(at simd.Cursor) {
			at.Store(shifts, time.MulAdd(at.Load(motions), at.Load(shifts)))
		})
	},
}

var warmMotions = simd.Kernel{
	Name:  "WarmMotions",
	Doc:   "is State.WarmBody on the words of many bodies. An inverse mass stays as it is, since the previous motion has it too.",
	Types: []simd.Elem{simd.F32},
	Body: func(b *simd.Builder) {
		motions, previous := b.Slice("motions"), b.Slice("previous")
		b.Sweep(motions.Len(), 4, simd.Along(motions, previous), func(at simd.Cursor) {
			now := at.Load(motions)
			at.Store(motions, now.Add(now.Sub(at.Load(previous))))
			at.Store(previous, now)
		})
	},
}
