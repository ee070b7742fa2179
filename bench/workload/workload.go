// Package workload holds every kernel's series of problems, from the smallest size to beyond the cache, for
// cmd/ranges and cmd/release.
//
// It is also built against the first release, so it uses only that release's API (or reflection), and of this repository's internal
// packages only the generators that build-release.sh copies.
package workload

import (
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/throughput/throughput/backend"
)

// A Series is one kind of problem at many sizes.
type Series struct {
	Kernel string // as the throughput command names it
	Name   string // with n for the size
	Unit   string
	Sizes  []int  // rising
	Usual  []int  // the sizes that are compared with the release
	Plain  string // what [Job.Plain] is, if the jobs have it

	// Gain is the speed-up over the release that the usual sizes must reach on one thread, on all and on a GPU. Zero means 1.
	Gain struct{ One, All, GPU float64 }

	// Tolerance is how far two implementations' results may differ, relative and in the L2 norm.
	Tolerance float64

	build func(s *Stage, n int) Job
}

// All lists every series.
func All() []Series {
	return slices.Concat(gemmSeries(), vectorSeries(), lbmSeries(), imageSeries(), histSeries(), fftSeries(),
		sortSeries(), spmvSeries(), pricingSeries(), physicsSeries(), volumeSeries())
}

// Work names one size of the series.
func (s Series) Work(n int) string { return fmt.Sprintf("%s, n = %d", s.Name, n) }

// Agree reports whether two results differ by more than the tolerance.
func (s Series) Agree(ours, peer []float64) error {
	if len(ours) != len(peer) {
		return fmt.Errorf("we have %d values and the peer has %d", len(ours), len(peer))
	}
	var wrong, total float64
	for i, want := range peer {
		wrong += (ours[i] - want) * (ours[i] - want)
		total += want * want
	}
	if !(math.Sqrt(wrong) <= s.Tolerance*math.Sqrt(total)) {
		return fmt.Errorf("the results differ by %.3g in the L2 norm, more than %g", math.Sqrt(wrong/total), s.Tolerance)
	}
	return nil
}

// A Stage is a backend to set a job up on. It owns what the job opens.
type Stage struct {
	Backend *backend.Backend
	Device  bool // data is uploaded to it; otherwise the job works in ordinary slices

	open []io.Closer
	err  error
}

// New sets up the job of size n, which lasts until it is closed.
func (s Series) New(stage Stage, n int) (Job, error) {
	job := s.build(&stage, n)
	job.stage = &stage
	if stage.err != nil {
		return Job{}, errors.Join(stage.err, job.Close())
	}
	return job, nil
}

// ok notes an error, and reports whether the set-up has had none.
func (s *Stage) ok(err error) bool {
	s.err = errors.Join(s.err, err)
	return s.err == nil
}

// keep takes what a constructor returns, and reports whether the set-up has had no error.
func (s *Stage) keep(c io.Closer, err error) bool {
	if err == nil {
		s.open = append(s.open, c)
	}
	return s.ok(err)
}

func put[T any](s *Stage, data []T) backend.Buffer[T] {
	if !s.Device {
		return backend.Wrap(data)
	}
	buffer, err := backend.Upload(s.Backend, data)
	s.keep(buffer, err)
	return buffer
}

// A Job is one problem on one backend.
type Job struct {
	Amount float64 // of work in one run, in the series' unit times seconds

	run    func() error
	plain  func()       // the same work on the host, without this library; may be nil
	reset  func() error // restores the input before each run; may be nil
	output func() ([]float64, error)
	stage  *Stage
}

// Plain returns the job as a Go programmer would do it without this library, if its series names such a way.
func (j Job) Plain() Job {
	plain := j.plain
	j.run = func() error {
		plain()
		return nil
	}
	return j
}

// Time runs the job n times, and returns how long that took without the resets.
func (j Job) Time(n int) (time.Duration, error) {
	if j.reset == nil {
		return j.repeat(n)
	}
	var total time.Duration
	for range n {
		if err := errors.Join(j.reset(), j.stage.Backend.Sync()); err != nil {
			return 0, err
		}
		elapsed, err := j.repeat(1)
		if err != nil {
			return 0, err
		}
		total += elapsed
	}
	return total, nil
}

func (j Job) repeat(n int) (time.Duration, error) {
	start := time.Now()
	for range n {
		if err := j.run(); err != nil {
			return 0, err
		}
	}
	err := j.stage.Backend.Sync()
	return time.Since(start), err
}

// Result runs a new job once, and returns values from all over its output.
func (j Job) Result() ([]float64, error) {
	if _, err := j.Time(1); err != nil {
		return nil, err
	}
	return j.output()
}

// Close frees what the job opened.
func (j Job) Close() error {
	var err error
	for _, c := range slices.Backward(j.stage.open) {
		err = errors.Join(err, c.Close())
	}
	return err
}

type (
	float  interface{ float32 | float64 }
	number interface {
		float | uint8 | int16 | uint16 | int32 | uint32 | int64 | uint64
	}
)

// fewestValues is how many of a long output's elements a result holds, at the least.
const fewestValues = 1 << 12

// sampled returns the output function of a buffer. The stride is prime to 6, so that it meets every lane and component.
func sampled[T any](buffer backend.Buffer[T], values func(T) []float64) func() ([]float64, error) {
	return func() ([]float64, error) {
		data := make([]T, buffer.Len())
		err := buffer.CopyTo(data)
		var result []float64
		for i := len(data) - 1; i >= 0; i -= len(data)/(6*fewestValues)*6 + 1 {
			result = append(result, values(data[i])...)
		}
		return result, err
	}
}

func numbers[T number](buffer backend.Buffer[T]) func() ([]float64, error) {
	return sampled(buffer, func(x T) []float64 { return []float64{float64(x)} })
}

// random returns n seeded values from 0 up to top.
func random[T number](n int, top float64, seed uint64) []T {
	source := rand.NewPCG(seed, 0)
	x := make([]T, n)
	for i := range x {
		x[i] = T(float64(source.Uint64()>>11) * 0x1p-53 * top)
	}
	return x
}

// sizes returns sizes from 1 to most: the powers of base and, up to 2¹⁶, their neighbours on both sides. Above that
// an odd size stands between two powers.
func sizes(base, most int) []int {
	all := []int{1, 2, 3, most}
	for n := base; n <= most; n *= base {
		if n <= 1<<16 {
			all = append(all, n-1, n, n+1)
		} else {
			all = append(all, n/2+n/16+1, n)
		}
	}
	slices.Sort(all)
	return slices.DeleteFunc(slices.Compact(all), func(n int) bool { return n > most })
}

// sparingly returns the sizes of a series that is one of many of its kernel.
func sparingly(most int) []int {
	var all []int
	for n := 1; n <= most; n = 3*n + 2 {
		all = append(all, n)
	}
	return all
}
