// Command ranges runs every kernel from its smallest size to beyond the cache, over odd and skinny shapes, the element
// types and awkward data, and then lists the cliffs. Run it with -h for the flags.
package main

import (
	"errors"
	"flag"
	"fmt"
	"time"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/bench/harness"
	"github.com/throughput/throughput/bench/record"
	"github.com/throughput/throughput/bench/workload"
)

var quick = flag.Bool("quick", false, "take every third size, and end a series once a call takes 2 ms")

const (
	// longestBaseline is the call after which a series goes on without its baseline, which is far behind by then.
	longestBaseline = 20 * time.Millisecond

	longestQuick = 2 * time.Millisecond
)

func main() {
	harness.Main(func(t *harness.Table) error {
		for _, series := range workload.All() {
			t.Kernel = series.Kernel
			sweep(t, series)
		}
		if len(t.Results) > 0 {
			printCliffs(record.Cliffs(t.Results))
		}
		return nil
	}, "-threads=all", "-sample=1ms", "-budget=400ms")
}

func sweep(t *harness.Table, series workload.Series) {
	baseline := series.Plain
	if baseline == "" {
		baseline = "naive"
	}
	for i, n := range series.Sizes {
		if *quick && i%3 != 0 {
			continue
		}
		before := len(t.Results)
		row := harness.Row{Work: series.Work(n), Peer: baseline, Where: harness.CPU, Unit: series.Unit, Sweep: series.Name, Size: n}
		t.Run(row, func(e *harness.Env) (harness.Pair, error) { return pair(e, series, n, row.Peer != "") })
		for _, r := range t.Results[before:] {
			if *quick && r.Seconds > longestQuick.Seconds() {
				return
			}
			if r.PeerSeconds > longestBaseline.Seconds() && r.Ratio > 2 {
				baseline = ""
			}
		}
	}
}

// pair sets a job beside the series' plain way of doing it, or else the naive backend. Alone, it is only timed.
func pair(e *harness.Env, series workload.Series, n int, withBaseline bool) (harness.Pair, error) {
	ours, err := series.New(workload.Stage{Backend: e.Backend}, n)
	if err != nil {
		return harness.Pair{}, err
	}
	e.Keep(ours)
	p := harness.Pair{Ours: ours.Time, Amount: ours.Amount}
	if !withBaseline {
		return p, nil
	}
	peer, err := series.New(workload.Stage{Backend: backend.Naive()}, n)
	if err != nil {
		return harness.Pair{}, err
	}
	e.Keep(peer)
	if series.Plain != "" {
		peer = peer.Plain()
	}
	p.Peer = peer.Time
	p.Check = func() error {
		got, errOurs := ours.Result()
		want, errPeer := peer.Result()
		if err := errors.Join(errOurs, errPeer); err != nil {
			return err
		}
		return series.Agree(got, want)
	}
	return p, nil
}

func printCliffs(cliffs []record.Cliff) {
	fmt.Printf("\n%d cliffs\n\n| work | threads | times slower | than |\n|---|--:|--:|---|\n", len(cliffs))
	for _, c := range cliffs {
		fmt.Printf("| %s | %d | %.2f | %s |\n", c.Work, c.Threads, c.Factor, c.Than)
	}
}
