// Command cluster times lbm and montecarlo on several ranks of this machine, beside the same work without MPI.
// It needs -tags mpi, and starts the ranks itself by $THROUGHPUT_MPIRUN, or else "mpirun --bind-to none".
// Run it with -h for the flags.
package main

import (
	"fmt"
	"log"
	"os"

	"github.com/throughput/throughput/bench/harness"
)

const (
	mostRanks = 4
	side      = 256 // cells along x and y
	steps     = 24  // in a call, which is enough for temporal blocking
)

func main() {
	if len(os.Args) == 3 && os.Args[1] == rankArgument {
		if err := serve(os.Args[2]); err != nil {
			log.Fatal(err)
		}
		return
	}
	harness.Main(func(t *harness.Table) error {
		t.Kernel = "cluster"
		for _, f := range []flow{{Planes: 256}, {Planes: 256, Half: true}, {Planes: 64}, {Planes: 16}} {
			row := harness.Row{Work: f.String(), Peer: "no exchange", Where: harness.All, Unit: "MLUP/s"}
			if f.Planes == side {
				row.Target = 1 / 1.15
			}
			t.Run(row, f.pair)
		}
		for _, b := range []book{{Options: 1, Paths: 1 << 23}, {Options: 1000, Paths: 1 << 13}} {
			t.Run(harness.Row{Work: b.String(), Peer: "one process", Where: harness.All, Target: 0.95}, b.pair)
		}
		return nil
	})
}

func (f flow) String() string {
	return fmt.Sprintf("lbm on ranks, %d×%d×%d each%s", side, side, f.Planes, map[bool]string{true: ", HalfStorage"}[f.Half])
}

func (b book) String() string {
	return fmt.Sprintf("mc on ranks, %d Asian options of 252 steps, %d paths", b.Options, b.Paths)
}
