package hist

import (
	"math/rand/v2"
	"testing"

	"github.com/throughput/throughput/internal/machine"
)

// One repeated value fills the vectors' counters to the brim.
func TestCountAtEveryNumberOfSteps(t *testing.T) {
	for _, isa := range machine.Available() {
		t.Run(isa.String(), func(t *testing.T) { testSteps(t, isa) })
	}
}

func testSteps(t *testing.T, isa machine.ISA) {
	random := rand.New(rand.NewPCG(1, 2))
	for steps := range MaxSteps(isa) + minSteps + 1 {
		for _, values := range []int{1, 3, 256} {
			data, first := make([]uint8, steps*StepLen(isa)+steps%3*7), random.IntN(256)
			var want, got [256]uint32
			for i := range data {
				data[i] = uint8(first + random.IntN(values))
				want[data[i]]++
			}
			var table Table
			Count(isa, &table, data)
			for _, lane := range &table {
				for v := range got {
					got[v] += lane[v]
				}
			}
			if got != want {
				t.Fatalf("%d bytes of %d values from %d: got %v, want %v", len(data), values, first, got, want)
			}
		}
	}
}
