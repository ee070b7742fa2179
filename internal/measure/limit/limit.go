// Package limit measures how fast a backend's hardware can go at all: its peak of fused
// multiply-adds and its memory bandwidth. A kernel's speed is judged as a share of these.
package limit

import (
	"errors"
	"io"
	"time"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/machine"
)

// Access is a set of ways to move memory.
type Access uint8

// The ways. Every byte read and every byte written counts.
const (
	Read   Access = 1 << iota // loads alone
	Copy                      // from one half of the footprint to the other
	Update                    // each element read, and written back in place
)

// Far, as a footprint, is one that no cache holds. Larger footprints are cut down to it.
const Far = 0

const (
	// A limit is the best of several samples, since a disturbance can only slow one down.
	samples    = 5
	sampleTime = 8 * time.Millisecond
)

// A Probe is work that does nothing but press on one limit. Close it to free its memory.
type Probe struct {
	Rate   float64           // the measured limit, in flops or bytes a second
	Amount float64           // flops or bytes in one pass
	Run    func(n int) error // makes n passes and waits for them

	buffers []io.Closer
}

// FMA measures the peak of arithmetic in T, with b's workers and instruction set or on its device.
func FMA[T float32 | float64](b *backend.Backend) (*Probe, error) {
	p := &Probe{}
	h := (*dev.Handle)(b)
	if dev.OpenCL && h.Kind() == dev.Device {
		return p.finish(deviceFMA[T](p, b, h.Info()))
	}
	return p.finish(cpuFMA[T](p, h.CPU().Workers, h.CPU().ISA))
}

// Bandwidth measures each of the given ways to move footprint bytes, and returns the fastest.
func Bandwidth(b *backend.Backend, ways Access, footprint int64) (*Probe, error) {
	p := &Probe{}
	h := (*dev.Handle)(b)
	if dev.OpenCL && h.Kind() == dev.Device {
		return p.finish(deviceBandwidth(p, b, h.Info(), ways, footprint))
	}
	return p.finish(cpuBandwidth(p, h.CPU().Workers, h.CPU().ISA, ways, footprint))
}

// Close frees the probe's memory. It does nothing on nil.
func (p *Probe) Close() error {
	if p == nil {
		return nil
	}
	var err error
	for _, b := range p.buffers {
		err = errors.Join(err, b.Close())
	}
	p.buffers, p.Run = nil, nil
	return err
}

func (p *Probe) finish(err error) (*Probe, error) {
	if err != nil {
		return nil, errors.Join(err, p.Close())
	}
	return p, nil
}

// A candidate is one routine for a way to move memory.
type candidate struct {
	way   Access
	bytes float64
	run   func(n int) error
}

func (p *Probe) tryEach(ways Access, candidates []candidate) error {
	for _, c := range candidates {
		if ways&c.way == 0 {
			continue
		}
		if err := p.try(c.bytes, c.run); err != nil {
			return err
		}
	}
	return nil
}

// try measures one way to reach the limit, and makes it the probe's if it is the fastest so far.
func (p *Probe) try(amount float64, run func(n int) error) error {
	if err := run(1); err != nil { // touches the pages, or builds the program
		return err
	}
	for n, taken := 1, 0; taken < samples; {
		start := machine.Now()
		if err := run(n); err != nil {
			return err
		}
		elapsed := machine.Since(start)
		if elapsed < sampleTime {
			n *= 2
			continue
		}
		taken++
		if rate := amount * float64(n) / elapsed.Seconds(); rate > p.Rate {
			p.Rate, p.Amount, p.Run = rate, amount, run
		}
	}
	return nil
}

// clamp applies the meaning of Far to a footprint, and keeps it to at least least bytes.
func clamp(footprint, least, far int64) int64 {
	if footprint == Far {
		return far
	}
	return min(max(footprint, least), far)
}
