package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/bench/harness"
	"github.com/throughput/throughput/cluster"
	"github.com/throughput/throughput/internal/mpi"
)

// Each rank takes its requests from a socket of its own. Idle ranks then sleep, where in MPI they would spin.

const rankArgument = "rank"

// A request asks every rank to do the work of Flow or of Book so many times.
type request struct {
	Workers, Times int
	Flow           flow
	Book           book
	Alone          bool // each slab is a grid of its own
}

type reply struct {
	Took   time.Duration
	Result float64 // a velocity, or the first option's price
	Memory float64 // the rank's peak, over the size of its slab
}

// ranks are a running job.
type ranks struct {
	launcher *exec.Cmd
	sockets  []net.Conn
	workers  int
}

func startRanks(e *harness.Env) (*ranks, error) {
	launcher, size := strings.Fields(cmp.Or(os.Getenv("THROUGHPUT_MPIRUN"), "mpirun --bind-to none")), min(mostRanks, e.Threads)
	if _, err := exec.LookPath(launcher[0]); err != nil || !mpi.Enabled || size < 2 {
		return nil, fmt.Errorf("%w: it needs -tags mpi, %s and two cores", harness.ErrNoPeer, launcher[0])
	}
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	address := &net.UnixAddr{Net: "unix", Name: filepath.Join(os.TempDir(), fmt.Sprint("throughput-ranks-", os.Getpid()))}
	listener, err := net.ListenUnix(address.Net, address)
	if err != nil {
		return nil, err
	}
	defer listener.Close()
	r := &ranks{workers: e.Threads / size}
	r.launcher = exec.Command(launcher[0], append(launcher[1:], "-n", fmt.Sprint(size), self, rankArgument, address.Name)...)
	r.launcher.Stderr = os.Stderr
	if err := errors.Join(listener.SetDeadline(time.Now().Add(20*time.Second)), r.launcher.Start()); err != nil {
		return nil, err
	}
	e.Keep(r)
	e.Describe(fmt.Sprintf("%d ranks of %d workers, by %s", size, r.workers, filepath.Base(launcher[0])))
	for range size {
		socket, err := listener.Accept()
		if err != nil {
			return nil, errors.Join(err, r.launcher.Process.Kill())
		}
		r.sockets = append(r.sockets, socket)
	}
	return r, nil
}

func (r *ranks) Close() (err error) {
	for _, socket := range r.sockets {
		err = errors.Join(err, socket.Close())
	}
	return errors.Join(err, r.launcher.Wait())
}

// ask returns the greatest of each of the replies' fields.
func (r *ranks) ask(q request) (most reply, err error) {
	q.Workers = r.workers
	for _, socket := range r.sockets {
		err = errors.Join(err, json.NewEncoder(socket).Encode(q))
	}
	for _, socket := range r.sockets {
		var a reply
		err = errors.Join(err, json.NewDecoder(socket).Decode(&a))
		most = reply{max(most.Took, a.Took), max(most.Result, a.Result), max(most.Memory, a.Memory)}
	}
	return most, err
}

func (r *ranks) side(q request) harness.Side {
	return func(n int) (time.Duration, error) {
		q.Times = n
		a, err := r.ask(q)
		return a.Took, err
	}
}

// serve is a rank's program.
func serve(address string) error {
	return cluster.Run(func(w *cluster.World) error {
		socket, err := net.Dial("unix", address)
		if err != nil {
			return err
		}
		defer socket.Close()
		var own slabs
		for requests := json.NewDecoder(socket); err == nil; {
			var q request
			if err := requests.Decode(&q); err == io.EOF {
				return nil
			} else if err != nil {
				return err
			}
			var on *backend.Backend
			var a reply
			if on, err = backend.CPU(backend.Options{Workers: q.Workers}); err == nil && q.Flow.Planes > 0 {
				a, err = own.run(w, on, q)
			} else if err == nil {
				a, err = q.Book.price(w, on, q.Times)
			}
			if err == nil {
				err = json.NewEncoder(socket).Encode(a)
			}
		}
		return err
	})
}
