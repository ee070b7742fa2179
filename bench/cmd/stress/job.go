package main

import (
	"errors"
	"io"
	"math"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/bench/harness"
	"github.com/throughput/throughput/internal/measure/suite"
)

// A job is a call of the library that is none of the fourteen kernels. Its work is in proportion to its size.
type job struct {
	name      string
	size      int
	tolerance float64 // beside the naive backend, as a share of the greatest result
	prepare   func(s *setting) call
}

// A call is a job that is ready to run, and the means to read what it gave.
type call struct {
	run    func() error
	result func() []float32
}

// A setting is where a job runs, and at what size. It keeps what the job opens, and its errors.
type setting struct {
	b    *backend.Backend
	n    int
	open []io.Closer
	err  error
}

func (s *setting) keep(c io.Closer, err error) {
	s.open, s.err = append(s.open, c), errors.Join(s.err, err)
}

func (s *setting) close() (err error) {
	for _, c := range s.open {
		err = errors.Join(err, c.Close())
	}
	s.open = nil
	return err
}

func (j job) kernel() suite.Kernel {
	return suite.Kernel{Name: j.name, Size: j.size, New: func(n int) (suite.Case, error) {
		return &jobCase{job: j, setting: setting{n: n}}, nil
	}}
}

type jobCase struct {
	job
	setting
	call
}

func (c *jobCase) Cost() suite.Cost { return suite.Cost{Amount: float64(c.n)} }
func (c *jobCase) Run() error       { return c.run() }

func (c *jobCase) SetUp(stage *suite.Stage) error {
	c.b, c.err = stage.Backend, c.close()
	c.call = c.prepare(&c.setting)
	return c.err
}

func (c *jobCase) Check() error {
	naive := setting{b: backend.Naive(), n: c.n}
	defer naive.close()
	reference := c.prepare(&naive)
	if naive.err != nil {
		return naive.err
	}
	if err := reference.run(); err != nil {
		return err
	}
	got, want, greatest := c.result(), reference.result(), 0.0
	for _, x := range want {
		greatest = max(greatest, math.Abs(float64(x)))
	}
	return errors.Join(c.err, naive.err, harness.Near(got, want, c.tolerance*greatest))
}
