package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"runtime/pprof"
	"strconv"
	"time"

	"github.com/throughput/throughput/bench/harness"
)

// shareInLibrary profiles the encoder. Its peer is that share of our own time, so the ratio is the share.
func (b batch) shareInLibrary(e *harness.Env) (harness.Pair, error) {
	if _, err := exec.LookPath("go"); err != nil {
		return harness.Pair{}, fmt.Errorf("%w: reading a profile needs Go", harness.ErrNoPeer)
	}
	ours, _, _, err := b.start(e)
	if err != nil {
		return harness.Pair{}, err
	}
	share, err := profiledShare(ours)
	side := harness.Loop(ours)
	return harness.Pair{Ours: side, Check: ours, Peer: func(n int) (time.Duration, error) {
		took, err := side(n)
		return time.Duration(share * float64(took)), err
	}}, err
}

// profiledShare returns the share of a job's samples that have one of the library's calls on their stack.
func profiledShare(job func() error) (float64, error) {
	file, err := os.CreateTemp("", "encoder-*.pprof")
	if err != nil {
		return 0, err
	}
	defer os.Remove(file.Name())
	err = pprof.StartCPUProfile(file)
	for start := time.Now(); err == nil && time.Since(start) < 3*time.Second; {
		err = job()
	}
	pprof.StopCPUProfile()
	if err := errors.Join(err, file.Close()); err != nil {
		return 0, err
	}
	report, err := exec.Command("go", "tool", "pprof", "-top", "-nodefraction=0", `-focus=throughput/(blas|vec|backend)\.`, file.Name()).Output()
	found := regexp.MustCompile(`accounting for \S+, ([\d.]+)%`).FindSubmatch(report)
	if err != nil || found == nil {
		return 0, errors.Join(err, errors.New("pprof gave no share"))
	}
	percent, err := strconv.ParseFloat(string(found[1]), 64)
	return percent / 100, err
}
