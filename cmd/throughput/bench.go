package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/gpu"
	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/measure/suite"
)

// A result is one kernel on one backend, and a line of -json. One that is not verified has no time.
type result struct {
	Kernel   string  `json:"kernel"`
	Backend  string  `json:"backend"`
	Size     int     `json:"size"`
	Seconds  float64 `json:"seconds"`
	Rate     float64 `json:"rate"`
	Unit     string  `json:"unit"`
	Verified bool    `json:"verified"`
	Device   string  `json:"device"`
	Speedup  float64 `json:"speedup,omitempty"`
	Bound    string  `json:"bound,omitempty"`
	Limit    float64 `json:"limit,omitempty"`
	Share    float64 `json:"share,omitempty"`
	Busy     bool    `json:"busy,omitempty"`
	Error    string  `json:"error,omitempty"`
}

// A target is a backend to measure, with the limits that it is held to.
type target struct {
	name     string
	backend  *backend.Backend
	roofline *suite.Roofline
}

// A benchRun is one use of the bench command.
type benchRun struct {
	benchOptions
	targets  []target
	progress *progress
	print    func(result) error
	failures int
}

func bench(args []string, stdout, stderr io.Writer) (err error) {
	options, err := parseBench(args, stdout)
	if err != nil {
		return err
	}
	r := &benchRun{benchOptions: options, progress: newProgress(stderr)}
	defer func() {
		r.progress.clear()
		for _, t := range r.targets {
			err = errors.Join(err, t.roofline.Close(), t.backend.Close())
		}
	}()
	if err := r.openTargets(); err != nil {
		return err
	}
	if r.json {
		r.print = jsonPrinter(stdout)
	} else {
		r.print = tablePrinter(stdout, r.targets)
	}
	for i, k := range r.kernels {
		if err := r.runKernel(k, fmt.Sprintf("[%d/%d] %s", i+1, len(r.kernels), k.Name)); err != nil {
			return err
		}
	}
	if r.failures > 0 {
		return fmt.Errorf("%d of the runs failed", r.failures)
	}
	return nil
}

func (r *benchRun) openTargets() error {
	wanted := func(name string) bool { return r.backends == nil || slices.Contains(r.backends, name) }
	cpu, err := backend.CPU(r.cpu)
	if err != nil {
		return err
	}
	// The naive code is held to the same limits as the tuned code: those of the machine.
	host := suite.NewRoofline(cpu)
	if wanted("naive") {
		r.targets = append(r.targets, target{"naive", backend.Naive(), host})
	}
	if wanted("cpu") {
		r.targets = append(r.targets, target{"cpu", cpu, host})
	}
	if !wanted("opencl") || r.backends == nil && !dev.OpenCL {
		return nil
	}
	device, err := gpu.Open(gpu.Options{Name: r.device})
	switch {
	case err == nil:
		r.targets = append(r.targets, target{"opencl", device, suite.NewRoofline(device)})
	case r.backends == nil && errors.Is(err, backend.ErrUnavailable):
		r.progress.say("leaving out opencl: " + err.Error())
	default:
		return err
	}
	return nil
}

// runKernel returns an error only if it cannot print. Other faults count as failures, and the
// command goes on.
func (r *benchRun) runKernel(k suite.Kernel, label string) error {
	r.progress.show(label + ": making the input")
	c, size, err := r.newCase(k)
	if err != nil {
		r.fail(k.Name, err)
		return nil
	}
	var naiveSeconds float64
	for _, t := range r.targets {
		r.progress.show(label + " on " + t.name)
		res := result{Kernel: k.Name, Backend: t.name, Size: size, Device: t.backend.String()}
		switch err := res.fill(c, t, r.measure); {
		case errors.Is(err, errors.ErrUnsupported):
			r.progress.say(fmt.Sprintf("leaving out %s on %s: %v", k.Name, t.name, err))
			continue
		case err != nil:
			res.Error = err.Error()
			r.fail(k.Name+" on "+t.name, err)
		}
		if t.name == "naive" {
			naiveSeconds = res.Seconds
		}
		if res.Verified {
			res.Speedup = naiveSeconds / res.Seconds
		}
		r.progress.clear()
		if err := r.print(res); err != nil {
			return err
		}
	}
	return nil
}

func (r *benchRun) newCase(k suite.Kernel) (suite.Case, int, error) {
	if r.input != "" {
		return k.Load(r.input)
	}
	size := cmp.Or(r.size, k.Size)
	c, err := k.New(size)
	return c, size, err
}

func (r *benchRun) fail(what string, err error) {
	r.failures++
	r.progress.say(fmt.Sprintf("%s: %v", what, err))
}

// fill measures a case beside the limit that binds it.
func (res *result) fill(c suite.Case, t target, o suite.Options) error {
	m, err := t.roofline.Measure(c, t.backend, o)
	cost := c.Cost()
	res.Unit = cost.Unit
	if err != nil {
		return err
	}
	res.Verified, res.Seconds, res.Rate = true, m.Seconds, cost.Amount/m.Seconds
	res.Bound, res.Limit, res.Share, res.Busy = m.Bound, m.Limit, m.Share, m.Busy
	return nil
}
