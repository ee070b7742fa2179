package selftest_test

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/blas"
	"github.com/throughput/throughput/hist"
	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/measure/limit"
	"github.com/throughput/throughput/internal/measure/selftest"
	"github.com/throughput/throughput/internal/measure/suite"
	"github.com/throughput/throughput/internal/opencl"
	"github.com/throughput/throughput/internal/opencl/cl"
	"github.com/throughput/throughput/internal/testkit"
)

func allChecks(info *opencl.Info) (checks []selftest.Check) {
	for _, k := range suite.Kernels {
		checks = append(checks, selftest.Checks(k, info)...)
	}
	return checks
}

// The tuned CPU code stands in for a sound device.
func TestChecksPassOnTheCPU(t *testing.T) {
	b := testkit.CPU(t, backend.Best, 1)
	for _, c := range selftest.Variants {
		if _, err := suite.Find(c.Kernel); err != nil {
			t.Errorf("%s would never run: %v", c.About, err)
		}
		if err := c.Run(b); err != nil {
			t.Errorf("%s, %s: %v", c.Kernel, c.About, err)
		}
	}
}

func TestAgreeNoticesADifference(t *testing.T) {
	b, zero := testkit.CPU(t, backend.Best, 1), float32(0)
	for _, c := range []struct {
		tolerance float64
		got       float32
		wrong     bool
	}{{0, 1, false}, {0, 1 + 0x1p-23, true}, {0.1, 1.05, false}, {0.1, 1.2, true}, {0.1, zero / zero, true}} {
		err := selftest.Agree(c.tolerance, func(on *backend.Backend) ([]float32, error) {
			if on == b {
				return []float32{7, c.got}, nil
			}
			return []float32{7, 1}, nil
		})(b)
		if errors.Is(err, suite.ErrWrong) != c.wrong {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}

// simulatedPhone skips the test unless it runs on Oclgrind, whose findings the oclgrind step of .ci/run collects.
func simulatedPhone(t *testing.T, images bool) *backend.Backend {
	b := testkit.OpenCL(t)
	if !testkit.Simulated(b) {
		t.Skip("this test is for Oclgrind")
	}
	info := opencl.AsPhone(*(*dev.Handle)(b).Info())
	info.Images = images
	phone, err := selftest.Open(info)
	testkit.Check(t, err)
	t.Cleanup(func() { testkit.Check(t, phone.Close()) })
	return phone
}

func TestEveryKernelOnAPhone(t *testing.T) {
	phone := simulatedPhone(t, false)
	for _, c := range allChecks((*dev.Handle)(phone).Info()) {
		t.Run(c.Kernel+"/"+c.About, func(t *testing.T) {
			if err := c.Run(phone); c.Optional() != errors.Is(err, errors.ErrUnsupported) || !c.Optional() && err != nil {
				t.Errorf("got %v", err)
			}
		})
	}
	testkit.Check(t, limit.Exercise(phone))

	programs := (*dev.Handle)(phone).Device().Programs()
	t.Run("none is left out", func(t *testing.T) { checkCoverage(t, programs, false) })
	t.Run("OpenCL C 1.1", func(t *testing.T) {
		text, err := os.ReadFile(probeSource)
		testkit.Check(t, err)
		for _, p := range append(programs, opencl.Program{Source: string(text)}) {
			if complaint := oldestLanguage(t, p); complaint != "" {
				t.Errorf("%v with%s:\n%s", p.Kernels, p.Options, complaint)
			}
		}
	})
}

// needExtras are the sources that no phone runs.
var needExtras = []string{"gemm_matrix.cl", "onesweep.cl"}

// Local memory stands in for the warps here, and multiply-adds for the matrix units. The simulator runs each group to
// its end, so groups may wait for earlier ones.
func TestKernelsThatNeedExtras(t *testing.T) {
	if !testkit.Simulated(testkit.OpenCL(t)) {
		t.Skip("this test is for Oclgrind")
	}
	b := testkit.OpenAs(t, func(info *opencl.Info) { info.ForwardProgress, info.MatrixUnits, info.MaxGroup = true, true, 128 })
	for _, c := range selftest.ExtraChecks {
		testkit.Check(t, c.Run(b))
	}
	checkCoverage(t, (*dev.Handle)(b).Device().Programs(), true)
}

func TestRayCastingOnAPhoneWithImages(t *testing.T) {
	phone := simulatedPhone(t, true)
	for _, c := range selftest.VolumeChecks {
		testkit.Check(t, c.Run(phone))
	}
	for _, p := range (*dev.Handle)(phone).Device().Programs() {
		if complaint := oldestLanguage(t, p); complaint != "image3d_t" {
			t.Errorf("%v with%s: want images and nothing else optional, got %q", p.Kernels, p.Options, complaint)
		}
	}
}

// probeSource holds the experiments of "throughput transfer", which run outside any backend.
const probeSource = "../probe/probe.cl"

var kernelName = regexp.MustCompile(`(?m)^(?:__kernel|\w*KERNEL)\s+(?:__attribute__\S*\(.*\)\)\s+)?(?:void\s+)?(\w+)\(`)

// checkCoverage wants each kernel to have been used: those of the files that need extras, or those of all the others.
func checkCoverage(t *testing.T, programs []opencl.Program, extras bool) {
	found := 0
	testkit.Check(t, filepath.WalkDir("../../..", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".cl" || strings.HasPrefix(path, "../../../bench/") || strings.HasSuffix(path, probeSource[2:]) {
			return err
		}
		text, err := os.ReadFile(path)
		for _, match := range kernelName.FindAllStringSubmatch(string(text), -1) {
			found++
			if slices.Contains(needExtras, filepath.Base(path)) == extras && !slices.ContainsFunc(programs, func(p opencl.Program) bool {
				return slices.Contains(p.Kernels, match[1]) && strings.Contains(p.Source, string(text))
			}) {
				t.Errorf("no check runs %s of %s", match[1], path)
			}
		}
		return err
	}))
	if found < len(suite.Kernels) {
		t.Errorf("found only %d kernels in the sources", found)
	}
}

var optionalFeature = regexp.MustCompile(`\b(double\d*|u?long\d*|fma|atom_\w+|image[23]d_t|static|extern)\b|\b(0x[[:xdigit:]]+|\d+)[uU]?[lL]\b`)

// oldestLanguage returns what keeps a program from an embedded OpenCL 1.1 device, or nothing.
func oldestLanguage(t *testing.T, p opencl.Program) string {
	clang := func(mode ...string) (string, error) {
		options := slices.DeleteFunc(strings.Fields(p.Options), func(o string) bool { return o == "-w" })
		cmd := exec.Command("clang-15", slices.Concat(
			strings.Fields("-x cl -cl-std=CL1.1 -target spir -Xclang -cl-ext=-cl_khr_fp64 -Werror"), options, mode, []string{"-"})...)
		cmd.Stdin = strings.NewReader(p.Source)
		out, err := cmd.CombinedOutput()
		if errors.Is(err, exec.ErrNotFound) {
			t.Fatal(err)
		}
		return string(out), err
	}
	if out, err := clang("-fsyntax-only"); err != nil {
		return out + err.Error()
	}
	expanded, err := clang("-E", "-P", "-cl-no-stdinc")
	if err != nil {
		return expanded + err.Error()
	}
	return strings.Join(slices.Compact(optionalFeature.FindAllString(expanded, -1)), " ")
}

func TestOldestLanguageRefusesWhatAPhoneLacks(t *testing.T) {
	simulatedPhone(t, false)
	for body, refused := range map[string]bool{
		"*x *= 0.1f;": false, "*x *= 0.1;": true, "*x = (long)*x;": true, "*x = 1UL << 40;": true,
		"*x = fma(*x, *x, *x);": true, "*x = popcount(1);": true,
	} {
		if complaint := oldestLanguage(t, opencl.Program{Source: "__kernel void f(__global float *x) { " + body + " }"}); complaint != "" != refused {
			t.Errorf("%s: got %q", body, complaint)
		}
	}
}

// The step of .ci/run that collects Oclgrind's findings runs this first, and wants to fail. The race is in a context
// that another follows, since a new context empties Oclgrind's log file.
func TestPlantedRace(t *testing.T) {
	if os.Getenv("THROUGHPUT_PLANT_RACE") == "" {
		t.Skip("THROUGHPUT_PLANT_RACE is not set")
	}
	c := dev.Begin((*dev.Handle)(simulatedPhone(t, false)), "race")
	k := opencl.Build[int32](c.CL, "__kernel void race(BUFFER(int, x)) { x[0] = get_global_id(0); }", "race")
	c.CL.Launch(k, opencl.Grid1(2, 2), dev.Out(&c, "x", dev.Wrap(make([]int32, 1))).Arg())
	testkit.Check(t, c.End())
	simulatedPhone(t, false)
}

// Some devices allow far fewer work-items along a group's second side than in all.
func TestChecksPassWithFlatGroups(t *testing.T) {
	b := testkit.OpenAs(t, func(info *opencl.Info) { info.MaxGroupDims[1], info.MaxGroupDims[2] = 1, 1 })
	for _, c := range selftest.ImageChecks {
		if err := c.Run(b); err != nil {
			t.Errorf("%s: %v", c.About, err)
		}
	}
	counts, pixels := make([]uint64, 256), make([]uint8, 64*8)
	testkit.Check(t, hist.CountChannelsOn(b, backend.Wrap(counts), hist.ImageBuffer[uint8]{Pix: backend.Wrap(pixels), Width: 2, Height: 64, Channels: 1, Stride: 8}))
	if counts[0] != 2*64 {
		t.Errorf("a narrow image of zeros has %d of them", counts[0])
	}
}

func TestChecksPassOnAWatchedDesktop(t *testing.T) {
	b := testkit.OpenAs(t, func(info *opencl.Info) { info.Watchdog, info.ComputeUnits = true, 1 })
	if testkit.Simulated(b) {
		t.Skip("too large for a simulated device")
	}
	const n = 1152 // more work than one compute unit may have in a launch
	ones, c := backend.Wrap(slices.Repeat([]float32{1}, n*n)), make([]float32, n*n)
	launches := 0
	defer cl.Intercept(func(f cl.Func) cl.Status {
		if f == cl.EnqueueNDRangeKernel {
			launches++
		}
		return cl.Success
	})()
	testkit.Check(t, blas.GemmOn(b, blas.NoTrans, blas.NoTrans, n, n, n, 1, ones, n, ones, n, 0, backend.Wrap(c), n))
	if launches < 2 || slices.Min(c) != n || slices.Max(c) != n {
		t.Errorf("%d launches give elements from %v to %v", launches, slices.Min(c), slices.Max(c))
	}
}
