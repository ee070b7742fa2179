package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/throughput/throughput/bench/record"
	"github.com/throughput/throughput/internal/testkit"
)

func TestThePagesFollowTheRecord(t *testing.T) {
	root := t.TempDir()
	path := func(name string) string { return filepath.Join(root, name) }
	row := func(work, peer string, size int, ratio float64) record.Row {
		return record.Row{Kernel: "fft", Work: work, Peer: peer, Sweep: "a<b", Size: size, Threads: 1, Pairs: 15, Seconds: 1, Ratio: ratio, Target: 1}
	}
	// The best peers leave 0.5 and 8, whose mean is 2. The naive backend is no rival.
	f := record.File{Rows: []record.Row{row("a", "MKL", 1, 0.5), row("a", "FFTW", 1, 3), row("b", "FFTW", 2, 8), row("c", "naive", 4, 90)}}
	testkit.Check(t, os.MkdirAll(path("bench/results/box"), 0o755))
	testkit.Check(t, f.Write(path("bench/results/box/fft.json")))
	sized := func(sweep string, size int, ratio float64) record.Row {
		return record.Row{Kernel: "fft", Sweep: sweep, Size: size, Ratio: ratio}
	}
	f.Rows = []record.Row{
		sized(record.Resident, 1, 2), sized(record.Resident, 2, 0.9), sized(record.Resident, 4, 1.1), sized(record.Resident, 8, 3), sized(record.Copied, 8, 0.5),
	}
	testkit.Check(t, f.Write(path("bench/results/box/breakeven.json")))
	testkit.Check(t, os.Mkdir(path("docs"), 0o755))
	for _, name := range []string{"README.md", "docs/backends.md"} {
		testkit.Check(t, os.WriteFile(path(name), []byte(strings.Repeat(partStart+"old\n"+partEnd+"after\n", 2)), 0o644))
	}
	experiment, err := os.ReadFile("../../../docs/report.json")
	testkit.Check(t, err)
	testkit.Check(t, os.WriteFile(path("docs/report.json"), experiment, 0o644))

	if run(root, true) == nil {
		t.Error("the check passes before anything is generated")
	}
	testkit.Check(t, run(root, false))
	testkit.Check(t, run(root, true))
	for name, want := range map[string]string{
		"README.md":              "| fft | MKL, FFTW | 2.00 | 0.50 |\n\n" + partEnd + "after\n" + partStart + "\nThe paper holds",
		"docs/speed.md":          "| a | MKL | 1.00 | **0.50** |\n| a | FFTW | 1.00 | 3.00 |\n",
		"docs/speed/fft-a-b.svg": "a&lt;b",
		"docs/backends.md":       "| box | 4 | not by 8 |\n",
	} {
		text, err := os.ReadFile(path(name))
		if err != nil || !strings.Contains(string(text), want) {
			t.Errorf("%s lacks %q: %v\n%s", name, want, err, text)
		}
	}

	for _, name := range []string{"docs/speed.md", "docs/speed/stray.svg"} {
		testkit.Check(t, os.WriteFile(path(name), []byte("typed by hand"), 0o644))
		if err := run(root, true); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("got %v after a change to %s", err, name)
		}
		testkit.Check(t, run(root, false))
		testkit.Check(t, run(root, true))
	}
}
