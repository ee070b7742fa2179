// Package faulttest fails each of a test's calls into the OpenCL driver in turn.
package faulttest

import (
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/throughput/throughput/internal/opencl/cl"
)

// Each runs life twice for each call that it makes: with that call failing, and, as on a lost device, with all from
// it on. Every run must give one of the kinds of error, and leak no object. Releases are spared, so that leaks can be
// counted.
func Each(t *testing.T, life func() error, kinds ...error) {
	t.Helper()
	for _, lost := range []bool{false, true} {
		for victim := int64(1); ; victim++ {
			var calls atomic.Int64
			var struck cl.Func
			objects := cl.Live()
			restore := cl.Intercept(func(f cl.Func) cl.Status {
				if strings.HasPrefix(f.String(), "clRelease") {
					return cl.Success
				}
				if n := calls.Add(1); n == victim {
					struck = f
				} else if n < victim || !lost {
					return cl.Success
				}
				return cl.DeviceNotAvailable
			})
			err := life()
			restore()
			if calls.Load() < victim {
				if err != nil {
					t.Fatalf("with no fault: %v", err)
				}
				break
			}
			if !slices.ContainsFunc(kinds, func(kind error) bool { return errors.Is(err, kind) }) || cl.Live() != objects {
				t.Errorf("call %d, %v (device lost: %v): error %v, and %d objects leaked", victim, struck, lost, err, cl.Live()-objects)
			}
		}
	}
}
