package harness

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"runtime/pprof"
	"strconv"
	"time"
)

// ShareInLibrary profiles a whole job. Both sides only report that one run: all of its time, and the part of it
// in the library. So the ratio is the share.
func ShareInLibrary(job func() error) (Pair, error) {
	if _, err := exec.LookPath("go"); err != nil {
		return Pair{}, fmt.Errorf("%w: reading a profile needs Go", ErrNoPeer)
	}
	calls, start := 0, time.Now()
	var took time.Duration
	share, err := profiledShare(func() error {
		err := job()
		calls, took = calls+1, time.Since(start)
		return err
	})
	part := func(share float64) Side {
		return func(n int) (time.Duration, error) {
			return time.Duration(share * float64(took) / float64(calls) * float64(n)), nil
		}
	}
	return Pair{Ours: part(1), Peer: part(share), Check: job}, err
}

// profiledShare returns the share of a job's samples that have one of the library's calls on their stack.
func profiledShare(job func() error) (float64, error) {
	file, err := os.CreateTemp("", "job-*.pprof")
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
	report, err := exec.Command("go", "tool", "pprof", "-top", "-nodefraction=0", `-focus=throughput/(blas|fft|vec|backend)\.`, file.Name()).Output()
	found := regexp.MustCompile(`accounting for \S+, ([\d.]+)%`).FindSubmatch(report)
	if err != nil || found == nil {
		return 0, errors.Join(err, errors.New("pprof gave no share"))
	}
	percent, err := strconv.ParseFloat(string(found[1]), 64)
	return percent / 100, err
}
