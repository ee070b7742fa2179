// Package cluster runs one program on many machines, over MPI and without cgo.
//
// Build with -tags mpi, and start the program with mpirun or srun. Each of its processes is a rank. Open MPI, MPICH or
// a library with the standard ABI is loaded at run time. Without a launcher the same program runs as one process,
// and needs neither MPI nor the tag.
//
// Give the [World] to lbm.NewDistributed, or to montecarlo in Config.World. [Barrier], [Broadcast] and [Gather] serve
// a program's own needs. All of these are collective: every rank makes the same calls in the same order, from one
// goroutine at a time, and gets the same error. Ranks that are in different calls get backend.ErrInvalid.
//
// # Environment
//
// THROUGHPUT_MPI is the path of the library to load. The default is the launcher's kind, wherever the system finds it.
//
// Unless GOMAXPROCS is set, ranks that may run on the same cores divide them evenly.
package cluster

import (
	"fmt"

	"github.com/throughput/throughput/internal/mpi"
)

// A World is the ranks of a job, as one of them sees it. It is valid until [Run] returns.
type World mpi.World

func (w *World) inside() *mpi.World { return (*mpi.World)(w) }

// Rank returns this process's number, from 0 to below Size.
func (w *World) Rank() int { return w.inside().Rank() }

// Size returns the number of ranks.
func (w *World) Size() int { return w.inside().Size() }

// LocalRank returns this process's number among those on its machine, for choosing a device.
func (w *World) LocalRank() int { return w.inside().LocalRank() }

// Number is the set of types that ranks can send. Encode anything else as bytes.
type Number interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 |
		~float32 | ~float64 | ~complex64 | ~complex128
}

// Barrier returns when every rank has called it.
func Barrier(w *World) error { return w.inside().Agree("cluster.Barrier", nil) }

// Broadcast returns a copy of rank 0's values on every rank. The other ranks' values are ignored.
func Broadcast[T Number](w *World, values []T) ([]T, error) {
	return mpi.Broadcast(w.inside(), fmt.Sprintf("cluster.Broadcast[%T]", T(0)), values)
}

// Gather returns a copy of each rank's values on rank 0, and nil on the others. Their lengths may differ.
func Gather[T Number](w *World, values []T) ([][]T, error) {
	return mpi.Gather(w.inside(), fmt.Sprintf("cluster.Gather[%T]", T(0)), values)
}
