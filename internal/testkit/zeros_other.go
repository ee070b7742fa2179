//go:build !linux

package testkit

import "testing"

// Zeros returns n bytes.
func Zeros(_ testing.TB, n int) []byte { return make([]byte, n) }
