package main

import (
	"strings"
	"testing"

	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/opencl/cl"
	"github.com/throughput/throughput/internal/testkit"
)

func TestTransferCommandLines(t *testing.T) {
	for line, phrase := range map[string]string{"all": `"all"`, "-size 100": "at least", "-time -1s": "negative"} {
		_, stderr := execute(t, "transfer "+line, 2)
		contains(t, stderr, phrase)
	}
	_, stderr := execute(t, "transfer -device abacus", 1)
	contains(t, stderr, "unavailable")
}

func TestTransfer(t *testing.T) {
	if !dev.OpenCL || testkit.Simulated(testkit.OpenCL(t)) {
		t.Skip("needs a device that has a speed")
	}
	objects := cl.Live()
	stdout, _ := execute(t, "transfer -size 20K -time 0", 0)
	contains(t, stdout, "enqueue", "3264×6", "16 KiB", "20 KiB", "serial", "queues", "contexts", "auto: ", "÷ work", "estimate")
	if strings.Contains(stdout, "NaN") || strings.Contains(stdout, "Inf") || cl.Live() > objects {
		t.Errorf("%d objects leaked, and the output is:\n%s", cl.Live()-objects, stdout)
	}
}
