package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"runtime"
	"strings"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/gpu"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/opencl/diskcache"
)

const devicesHelp = `Usage: throughput devices

Lists the processor, then the OpenCL devices with the default one first, and then the folder
that keeps their compiled programs.
`

func devices(args []string, stdout, _ io.Writer) error {
	rest, err := parse(flag.NewFlagSet("devices", flag.ContinueOnError), args, devicesHelp, stdout)
	if err != nil {
		return err
	}
	if len(rest) > 0 {
		return usagef("unexpected argument %q", rest[0])
	}

	describeProcessor(stdout)
	found, err := gpu.Devices()
	if errors.Is(err, backend.ErrUnavailable) {
		fmt.Fprintf(stdout, "\nopencl: none (%v)\n", err)
		return nil
	}
	for _, d := range found {
		describeDevice(stdout, d)
	}
	fmt.Fprintf(stdout, "\nprogram cache: %s\n", cmp.Or(diskcache.Default(), "off"))
	return err
}

func describeProcessor(w io.Writer) {
	var sets []string
	for _, isa := range machine.Available() {
		sets = append(sets, isa.String())
	}
	caches := machine.Caches()
	fmt.Fprintf(w, "cpu: %s\n", machine.Name())
	property(w, "workers", "%d", runtime.GOMAXPROCS(0))
	property(w, "instruction sets", "%s", strings.Join(sets, ", "))
	property(w, "caches", "L1 %s, L2 %s, L3 %s", formatBytes(caches.L1), formatBytes(caches.L2), formatBytes(caches.L3))
}

func describeDevice(w io.Writer, d gpu.Device) {
	kind := "not a GPU"
	if d.GPU {
		kind = "GPU"
	}
	yes := map[bool]string{false: "no", true: "yes"}
	fmt.Fprintf(w, "\nopencl: %s (%s)\n", d.Name, kind)
	property(w, "platform", "%s", d.Platform)
	property(w, "version", "%s, driver %s", d.Version, d.Driver)
	property(w, "compute units", "%d", d.ComputeUnits)
	property(w, "wavefront width", "%d", d.Wavefront)
	property(w, "work-group", "up to %d items, with %s of local memory", d.MaxWorkGroup, formatBytes(d.LocalMemory))
	property(w, "memory", "%s, up to %s in one buffer", formatBytes(d.Memory), formatBytes(d.MaxAlloc))
	property(w, "shares the host's", "%s", yes[d.UnifiedMemory])
	property(w, "float64", "%s", yes[d.Float64])
	property(w, "images", "%s", yes[d.Images])
}

func property(w io.Writer, name, format string, args ...any) {
	fmt.Fprintf(w, "  %-18s %s\n", name, fmt.Sprintf(format, args...))
}

func formatBytes[N int | int64](n N) string {
	size, units := float64(n), []string{"B", "KiB", "MiB", "GiB", "TiB"}
	for size >= 1024 && len(units) > 1 {
		size, units = size/1024, units[1:]
	}
	return fmt.Sprintf("%.4g %s", size, units[0])
}
