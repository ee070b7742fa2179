package sort

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	kernel "github.com/throughput/throughput/internal/kernel/sort"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/testkit"
)

// shapes mislead interpolation or samples, or leave a side of a partition empty.
var shapes = map[string]func(r *rand.Rand, i, n int) uint64{
	"uniform":     func(r *rand.Rand, _, _ int) uint64 { return r.Uint64() },
	"logarithmic": func(r *rand.Rand, _, _ int) uint64 { return r.Uint64() >> r.IntN(64) },
	"powers":      func(r *rand.Rand, _, _ int) uint64 { return 1 << r.IntN(64) },
	"extremes":    func(r *rand.Rand, _, _ int) uint64 { return r.Uint64N(4) - 2 },
	"one outlier": func(_ *rand.Rand, i, n int) uint64 { return math.MaxUint64 - uint64(i/max(n-1, 1)) },
	"organ pipe":  func(_ *rand.Rand, i, n int) uint64 { return uint64(min(i, n-i)) },
	"sawtooth":    func(_ *rand.Rand, i, _ int) uint64 { return uint64(i % 17) },
}

// testQuicksort covers the portable twins too, and ranges whose depth budget has run out.
func testQuicksort[W wideWord](t *testing.T) {
	r, l1Words := testkit.Rand(t), l1Bytes/mem.SizeOf[W]()
	lengths := []int{l1Words - 1, l1Words, testkit.Size(300_000, 20_000)}
	for n := 1; n < 600; n += 1 + n/300*6 {
		lengths = append(lengths, n)
	}
	for extra := range kernel.MinVector {
		lengths = append(lengths, l1Words+1+extra)
	}
	for name, shape := range shapes {
		for _, n := range lengths {
			input := make([]W, n)
			for i := range input {
				input[i] = W(shape(r, i, n))
			}
			want := slices.Sorted(slices.Values(input))
			for _, isa := range machine.Available() {
				for _, e := range []rangeInfo[W]{unknownRange[W](n), {hi: ^W(0), uniformSplits: 2, depthBudget: 2}} {
					words, q := slices.Clone(input), quicksorter[W]{}
					q.prepare(isa, n, &kernel.Codec{})
					q.sort(words, e)
					q.block.Put()
					if at := testkit.FirstDifference(words, want); at >= 0 {
						t.Fatalf("%d %s words on %v, depth budget %d: wrong at element %d", n, name, isa, e.depthBudget, at)
					}
				}
			}
		}
	}
}

func TestQuicksort(t *testing.T) {
	t.Parallel()
	t.Run("uint32", testQuicksort[uint32])
	t.Run("uint64", testQuicksort[uint64])
}
