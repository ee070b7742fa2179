package lbm_test

import (
	"errors"
	"testing"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/testkit"
	"github.com/throughput/throughput/lbm"
)

func TestAddressLimitGivesAnError(t *testing.T) {
	testkit.WithAddressLimit(t, func() {
		if _, err := lbm.New[float32](lbm.Config{NX: 256, NY: 256, NZ: 256, Tau: 0.6}); !errors.Is(err, backend.ErrOutOfMemory) {
			t.Errorf("got %v, want ErrOutOfMemory", err)
		}
	})
}
