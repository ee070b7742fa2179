// Command release times every kernel beside the first release, which runs the same workloads in a child process. A miss
// is a row that has become over 4% slower. Run it with -h for the flags.
package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"time"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/bench/harness"
	"github.com/throughput/throughput/bench/workload"
)

var serverPath = flag.String("server", os.Getenv("THROUGHPUT_RELEASE"), "the `program` that build-release.sh made; $THROUGHPUT_RELEASE by default")

func main() {
	harness.Main(func(t *harness.Table) error {
		if t.ISA != backend.Best {
			return errors.New("the release runs only with -isa best")
		}
		old, err := start(*serverPath)
		if err != nil {
			return err
		}
		for _, series := range workload.All() {
			t.Kernel = series.Kernel
			for _, n := range series.Usual {
				for _, place := range []struct {
					where harness.Where
					gain  float64
				}{{harness.One, series.Gain.One}, {harness.All, series.Gain.All}, {harness.GPU, series.Gain.GPU}} {
					row := harness.Row{Work: series.Work(n), Peer: "release", Where: place.where, Unit: series.Unit, Target: cmp.Or(place.gain, 1)}
					t.Run(row, func(e *harness.Env) (harness.Pair, error) { return old.pair(e, series, n) })
				}
			}
		}
		return nil
	})
}

// A release is the running server. It ends when this program does.
type release struct {
	commit   string
	requests *json.Encoder
	replies  *json.Decoder
}

func start(path string) (*release, error) {
	if path == "" {
		return nil, errors.New("build the release with build-release.sh PROGRAM, and name that with -server")
	}
	child := exec.Command(path)
	child.Stderr = os.Stderr
	in, errIn := child.StdinPipe()
	out, errOut := child.StdoutPipe()
	if err := errors.Join(errIn, errOut, child.Start()); err != nil {
		return nil, err
	}
	r := &release{requests: json.NewEncoder(in), replies: json.NewDecoder(out)}
	return r, r.replies.Decode(&r.commit)
}

func (r *release) ask(request workload.Request) (reply workload.Reply, err error) {
	if err = r.requests.Encode(request); err == nil {
		err = r.replies.Decode(&reply)
	}
	if err == nil && reply.Error != "" {
		err = errors.New(reply.Error)
	}
	if err != nil {
		err = fmt.Errorf("the release: %w", err)
	}
	return reply, err
}

func (r *release) time(n int) (time.Duration, error) {
	reply, err := r.ask(workload.Request{Times: n})
	return reply.Elapsed, err
}

func (r *release) pair(e *harness.Env, series workload.Series, n int) (harness.Pair, error) {
	e.Describe("commit " + r.commit)
	theirs, err := r.ask(workload.Request{Series: series.Name, Size: n, Threads: e.Threads})
	if err != nil {
		return harness.Pair{}, err
	}
	job, err := series.New(workload.Stage{Backend: e.Backend, Device: e.Threads == 0}, n)
	if err != nil {
		return harness.Pair{}, err
	}
	e.Keep(job)
	check := func() error {
		ours, err := job.Result()
		if err != nil {
			return err
		}
		return series.Agree(ours, theirs.Result)
	}
	return harness.Pair{Ours: job.Time, Peer: r.time, Amount: job.Amount, Check: check}, nil
}
