// Command server runs the jobs of package workload for cmd/release, which talks to it on its standard input and output.
// build-release.sh builds it against the release.
package main

import (
	"encoding/json"
	"fmt"
	"io"
	"log"
	"os"
	"runtime"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/bench/workload"
	"github.com/throughput/throughput/gpu"
)

// commit is set by the linker. It is the first message.
var commit string

type server struct {
	backends map[int]*backend.Backend // by threads
	job      *workload.Job
}

func main() {
	s := server{backends: map[int]*backend.Backend{}}
	requests, replies := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	if err := replies.Encode(commit); err != nil {
		log.Fatal(err)
	}
	for {
		var request workload.Request
		var reply workload.Reply
		err := requests.Decode(&request)
		switch {
		case err == io.EOF:
			return
		case err != nil:
			log.Fatal(err)
		case request.Series != "":
			reply.Result, err = s.setUp(request)
		default:
			reply.Elapsed, err = s.job.Time(request.Times)
		}
		if err != nil {
			reply.Error = err.Error()
		}
		if err := replies.Encode(reply); err != nil {
			log.Fatal(err)
		}
	}
}

func (s *server) setUp(r workload.Request) ([]float64, error) {
	if old := s.job; old != nil {
		s.job = nil
		if err := old.Close(); err != nil {
			return nil, err
		}
	}
	on, err := s.backend(r.Threads)
	if err != nil {
		return nil, err
	}
	for _, series := range workload.All() {
		if series.Name != r.Series {
			continue
		}
		job, err := series.New(workload.Stage{Backend: on, Device: r.Threads == 0}, r.Size)
		if err != nil {
			return nil, err
		}
		s.job = &job
		defer runtime.GC() // so that no collection of the set-up's garbage runs beside a sample
		return job.Result()
	}
	return nil, fmt.Errorf("no series is called %q: build the server again", r.Series)
}

func (s *server) backend(threads int) (on *backend.Backend, err error) {
	switch {
	case s.backends[threads] != nil:
		return s.backends[threads], nil
	case threads == 0:
		on, err = gpu.Open(gpu.Options{})
	default:
		on, err = backend.CPU(backend.Options{Workers: threads})
	}
	s.backends[threads] = on
	return on, err
}
