// Command throughput measures the library's kernels on this machine.
//
//	throughput bench [flags] [kernel...]   time the naive, CPU and OpenCL backends on the same data
//	throughput devices                     list the processor and the OpenCL devices
//	throughput report [flags]              repeat the paper's experiment, and write it up as a page
//	throughput selftest [flags]            check every kernel on an OpenCL device
//	throughput transfer [flags]            measure how an OpenCL device moves data
//
// Build it with -tags opencl to include GPUs. The exit status is 1 for a wrong result or any other
// failure, and 2 for a bad command line.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"syscall"
)

// A command is a first argument. Each lives in a file of its own.
type command struct {
	name, about string
	run         func(args []string, stdout, stderr io.Writer) error
}

var commands = []command{
	{"bench", "time the naive, CPU and OpenCL backends on the same data, and check their results", bench},
	{"devices", "list the processor and the OpenCL devices", devices},
	{"report", "repeat the paper's experiment on this machine, and write it up as a page", runReport},
	{"selftest", "check every kernel on an OpenCL device against known answers", runSelftest},
	{"transfer", "measure how an OpenCL device moves data and overlaps frames", transfer},
}

// A usageError is a fault in the command line.
type usageError struct{ error }

func usagef(format string, args ...any) error {
	return usageError{fmt.Errorf(format, args...)}
}

func main() {
	os.Exit(run(os.Args[1:], os.Stdout, os.Stderr))
}

// run returns the exit status.
func run(args []string, stdout, stderr io.Writer) int {
	out := &checkedWriter{w: stdout}
	status := dispatch(args, out, stderr)
	if out.err != nil && !errors.Is(out.err, syscall.EPIPE) {
		fmt.Fprintf(stderr, "throughput: %v\n", out.err)
		return max(status, 1)
	}
	return status
}

// A checkedWriter keeps its first error for the end of the command, which meanwhile goes on to write its files.
type checkedWriter struct {
	w   io.Writer
	err error
}

func (c *checkedWriter) Write(p []byte) (int, error) {
	if c.err == nil {
		_, c.err = c.w.Write(p)
	}
	return len(p), nil
}

func dispatch(args []string, stdout, stderr io.Writer) int {
	if len(args) == 0 {
		usage(stderr)
		return 2
	}
	if slices.Contains([]string{"-h", "-help", "--help", "help"}, args[0]) {
		if len(args) == 1 {
			usage(stdout)
			return 0
		}
		args = []string{args[1], "-h"}
	}
	i := slices.IndexFunc(commands, func(c command) bool { return c.name == args[0] })
	if i < 0 {
		fmt.Fprintf(stderr, "throughput: unknown command %q\n\n", args[0])
		usage(stderr)
		return 2
	}
	err := commands[i].run(args[1:], stdout, stderr)
	if err == nil || errors.Is(err, flag.ErrHelp) {
		return 0
	}
	fmt.Fprintf(stderr, "throughput %s: %v\n", args[0], err)
	if errors.As(err, new(usageError)) {
		return 2
	}
	return 1
}

func usage(w io.Writer) {
	fmt.Fprint(w, "Usage: throughput COMMAND [flags]\n\n")
	for _, c := range commands {
		fmt.Fprintf(w, "  %-9s %s\n", c.name, c.about)
	}
	fmt.Fprint(w, "\n\"throughput COMMAND -h\" gives a command's flags. Build with -tags opencl to include GPUs.\n")
}

// parse reads flags before, between and after the other arguments, and returns those. For -h it
// prints the help and the flags, and returns flag.ErrHelp.
func parse(flags *flag.FlagSet, args []string, help string, stdout io.Writer) ([]string, error) {
	flags.SetOutput(io.Discard)
	var rest []string
	for {
		switch err := flags.Parse(args); {
		case errors.Is(err, flag.ErrHelp):
			fmt.Fprint(stdout, help)
			flags.SetOutput(stdout)
			flags.PrintDefaults()
			return nil, err
		case err != nil:
			return nil, usagef("%w (-h lists the flags)", err)
		case flags.NArg() == 0:
			return rest, nil
		}
		rest = append(rest, flags.Arg(0))
		args = flags.Args()[1:]
	}
}
