package suite_test

import (
	"errors"
	"sync"
	"testing"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/measure/suite"
	"github.com/throughput/throughput/internal/testkit"
)

// The goroutines share one backend, and so its pools of workers, scratch memory and programs.
func TestGoroutinesMixKernels(t *testing.T) {
	const goroutines = 64
	testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
		if testkit.Simulated(b) || b == backend.Naive() {
			return
		}
		var all sync.WaitGroup
		for g := range goroutines {
			all.Go(func() {
				k := suite.Kernels[g%len(suite.Kernels)]
				c, err := k.New(k.TestSizes[g/len(suite.Kernels)%testkit.Size(len(k.TestSizes), 2)])
				if err == nil {
					err = suite.Verify(c, b)
				}
				if err != nil && !errors.Is(err, errors.ErrUnsupported) {
					t.Errorf("%s: %v", k.Name, err)
				}
			})
		}
		all.Wait()
	})
}
