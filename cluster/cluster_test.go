package cluster_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/cluster"
	"github.com/throughput/throughput/internal/mpi"
	"github.com/throughput/throughput/internal/testkit"
)

// valuesOf returns a rank's values. Those of ranks 0 and 2 pass through the staging buffer in several pieces.
func valuesOf(rank int) []int32 {
	values := make([]int32, []int{600_001, 0, 300_000, 1, 2}[rank])
	for i := range values {
		values[i] = int32(i*7 + rank)
	}
	return values
}

// collectives checks them on any world of up to five ranks.
func collectives(w *cluster.World) error {
	first, broadcastErr := cluster.Broadcast(w, valuesOf(w.Rank()))
	gathered, gatherErr := cluster.Gather(w, valuesOf(w.Rank()))
	everywhere, allErr := mpi.AllGather((*mpi.World)(w), "test", valuesOf(w.Rank()), nil)
	if err := errors.Join(broadcastErr, gatherErr, allErr, cluster.Barrier(w)); err != nil {
		return err
	}
	var want [][]int32
	for rank := range w.Size() {
		want = append(want, valuesOf(rank))
	}
	switch {
	case !slices.Equal(first, want[0]):
		return fmt.Errorf("rank %d has the wrong broadcast", w.Rank())
	case !slices.EqualFunc(everywhere, want, slices.Equal):
		return fmt.Errorf("rank %d has the wrong values of all", w.Rank())
	case w.Rank() == 0 && !slices.EqualFunc(gathered, want, slices.Equal) || w.Rank() > 0 && gathered != nil:
		return fmt.Errorf("rank %d has gathered the wrong values", w.Rank())
	}
	return nil
}

func TestCollectives(t *testing.T) {
	for _, size := range []int{1, 3, 5}[:testkit.Size(3, 2)] {
		testkit.Ranks(t, size, func(w *cluster.World) { testkit.Check(t, collectives(w)) })
	}
}

func TestDifferentCallsAreRefused(t *testing.T) {
	testkit.Ranks(t, 2, func(w *cluster.World) {
		var err error
		if w.Rank() == 0 {
			_, err = cluster.Gather(w, []float32{1})
		} else {
			_, err = cluster.Gather(w, []int32{1})
		}
		testkit.Invalid(t, err, "rank 0 is at cluster.Gather[float32], and rank 1 at cluster.Gather[int32]")
	})
}

func TestOneProcess(t *testing.T) {
	for _, launcher := range []string{"", "1"} {
		t.Setenv("PMI_SIZE", launcher)
		var kept *cluster.World
		failure := errors.New("the job's own")
		err := cluster.Run(func(w *cluster.World) error {
			if kept = w; w.Rank() != 0 || w.Size() != 1 || w.LocalRank() != 0 {
				t.Errorf("this is rank %d of %d", w.Rank(), w.Size())
			}
			return failure
		})
		if err != failure || !errors.Is(cluster.Barrier(kept), backend.ErrClosed) {
			t.Errorf("Run gave %v, and a later Barrier %v", err, cluster.Barrier(kept))
		}
	}
	testkit.Invalid(t, cluster.Run(nil), "job is nil")
	testkit.Invalid(t, cluster.Barrier(nil), "cluster.Run")
}

func TestLaunchedWithoutTheTag(t *testing.T) {
	if mpi.Enabled {
		t.Skip("the build has the tag")
	}
	for _, name := range []string{"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS", "PMIX_RANK"} {
		t.Run(name, func(t *testing.T) {
			t.Setenv(name, "2")
			err := cluster.Run(func(*cluster.World) error { return errors.New("the job ran") })
			if !errors.Is(err, backend.ErrUnavailable) || !strings.Contains(err.Error(), "-tags mpi") {
				t.Errorf("got %v", err)
			}
		})
	}
}
