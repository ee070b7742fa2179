package cluster

import (
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"sync/atomic"
	"time"

	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/mpi"
)

const runOp = "cluster.Run"

// Run starts MPI, calls job, and ends MPI once the job has returned on every rank. A launched program calls it once.
//
// If the job returns an error or panics on any rank, Run prints the cause and ends all ranks with the status 1.
// In a single process it returns the error, and lets the panic go on.
//
// Run calls no job, and returns backend.ErrUnavailable, if the process is one of several and its build lacks the tag,
// or if it finds no MPI library that suits the launcher.
func Run(job func(*World) error) error {
	launcher, launched := mpi.FindLauncher()
	switch {
	case job == nil:
		return dev.Errorf(runOp, dev.ErrInvalid, "job is nil")
	case !launched:
		w := mpi.Single()
		defer w.Close()
		return job((*World)(w))
	case mpi.Enabled:
		return runRank(launcher, job)
	}
	return dev.Errorf(runOp, dev.ErrUnavailable, "a launcher started this process as one of several (%s), and it has no MPI; "+
		"build it with -tags mpi", launcher.Sign)
}

var started atomic.Bool

func runRank(launcher mpi.Launcher, job func(*World) error) error {
	if started.Swap(true) {
		return dev.Errorf(runOp, dev.ErrInvalid, "MPI starts only once in a process; do all the work in one job")
	}
	library, err := mpi.Start(launcher)
	if err != nil {
		return dev.Errorf(runOp, dev.ErrUnavailable, "%v", err)
	}
	ended := false
	defer func() {
		if cause := recover(); cause != nil {
			abort(library, fmt.Sprintf("panic: %v\n\n%s", cause, debug.Stack()))
		} else if !ended {
			abort(library, "the job's goroutine exited")
		}
	}()
	w := mpi.NewWorld(library, library.Rank, library.Size)
	err = shareMachine(w)
	if err == nil {
		err = job((*World)(w))
	}
	if err == nil {
		err = w.Agree("the end of the job", nil)
	}
	if err != nil {
		if w.Rank() > 0 {
			time.Sleep(rankZeroLead)
		}
		abort(library, err.Error())
	}
	w.Close()
	library.Stop()
	ended = true
	return nil
}

const (
	// rankZeroLead lets rank 0 end the job first, so that an error that all ranks have is printed once.
	rankZeroLead = time.Second

	// outputTime lets the launcher pass on the cause. MPICH's drops what it has not read when the job ends.
	outputTime = 200 * time.Millisecond
)

// abort ends the job. Finalising MPI instead would wait for ever for the other ranks.
func abort(library *mpi.Library, cause string) {
	fmt.Fprintf(os.Stderr, "rank %d of %d: %s\n", library.Rank, library.Size, cause)
	time.Sleep(outputTime)
	library.Abort()
	os.Exit(1)
}

// shareMachine finds the ranks on this machine, and divides the cores among those that have the same ones.
func shareMachine(w *mpi.World) error {
	host, err := os.Hostname()
	if err != nil {
		return fmt.Errorf("%s: %w", runOp, err)
	}
	local, _, err := w.Peers(runOp, host)
	if err != nil {
		return err
	}
	w.SetLocalRank(local)
	place, sharers, err := w.Peers(runOp, host+allowedCores())
	if err == nil && sharers > 1 && os.Getenv("GOMAXPROCS") == "" {
		runtime.GOMAXPROCS(max((runtime.GOMAXPROCS(0)+place)/sharers, 1))
	}
	return err
}
