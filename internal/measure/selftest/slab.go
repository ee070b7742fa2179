package selftest

import (
	"context"
	"errors"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/cluster"
	"github.com/throughput/throughput/internal/mpi"
	"github.com/throughput/throughput/lbm"
)

// A twin is the transport of rank 0 of two, where the other would do just the same. So it needs no second process.
type twin struct{ sent, wanted map[int][]byte }

func (twin) Alloc(size int) []byte             { return make([]byte, size) }
func (twin) Free([]byte)                       {}
func (twin) Broadcast([]byte)                  {}
func (twin) AllGather(dst, src []byte)         { copy(dst[copy(dst, src):], src) }
func (t twin) Send(data []byte, _, tag int)    { t.sent[tag] = data }
func (t twin) Receive(data []byte, _, tag int) { t.wanted[tag] = data }
func (t twin) Wait()                           { t.Poll() }

func (t twin) Poll() bool {
	for tag, data := range t.wanted {
		copy(data, t.sent[tag])
	}
	clear(t.wanted)
	return true
}

// slab runs one half of a flow that repeats along z.
func slab(b *backend.Backend) ([]float32, error) {
	const planes = 3
	w := mpi.NewWorld(twin{map[int][]byte{}, map[int][]byte{}}, 0, 2)
	defer w.Close()
	c := lbm.Config{NX: 7, NY: 5, NZ: 2 * planes, Tau: 0.6, Force: [3]float64{1e-2, 0, 2e-2}}
	sim, err := lbm.NewDistributed[float32]((*cluster.World)(w), b, c, func(x, y, z int) lbm.Cell {
		switch {
		case y == 0:
			return lbm.Slip
		case x == 2 && y == 2 && z%planes == 0:
			return lbm.Solid
		}
		return lbm.Fluid
	})
	if err != nil {
		return nil, err
	}
	velocity := make([]float32, 3*c.NX*c.NY*planes)
	return velocity, errors.Join(sim.Run(context.Background(), 5), sim.Velocity(velocity), sim.Close())
}
