package suite

import (
	"cmp"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
)

// eps32 is the gap between 1 and the next float32.
const eps32 = 0x1p-23

// uniform returns n seeded random values in [-1, 1].
func uniform[T float32 | float64](n int, seed uint64) []T {
	source := rand.NewPCG(seed, 0)
	x := make([]T, n)
	for i := range x {
		x[i] = T(float64(int64(source.Uint64())) * 0x1p-63)
	}
	return x
}

// nans returns an output in which an element that is never written cannot pass a check.
func nans[T float32 | float64](n int) []T {
	return slices.Repeat([]T{T(math.NaN())}, n)
}

// near reports whether got is within tolerance of want. A NaN never is.
func near(got, want, tolerance float64) bool {
	return math.Abs(got-want) <= tolerance
}

// checkParts shares a check of n things among the cores, and returns the error of the earliest part that has one.
func checkParts(n int, check func(from, to int) error) error {
	errs := make([]error, min(runtime.GOMAXPROCS(0), n))
	var parts sync.WaitGroup
	for i := range errs {
		start := func(part int) int { return part*(n/len(errs)) + min(part, n%len(errs)) }
		parts.Go(func() { errs[i] = check(start(i), start(i+1)) })
	}
	parts.Wait()
	return cmp.Or(errs...)
}
