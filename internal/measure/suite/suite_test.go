package suite_test

import (
	"errors"
	"math"
	"strconv"
	"testing"
	"time"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/measure/suite"
	"github.com/throughput/throughput/internal/testkit"
)

func TestEveryKernelOnEveryBackend(t *testing.T) {
	for _, k := range suite.Kernels {
		for _, size := range k.TestSizes[:testkit.Size(len(k.TestSizes), 2)] {
			t.Run(k.Name+"/"+strconv.Itoa(size), func(t *testing.T) {
				c, err := k.New(size)
				testkit.Check(t, err)
				testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
					if testkit.Simulated(b) && size > k.TestSizes[1] {
						t.Skip("too large to simulate")
					}
					verify(t, c, b, suite.Options{})
					if suite.OnDevice(b) {
						verify(t, c, b, suite.Options{Transfers: true})
					}
				})
			})
		}
	}
}

func verify(t *testing.T, c suite.Case, b *backend.Backend, o suite.Options) {
	seconds, err := suite.Measure(c, b, o)
	if errors.Is(err, errors.ErrUnsupported) {
		t.Skip(err)
	}
	testkit.Check(t, err)
	if cost := c.Cost(); seconds <= 0 || cost.Amount <= 0 || cost.Unit == "" || cost.Bytes > 0 && cost.Footprint <= 0 {
		t.Errorf("took %v s at a cost of %+v", seconds, cost)
	}
}

func newCase(t *testing.T, kernel string, size int) suite.Case {
	k, err := suite.Find(kernel)
	testkit.Check(t, err)
	c, err := k.New(size)
	testkit.Check(t, err)
	return c
}

// idle is a case with its work taken out.
type idle struct{ suite.Case }

func (idle) Run() error { return nil }

func TestEveryCheckNoticesThatNothingRan(t *testing.T) {
	for _, k := range suite.Kernels {
		c, err := k.New(k.TestSizes[1])
		testkit.Check(t, err)
		if _, err := suite.Measure(idle{c}, backend.Naive(), suite.Options{}); !errors.Is(err, suite.ErrWrong) {
			t.Errorf("%s: got %v, want ErrWrong", k.Name, err)
		}
	}
}

func TestEveryKernelRefusesASizeBeyondMemory(t *testing.T) {
	for _, k := range suite.Kernels {
		if _, err := k.New(math.MaxInt); !errors.Is(err, backend.ErrOutOfMemory) && !errors.Is(err, backend.ErrInvalid) {
			t.Errorf("%s: got %v, want ErrOutOfMemory or ErrInvalid", k.Name, err)
		}
	}
}

func TestSgemmCheckNoticesAnyOneElement(t *testing.T) {
	const n = 9
	c, stage := newCase(t, "sgemm", n), &suite.Stage{Backend: backend.Naive()}
	testkit.Check(t, c.SetUp(stage))
	output := stage.Opened()[2].(backend.Buffer[float32]) // after a and b
	for i := range n * n {
		testkit.Check(t, c.Run())
		testkit.Check(t, c.Check())
		product := testkit.Download(t, output)
		product[i] += 0.001
		testkit.Check(t, output.CopyFrom(product))
		if c.Check() == nil {
			t.Errorf("element %d is off by 0.001 and passes", i)
		}
	}
}

// consuming is a case whose Run needs a Reset after the last one.
type consuming struct {
	suite.Case
	used bool
}

func (c *consuming) Reset() error {
	c.used = false
	return nil
}

func (c *consuming) Run() error {
	if c.used {
		return errors.New("the input is used up")
	}
	c.used = true
	return c.Case.Run()
}

func TestResetComesBeforeEveryLaterRun(t *testing.T) {
	verify(t, &consuming{Case: newCase(t, "saxpy", 100)}, backend.Naive(), suite.Options{Budget: 5 * time.Millisecond})
}

func TestFormatSeconds(t *testing.T) {
	for seconds, want := range map[float64]string{
		1234.4: "1234 s", 0.99996: "1.00 s", 0.09996: "100 ms", 1.5e-5: "15.0 µs", 3.21e-10: "0.321 ns", 0: "0 ns",
	} {
		if got := suite.FormatSeconds(seconds); got != want {
			t.Errorf("%v: got %q, want %q", seconds, got, want)
		}
	}
}
