package main

import (
	"encoding/json"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/measure/suite"
	"github.com/throughput/throughput/internal/testkit"
)

// execute runs a command line, and checks its exit status.
func execute(t *testing.T, line string, status int) (stdout, stderr string) {
	t.Helper()
	var out, errs strings.Builder
	if got := run(strings.Fields(line), &out, &errs); got != status {
		t.Fatalf("%q: exit status %d, want %d\n%s%s", line, got, status, &out, &errs)
	}
	return out.String(), errs.String()
}

func contains(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("no %q in:\n%s", phrase, text)
		}
	}
}

func decode(t *testing.T, lines string) []result {
	var results []result
	for line := range strings.Lines(lines) {
		var r result
		testkit.Check(t, json.Unmarshal([]byte(line), &r))
		results = append(results, r)
	}
	return results
}

func TestHelp(t *testing.T) {
	stdout, _ := execute(t, "-h", 0)
	contains(t, stdout, "bench", "devices")
	for _, line := range []string{"bench -h", "help bench"} {
		stdout, _ = execute(t, line, 0)
		contains(t, stdout, "sgemm", "saxpy", "-workers", "-isa", "-size", "-backend", "-json")
	}
}

func TestBadCommandLines(t *testing.T) {
	for line, phrase := range map[string]string{
		"":                              "Usage",
		"bunch":                         `unknown command "bunch"`,
		"devices all":                   `"all"`,
		"bench gemm":                    "sgemm saxpy",
		"bench -fast":                   "-fast",
		"bench -size 0":                 "positive",
		"bench -size 1.5M":              "whole number",
		"bench -size 9999999999999999G": "too large",
		"bench -workers -1":             "-workers",
		"bench -isa sse":                "avx2",
		"bench -backend cuda":           "opencl",
		"bench -input a.mtx":            "one kernel",
		"bench -input a.mtx saxpy":      "reads no file",
	} {
		stdout, stderr := execute(t, line, 2)
		contains(t, stderr, phrase)
		if stdout != "" {
			t.Errorf("%q printed %q", line, stdout)
		}
	}
}

func TestJSON(t *testing.T) {
	backends := []string{"naive", "cpu"}
	if dev.OpenCL {
		if testkit.Simulated(testkit.OpenCL(t)) {
			t.Skip("a simulator has no limit to measure")
		}
		backends = append(backends, "opencl")
	}
	stdout, stderr := execute(t, "bench -size 1K saxpy -json -time 1ms -workers 1", 0)
	contains(t, stdout, `"kernel":`, `"backend":`, `"size":`, `"seconds":`, `"rate":`, `"unit":`, `"verified":`)
	contains(t, stderr, "saxpy on cpu")
	results := decode(t, stdout)
	if len(results) != len(backends) {
		t.Fatalf("want a line for each of %v:\n%s", backends, stdout)
	}
	for i, r := range results {
		if r.Kernel != "saxpy" || r.Backend != backends[i] || r.Size != 1024 || r.Unit != "GB/s" || !r.Verified || r.Share <= 0 ||
			math.Abs(r.Rate*r.Seconds*1e9-12*1024) > 1e-6 || r.Speedup != results[0].Seconds/r.Seconds {
			t.Errorf("line %d is %+v", i, r)
		}
	}
}

func TestTable(t *testing.T) {
	stdout, _ := execute(t, "bench -size 20 -backend cpu,naive -isa portable -time 1ms sgemm", 0)
	contains(t, stdout, "speed-up", "portable", "GFLOP/s", "1.00×", "% of")
}

// wrong is a case whose output the oracle rejects.
type wrong struct{ suite.Case }

func (wrong) Check() error { return errors.New("two and two made five") }

func TestWrongResultFailsAndTheRestStillRun(t *testing.T) {
	saxpy, err := suite.Find("saxpy")
	testkit.Check(t, err)
	kernels := suite.Kernels
	t.Cleanup(func() { suite.Kernels = kernels })
	suite.Kernels = append(slices.Clip(kernels), suite.Kernel{Name: "broken", New: func(n int) (suite.Case, error) {
		c, err := saxpy.New(n)
		return wrong{c}, err
	}})

	stdout, stderr := execute(t, "bench -size 8 -backend naive -json -time 0 broken saxpy", 1)
	contains(t, stderr, "broken on naive", "two and two made five")
	if r := decode(t, stdout); len(r) != 2 || r[0].Verified || r[0].Rate != 0 || !r[1].Verified {
		t.Errorf("got %+v", r)
	}
}

func TestSizeBeyondMemory(t *testing.T) {
	_, stderr := execute(t, "bench -backend cpu -size 1G sgemm", 1)
	contains(t, stderr, "this size needs")
}

func TestMissingDevice(t *testing.T) {
	stdout, _ := execute(t, "bench -backend opencl:no-such-device saxpy", 1)
	if stdout != "" {
		t.Errorf("printed %q", stdout)
	}
}

func TestDevices(t *testing.T) {
	stdout, _ := execute(t, "devices", 0)
	contains(t, stdout, "portable")
	if !dev.OpenCL {
		contains(t, stdout, "-tags opencl")
	}
}
