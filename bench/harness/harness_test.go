package harness

import (
	"errors"
	"flag"
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/throughput/throughput/bench/record"
	"github.com/throughput/throughput/internal/measure/timing"
)

// clock returns a side that claims the given time for each call, and logs its samples.
func clock(name string, call time.Duration, log *strings.Builder) Side {
	return func(n int) (time.Duration, error) {
		log.WriteString(name)
		return time.Duration(n) * call, nil
	}
}

func agree() error { return nil }

func TestSidesAlternateAndWarmUp(t *testing.T) {
	var log strings.Builder
	pair := Pair{Ours: clock("o", time.Microsecond, &log), Peer: clock("p", time.Second, &log), Check: agree}
	got, err := pair.measure(timing.Plan{Rounds: 3, Sample: time.Millisecond}, 1)
	if err != nil || math.Abs(got.ratio-1e6) > 1e-3 || got.peer != 1 {
		t.Errorf("got %+v, %v", got, err)
	}
	if !strings.HasSuffix(log.String(), "poopoopoo") {
		t.Errorf("samples ran as %s: want a warm-up before each short one and none before a long one", &log)
	}
}

func TestTable(t *testing.T) {
	var out, log strings.Builder
	table, err := newTable(flag.NewFlagSet("", flag.ContinueOnError), []string{"-threads", "1", "-rows", "^row"}, &out)
	if err != nil {
		t.Fatal(err)
	}
	twice := Pair{Ours: clock("", time.Second, &log), Peer: clock("", 2*time.Second, &log), Amount: 4, Check: agree}
	double, wrong := twice, twice
	double.PeerAmount = 8
	wrong.Check = func() error { return errors.New("they differ") }
	rows := []struct {
		row  Row
		pair Pair
		err  error
		want string
	}{
		{Row{Target: 1.9, Unit: "GB/s"}, twice, nil, "| 4.00 GB/s | 2.00 GB/s | 2.00 | 1.90 | met |"},
		{Row{Target: 2.05}, twice, nil, "| 1.00 s | 2.00 s | 2.00 | 2.05 | tie |"},
		{Row{Target: 2.1}, twice, nil, "| miss |"},
		{Row{Target: 1, Within: time.Millisecond}, twice, nil, "| 1.00, under 1.00 ms | miss |"},
		{Row{Unit: "GB/s"}, double, nil, "| 4.00 GB/s | 4.00 GB/s | 1.00 | | |"},
		{Row{}, wrong, nil, "| FAILED |"},
		{Row{}, Pair{}, fmt.Errorf("%w: no torch", ErrNoPeer), "| skipped |"},
	}
	for _, r := range rows {
		out.Reset()
		r.row.Work, r.row.Peer, r.row.Where = "row", "peer", CPU
		table.Run(r.row, func(*Env) (Pair, error) { return r.pair, r.err })
		if got := strings.Join(strings.Fields(strings.ReplaceAll(out.String(), "busy", "")), " "); !strings.HasSuffix(got, r.want) {
			t.Errorf("got %s, want it to end in %s", got, r.want)
		}
	}
	for _, row := range []Row{{Work: "other", Where: CPU}, {Work: "row", Where: All | GPU}} {
		table.Run(row, func(*Env) (Pair, error) {
			t.Errorf("%+v was set up", row)
			return twice, nil
		})
	}
	if err := table.finish(); err == nil || table.failed != 1 || !strings.Contains(out.String(), "they differ") {
		t.Errorf("got %v after %d failures:\n%s", err, table.failed, &out)
	}
}

func TestNear(t *testing.T) {
	for _, peer := range [][]float64{{1, 2.2}, {1, math.NaN()}, {1}} {
		if Near([]float64{1, 2}, peer, 0.1) == nil {
			t.Errorf("%v is near 1, 2", peer)
		}
	}
	if err := Near([]uint8{1, 2}, []uint8{2, 1}, 1); err != nil {
		t.Error(err)
	}
	if Epsilon[float32]() != 0x1p-23 || Epsilon[float64]() != 0x1p-52 {
		t.Errorf("the epsilons are %v and %v", Epsilon[float32](), Epsilon[float64]())
	}
}

func TestRecord(t *testing.T) {
	commit = "abc1234"
	var out, log strings.Builder
	folder := t.TempDir()
	table, err := newTable(flag.NewFlagSet("", flag.ContinueOnError), []string{"-threads=1", "-pairs=3", "-skip=^left", "-record", folder}, &out)
	if err != nil {
		t.Fatal(err)
	}
	table.Kernel = "saxpy"
	for _, work := range []string{"kept", "left out", "wrong"} {
		table.Run(Row{Work: work, Peer: "peer", Where: One}, func(e *Env) (Pair, error) {
			e.Describe("peer 1.0")
			check := func() error { return Equal([]bool{work == "wrong"}, []bool{false}) }
			return Pair{Ours: clock("", time.Second, &log), Peer: clock("", 2*time.Second, &log), Check: check}, nil
		})
	}
	f, err := record.Read(table.path)
	if err != nil || len(f.Rows) != 1 || f.Hardware.Cores == 0 {
		t.Fatalf("got %+v, %v; want one row and the hardware", f, err)
	}
	if r := f.Rows[0]; r.Kernel != "saxpy" || r.Work != "kept" || r.Version != "peer 1.0" || r.Ratio != 2 || r.Pairs != 3 || r.Commit != commit {
		t.Errorf("got %+v", r)
	}
}
