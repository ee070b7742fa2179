package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/measure/suite"
)

// backendNames is in the order of running: the naive time is what the others are set against.
var backendNames = []string{"naive", "cpu", "opencl"}

// benchOptions is the command line of bench.
type benchOptions struct {
	kernels  []suite.Kernel
	backends []string // nil: all that this build and this machine have
	device   string   // part of an OpenCL device's name
	cpu      backend.Options
	size     int // 0: each kernel's default
	input    string
	json     bool
	measure  suite.Options
}

func parseBench(args []string, stdout io.Writer) (benchOptions, error) {
	var o benchOptions
	flags := flag.NewFlagSet("bench", flag.ContinueOnError)
	flags.IntVar(&o.cpu.Workers, "workers", 0, "most goroutines that the CPU backend uses (default: one a core)")
	flags.Func("isa", "the CPU backend's instruction `set`: best, portable, avx2, avx512 or neon", func(s string) (err error) {
		o.cpu.ISA, err = suite.ParseISA(s)
		return err
	})
	flags.Func("size", "the problem's size `n`, as listed above; K, M and G multiply by powers of 1024", func(s string) (err error) {
		o.size, err = parseSize(s)
		return err
	})
	flags.Func("backend", "a `list` from naive, cpu and opencl or opencl:NAME (default: all there are)", o.parseBackends)
	flags.StringVar(&o.input, "input", "", "measure on this `file`, for a kernel that reads one")
	flags.BoolVar(&o.json, "json", false, "print one JSON object a line")
	flags.BoolVar(&o.measure.Transfers, "transfers", false, "keep the data in host memory, so that a device's time includes copying it")
	flags.DurationVar(&o.measure.Budget, "time", 500*time.Millisecond, "about how long to time each kernel on each backend")

	names, err := parse(flags, args, benchHelp(), stdout)
	if err != nil {
		return o, err
	}
	if o.kernels, err = findKernels(names); err != nil {
		return o, err
	}
	switch {
	case o.cpu.Workers < 0:
		return o, usagef("-workers is %d, and cannot be negative", o.cpu.Workers)
	case o.measure.Budget < 0:
		return o, usagef("-time is %v, and cannot be negative", o.measure.Budget)
	case o.input != "" && len(names) != 1:
		return o, usagef("-input needs the name of one kernel")
	case o.input != "" && o.kernels[0].Load == nil:
		return o, usagef("-input: %s reads no file", o.kernels[0].Name)
	case o.input != "" && o.size != 0:
		return o, usagef("-size cannot go with -input: the file sets the size")
	}
	return o, nil
}

// findKernels returns the named kernels, or all of them if there are no names.
func findKernels(names []string) ([]suite.Kernel, error) {
	if len(names) == 0 {
		return suite.Kernels, nil
	}
	var kernels []suite.Kernel
	for _, name := range names {
		k, err := suite.Find(name)
		if err != nil {
			return nil, usageError{err}
		}
		kernels = append(kernels, k)
	}
	return kernels, nil
}

func benchHelp() string {
	var help strings.Builder
	help.WriteString(`Usage: throughput bench [flags] [kernel...]

Runs each kernel on each backend with the same data, checks the result, and prints the rate, the
speed-up over the naive code, and the share of this machine's measured limit.

Kernels (default: all):
`)
	for _, k := range suite.Kernels {
		fmt.Fprintf(&help, "  %-7s %s (n = %s)", k.Name, k.About, suite.FormatSize(k.Size))
		if k.Load != nil {
			help.WriteString("; takes -input")
		}
		help.WriteString("\n")
	}
	return help.String() + "\nFlags:\n"
}

func (o *benchOptions) parseBackends(list string) error {
	for word := range strings.SplitSeq(list, ",") {
		name, device, named := strings.Cut(strings.TrimSpace(word), ":")
		if !slices.Contains(backendNames, name) || named && name != "opencl" {
			return fmt.Errorf("%q is not naive, cpu, opencl or opencl:NAME", word)
		}
		if name == "opencl" {
			if slices.Contains(o.backends, name) {
				return errors.New("one run measures one OpenCL device")
			}
			o.device = device
		}
		o.backends = append(o.backends, name)
	}
	return nil
}

const sizeSuffixes = "KMG"

func parseSize(s string) (int, error) {
	digits, shift := strings.ToUpper(s), 0
	for i, suffix := range sizeSuffixes {
		if rest, ok := strings.CutSuffix(digits, string(suffix)); ok {
			digits, shift = rest, 10*(i+1)
			break
		}
	}
	n, err := strconv.Atoi(digits)
	switch {
	case errors.Is(err, strconv.ErrRange) && n > 0, n > math.MaxInt>>shift:
		return 0, errors.New("too large")
	case err != nil || n < 1:
		return 0, errors.New("not a positive whole number, such as 1000 or 16M")
	}
	return n << shift, nil
}
