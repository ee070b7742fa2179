package suite

import (
	"fmt"
	"math/rand/v2"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/hist"
)

var histKernel = Kernel{
	Name:      "hist",
	About:     "a histogram of n random bytes",
	Size:      256 << 20,
	TestSizes: []int{1, 5003, 1<<20 + 7},
	New: func(n int) (Case, error) {
		if err := fits(2 * float64(n)); err != nil {
			return nil, err
		}
		data := make([]uint8, n)
		_, err := rand.NewChaCha8([32]byte{}).Read(data)
		c := &histCase{data: data}
		for _, v := range data {
			c.want[v]++
		}
		return c, err
	},
}

const histBins = 256

type histCase struct {
	data []uint8
	want [histBins]uint64

	on     *backend.Backend
	staged backend.Buffer[uint8]
	counts backend.Buffer[uint64]
}

func (h *histCase) Cost() Cost {
	n := float64(len(h.data))
	return Cost{Amount: n / 1e9, Unit: "GB/s", Bytes: n, Footprint: int64(n)}
}

func (h *histCase) SetUp(stage *Stage) error {
	h.on, h.staged, h.counts = stage.Backend, upload(stage, h.data), upload(stage, make([]uint64, histBins))
	return nil
}

func (h *histCase) Run() error { return hist.CountOn(h.on, h.counts, h.staged) }

func (h *histCase) Check() error {
	got, err := download(h.counts)
	if err != nil {
		return err
	}
	for v, want := range h.want {
		if got[v] != want {
			return fmt.Errorf("the count of %d is %d, want %d", v, got[v], want)
		}
	}
	return nil
}
