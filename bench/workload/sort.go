package workload

import (
	"fmt"
	"slices"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/measure/keygen"
	"github.com/throughput/throughput/sort"
)

func sortSeries() []Series {
	all := []Series{
		sorting[uint32](keygen.Uniform, sizes(2, 16<<20), []int{16, 200, 30_000, 4 << 20}),
		sorting[float32](keygen.Uniform, sparingly(4<<20), []int{1 << 20}),
		sorting[uint64](keygen.Uniform, sparingly(4<<20), []int{1 << 20}),
		sorting[float64](keygen.Uniform, sparingly(4<<20), []int{1000}),
		sorting[int16](keygen.Uniform, sparingly(4<<20), nil),
		sorting[uint8](keygen.Uniform, sparingly(4<<20), nil),
	}
	for _, d := range keygen.Distributions[1:] {
		all = append(all, sorting[uint32](d, sparingly(4<<20), nil))
	}
	batches, singly := searching[uint32](sizes(4, 16<<20), []int{4096, 16 << 20}), searchingSingly([]int{16, 4096, 1 << 20}, []int{4096})
	batches.Gain.One, singly.Gain.One = 1.3, 2.5
	return append(all, batches, searching[float64](sparingly(16<<20), []int{1 << 20}), singly)
}

// sorting gives a run many short slices, so that the processor cannot learn a sort's branches.
func sorting[K number](d keygen.Distribution, sizes, usual []int) Series {
	return Series{
		Kernel: "sort", Name: fmt.Sprintf("sort %T %s", K(0), d), Unit: "Mkeys/s", Sizes: sizes, Usual: usual, Plain: "slices.Sort",
		build: func(s *Stage, n int) Job {
			batch := max(1, min(1<<15/n, 1024))
			if s.Device {
				batch = 1
			}
			var input []K
			for i := range batch {
				input = append(input, keygen.Keys[K](d, n, uint64(i+1))...)
			}
			host := slices.Clone(input)
			unsorted, keys := put(s, input), put(s, host)
			var parts []backend.Buffer[K]
			for i := 0; i < len(input) && s.err == nil; i += n {
				parts = append(parts, keys.Slice(i, i+n))
			}
			return Job{
				Amount: float64(len(input)) / 1e6,
				reset:  func() error { return backend.Copy(s.Backend, keys, unsorted) },
				run: func() error {
					for _, part := range parts {
						if err := sort.KeysOn(s.Backend, part, sort.Ascending); err != nil {
							return err
						}
					}
					return nil
				},
				plain: func() {
					for i := 0; i < len(host); i += n {
						slices.Sort(host[i : i+n])
					}
				},
				output: numbers(keys),
			}
		},
	}
}

// searchingSingly makes a call for each query. On a device, where each is a round trip, it makes few.
func searchingSingly(sizes, usual []int) Series {
	return Series{
		Kernel: "search", Name: "search uint32, one at a time", Unit: "Mqueries/s", Sizes: sizes, Usual: usual, Plain: "slices.BinarySearch",
		build: func(s *Stage, n int) Job {
			count := 1 << 14
			if s.Device {
				count = 16
			}
			keys := keygen.Keys[uint32](keygen.Sorted, n, 1)
			tree, err := sort.NewTreeOn(s.Backend, put(s, keys))
			s.keep(tree, err)
			queries, found := keygen.Keys[uint32](keygen.Uniform, count, 2), make([]int32, count)
			return Job{
				Amount: float64(count) / 1e6,
				run: func() error {
					for i, query := range queries {
						at, err := tree.LowerBound(query)
						if found[i] = int32(at); err != nil {
							return err
						}
					}
					return nil
				},
				plain: func() {
					for i, query := range queries {
						at, _ := slices.BinarySearch(keys, query)
						found[i] = int32(at)
					}
				},
				output: numbers(backend.Wrap(found)),
			}
		},
	}
}

func searching[K number](sizes, usual []int) Series {
	const count = 1 << 17
	return Series{
		Kernel: "search", Name: fmt.Sprintf("search %T", K(0)), Unit: "Mqueries/s", Sizes: sizes, Usual: usual, Plain: "slices.BinarySearch",
		build: func(s *Stage, n int) Job {
			keys := keygen.Keys[K](keygen.Uniform, n, 1)
			s.ok(sort.Keys(keys, sort.Ascending))
			tree, err := sort.NewTreeOn(s.Backend, put(s, keys))
			s.keep(tree, err)
			queries, found := keygen.Keys[K](keygen.Uniform, count, 2), make([]int32, count)
			in, out := put(s, queries), put(s, found)
			return Job{
				Amount: count / 1e6,
				run:    func() error { return tree.LowerBoundsBuffer(out, in) },
				plain: func() {
					for i, query := range queries {
						at, _ := slices.BinarySearch(keys, query)
						found[i] = int32(at)
					}
				},
				output: numbers(out),
			}
		},
	}
}
