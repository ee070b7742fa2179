// Package mkl calls Intel's oneMKL: its BLAS, its FFT and its sparse product.
//
// The library is $THROUGHPUT_MKL, or else libmkl_rt among the peers, or else the copy inside the PyTorch of the Python
// that package python uses. That copy lacks the routines that PyTorch never calls, and their rows are skipped.
package mkl

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"sync"

	"github.com/ebitengine/purego"

	"github.com/throughput/throughput/bench/harness"
	"github.com/throughput/throughput/bench/peer/cblas"
	"github.com/throughput/throughput/bench/peer/native"
	"github.com/throughput/throughput/bench/peer/python"
)

// Load returns the library. Every call of it must come from the goroutine that first loads it.
var Load = sync.OnceValues(func() (cblas.Library, error) {
	l := cblas.Library{Linger: native.OpenMPLinger}
	err := native.UseOpenMP()
	if err == nil {
		l.Library, err = open()
	}
	if err == nil {
		err = native.Bind(l.Library, &l.SetThreads, "MKL_Set_Num_Threads_Local", "MKL_Set_Num_Threads", "omp_set_num_threads")
	}
	if err == nil {
		l.Version = fmt.Sprintf("MKL %s, in %s", version(l.Library), filepath.Base(l.Path))
	}
	return l, err
})

// Use loads the library, gives it the row's threads and describes it.
func Use(e *harness.Env) (cblas.Library, error) {
	l, err := Load()
	if err == nil {
		l.SetThreads(int32(e.Threads))
		e.Describe(l.Version)
	}
	return l, err
}

func open() (native.Library, error) {
	// MKL calls the C maths library without naming it as a dependency.
	if _, err := purego.Dlopen("libm.so.6", purego.RTLD_LAZY|purego.RTLD_GLOBAL); err != nil {
		return native.Library{}, fmt.Errorf("%w: %w", harness.ErrNoPeer, err)
	}
	if path := os.Getenv("THROUGHPUT_MKL"); path != "" {
		return native.Open(path)
	}
	l, err := native.Open("libmkl_rt.so")
	if err == nil {
		return l, nil
	}
	const findTorch = "import importlib.util; print(importlib.util.find_spec('torch').origin)"
	origin, noTorch := exec.Command(python.Interpreter(), "-c", findTorch).Output()
	if noTorch != nil {
		return l, errors.Join(err, errors.New("and Python has no PyTorch"))
	}
	return native.Open(filepath.Join(filepath.Dir(string(bytes.TrimSpace(origin))), "lib", "libtorch_cpu.so"))
}

func version(l native.Library) string {
	var describe func(text []byte, size int32)
	if native.Bind(l, &describe, "MKL_Get_Version_String") != nil {
		return "of an unknown version"
	}
	text := make([]byte, 256)
	describe(text, int32(len(text)))
	return string(regexp.MustCompile(`\d+\.\d+(\.\d+)?`).Find(text))
}

// check turns a routine's status into an error.
func check(routine string, status int) error {
	if status != 0 {
		return fmt.Errorf("MKL: %s returned %d", routine, status)
	}
	return nil
}
