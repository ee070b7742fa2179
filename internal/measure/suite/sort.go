package suite

import (
	"fmt"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/measure/keygen"
	"github.com/throughput/throughput/sort"
)

var sortKernel = Kernel{
	Name:      "sort",
	About:     "sort n uniform uint32 keys",
	Size:      16 << 20,
	TestSizes: []int{1, 1003, 200_003},
	New: func(n int) (Case, error) {
		if err := fits(5 * 4 * float64(n)); err != nil {
			return nil, err
		}
		input := keygen.Keys[uint32](keygen.Uniform, n, 1)
		return &sortCase{input: input, fingerprint: sortFingerprint(input)}, nil
	},
}

type sortCase struct {
	input       []uint32
	fingerprint uint64

	on             *backend.Backend
	unsorted, keys backend.Buffer[uint32]
}

// Cost counts each key as read once and written once, which no sort of a large input achieves.
func (s *sortCase) Cost() Cost {
	n := float64(len(s.input))
	return Cost{Amount: n / 1e6, Unit: "Mkeys/s", Bytes: 8 * n, Footprint: int64(8 * n)}
}

func (s *sortCase) SetUp(stage *Stage) error {
	s.on, s.unsorted, s.keys = stage.Backend, upload(stage, s.input), upload(stage, s.input)
	return nil
}

func (s *sortCase) Reset() error { return backend.Copy(s.on, s.keys, s.unsorted) }

func (s *sortCase) Run() error { return sort.KeysOn(s.on, s.keys, sort.Ascending) }

// Check wants the keys in order, and the same keys as before.
func (s *sortCase) Check() error {
	got, err := download(s.keys)
	if err != nil {
		return err
	}
	for i := 1; i < len(got); i++ {
		if got[i] < got[i-1] {
			return fmt.Errorf("key %d is %d, after %d", i, got[i], got[i-1])
		}
	}
	if have, want := sortFingerprint(got), s.fingerprint; have != want {
		return fmt.Errorf("the sorted keys have the fingerprint %#x, want %#x", have, want)
	}
	return nil
}

// sortFingerprint sums a hash of each key, so that it ignores their order.
func sortFingerprint(keys []uint32) (sum uint64) {
	const odd = 0x9e3779b97f4a7c15
	for _, key := range keys {
		hash := (uint64(key) + 1) * odd
		hash = (hash ^ hash>>32) * odd
		sum += hash ^ hash>>32
	}
	return sum
}
