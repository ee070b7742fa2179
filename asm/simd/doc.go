// Package simd turns one description of a kernel into Go assembly for AVX2,
// AVX-512 and NEON.
//
// A kernel is a Go function that runs once per target and element type. Each
// call on the [Builder], or on a value that it returns, emits instructions:
//
//	var axpy = simd.Kernel{
//		Name:  "Axpy",
//		Doc:   "adds alpha·x to y.",
//		Types: simd.Floats,
//		Body: func(b *simd.Builder) {
//			alpha, x, y := b.Scalar("alpha"), b.Slice("x"), b.Slice("y")
//			b.Sweep(x.Len(), 4, simd.Along(x, y), func(at simd.Cursor) {
//				at.Store(y, alpha.MulAdd(at.Load(x), at.Load(y)))
//			})
//		},
//	}
//
// [Generate] writes the assembly and one generic function that picks among it,
//
//	func Axpy[T ~float32 | ~float64](isa machine.ISA, alpha T, x, y []T)
//
// which falls back on axpyGo, a portable twin with the same parameters less isa
// that is written by hand beside the generated files. The assembly checks no bounds.
//
// Go's own loops and conditions run while generating, so they unroll and
// specialise; [Builder.If], [Builder.While] and their kin run in the kernel.
// Operations return new values. Set, and the methods that say so, change a value
// in place, which is how results leave a branch or cross a loop's iterations.
//
// Generation fails when a kernel needs an extension that its target lacks, or
// more registers than it has. Constants and unchanged arguments never count, as
// they are loaded again when needed; [Builder.AllowSpills] lets other values
// go to the stack.
//
// # Operations
//
// Beside arithmetic, comparisons, loads and stores, there are:
//
//   - smaller elements in memory: [Ptr.LoadWidened], [Ptr.StoreNarrowed], [Ptr.StoreSaturated],
//     [Ptr.LoadFloat16], [Ptr.LoadBFloat16] and their stores;
//   - integer arithmetic: [Vec.AddSaturated], [Vec.MulWide], [Vec.MulFraction], [Vec.MulAddPairs], [Vec.ShrBy];
//   - moving lanes: [Vec.Permute], [Interleave], [Transpose], [Builder.Compressor], [Vec.LookupBytes],
//     [Ptr.Gather], and the cheaper forms that keep to blocks of [BlockBytes];
//   - powers of two, for package vmath: [Exponent] and [Vec.Ldexp].
//
// Some operations, such as [Builder.Compressor] and [LessThan], return a function. Call them before a loop, where
// they set up their constants, and the function inside it.
//
// A kernel holds no raw instructions: [Builder.X86] and [Builder.ARM] fail generation unless [Kernel.Only] names a
// single target. A new operation is a method in this package that switches on the target, with a row in optest.
package simd
