package report

import (
	"errors"
	"fmt"
	"math/bits"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/measure/suite"
)

// Options says what to measure, and whom to tell.
type Options struct {
	Kernels []suite.Kernel
	Workers int           // 0: one for each core
	Budget  time.Duration // for timing one kernel one way
	Far     int64         // the footprint at which the peak bandwidth is measured; limit.Far by default

	// OpenDevice is called again after a fault. If the first call returns ErrUnavailable, there is no device.
	OpenDevice func() (*backend.Backend, error)

	Earlier *Report // a report of this machine to go on with, or nil

	// Save is called before each step, which Running names, and at the end. An error ends the run.
	Save func(r *Report) error
}

// ErrLost is the error of a run that a new process can complete, by way of [Options.Earlier].
var ErrLost = errors.New("the device was lost")

// largerBy is the factor on the size of kernels whose naive code takes seconds on a problem that a large GPU cannot
// spread over all its cores.
var largerBy = map[string]float64{"sgemm": 4, "bilat": 3, "rc": 5.0 / 3}

// A runner is one use of Run.
type runner struct {
	Options
	*Report
	backends  map[Way]*backend.Backend
	rooflines map[Way]*suite.Roofline
	crashed   string // the step in which the earlier run ended
	saveErr   error
	lost      error // why the device is of no more use in this process
}

// Run measures the machine, the most telling figures first. A step that fails is recorded in the report, and the rest
// go on. If it takes the device with it, the device's later steps are left out, and the report is not complete.
func Run(o Options) (_ *Report, err error) {
	r := &runner{Options: o, backends: map[Way]*backend.Backend{naive: backend.Naive()}}
	defer func() {
		for _, b := range r.backends {
			err = errors.Join(err, b.Close())
		}
	}()
	if err := r.open(); err != nil {
		return nil, err
	}
	for _, k := range o.Kernels {
		r.measure(k, &r.kernel(k).Problem, &r.kernel(k).Bounds, k.Name, o.Budget, naive, portable, simd, cpu, device, transfers)
	}
	for _, k := range o.Kernels {
		r.measureLarger(k)
	}
	r.measureLimits()
	for _, k := range o.Kernels {
		if slices.Contains(swept, k.Name) {
			r.sweep(k)
		}
	}
	if r.saveErr != nil {
		return r.Report, r.saveErr
	}
	r.Complete, r.Running = r.lost == nil, ""
	return r.Report, errors.Join(r.lost, o.Save(r.Report))
}

func (r *runner) open() error {
	for w, o := range map[Way]backend.Options{portable: {Workers: 1, ISA: backend.Portable}, simd: {Workers: 1}, cpu: {Workers: r.Workers}} {
		b, err := backend.CPU(o)
		if err != nil {
			return err
		}
		r.backends[w] = b
	}
	host := (*dev.Handle)(r.backends[cpu]).CPU()
	r.Report = &Report{
		Format: format, Date: time.Now().Format(time.DateOnly), Machine: thisMachine(host.ISA, host.Workers),
		Budget: r.Options.Budget.Seconds(),
	}
	r.rooflines = map[Way]*suite.Roofline{cpu: suite.NewRoofline(r.backends[cpu])}
	switch err := r.openDevice(); {
	case errors.Is(err, backend.ErrUnavailable):
		r.NoDevice = err.Error()
	case err != nil:
		return err
	default:
		info := (*dev.Handle)(r.backends[device]).Info()
		r.Device = &Device{Name: info.Name, Driver: info.Driver, GPU: info.GPU}
	}
	if e := r.Earlier; e != nil {
		if e.Machine != r.Machine || !reflect.DeepEqual(e.Device, r.Device) {
			return fmt.Errorf("the earlier report is of %s, and this is %s", e.hardware(), r.hardware())
		}
		e.Budget = min(e.Budget, r.Report.Budget)
		r.Report, r.crashed, e.Complete = e, e.Running, false
	}
	return nil
}

func (r *runner) openDevice() error {
	b, err := r.OpenDevice()
	if err == nil {
		r.backends[device], r.backends[transfers], r.rooflines[device] = b, b, suite.NewRoofline(b)
	}
	return err
}

// kernel returns k's entry in the report, which it adds if need be.
func (r *runner) kernel(k suite.Kernel) *Kernel {
	i := slices.IndexFunc(r.Report.Kernels, func(have *Kernel) bool { return have.Name == k.Name })
	if i < 0 {
		i = len(r.Report.Kernels)
		r.Report.Kernels = append(r.Report.Kernels, &Kernel{Name: k.Name, About: k.About, Problem: Problem{Size: k.Size}})
	}
	return r.Report.Kernels[i]
}

