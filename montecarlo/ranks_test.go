package montecarlo_test

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/cluster"
	"github.com/throughput/throughput/internal/testkit"
	mc "github.com/throughput/throughput/montecarlo"
)

func TestRanksHaveTheSameBits(t *testing.T) {
	american := mc.Option{Stock: stock, Strike: 105, Expiry: 1, Put: true, Exercises: 3}
	long := mc.Option{Stock: stock, Style: mc.ArithmeticAsian, Strike: 100, Expiry: 1, Steps: 16}
	mixed := append(everyStyle()[:3], american, long, mc.Option{Stock: stock, Strike: 90}, american)
	mixed[6].Strike = 95
	jobs := []struct {
		config mc.Config
		book   []mc.Option
	}{
		{mc.Config{Paths: 1000, FirstPath: 7, Greeks: true, Control: true}, mixed},
		{mc.Config{Paths: 3000, FirstPath: 5, Sobol: true, TargetError: 0.05}, mixed},
		{mc.Config{Paths: 30_000, Antithetic: true, TargetError: 0.06}, mixed},
		{mc.Config{Paths: 1}, mixed[:1]},
	}
	lastPrice := func(dst []float32, paths mc.Paths[float32]) { copy(dst, paths.At(paths.Steps())) }

	testkit.Backends(t, func(t *testing.T, be *backend.Backend) {
		backends := testkit.ForEachRank(t, be, testkit.Size(5, 2))
		for n, job := range jobs[:testkit.Size(len(jobs), 1)] {
			want := price[float32](t, be, job.config, job.book...)
			own, err := mc.PriceFuncOn(t.Context(), be, stock, 1, 4, lastPrice, job.config)
			testkit.Check(t, err)
			testkit.Ranks(t, []int{2, 3, 5, 2}[n], func(w *cluster.World) {
				c, be := job.config, backends[w.Rank()]
				c.World = w
				if got := price[float32](t, be, c, job.book...); !slices.Equal(got, want) {
					t.Errorf("job %d, rank %d:\n got %+v\nwant %+v", n, w.Rank(), got, want)
				}
				if got, err := mc.PriceFuncOn(t.Context(), be, stock, 1, 4, lastPrice, c); err != nil || got != own {
					t.Errorf("job %d, rank %d: PriceFunc gave %+v, %v; want %+v", n, w.Rank(), got, err, own)
				}
			})
		}
	})
}

// These jobs take several rounds: of one option, and of a book whose rounds are divided too.
func TestRanksDivideRounds(t *testing.T) {
	if testing.Short() {
		t.Skip("too many paths for -short")
	}
	be := testkit.CPU(t, backend.Best, 1)
	option := mc.Option{Stock: stock, Strike: 100, Expiry: 1}
	for paths, book := range map[int64][]mc.Option{14_000_003: {option}, 4200: slices.Repeat([]mc.Option{option}, 1100)} {
		c := mc.Config{Paths: paths}
		want := price[float32](t, be, c, book...)
		testkit.Ranks(t, 3, func(w *cluster.World) {
			c, rounds := c, 0
			c.World, c.Progress = w, func(_, _ int64) { rounds++ }
			if got := price[float32](t, be, c, book...); !slices.Equal(got, want) || rounds < 2 {
				t.Errorf("rank %d, in %d rounds: got %+v, want %+v", w.Rank(), rounds, got[0], want[0])
			}
		})
	}
}

func TestRanksFailTogether(t *testing.T) {
	testkit.Ranks(t, 2, func(w *cluster.World) {
		results, c := make([]mc.Result, 1), mc.Config{World: w, Paths: 100}
		book := []mc.Option{{Stock: stock, Strike: 100 + float64(w.Rank()), Expiry: 1}}
		testkit.Invalid(t, mc.PriceOn[float64](t.Context(), backend.Naive(), results, book, c), "the digest of the options")
		book[0].Strike, c.Seed = 100, uint64(w.Rank())
		testkit.Invalid(t, mc.PriceOn[float64](t.Context(), backend.Naive(), results, book, c), "Seed is 0 on rank 0 and 1 on rank 1")

		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		if w.Rank() == 1 {
			cancel()
		}
		c.Seed = 0
		if err := mc.PriceOn[float64](ctx, backend.Naive(), results, book, c); !errors.Is(err, context.Canceled) || results[0].Paths != 0 {
			t.Errorf("rank %d: got %v after %d paths", w.Rank(), err, results[0].Paths)
		}
	})
}
