package selftest_test

import (
	"errors"
	"testing"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/blas/sparse"
	"github.com/throughput/throughput/conv"
	"github.com/throughput/throughput/internal/testkit"
	"github.com/throughput/throughput/sort"
)

// Packages fft and lbm have tests of their own for this, since their code takes long to compile again.
func TestAddressLimitGivesErrors(t *testing.T) {
	testkit.WithAddressLimit(t, func() { checkShortages(t) })
}

func checkShortages(t *testing.T) {
	errs := map[string]error{}
	_, errs["Alloc"] = backend.Alloc[float32](nil, 1<<28)
	_, errs["NewImage"] = conv.NewImage[float32](1<<14, 1<<14, 1)
	_, errs["FromTriplets"] = sparse.FromTriplets[float32](1<<28, 1, nil, nil, nil)
	for name, err := range errs {
		if !errors.Is(err, backend.ErrOutOfMemory) {
			t.Errorf("%s gives %v", name, err)
		}
	}
	for range 3 { // more than half of the room, again and again
		buffer, keys, err := backend.AllocHost[uint8](nil, 600<<20)
		testkit.Check(t, err)
		if err := sort.KeysOn(backend.Naive(), backend.Wrap(keys), sort.Ascending); !errors.Is(err, backend.ErrOutOfMemory) {
			t.Errorf("a sort without room for its copy gives %v", err)
		}
		testkit.Check(t, buffer.Close())
	}
	tall, err := sparse.FromTriplets[float32](1<<27, 1, nil, nil, nil)
	testkit.Check(t, err)
	if _, err := sparse.NewMatrix(tall); !errors.Is(err, backend.ErrOutOfMemory) {
		t.Errorf("NewMatrix gives %v", err)
	}
	var kept []backend.Buffer[byte]
	for err == nil {
		kept = append(kept, backend.Buffer[byte]{})
		kept[len(kept)-1], err = backend.Alloc[byte](nil, 512<<10)
	}
	if !errors.Is(err, backend.ErrOutOfMemory) {
		t.Errorf("small buffer %d gives %v", len(kept), err)
	}
}
