package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/bench/harness"
	"github.com/throughput/throughput/cluster"
	"github.com/throughput/throughput/lbm"
	"github.com/throughput/throughput/montecarlo"
)

// A flow is a periodic box, with so many planes on each rank, which a weak force keeps in motion.
type flow struct {
	Planes int
	Half   bool
}

func (f flow) pair(e *harness.Env) (harness.Pair, error) {
	r, err := startRanks(e)
	if err != nil {
		return harness.Pair{}, err
	}
	ours, alone := request{Flow: f}, request{Flow: f, Alone: true}
	check := func() error {
		got, err := r.ask(ours)
		want, aloneErr := r.ask(alone)
		e.Note(fmt.Sprintf("%v: a rank's peak memory is %.3f times its slab's populations and kinds", f, got.Memory))
		return errors.Join(err, aloneErr, harness.Equal([]float64{got.Result}, []float64{want.Result}))
	}
	amount := steps * float64(side*side*f.Planes*len(r.sockets)) / 1e6
	return harness.Pair{Ours: r.side(ours), Peer: r.side(alone), Amount: amount, Check: check}, nil
}

// slabs are a rank's part of the whole flow, and a grid of that size alone.
type slabs struct {
	shared *lbm.Distributed[float32]
	alone  *lbm.Simulation[float32]
}

type simulation interface {
	Run(ctx context.Context, steps int) error
	Velocity(dst []float32) error
}

// run takes the steps. Asked for none, it starts the flow, and gives a velocity after the first call.
func (s *slabs) run(w *cluster.World, on *backend.Backend, q request) (a reply, err error) {
	c := lbm.Config{NX: side, NY: side, NZ: q.Flow.Planes, Tau: 0.8, Force: [3]float64{0, 0, 1e-6}, HalfStorage: q.Flow.Half}
	cells := c.NX * c.NY * c.NZ
	if q.Times == 0 && q.Alone {
		s.alone, err = lbm.NewOn[float32](on, c)
	} else if q.Times == 0 {
		c.NZ *= w.Size()
		s.shared, err = lbm.NewDistributed[float32](w, on, c, nil)
	}
	if err = errors.Join(err, cluster.Barrier(w)); err != nil {
		return a, err
	}
	sim, start := map[bool]simulation{false: s.shared, true: s.alone}[q.Alone], time.Now()
	err = sim.Run(context.Background(), steps*max(q.Times, 1))
	if a.Took = time.Since(start); q.Times > 0 || err != nil {
		return a, err
	}
	peak, err := peakMemory()
	a.Memory = peak / float64(cells*map[bool]int{false: 77, true: 39}[c.HalfStorage])
	velocity := make([]float32, 3*cells)
	err = errors.Join(err, sim.Velocity(velocity))
	a.Result = float64(velocity[2])
	return a, err
}

// peakMemory returns the most bytes that the process has had resident. Some kernels give only the present figure.
func peakMemory() (bytes float64, err error) {
	status, err := os.ReadFile("/proc/self/status")
	for line := range strings.Lines(string(status)) {
		var name string
		var kibibytes float64
		if n, _ := fmt.Sscan(line, &name, &kibibytes); n == 2 && (name == "VmHWM:" || name == "VmRSS:") {
			bytes = max(bytes, 1024*kibibytes)
		}
	}
	return bytes, err
}

// A book is Asian options of 252 steps.
type book struct {
	Options int
	Paths   int64
}

func (b book) pair(e *harness.Env) (harness.Pair, error) {
	r, err := startRanks(e)
	if err != nil {
		return harness.Pair{}, err
	}
	check := func() error {
		got, err := r.ask(request{Book: b, Times: 1})
		want, aloneErr := b.price(nil, e.Backend, 1)
		return errors.Join(err, aloneErr, harness.Equal([]float64{got.Result}, []float64{want.Result}))
	}
	alone := func(n int) (time.Duration, error) {
		a, err := b.price(nil, e.Backend, n)
		return a.Took, err
	}
	return harness.Pair{Ours: r.side(request{Book: b}), Peer: alone, Check: check}, nil
}

func (b book) price(w *cluster.World, on *backend.Backend, times int) (a reply, err error) {
	options, results := make([]montecarlo.Option, b.Options), make([]montecarlo.Result, b.Options)
	for i := range options {
		stock := montecarlo.Stock{Spot: 100, Rate: 0.03, Volatility: 0.2 + float64(i)/1e4}
		options[i] = montecarlo.Option{Stock: stock, Style: montecarlo.ArithmeticAsian, Strike: 100, Expiry: 1, Steps: 252}
	}
	start := time.Now()
	for n := 0; n < times && err == nil; n++ {
		err = montecarlo.PriceOn[float32](context.Background(), on, results, options, montecarlo.Config{World: w, Paths: b.Paths})
	}
	return reply{Took: time.Since(start), Result: results[0].Price.Value}, err
}
