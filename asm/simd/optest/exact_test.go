package optest

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/throughput/throughput/asm/simd/optest/apply"
	"github.com/throughput/throughput/internal/machine"
)

// eachTarget runs test on every instruction set that the processor has.
func eachTarget(t *testing.T, test func(t *testing.T, isa machine.ISA)) {
	if machine.Best() == machine.Portable {
		t.Skip("this processor runs none of the targets")
	}
	for _, isa := range machine.Available()[1:] {
		t.Run(isa.String(), func(t *testing.T) { test(t, isa) })
	}
}

func checkExact(t *testing.T, isa machine.ISA, op ExactOp, in []byte) {
	got := slices.Clone(in)
	slices.Reverse(got)
	want := slices.Clone(got)
	apply.Exact(isa, slices.IndexFunc(Exact, func(o ExactOp) bool { return o.Name == op.Name }), got, in)
	if op.Want(want, in); !bytes.Equal(got, want) {
		t.Fatalf("%s\n  in %x\n got %x\nwant %x", op.Name, in, got, want)
	}
}

func TestExactOperations(t *testing.T) {
	eachTarget(t, func(t *testing.T, isa machine.ISA) {
		random := rand.New(rand.NewPCG(1, 2))
		in := make([]byte, ExactVectors*apply.Lanes[uint8](isa))
		for round := range 400 {
			// Some rounds draw from the bytes at the ends of ranges, so that ties and extremes are common.
			ends := []byte{0, 0xff, 0x80, 0x7f, 1}[:2+round%4]
			for i := range in {
				in[i] = either(round%3 == 0, byte(random.Uint32()), ends[random.IntN(len(ends))])
			}
			for _, op := range Exact {
				checkExact(t, isa, op, in)
			}
		}
	})
}

// Every 16-bit number is loaded. It is stored with the midpoint above it, and the floats next to that.
func TestEveryHalf(t *testing.T) {
	eachTarget(t, func(t *testing.T, isa machine.ISA) {
		in, lanes := make([]byte, ExactVectors*apply.Lanes[uint8](isa)), apply.Lanes[float32](isa)
		for i, h := range []half{float16, bfloat16} {
			for first := 0; first < 1<<16; first += lanes {
				var floats []uint32
				for l := range lanes {
					x := uint16(first + l)
					view[uint16](in)[l] = x
					at, step := float64(h.decode(x)), float64(h.decode(x|1))-float64(h.decode(x&^1))
					middle := math.Float32bits(float32(at + step/2))
					floats = append(floats, math.Float32bits(h.decode(x)), middle-1, middle, middle+1)
				}
				checkExact(t, isa, halves[i], in)
				for vector := range slices.Chunk(floats, lanes) {
					copy(view[uint32](in), vector)
					checkExact(t, isa, halves[2+i], in)
				}
			}
		}
	})
}