// step saves the report so far, and does one piece of work on the backend of w.
func (r *runner) step(name string, w Way, work func() error) (err error) {
	if r.Running = name; name == r.crashed {
		return errors.New("the program ended during this step")
	}
	if r.saveErr == nil {
		r.saveErr = r.Save(r.Report)
	}
	if r.saveErr != nil {
		return r.saveErr
	}
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("panic: %v", fault)
		}
		if err != nil && suite.OnDevice(r.backends[w]) && !errors.Is(err, errors.ErrUnsupported) {
			r.replaceDevice(name)
		}
	}()
	return work()
}

// replaceDevice gives the next step a new context, since the fault of the named one may have spoilt the old.
// Some drivers recover only in a new process.
func (r *runner) replaceDevice(step string) {
	old := r.backends[device]
	delete(r.backends, device)
	delete(r.backends, transfers)
	go old.Close() // which could hang
	err := r.openDevice()
	if err == nil {
		_, err = backend.Upload(r.backends[device], []byte{1})
	}
	if err != nil {
		r.lost = fmt.Errorf("%w in the step %q: %w", ErrLost, step, err)
	}
}

// canRun reports whether a step is worth trying. One that is not stays missing, for a later run to fill in.
func (r *runner) canRun(w Way) bool { return r.lost == nil || w != device && w != transfers }

// measure runs a problem in each of the ways that it lacks. If bounds is not nil, the tuned CPU and the device take
// turns with the probes of their limits, which go there.
func (r *runner) measure(k suite.Kernel, p *Problem, bounds *Sides, name string, budget time.Duration, ways ...Way) {
	newCase := sync.OnceValues(func() (suite.Case, error) { return k.New(p.Size) })
	for _, w := range r.ways(ways...) {
		if _, done := p.Runs[w]; done || !r.canRun(w) {
			continue
		}
		var t Timing
		err := r.step(name+", "+r.label(w), w, func() error {
			c, err := newCase()
			if err != nil {
				return err
			}
			var m suite.Measurement
			o := suite.Options{Budget: budget, Transfers: w == transfers}
			if roofline := r.rooflines[w]; bounds == nil || roofline == nil {
				m.Seconds, err = suite.Measure(c, r.backends[w], o)
			} else if m, err = roofline.Measure(c, r.backends[w], o); err == nil {
				put(bounds, w, Limits{Flops: m.Flops, Bandwidth: m.Bandwidth})
			}
			if err != nil {
				return err
			}
			cost := c.Cost()
			p.Unit, p.Flops, p.Bytes, p.Footprint = cost.Unit, cost.Flops, cost.Bytes, cost.Footprint
			t = Timing{Verified: true, Seconds: m.Seconds, Rate: cost.Amount / m.Seconds, Double: cost.Double}
			return nil
		})
		if err != nil {
			t = Timing{Error: err.Error(), Unsupported: errors.Is(err, errors.ErrUnsupported)}
		}
		put(&p.Runs, w, t)
	}
}

func put[M ~map[Way]V, V Timing | Limits](m *M, w Way, value V) {
	if *m == nil {
		*m = M{}
	}
	(*m)[w] = value
}

func (r *runner) measureLarger(k suite.Kernel) {
	factor, entry := largerBy[k.Name], r.kernel(k)
	if factor == 0 || !r.hasGPU() {
		return
	}
	if entry.Larger == nil {
		entry.Larger = &Problem{Size: int(factor*float64(k.Size) + 0.5)}
	}
	r.measure(k, entry.Larger, nil, k.Name+" at a larger size", r.Options.Budget, cpu, device)
}

func (r *runner) measureLimits() {
	for _, w := range r.ways(cpu, device) {
		r.probe(&r.Peaks, w, "peaks", suite.Cost{Flops: 1, Bytes: 1, Footprint: r.Far})
		for _, k := range r.Report.Kernels { // those of a run that an earlier version began
			if k.seconds(w) > 0 {
				// Kernels share the probe at the power of two below their footprint.
				footprint := int64(1) << bits.Len64(uint64(k.Footprint)) >> 1
				r.probe(&k.Bounds, w, "the limits of "+k.Name,
					suite.Cost{Flops: k.Flops, Bytes: k.Bytes, Double: k.Runs[w].Double, Footprint: footprint})
			}
		}
	}
}

// probe measures those limits of one side that a cost presses on.
func (r *runner) probe(sides *Sides, w Way, name string, c suite.Cost) {
	if _, done := (*sides)[w]; done || !r.canRun(w) {
		return
	}
	var l Limits
	err := r.step(name+", "+r.label(w), w, func() error {
		flops, bandwidth, err := r.rooflines[w].Probes(c)
		if flops != nil {
			l.Flops = flops.Rate
		}
		if bandwidth != nil {
			l.Bandwidth = bandwidth.Rate
		}
		return err
	})
	if err != nil {
		l = Limits{Error: err.Error()}
	}
	put(sides, w, l)
}
