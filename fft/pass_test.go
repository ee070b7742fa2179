package fft_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/fft"
	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/opencl"
	"github.com/throughput/throughput/internal/testkit"
)

// mixedShapes reach every butterfly and count of stages in pass_mixed.cl, with whole and partial tiles.
// Each has the points to fill one compute unit.
var mixedShapes = []problem{
	{[]int{60}, []int{0}, 137},
	{[]int{7 * 4 * 8}, []int{0}, 37},
	{[]int{105, 9}, []int{0}, 9},
	{[]int{60 * 70}, []int{0}, 2}, // the last for short tests
	{[]int{2 * 49}, []int{0}, 85},
	{[]int{12, 16, 5}, []int{0, 1}, 9},
	{[]int{243}, []int{0}, 35},
	{[]int{1000}, []int{0}, 9},
	{[]int{1920}, []int{0}, 5},
	{[]int{3000}, []int{0}, 3},
	{[]int{50 * 54, 5}, []int{0}, 1},
}

func TestMixedPasses(t *testing.T) {
	b := openOneUnit(t, 48<<10)
	for _, c := range mixedShapes[:testkit.Size(len(mixedShapes), 4)] {
		checkRoundTripInBoth(t, b, c)
	}
	checkCompiled(t, b, "STAGES=")
}

// With 8 KB, local memory holds the real parts of 1024 points in complex64, and of 512 in complex128.
func TestPassInParts(t *testing.T) {
	b := openOneUnit(t, 8<<10)
	checkRoundTripInBoth(t, b, problem{[]int{512}, []int{0}, 3})
	checkRoundTripInBoth(t, b, problem{[]int{1024}, []int{0}, 3})
	checkCompiled(t, b, "IN_PARTS=1")
}

// openOneUnit opens the OpenCL device as one that is not mobile, with one compute unit and at most so much local memory.
func openOneUnit(t *testing.T, localMemory int) *backend.Backend {
	return testkit.OpenAs(t, func(info *opencl.Info) {
		info.GPU, info.LaunchOps, info.ComputeUnits = false, 0, 1
		info.LocalMemory = min(info.LocalMemory, localMemory)
	})
}

func checkRoundTripInBoth(t *testing.T, b *backend.Backend, c problem) {
	checkRoundTrip[complex64](t, b, c)
	if (*dev.Handle)(b).Info().Float64 {
		checkRoundTrip[complex128](t, b, c)
	}
}

func checkRoundTrip[C fft.Complex](t *testing.T, b *backend.Backend, c problem) {
	x, want := c.solve()
	p := newPlan[C](t, b, c.shape, fft.Options{Axes: c.axes})
	y := testkit.Upload(t, b, convert[C](x))
	testkit.Check(t, p.ForwardBuffer(y, y))
	checkClose(t, c.String(), testkit.Download(t, y), want)
	testkit.Check(t, p.InverseBuffer(y, y))
	checkClose(t, c.String()+", and back", testkit.Download(t, y), x)
}

func checkCompiled(t *testing.T, b *backend.Backend, option string) {
	if !slices.ContainsFunc((*dev.Handle)(b).Device().Programs(), func(p opencl.Program) bool { return strings.Contains(p.Options, option) }) {
		t.Errorf("no program was compiled with %s", option)
	}
}

// Large groups take a line of 8192 or 16384 points, or the columns of a strided axis, in one pass. That includes the padded
// line of a prime.
func TestLargeGroups(t *testing.T) {
	b := testkit.OpenAs(t, func(info *opencl.Info) {
		if !info.GPU && !strings.Contains(info.Name, "Oclgrind") {
			info.DeclaredLocalMemory = min(info.LocalMemory, 227<<10)
		}
		info.ComputeUnits, info.LocalMemory = 1, min(info.LocalMemory, 48<<10)
	})
	if (*dev.Handle)(b).Info().DeclaredLocalMemory < 227<<10 {
		t.Skip("the device has too little local memory")
	}
	shapes := []problem{{[]int{16384}, []int{0}, 2}, {[]int{4099}, []int{0}, 2}, {[]int{6000}, []int{0}, 3}, {[]int{1024, 11}, []int{0}, 2}, {[]int{263, 9}, []int{0}, 2}}
	for _, c := range shapes[:testkit.Size(len(shapes), 1)] {
		checkRoundTripInBoth(t, b, c)
	}
	checkCompiled(t, b, "RADIX=16384")
}

// Enough lines of a short power of two get a kernel of their own, and a prime's padded line may have a mixed radix.
func TestShortAndPaddedLines(t *testing.T) {
	b := openOneUnit(t, 48<<10)
	shapes := []problem{
		{[]int{8}, []int{0}, 1031}, {[]int{67}, []int{0}, 70}, // the last for short tests
		{[]int{2}, []int{0}, 4099}, {[]int{16}, []int{0}, 515}, {[]int{32}, []int{0}, 259}, {[]int{64}, []int{0}, 131},
		{[]int{4, 3}, []int{0}, 700}, {[]int{1031}, []int{0}, 5},
	}
	for _, c := range shapes[:testkit.Size(len(shapes), 2)] {
		checkRoundTripInBoth(t, b, c)
	}
	checkCompiled(t, b, "RADIX=8 ")
	checkCompiled(t, b, "CONVOLVES=1")
}
