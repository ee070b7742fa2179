package main

import (
	"os"
	"testing"

	"github.com/throughput/throughput/internal/measure/suite"
	"github.com/throughput/throughput/internal/testkit"
)

func readFile(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(name)
	testkit.Check(t, err)
	return string(text)
}

func TestReportAndShowingItAgain(t *testing.T) {
	if testing.Short() {
		t.Skip("the peak bandwidth needs much memory")
	}
	t.Chdir(t.TempDir())
	sgemm, err := suite.Find("sgemm")
	testkit.Check(t, err)
	kernels := suite.Kernels
	t.Cleanup(func() { suite.Kernels = kernels })
	sgemm.Size = 20
	suite.Kernels = []suite.Kernel{sgemm}

	table, stderr := execute(t, "report -o a&b.html -device none -time 0 -workers 1", 0)
	contains(t, table, "| sgemm |", "3.9×")
	contains(t, stderr, "sgemm, naive", "a&b.json")
	contains(t, readFile(t, "a&b.html"), "a&amp;b.json", "No GPU was measured", "GFLOP/s in float32")

	again, _ := execute(t, "report -from a&b.json -o again.html -svg chart.svg", 0)
	if again != table || readFile(t, "again.html") != readFile(t, "a&b.html") {
		t.Error("the saved figures give another report")
	}
	contains(t, readFile(t, "chart.svg"), "<svg xmlns", "sgemm")
}

func TestReportRefusesAtOnceAndLosesNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	testkit.Check(t, os.WriteFile("report.json", []byte("precious"), 0o666))
	for line, want := range map[string]struct {
		status int
		phrase string
	}{
		"report -o report.json":                     {2, "of their own"},
		"report -from report.json -o ./report.json": {2, "of their own"},
		"report -svg report.html":                   {2, "of their own"},
		"report -from report.json sgemm":            {2, "measures nothing"},
		"report -from report.json -workers 2":       {2, "-workers"},
		"report -time 0 sgemm":                      {1, "would replace report.json"},
		"report -time -1s":                          {2, "-time"},
		"report gemm":                               {2, "unknown kernel"},
		"report -o missing/report.html":             {1, "missing/report.html"},
		"report -svg .":                             {1, "not an ordinary file"},
		"report -from report.json":                  {1, "report.json: not a report"},
		"report -resume":                            {1, "not a report"},
		"report -o b -device no-such-device":        {1, "-device"},
	} {
		_, stderr := execute(t, line, want.status)
		contains(t, stderr, want.phrase)
	}
	if files, _ := os.ReadDir("."); len(files) != 1 || readFile(t, "report.json") != "precious" {
		t.Errorf("the folder holds %v", files)
	}
}
