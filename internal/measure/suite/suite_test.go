package suite

import (
	"errors"
	"math"
	"strconv"
	"testing"
	"time"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/testkit"
)

func TestEveryKernelOnEveryBackend(t *testing.T) {
	for _, k := range Kernels {
		for _, size := range k.TestSizes[:testkit.Size(len(k.TestSizes), 2)] {
			t.Run(k.Name+"/"+strconv.Itoa(size), func(t *testing.T) {
				c, err := k.New(size)
				testkit.Check(t, err)
				testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
					if testkit.Simulated(b) && size > k.TestSizes[1] {
						t.Skip("too large to simulate")
					}
					verify(t, c, b, Options{})
					if OnDevice(b) {
						verify(t, c, b, Options{Transfers: true})
					}
				})
			})
		}
	}
}

func verify(t *testing.T, c Case, b *backend.Backend, o Options) {
	seconds, err := Measure(c, b, o)
	if errors.Is(err, errors.ErrUnsupported) {
		t.Skip(err)
	}
	testkit.Check(t, err)
	if cost := c.Cost(); seconds <= 0 || cost.Amount <= 0 || cost.Unit == "" || cost.Bytes > 0 && cost.Footprint <= 0 {
		t.Errorf("took %v s at a cost of %+v", seconds, cost)
	}
}

// idle is a case with its work taken out.
type idle struct{ Case }

func (idle) Run() error { return nil }

func TestEveryCheckNoticesThatNothingRan(t *testing.T) {
	for _, k := range Kernels {
		c, err := k.New(k.TestSizes[1])
		testkit.Check(t, err)
		if _, err := Measure(idle{c}, backend.Naive(), Options{}); !errors.Is(err, ErrWrong) {
			t.Errorf("%s: got %v, want ErrWrong", k.Name, err)
		}
	}
}

func TestEveryKernelRefusesASizeBeyondMemory(t *testing.T) {
	for _, k := range Kernels {
		if _, err := k.New(math.MaxInt); !errors.Is(err, backend.ErrOutOfMemory) && !errors.Is(err, backend.ErrInvalid) {
			t.Errorf("%s: got %v, want ErrOutOfMemory or ErrInvalid", k.Name, err)
		}
	}
}

func TestSgemmCheckNoticesAnyOneElement(t *testing.T) {
	const n = 9
	c, err := sgemm.New(n)
	testkit.Check(t, err)
	testkit.Check(t, c.SetUp(&Stage{Backend: backend.Naive()}))
	output := c.(*sgemmCase).cs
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
	Case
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
	c, err := saxpy.New(100)
	testkit.Check(t, err)
	verify(t, &consuming{Case: c}, backend.Naive(), Options{Budget: 5 * time.Millisecond})
}

func TestFormatSeconds(t *testing.T) {
	for seconds, want := range map[float64]string{
		1234.4: "1234 s", 0.99996: "1.00 s", 0.09996: "100 ms", 1.5e-5: "15.0 µs", 3.21e-10: "0.321 ns", 0: "0 ns",
	} {
		if got := FormatSeconds(seconds); got != want {
			t.Errorf("%v: got %q, want %q", seconds, got, want)
		}
	}
}
