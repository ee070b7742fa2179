// Package openblas loads OpenBLAS.
package openblas

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/cpu"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/bench/peer/cblas"
	"github.com/throughput/throughput/bench/peer/native"
)

// OpenBLAS's idle threads spin for about a tenth of a second, on the cores that the other side's
// sample needs. 2²³ cycles still carries them from one call to the next without sleeping.
const (
	spinLog2Cycles = "23"
	linger         = 5 * time.Millisecond // longer than that, at 1.7 GHz and above
)

// Load shortens the threads' spin and lets OpenBLAS pick its own kernels, or its AVX2 ones if isa is AVX2.
func Load(isa backend.ISA) (cblas.Library, error) {
	l := cblas.Library{Linger: linger}
	err := errors.Join(os.Setenv("OPENBLAS_THREAD_TIMEOUT", spinLog2Cycles), os.Unsetenv("OPENBLAS_CORETYPE"), os.Unsetenv("OPENBLAS_L2_SIZE"))
	if isa == backend.AVX2 && cpu.X86.HasAVX512F {
		err = errors.Join(err, os.Setenv("OPENBLAS_CORETYPE", "Haswell"))
	}
	if err != nil {
		return l, err
	}
	if l.Library, err = native.Open("libopenblas.so.0"); err != nil {
		return l, err
	}
	var config, core func() string
	err = errors.Join(native.Bind(l.Library, &config, "openblas_get_config"), native.Bind(l.Library, &core, "openblas_get_corename"),
		native.Bind(l.Library, &l.SetThreads, "openblas_set_num_threads"))
	if err != nil {
		return l, err
	}
	words := strings.Fields(config())
	l.Version = fmt.Sprintf("%s, %s kernels", strings.Join(words[:min(2, len(words))], " "), core())
	return l, checkCore(core(), isa)
}

// checkCore refuses a comparison with kernels that are narrower than the processor, which OpenBLAS
// falls back to on a model that it does not know.
func checkCore(core string, isa backend.ISA) error {
	fair := []string{"skylakex", "cooperlake", "sapphirerapids"}
	if isa == backend.AVX2 || !cpu.X86.HasAVX512F {
		fair = []string{"haswell", "zen"}
	}
	if cpu.X86.HasAVX2 && !slices.Contains(fair, strings.ToLower(core)) {
		return fmt.Errorf("OpenBLAS picked its %s kernels, and this processor calls for one of %v", core, fair)
	}
	return nil
}
