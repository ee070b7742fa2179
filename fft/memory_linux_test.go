package fft_test

import (
	"errors"
	"testing"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/fft"
	"github.com/throughput/throughput/internal/testkit"
)

func TestAddressLimitGivesAnError(t *testing.T) {
	testkit.WithAddressLimit(t, func() {
		if _, err := fft.NewPlan[complex128]([]int{1<<24 + 43}, fft.Options{}); !errors.Is(err, backend.ErrOutOfMemory) {
			t.Errorf("got %v, want ErrOutOfMemory", err)
		}
	})
}
