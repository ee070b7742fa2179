//go:build unix

package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/throughput/throughput/internal/testkit"
)

func TestMain(m *testing.M) {
	if args := os.Getenv("THROUGHPUT_TEST_COMMAND"); args != "" {
		os.Exit(run(strings.Split(args, "\n"), os.Stdout, os.Stderr))
	}
	m.Run()
}

func TestReportOutlivesItsReader(t *testing.T) {
	r, w, err := os.Pipe()
	testkit.Check(t, errors.Join(err, r.Close()))
	defer w.Close()
	page := filepath.Join(t.TempDir(), "report.html")
	child := exec.Command(os.Args[0])
	child.Env = append(os.Environ(), "THROUGHPUT_TEST_COMMAND=report\n-from\n../../docs/report.json\n-o\n"+page)
	child.Stdout, child.Stderr = w, w
	if _, err := os.Stat("../../docs/report.json"); err != nil {
		t.Skip("the test is running away from the source tree")
	}
	testkit.Check(t, child.Run())
	_, err = os.Stat(page)
	testkit.Check(t, err)
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, syscall.ENOSPC }

func TestLostOutputIsAFailure(t *testing.T) {
	for _, args := range [][]string{{"devices"}, {"help"}, {"bench", "-h"}} {
		var stderr strings.Builder
		if status := run(args, fullDisk{}, &stderr); status != 1 || !strings.Contains(stderr.String(), "no space") {
			t.Errorf("%v to a full disk gives status %d and %q", args, status, &stderr)
		}
	}
}
