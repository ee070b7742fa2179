package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"time"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/gpu"
	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/measure/probe"
	"github.com/throughput/throughput/internal/measure/suite"
)

const transferHelp = `Usage: throughput transfer [flags]

Measures how an OpenCL device moves data: a frame's first use against later rounds, mapping against
writing at each size, the pipeline's three modes, and how many wavefronts hide memory's latency.

Flags:
`

const (
	frameWidth, frameHeight = 3264, 2448 // a camera of eight megapixels
	smallestTransfer        = 4 << 10
	mazeTransfers           = 4 // the walk through memory covers so many of the largest transfer, to outgrow any cache
)

// An experiment is a run of transfer.
type experiment struct {
	out     io.Writer
	backend *backend.Backend
	bare    *probe.Bare
	size    int // of the largest transfer
	budget  time.Duration
}

func transfer(args []string, stdout, _ io.Writer) (err error) {
	e := experiment{out: stdout, size: 64 << 20}
	flags := flag.NewFlagSet("transfer", flag.ContinueOnError)
	name := flags.String("device", "", "part of the OpenCL device's `name` (default: the best one)")
	flags.Func("size", "the largest transfer and frame, in `bytes`; K, M and G multiply by powers of 1024 (default 64M)", func(s string) (err error) {
		e.size, err = parseSize(s)
		return err
	})
	flags.DurationVar(&e.budget, "time", 10*time.Millisecond, "about how long to time each transfer and each launch")
	rest, err := parse(flags, args, transferHelp, stdout)
	switch {
	case err != nil:
		return err
	case len(rest) > 0:
		return usagef("unexpected argument %q", rest[0])
	case e.size < smallestTransfer:
		return usagef("-size is %d, and must be at least %d", e.size, smallestTransfer)
	case e.budget < 0:
		return usagef("-time is %v, and cannot be negative", e.budget)
	}

	if e.backend, err = gpu.Open(gpu.Options{Name: *name}); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, e.backend.Close()) }()
	info := (*dev.Handle)(e.backend).Info()
	fmt.Fprintf(stdout, "%s; compute units: %d; wavefront width: %d\n", info.Name, info.ComputeUnits, info.Wavefront)
	if most := int(min(info.MaxAlloc/mazeTransfers, info.Memory/16, 256<<20)); e.size > most {
		fmt.Fprintf(stdout, "Transfers stop at %s on this device.\n", formatBytes(most))
		e.size = most
	}
	if e.bare, err = probe.Open(info); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, e.bare.Close()) }()
	for _, part := range []func() error{e.rounds, e.sizes, e.modes, e.wavefronts} {
		if err := part(); err != nil {
			return err
		}
	}
	return nil
}

func (e experiment) height() int { return max(min(frameHeight, e.size/frameWidth), 1) }

func formatTime(d time.Duration) string { return suite.FormatSeconds(d.Seconds()) }

func (e experiment) rounds() error {
	rounds, err := e.bare.Rounds(frameWidth, e.height(), 5)
	if err != nil {
		return err
	}
	const columns = "%8v %10s %10s %10s %10s\n"
	fmt.Fprintf(e.out, "\nFirst use against later rounds: a %d×%d frame through a blur\n", frameWidth, e.height())
	fmt.Fprintf(e.out, columns, "round", "in", "enqueue", "run", "out")
	for i, r := range rounds {
		fmt.Fprintf(e.out, columns, i+1, formatTime(r.In), formatTime(r.Enqueue), formatTime(r.Run), formatTime(r.Out))
	}
	return nil
}

func (e experiment) sizes() error {
	const columns = "%10s %-5s %10s %10s %10s %10s\n"
	fmt.Fprint(e.out, "\nMap against write, in GB/s. Pinned is a write from mapped memory, and library is CopyFrom or CopyTo.\n")
	fmt.Fprintf(e.out, columns, "size", "", "write/read", "map", "pinned", "library")
	for size := smallestTransfer; ; size = min(4*size, e.size) {
		up, down, err := e.bare.Transfers(e.backend, size, e.budget)
		if err != nil {
			return err
		}
		rate := func(d time.Duration) string { return suite.FormatNumber(float64(size) / float64(max(d, 1))) }
		fmt.Fprintf(e.out, columns, formatBytes(size), "up", rate(up.Plain), rate(up.Mapped), rate(up.Pinned), rate(up.Library))
		fmt.Fprintf(e.out, columns, "", "down", rate(down.Plain), rate(down.Mapped), rate(down.Pinned), rate(down.Library))
		if size == e.size {
			return nil
		}
	}
}

func (e experiment) modes() error {
	const columns = "%16s %10s %9s\n"
	fmt.Fprintf(e.out, "\nPipeline modes, warm: %d×%d frames up, through a Gaussian and down\n", frameWidth, e.height())
	fmt.Fprintf(e.out, columns, "mode", "a frame", "speed-up")
	var serial time.Duration
	for _, mode := range []gpu.Mode{gpu.Serial, gpu.Queues, gpu.Contexts, gpu.Auto} {
		each, chosen, err := probe.Mode(e.backend, mode, frameWidth, e.height())
		if err != nil {
			return err
		}
		label := mode.String()
		switch mode {
		case gpu.Serial:
			serial = each
		case gpu.Auto:
			label += ": " + chosen.String()
		}
		fmt.Fprintf(e.out, columns, label, formatTime(each), fmt.Sprintf("%.2f×", float64(serial)/float64(max(each, 1))))
	}
	return nil
}

func (e experiment) wavefronts() error {
	h, err := e.bare.Hiding(mazeTransfers*e.size, e.budget)
	if err != nil {
		return err
	}
	fmt.Fprint(e.out, "\nThroughput against wavefronts per compute unit, as a share of that without loads\n")
	fmt.Fprintf(e.out, "latency %s ÷ work %s = %.1f wavefronts to hide a load\n",
		suite.FormatSeconds(h.Latency), suite.FormatSeconds(h.Work), h.Needed())
	fmt.Fprintf(e.out, "%12s %10s %10s\n", "wavefronts", "measured", "estimate")
	for _, p := range h.Points {
		fmt.Fprintf(e.out, "%12d %9.0f%% %9.0f%%\n", p.Wavefronts, 100*p.Share, 100*min(float64(p.Wavefronts)/h.Needed(), 1))
	}
	return nil
}
