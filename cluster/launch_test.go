//go:build mpi

package cluster_test

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/testkit"
	"github.com/throughput/throughput/lbm"
)

// .ci/mpi sets these for each MPI.
var (
	launcher = flag.String("launcher", "", "the `command` that starts ranks, such as \"mpirun --bind-to none\"")
	wrong    = flag.String("wrong", "", "an MPI `library` that does not belong to it")
)

// launch returns a job's output, and fails unless it ends by itself, and with the status 0 if it should succeed.
func launch(t *testing.T, job string, ranks int, folder string, succeed bool) string {
	t.Helper()
	if *launcher == "" {
		t.Skip("there is no -launcher")
	}
	self, err := os.Executable()
	testkit.Check(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	args := append(strings.Fields(*launcher), "-n", fmt.Sprint(ranks), self, "job", job, folder)
	command := exec.CommandContext(ctx, args[0], args[1:]...)
	command.WaitDelay = time.Second
	output, err := command.CombinedOutput()
	if ctx.Err() != nil || (err == nil) != succeed {
		t.Fatalf("%s on %d ranks: %v, %v\n%s", job, ranks, err, ctx.Err(), output)
	}
	return string(output)
}

func expect(t *testing.T, output, want string) {
	t.Helper()
	if strings.Count(output, want) != 1 {
		t.Errorf("the output does not say %q once:\n%s", want, output)
	}
}

func TestWholeJob(t *testing.T) {
	for _, ranks := range []int{3, 1, 2, 5}[:testkit.Size(4, 1)] {
		expect(t, launch(t, "whole", ranks, t.TempDir(), true), "the last rank has finished")
	}
}

func TestOneRankEndsTheJob(t *testing.T) {
	for job, want := range map[string]string{
		"error":  "rank 1 of 3: the disk is full",
		"panic":  "rank 1 of 3: panic: out of luck",
		"return": "rank 0 is at cluster.Barrier, and rank 1 at the end of the job",
		"thin":   "start at most 2",
	} {
		if output := launch(t, job, 3, t.TempDir(), false); !strings.Contains(output, want) {
			t.Errorf("the output does not say %q:\n%s", want, output)
		}
	}
}

func TestKilledWhileSaving(t *testing.T) {
	folder := t.TempDir()
	launch(t, "killed", 2, folder, false)
	sim, err := lbm.NewOn[float32](backend.Naive(), killedConfig)
	testkit.Check(t, err)
	defer sim.Close()
	file, err := os.Open(filepath.Join(folder, "state"))
	testkit.Check(t, err)
	defer file.Close()
	if testkit.Check(t, sim.Load(file)); sim.Steps() < 1 {
		t.Errorf("the checkpoint has %d steps", sim.Steps())
	}
}

func TestWrongLibrary(t *testing.T) {
	for library, want := range map[string]string{*wrong: "do not belong together", "libnone.so": "no MPI library loads", "libm.so.6": "lacks MPI_Init"} {
		if library == "" {
			continue
		}
		t.Setenv("THROUGHPUT_MPI", library)
		if output := launch(t, "whole", 2, t.TempDir(), false); !strings.Contains(output, want) || !strings.Contains(output, "THROUGHPUT_MPI") {
			t.Errorf("with %s, the output does not say %q:\n%s", library, want, output)
		}
	}
}
