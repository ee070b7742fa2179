package main

import (
	"errors"
	"strings"
	"testing"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/measure/selftest"
	"github.com/throughput/throughput/internal/measure/suite"
	"github.com/throughput/throughput/internal/testkit"
)

func TestSelftest(t *testing.T) {
	execute(t, "selftest gemm", 2)
	_, stderr := execute(t, "selftest -device no-such-device", 1)
	if !dev.OpenCL {
		contains(t, stderr, "-tags opencl")
	}
	testkit.OpenCL(t)
	stdout, _ := execute(t, "selftest -phone saxpy", 0)
	contains(t, stdout, "8 KiB", " ok\n", "0 failed, 2 skipped")
}

// Only a missing 64-bit type is an excuse: a float32 kernel that does not fit the device is a failure.
func TestSelftestFailsAndGoesOn(t *testing.T) {
	giving := func(about string, err error) selftest.Check {
		return selftest.Check{Kernel: "k", About: about, Run: func(*backend.Backend) error { return err }}
	}
	var out strings.Builder
	err := runChecks(&out, nil, []selftest.Check{
		giving("64-bit floats", suite.ErrWrong), giving("tiles", errors.ErrUnsupported),
		giving("64-bit keys", errors.ErrUnsupported), giving("last", nil),
	})
	if err == nil {
		t.Error("no error")
	}
	contains(t, out.String(), "FAILED: wrong result", "1 right, 2 failed, 1 skipped")
}
