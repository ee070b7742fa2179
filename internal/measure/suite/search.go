package suite

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/sort"
)

var search = Kernel{
	Name:      "search",
	About:     "lower bounds of n/8 random queries in a tree of n uint32 keys",
	Size:      16 << 20,
	TestSizes: []int{1, 1003, 200_003},
	New: func(n int) (Case, error) {
		if err := fits(3 * 4 * float64(n)); err != nil {
			return nil, err
		}
		r := rand.New(rand.NewPCG(1, 0))
		s := &searchCase{keys: make([]uint32, n), queries: make([]uint32, (n-1)/8+1)}
		for i := range s.keys { // one key from each of n equal ranges
			s.keys[i] = uint32((float64(i) + r.Float64()) / float64(n) * math.MaxUint32)
		}
		for i := range s.queries {
			s.queries[i] = r.Uint32()
		}
		return s, nil
	},
}

type searchCase struct {
	keys, queries []uint32

	tree   *sort.Tree[uint32]
	staged backend.Buffer[uint32]
	bounds backend.Buffer[int32]
}

// Cost counts a query, its answer and the one cache line of keys that it must look at.
func (s *searchCase) Cost() Cost {
	n, queries := float64(len(s.keys)), float64(len(s.queries))
	return Cost{Amount: queries / 1e6, Unit: "Mqueries/s", Bytes: (4 + 4 + 64) * queries, Footprint: int64(4*n + 8*queries)}
}

func (s *searchCase) SetUp(stage *Stage) (err error) {
	if s.tree, err = sort.NewTreeOn(stage.Backend, backend.Wrap(s.keys)); err != nil {
		return err
	}
	stage.keep(s.tree)
	s.staged, s.bounds = upload(stage, s.queries), upload(stage, make([]int32, len(s.queries)))
	return nil
}

func (s *searchCase) Run() error { return s.tree.LowerBoundsBuffer(s.bounds, s.staged) }

// Check wants each query to lie between the keys on either side of its answer.
func (s *searchCase) Check() error {
	bounds, err := download(s.bounds)
	if err != nil {
		return err
	}
	return checkParts(len(bounds), func(from, to int) error {
		for i := from; i < to; i++ {
			query := s.queries[i]
			at := int(bounds[i])
			if at < 0 || at > len(s.keys) || at > 0 && s.keys[at-1] >= query || at < len(s.keys) && s.keys[at] < query {
				return fmt.Errorf("%d is not the lower bound of query %d, which is %d", at, i, query)
			}
		}
		return nil
	})
}
