//go:build !unix

package testkit

import (
	"testing"

	"github.com/throughput/throughput/internal/mem"
)

// guardedPages returns at least size bytes, without guards.
func guardedPages(_ testing.TB, size int) []byte {
	return mem.Cast[byte](make([]uint64, size/8+1))
}
