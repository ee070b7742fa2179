package main

import (
	"cmp"
	"fmt"
	"os"
	"time"

	"github.com/throughput/throughput/bench/harness"
	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/opencl/diskcache"
)

// Start-up is the first call of a kernel in an open context, up to its result. Drivers have caches of their own, so
// there are two peers: a program that no cache has seen, and one that only the driver's has.
func startUpRows(t *harness.Table) {
	row := harness.Row{Work: "start-up of gaussian", Peer: "compiling", Where: harness.GPU, Target: 5}
	t.Run(row, func(e *harness.Env) (harness.Pair, error) { return startUpPair(e, newKernel) })
	if os.Getenv("CUDA_CACHE_DISABLE") != "1" {
		row.Peer, row.Target = "driver's cache", 0
		t.Run(row, func(e *harness.Env) (harness.Pair, error) { return startUpPair(e, func() string { return "" }) })
	}
}

// newKernel returns a line that makes any program a new one.
func newKernel() string {
	return fmt.Sprintf("\n__kernel void unseen_%d(__global int *x) { x[0] = 1; }\n", time.Now().UnixNano())
}

func startUpPair(e *harness.Env, peerEpilogue func() string) (harness.Pair, error) {
	folder, err := os.MkdirTemp("", "throughput-programs")
	if err != nil {
		return harness.Pair{}, err
	}
	handle, setting := (*dev.Handle)(e.Backend), os.Getenv(diskcache.Variable)
	forget := func(cache, epilogue string) error {
		return cmp.Or(os.Setenv(diskcache.Variable, cache), handle.Device().ForgetPrograms(epilogue))
	}
	e.Keep(closer(func() error { return cmp.Or(forget(setting, ""), os.RemoveAll(folder)) }))
	if os.Getenv("CUDA_CACHE_DISABLE") == "1" {
		e.Describe("start-up is with NVIDIA's own cache off, so ours includes assembling the cached PTX.")
	} else {
		e.Describe("start-up is with the driver's own cache as it comes. Compiling is of a program that is new to it.")
	}

	call, check := gaussianOf(256)(e)
	first := harness.Queued(e.Backend, call)
	return harness.Pair{
		Ours: harness.Fresh(func() error { return forget(folder, "") }, first),
		Peer: harness.Fresh(func() error { return forget("off", peerEpilogue()) }, first),
		// The first round fills the cache, and the second checks a program from it.
		Check: func() error { return cmp.Or(forget(folder, ""), call(), forget(folder, ""), check()) },
	}, nil
}

type closer func() error

func (c closer) Close() error { return c() }
