package optest

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/throughput/throughput/asm/simd"
	"github.com/throughput/throughput/asm/simd/optest/apply"
	"github.com/throughput/throughput/internal/machine"
)

func TestOperations(t *testing.T) {
	eachTarget(t, func(t *testing.T, isa machine.ISA) {
		check[uint8](t, isa, simd.U8)
		check[int16](t, isa, simd.I16)
		check[uint32](t, isa, simd.U32)
		check[int32](t, isa, simd.I32)
		check[int64](t, isa, simd.I64)
		check[float32](t, isa, simd.F32)
		check[float64](t, isa, simd.F64)
	})
}

// check feeds small whole numbers, so that float64 holds every right answer and ties are common.
func check[T uint8 | int16 | uint32 | int32 | int64 | float32 | float64](t *testing.T, isa machine.ISA, e simd.Elem) {
	random := rand.New(rand.NewPCG(1, uint64(e)))
	lanes := apply.Lanes[T](isa)
	in, exact, out := make([]T, Inputs*lanes), make([]float64, Inputs*lanes), make([]T, lanes)
	for range 20 {
		for i := range in {
			in[i] = T((1 + random.IntN(9)) * (1 - 2*random.IntN(2)))
			exact[i] = float64(in[i])
		}
		vectors := slices.Collect(slices.Chunk(exact, lanes))
		for number, op := range All {
			if !slices.Contains(op.Types, e) {
				continue
			}
			apply.Apply(isa, number, out, in)
			for lane, got := range out {
				exactly := op.Want(vectors, lane)
				want := T(int64(exactly)) // wraps, as the lanes do
				if e.IsFloat() {
					want = T(exactly)
				}
				if got != want {
					t.Fatalf("%s of %v: lane %d is %v, want %v", op.Name, e, lane, got, want)
				}
			}
		}
	}
}
