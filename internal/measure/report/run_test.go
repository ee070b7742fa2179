package report

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/gpu"
	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/measure/suite"
	"github.com/throughput/throughput/internal/testkit"
)

// flawed is a case whose check fails in its own way. It counts no work, and so needs no limits.
type flawed struct {
	suite.Case
	check func() error
}

func (f flawed) Check() error   { return f.check() }
func (flawed) Cost() suite.Cost { return suite.Cost{Amount: 1, Unit: "runs/s"} }

// smallRun measures saxpy, after two kernels that fail.
func smallRun(t *testing.T) Options {
	saxpy, err := suite.Find("saxpy")
	testkit.Check(t, err)
	saxpy.Size = 1 << 10
	failing := func(name string, check func() error) suite.Kernel {
		return suite.Kernel{Name: name, Size: 8, New: func(n int) (suite.Case, error) {
			c, err := saxpy.New(n)
			return flawed{c, check}, err
		}}
	}
	return Options{
		Kernels: []suite.Kernel{
			failing("wrong", func() error { return errors.New("two and two made five") }),
			failing("panics", func() error { panic("out of range") }),
			saxpy,
		},
		Workers: 1, Far: 8 << 10,
		OpenDevice: func() (*backend.Backend, error) { return nil, backend.ErrUnavailable },
		Save:       func(*Report) error { return nil },
	}
}

func TestFailuresAreRecordedAndTheRestRun(t *testing.T) {
	o, ways := smallRun(t), 4
	if dev.OpenCL {
		b := testkit.OpenCL(t)
		if testkit.Simulated(b) {
			t.Skip("a simulator has no limit to measure")
		}
		ways, o.OpenDevice = 6, func() (*backend.Backend, error) { return gpu.Open(gpu.Options{Name: (*dev.Handle)(b).Info().Name}) }
	}
	r, err := Run(o)
	testkit.Check(t, err)
	failed, _ := r.Faults()
	if len(failed) != 2*ways || !strings.Contains(failed[0], "made five") || !strings.Contains(failed[ways], "panic: out of range") {
		t.Errorf("the failures are %q", failed)
	}
	s := r.summarise()
	if !r.Complete || len(r.Kernels[2].Runs) != ways || s.MeanOf != 1 || s.Roofline[0].Share <= 0 || len(r.Sweeps[0].Points) != 2 {
		t.Errorf("got %+v", s)
	}
	testkit.Check(t, r.validate())
}

func TestAnInterruptedRunGoesOn(t *testing.T) {
	o, stop := smallRun(t), errors.New("the power failed")
	o.Kernels = o.Kernels[2:]
	var saved bytes.Buffer
	o.Save = func(r *Report) error {
		saved.Reset()
		if testkit.Check(t, r.WriteJSON(&saved)); r.Running == "saxpy, SIMD" {
			return stop
		}
		return nil
	}
	if _, err := Run(o); !errors.Is(err, stop) {
		t.Fatalf("got %v", err)
	}
	earlier, err := ReadJSON(&saved)
	testkit.Check(t, err)
	before := earlier.Kernels[0].Runs[portable]

	var steps []string
	o.Earlier, o.Save = earlier, func(r *Report) error {
		steps = append(steps, r.Running)
		return nil
	}
	r, err := Run(o)
	testkit.Check(t, err)
	failed, _ := r.Faults()
	if !before.Verified || r.Kernels[0].Runs[portable] != before || steps[0] != "saxpy, tuned CPU" || !r.Complete ||
		!slices.Equal(failed, []string{"saxpy at n = 1024, SIMD: the program ended during this step"}) {
		t.Errorf("the steps are %q, and the failures %q", steps, failed)
	}

	o.Workers = 2
	if _, err := Run(o); err == nil || !strings.Contains(err.Error(), "2 workers") {
		t.Errorf("going on with other workers gives %v", err)
	}
}

func TestALostDeviceLeavesItsStepsToTheNextRun(t *testing.T) {
	b := testkit.OpenCL(t)
	if testkit.Simulated(b) {
		t.Skip("a simulator has no limit to measure")
	}
	o, losses := smallRun(t), 1
	o.Kernels = slices.Delete(o.Kernels, 1, 2)
	o.OpenDevice = func() (*backend.Backend, error) {
		h, err := (*dev.Handle)(b).Sibling(false)
		if losses--; losses == -1 { // the second context opens, but does not work
			err = errors.Join(err, h.Close())
		}
		return (*backend.Backend)(h), err
	}
	r, err := Run(o)
	if !errors.Is(err, ErrLost) || r.Complete || len(r.Kernels[0].Runs) != 5 || len(r.Kernels[1].Runs) != 4 {
		t.Fatalf("error %v, with runs %v", err, r.Kernels[1].Runs)
	}
	testkit.Check(t, errors.Join(r.WritePage(io.Discard, ""), r.WriteJSON(io.Discard)))
	o.Earlier = r
	r, err = Run(o)
	testkit.Check(t, err)
	if failed, _ := r.Faults(); !r.Complete || len(failed) != 6 || r.Kernels[1].seconds(transfers) == 0 || r.Peaks[device].Flops == 0 {
		t.Errorf("the failures are %q, and the runs %v", failed, r.Kernels[1].Runs)
	}
}

func TestAGPUAlsoRunsALargerProblem(t *testing.T) {
	b := testkit.OpenCL(t)
	if testkit.Simulated(b) {
		t.Skip("a simulator has no limit to measure")
	}
	info := *(*dev.Handle)(b).Info()
	info.GPU, info.ComputeUnits = true, 1
	o := smallRun(t)
	o.Kernels = o.Kernels[2:]
	o.Kernels[0].Name = "sgemm"
	o.OpenDevice = func() (*backend.Backend, error) {
		h, err := dev.OpenInfo(info)
		return (*backend.Backend)(h), err
	}
	r, err := Run(o)
	testkit.Check(t, err)
	if larger := r.Kernels[0].Larger; larger == nil || larger.Size != 4<<10 || r.summarise().Mean.Larger <= 0 {
		t.Errorf("the larger problem is %+v", larger)
	}
}
