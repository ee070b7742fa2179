// Package selftest checks every OpenCL kernel on a device, since drivers' compilers do miscompile.
//
// The cases of package suite bring their own oracles. The other checks reach the kernels and variants that those
// cases do not, and want the answer that the naive backend gives on the host.
package selftest

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/measure/suite"
	"github.com/throughput/throughput/internal/opencl"
)

// A Check is one small problem with a known answer.
type Check struct {
	Kernel string // its name in package suite
	About  string
	Run    func(b *backend.Backend) error // a wrong answer is suite.ErrWrong
}

// Optional reports whether the check needs a 64-bit type, which a sound device may lack. Those say so in their name.
func (c Check) Optional() bool { return strings.Contains(c.About, "64-bit") }

var variants = slices.Concat(blasChecks, fftChecks, imageChecks, keyChecks, modelChecks, stepChecks, volumeChecks)

// shortLaunch is so little work that even these problems take several launches.
const shortLaunch = 1 << 14

// Open returns a backend for the checks. On a mobile device its launches are tiny, so that cutting them is checked too.
func Open(info opencl.Info) (*backend.Backend, error) {
	if opencl.Mobile(&info) {
		info.LaunchOps = shortLaunch
	}
	h, err := dev.OpenInfo(info)
	return (*backend.Backend)(h), err
}

// Checks returns the checks of a kernel. For a simulator it leaves out the large ones.
func Checks(k suite.Kernel, info *opencl.Info) []Check {
	sizes := k.TestSizes[1:]
	others := slices.Clone(variants)
	if strings.Contains(info.Name, "Oclgrind") {
		sizes = sizes[:1]
	} else {
		others = append(others, largeChecks...)
		if info.MatrixUnits {
			others = append(others, hardwareChecks...)
		}
	}
	var checks []Check
	for _, n := range sizes {
		checks = append(checks, Check{k.Name, fmt.Sprintf("the benchmark at n = %d", n), func(b *backend.Backend) error {
			c, err := k.New(n)
			if err != nil {
				return err
			}
			return suite.Verify(c, b)
		}})
	}
	return append(checks, slices.DeleteFunc(others, func(c Check) bool { return c.Kernel != k.Name })...)
}

type number interface {
	~uint8 | ~uint16 | ~int16 | ~int32 | ~uint32 | ~int64 | ~uint64 | ~float32 | ~float64
}

// exact is the tolerance of integers, and of floats whose sums are small whole numbers.
const exact = 0

// agree returns a check that solve gives the same numbers on a device as on the naive backend, within tolerance.
func agree[T number](tolerance float64, solve func(b *backend.Backend) ([]T, error)) func(*backend.Backend) error {
	return func(b *backend.Backend) error {
		got, err := solve(b)
		if err != nil {
			return err
		}
		want, err := solve(backend.Naive())
		if err != nil {
			return fmt.Errorf("on the host: %w", err)
		}
		if !slices.ContainsFunc(want, func(x T) bool { return x != 0 }) {
			return errors.New("the known answer is all zeros, and would prove nothing")
		}
		for i := range want {
			if got[i] != want[i] && (tolerance == exact || !(math.Abs(float64(got[i])-float64(want[i])) <= tolerance)) {
				return fmt.Errorf("%w: element %d of %d is %v, want %v", suite.ErrWrong, i, len(want), got[i], want[i])
			}
		}
		return nil
	}
}

// whole returns n seeded whole numbers in [lo, hi).
func whole[T number](n int, lo, hi int64, seed uint64) []T {
	r := rand.New(rand.NewPCG(seed, 0))
	x := make([]T, n)
	for i := range x {
		x[i] = T(lo + r.Int64N(hi-lo))
	}
	return x
}

// small returns numbers whose products and sums no rounding mode can change.
func small[T number](n int, seed uint64) []T { return whole[T](n, -4, 5, seed) }
