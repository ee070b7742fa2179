// Command breakeven finds, for each kernel, the size from which a device beats all the CPU's cores: with its data
// resident, and with the copies of a plain call. It needs the opencl tag. Run it with -h for the flags.
package main

import (
	"fmt"
	"slices"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/bench/harness"
	"github.com/throughput/throughput/bench/record"
	"github.com/throughput/throughput/internal/measure/suite"
)

func main() {
	harness.Main(func(t *harness.Table) error {
		cpu, err := backend.CPU(backend.Options{ISA: t.ISA})
		if err != nil {
			return err
		}
		for _, k := range suite.Kernels {
			t.Kernel = k.Name
			sweep(t, cpu, k, record.Resident)
			sweep(t, cpu, k, record.Copied)
		}
		return nil
	}, "-threads=gpu", "-sample=1ms")
}

// sweep goes up through the sizes until the device has won twice running.
func sweep(t *harness.Table, cpu *backend.Backend, k suite.Kernel, data string) {
	wins := 0
	for _, n := range sizes(k) {
		before := len(t.Results)
		t.Run(harness.Row{Work: fmt.Sprintf("%s %d, %s", k.Name, n, data), Peer: "CPU", Where: harness.GPU, Sweep: data, Size: n},
			func(e *harness.Env) (pair harness.Pair, err error) {
				if pair.Ours, err = start(e, k, n, e.Backend, data == record.Copied); err == nil {
					pair.Peer, err = start(e, k, n, cpu, false)
				}
				pair.Check = func() error { return nil } // starting has checked each side against the oracle
				return pair, err
			})
		if wins++; len(t.Results) == before || t.Results[before].Ratio < 1 {
			wins = 0
		}
		if wins == 2 {
			return
		}
	}
}

// sizes rise to the kernel's default: a length by factors of 4, and a side by factors of 2.
func sizes(k suite.Kernel) []int {
	factor, least := 2, 8
	if k.Size > 1<<14 {
		factor, least = 4, max(k.Size>>12, 64)
	}
	var all []int
	for n := k.Size; n >= least; n /= factor {
		all = append(all, n)
	}
	slices.Reverse(all)
	return all
}

func start(e *harness.Env, k suite.Kernel, n int, b *backend.Backend, transfers bool) (harness.Side, error) {
	c, err := k.New(n)
	if err != nil {
		return nil, err
	}
	runs, stage, err := suite.Start(c, b, transfers)
	e.Keep(stage)
	return runs, err
}
