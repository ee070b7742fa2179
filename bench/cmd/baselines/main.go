// Command baselines times the naive backend beside the plain loop that a Go programmer would write for each of the
// fourteen benchmark problems alone. A speed-up over naive code means something only if these ratios are near 1.
// Run it with -h for the flags.
package main

import (
	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/bench/harness"
)

// The naive backend may take this many times as long as the plain loop.
const allowed = 1.15

var naive = backend.Naive()

func main() {
	harness.Main(func(t *harness.Table) error {
		t.Kernel = "baselines"
		for _, k := range []struct {
			work string
			pair func(*harness.Env) (harness.Pair, error)
		}{
			{"sgemm 400", sgemm}, {"saxpy 4M", saxpy}, {"lbm 48³", flow}, {"conv 1024²", convolution}, {"bilat 256²", bilateral},
			{"hist 16M", histogram}, {"fft 512K", fourier}, {"sort 2M", radixSort}, {"search 4M", search}, {"spmv 60³", spmv},
			{"mc 4096", asian(philoxNormals)}, {"gjk 20K", gjk}, {"solv 20K", solver}, {"rc 48³", rayCasting},
		} {
			t.Run(harness.Row{Work: "naive " + k.work, Peer: "plain loop", Where: harness.One, Target: 1 / allowed}, k.pair)
		}
		// The naive backend must make the same numbers as the others, so it cannot use the standard library's.
		t.Run(harness.Row{Work: "naive mc 4096", Peer: "NormFloat64 loop", Where: harness.One}, asian(standardNormals))
		return nil
	})
}

// pair times two calls, and checks them by running each once and then compare.
func pair(ours func() error, plain func(), compare func() error) harness.Pair {
	return harness.Pair{
		Ours: harness.Loop(ours),
		Peer: harness.Loop(func() error {
			plain()
			return nil
		}),
		Check: func() error {
			if err := ours(); err != nil {
				return err
			}
			plain()
			return compare()
		},
	}
}
