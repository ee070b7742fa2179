package main

import (
	"errors"
	"flag"
	"fmt"
	"io"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/gpu"
	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/measure/selftest"
	"github.com/throughput/throughput/internal/measure/suite"
	"github.com/throughput/throughput/internal/opencl"
)

const selftestHelp = `Usage: throughput selftest [flags] [kernel...]

Runs every kernel and its main variants on an OpenCL device, and compares the results with known
answers. The exit status is 1 if any is wrong or cannot run. A check of a 64-bit type that the
device lacks is skipped. A device that has faster kernels than the portable ones is checked with
each set.

Flags:
`

func runSelftest(args []string, stdout, _ io.Writer) (err error) {
	flags := flag.NewFlagSet("selftest", flag.ContinueOnError)
	name := flags.String("device", "", "part of the OpenCL device's `name` (default: the best one)")
	phone := flags.Bool("phone", false, "keep to an Adreno 330's limits: 8 KB of local memory, groups of 64, no 64-bit types")
	names, err := parse(flags, args, selftestHelp, stdout)
	if err != nil {
		return err
	}
	kernels, err := findKernels(names)
	if err != nil {
		return err
	}
	found, err := gpu.Open(gpu.Options{Name: *name})
	if err != nil {
		return err
	}
	info := *(*dev.Handle)(found).Info()
	if err := found.Close(); err != nil {
		return err
	}
	if *phone {
		info = opencl.AsPhone(info)
	}
	fmt.Fprintf(stdout, "%s; %s, driver %s\n", info.Name, info.Version, info.Driver)
	fmt.Fprintf(stdout, "groups of up to %d items, with %s of local memory\n\n", info.MaxGroup, formatBytes(info.LocalMemory))
	err = checkDevice(stdout, info, kernels)
	if info.Extras != (opencl.Extras{}) {
		fmt.Fprint(stdout, "\nAgain, with only the portable kernels:\n\n")
		err = errors.Join(err, checkDevice(stdout, opencl.AsPortable(info), kernels))
	}
	return err
}

func checkDevice(w io.Writer, info opencl.Info, kernels []suite.Kernel) error {
	b, err := selftest.Open(info)
	if err != nil {
		return err
	}
	var checks []selftest.Check
	for _, k := range kernels {
		checks = append(checks, selftest.Checks(k, &info)...)
	}
	err = runChecks(w, b, checks)
	for _, cause := range (*dev.Handle)(b).Device().Refused() {
		fmt.Fprintln(w, "A portable kernel stood in for", cause)
	}
	return errors.Join(err, b.Close())
}

// runChecks names each check before it runs, so that the output shows which one crashed a driver.
func runChecks(w io.Writer, b *backend.Backend, checks []selftest.Check) error {
	var skipped, failed int
	start := machine.Now()
	for _, c := range checks {
		fmt.Fprintf(w, "%-7s %-43s ", c.Kernel, c.About)
		switch err := c.Run(b); {
		case err == nil:
			fmt.Fprintln(w, "ok")
		case c.Optional() && errors.Is(err, errors.ErrUnsupported):
			skipped++
			fmt.Fprintln(w, "skipped: the device lacks this type")
		default:
			failed++
			fmt.Fprintln(w, "FAILED:", err)
		}
	}
	fmt.Fprintf(w, "\n%d right, %d failed, %d skipped, in %s\n",
		len(checks)-failed-skipped, failed, skipped, suite.FormatSeconds(machine.Since(start).Seconds()))
	if failed > 0 {
		return fmt.Errorf("%d of %d checks failed: do not trust those kernels on this device", failed, len(checks))
	}
	return nil
}
