package selftest_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"testing"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/blas/sparse"
	"github.com/throughput/throughput/conv"
	"github.com/throughput/throughput/fft"
	"github.com/throughput/throughput/internal/testkit"
	"github.com/throughput/throughput/lbm"
	"github.com/throughput/throughput/sort"
)

// TestAddressLimitGivesErrors runs in a process of its own, which may map only 1 GiB more than it has.
func TestAddressLimitGivesErrors(t *testing.T) {
	const child = "THROUGHPUT_TEST_LIMITED"
	if runtime.GOARCH != "amd64" || testing.Short() {
		t.Skip("emulators and the race detector do not keep to the limit")
	}
	if os.Getenv(child) == "" {
		command := exec.Command(os.Args[0], "-test.run", t.Name())
		command.Env = append(os.Environ(), child+"=1", "THROUGHPUT_BACKEND=cpu")
		if output, err := command.CombinedOutput(); err != nil {
			t.Fatalf("%v: %.2000s", err, output)
		}
		return
	}
	var pages uint64
	statm, err := os.ReadFile("/proc/self/statm")
	testkit.Check(t, err)
	fmt.Sscan(string(statm), &pages)
	limit := pages*uint64(os.Getpagesize()) + 1<<30
	testkit.Check(t, syscall.Setrlimit(syscall.RLIMIT_AS, &syscall.Rlimit{Cur: limit, Max: limit}))

	errs := map[string]error{}
	_, errs["Alloc"] = backend.Alloc[float32](nil, 1<<28)
	_, errs["NewImage"] = conv.NewImage[float32](1<<14, 1<<14, 1)
	_, errs["lbm.New"] = lbm.New[float32](lbm.Config{NX: 256, NY: 256, NZ: 256, Tau: 0.6})
	_, errs["NewPlan"] = fft.NewPlan[complex128]([]int{1<<24 + 43}, fft.Options{})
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
