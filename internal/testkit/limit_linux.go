package testkit

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"syscall"
	"testing"
)

// WithAddressLimit runs f in a process of its own, which may map only 1 GiB more than it has. It must be all that a
// top-level test does.
func WithAddressLimit(t *testing.T, f func()) {
	const child = "THROUGHPUT_TEST_LIMITED"
	if runtime.GOARCH != "amd64" || testing.Short() || raceDetector {
		t.Skip("emulators and the race detector do not keep to the limit")
	}
	if os.Getenv(child) == "" {
		command := exec.Command(os.Args[0], "-test.run", "^"+t.Name()+"$")
		command.Env = append(os.Environ(), child+"=1", "THROUGHPUT_BACKEND=cpu")
		if output, err := command.CombinedOutput(); err != nil {
			t.Fatalf("%v: %.2000s", err, output)
		}
		return
	}
	startThreads(2*runtime.GOMAXPROCS(0) + 4)
	var pages uint64
	statm, err := os.ReadFile("/proc/self/statm")
	Check(t, err)
	_, err = fmt.Sscan(string(statm), &pages)
	Check(t, err)
	limit := pages*uint64(os.Getpagesize()) + 1<<30
	Check(t, syscall.Setrlimit(syscall.RLIMIT_AS, &syscall.Rlimit{Cur: limit, Max: limit}))
	f()
}

// startThreads leaves the runtime with n idle threads. One that it started later through the C library would take up to
// 72 MiB of addresses, for a stack and a heap of its own, and the runtime ends the process if it cannot have them.
func startThreads(n int) {
	var locked, released sync.WaitGroup
	locked.Add(n)
	for range n {
		released.Go(func() {
			runtime.LockOSThread()
			defer runtime.UnlockOSThread()
			locked.Done()
			locked.Wait()
		})
	}
	released.Wait()
}
