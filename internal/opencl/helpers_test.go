//go:build opencl

package opencl_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/throughput/throughput/internal/dev"
)

func wantError(t *testing.T, err, kind error, text string) {
	t.Helper()
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want %v with %q", err, kind, text)
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// do runs body in a call named "test".
func do(h *dev.Handle, body func(c *dev.Call)) error {
	c := dev.Begin(h, "test")
	body(&c)
	return c.End()
}
