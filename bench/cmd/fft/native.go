package main

import (
	"errors"
	"flag"
	"os"
	"path/filepath"
	"slices"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/bench/harness"
	"github.com/throughput/throughput/bench/peer/fftw"
	"github.com/throughput/throughput/bench/peer/mkl"
	"github.com/throughput/throughput/bench/peer/native"
	"github.com/throughput/throughput/fft"
)

var wisdom = flag.String("wisdom", defaultWisdom(), "folder that keeps FFTW's plans between runs; empty for none")

func defaultWisdom() string {
	cache, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	return filepath.Join(cache, "throughput", "fftw")
}

func nativeRows(t *harness.Table, peer string) {
	both := func(s shape, target float64) {
		complexRow[complex64](t, peer, s, 1, target)
		complexRow[complex128](t, peer, s, 1, target)
	}
	for _, power := range []int{4, 6, 8, 9, 10, 11, 12, 13, 14, 16, 18, 20, 22} {
		both(shape{1 << power}, 1)
	}
	for _, n := range []int{1000, 1920, 44100, 48000, 1009, 4099} {
		both(shape{n}, 0.8)
	}
	both(shape{1024, 1024}, 0.9)
	both(shape{128, 128, 128}, 0.9)
	realRow(t, peer, fft.NewRealPlan32On, shape{64}, 1, 1)
	realRow(t, peer, fft.NewRealPlan32On, shape{256}, 1, 1)
	if peer == "MKL" { // FFTW's side has no batches
		complexRow[complex64](t, peer, shape{1000}, 1000, 0.8)
		complexRow[complex64](t, peer, shape{1 << 16}, 16, 1)
		realRow(t, peer, fft.NewRealPlan32On, shape{512}, 4096, 1)
	}
	realRow(t, peer, fft.NewRealPlan32On, shape{4096}, 1, 0.9)
	realRow(t, peer, fft.NewRealPlan64On, shape{4096}, 1, 0.9)
	realRow(t, peer, fft.NewRealPlan32On, shape{11025}, 1, 0)
	realRow(t, peer, fft.NewRealPlan64On, shape{11025}, 1, 0)
}

func complexRow[C complexNumber](t *harness.Table, peer string, s shape, batch int, target float64) {
	t.Run(batchRow[C](s, batch, peer, shape{s.points() * batch}.where(), target), func(e *harness.Env) (harness.Pair, error) {
		plan, err := fft.NewPlanOn[C](e.Backend, s, fft.Options{})
		if err != nil {
			return harness.Pair{}, err
		}
		e.Keep(plan)
		dst, src := array[C](batch*plan.Len()), array[C](batch*plan.Len())
		pair, err := beside(e, peer, s, dst, src, func() error { return plan.Forward(dst, src) })
		randomize(src)
		return pair, err
	})
}

type realPlanner[F harness.Float, C complexNumber] = func(*backend.Backend, []int, fft.Options) (*fft.RealPlan[F, C], error)

func realRow[F harness.Float, C complexNumber](t *harness.Table, peer string, newPlan realPlanner[F, C], s shape, batch int, target float64) {
	t.Run(batchRow[F](s, batch, peer, shape{s.points() * batch}.where(), target), func(e *harness.Env) (harness.Pair, error) {
		plan, err := newPlan(e.Backend, s, fft.Options{})
		if err != nil {
			return harness.Pair{}, err
		}
		e.Keep(plan)
		dst, src := array[C](batch*plan.SpectrumLen()), array[F](batch*plan.Len())
		pair, err := beside(e, peer, s, dst, src, func() error { return plan.Forward(dst, src) })
		copy(src, harness.Uniform[F](len(src), 1))
		pair.Amount /= 2
		return pair, err
	})
}

// A peerPlan is a peer's forward transform between two arrays.
type peerPlan interface {
	Run(times int) error
	Close() error
}

func newPeerPlan[C complexNumber, S number](e *harness.Env, name string, s shape, dst []C, src []S) (peerPlan, error) {
	if name == "MKL" {
		l, err := mkl.Use(e)
		if err != nil {
			return nil, err
		}
		return mkl.NewPlan(l.Library, dst, src, s)
	}
	plan, err := fftw.NewPlan(dst, src, s, e.Threads, *wisdom)
	if err == nil {
		e.Describe(plan.Version())
	}
	return plan, err
}

// beside plans the side of MKL or FFTW, which may overwrite the arrays: fill src afterwards.
func beside[C complexNumber, S number](e *harness.Env, name string, s shape, dst []C, src []S, ours func() error) (harness.Pair, error) {
	peer, err := newPeerPlan(e, name, s, dst, src)
	if err != nil {
		return harness.Pair{}, err
	}
	e.Keep(peer)
	return harness.Pair{
		Ours:   harness.Loop(ours),
		Peer:   harness.Timed(peer.Run),
		Amount: float64(len(src)/s.points()) * s.gigaflops(),
		Linger: native.OpenMPLinger,
		Check: func() error {
			if err := ours(); err != nil {
				return err
			}
			got := slices.Clone(dst)
			clear(dst)
			if err := peer.Run(1); err != nil {
				return err
			}
			return agree(got, dst, tolerance[C]())
		},
	}, nil
}

// narrowRow sets a shape whose rows fill no vector beside its transpose.
func narrowRow(t *harness.Table) {
	narrow, wide := shape{32768, 2}, shape{2, 32768}
	t.Run(row[complex64](narrow, "ours, "+wide.String(), harness.One, 0.6), func(e *harness.Env) (harness.Pair, error) {
		side := func(s shape, at func(i int) int) (harness.Side, func() []complex64, error) {
			plan, err := fft.NewPlanOn[complex64](e.Backend, s, fft.Options{})
			e.Keep(plan)
			dst, src, x := array[complex64](s.points()), array[complex64](s.points()), make([]complex64, s.points())
			randomize(x)
			for i, z := range x {
				src[at(i)] = z
			}
			return harness.Loop(func() error { return plan.Forward(dst, src) }), func() []complex64 {
				for i := range x {
					x[i] = dst[at(i)]
				}
				return x
			}, err
		}
		ours, got, err := side(narrow, func(i int) int { return i })
		peer, want, peerErr := side(wide, func(i int) int { return i%2*wide[1] + i/2 })
		return harness.Pair{Ours: ours, Peer: peer, Amount: narrow.gigaflops(), Check: func() error {
			_, err := ours(1)
			_, peerErr := peer(1)
			return errors.Join(err, peerErr, agree(got(), want(), tolerance[complex64]()))
		}}, errors.Join(err, peerErr)
	})
}
