package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/gpu"
	"github.com/throughput/throughput/internal/measure/report"
)

const reportHelp = `Usage: throughput report [flags] [kernel...]

Repeats the experiment of Lee et al. (ISCA 2010) on this machine: every kernel naive, tuned and on
the GPU, with a roofline and sweeps across the caches. It writes a page, and beside it the figures
as JSON, which is saved after every step. The headline table goes to standard output as Markdown.

Flags:
`

// reportOptions is the command line of report.
type reportOptions struct {
	report.Options
	page, data, chart string // files
	device            string
	from              string
	resume            bool
}

func parseReport(args []string, stdout io.Writer) (o reportOptions, err error) {
	flags := flag.NewFlagSet("report", flag.ContinueOnError)
	flags.StringVar(&o.page, "o", "report.html", "the page's `file`; the figures get the same name with .json")
	flags.StringVar(&o.chart, "svg", "", "also write the headline chart to this `file`")
	flags.StringVar(&o.from, "from", "", "measure nothing, and show the figures in this JSON `file`")
	flags.BoolVar(&o.resume, "resume", false, "go on with an unfinished run; the step that it ended in counts as failed")
	flags.StringVar(&o.device, "device", "", "part of the OpenCL device's `name`, or none (default: the best one)")
	flags.IntVar(&o.Workers, "workers", 0, "most goroutines that the tuned CPU uses (default: one a core)")
	flags.DurationVar(&o.Budget, "time", 500*time.Millisecond, "about how long to time each kernel each way")
	names, err := parse(flags, args, reportHelp, stdout)
	if err != nil {
		return o, err
	}
	measuring := names
	flags.Visit(func(f *flag.Flag) {
		if f.Name != "from" && f.Name != "o" && f.Name != "svg" {
			measuring = append(measuring, "-"+f.Name)
		}
	})
	o.data = cmp.Or(o.from, strings.TrimSuffix(o.page, filepath.Ext(o.page))+".json")
	switch {
	case o.Workers < 0:
		return o, usagef("-workers is %d, and cannot be negative", o.Workers)
	case o.Budget < 0:
		return o, usagef("-time is %v, and cannot be negative", o.Budget)
	case o.page == "":
		return o, usagef("-o needs the name of a file")
	case sameFile(o.page, o.data) || o.chart != "" && (sameFile(o.chart, o.data) || sameFile(o.chart, o.page)):
		return o, usagef("the page, the chart and the figures (%q) each need a file of their own", o.data)
	case o.from != "" && len(measuring) > 0:
		return o, usagef("-from measures nothing, so it does not go with %q", measuring[0])
	}
	o.Kernels, err = findKernels(names)
	return o, err
}

func runReport(args []string, stdout, stderr io.Writer) error {
	o, err := parseReport(args, stdout)
	if err != nil {
		return err
	}
	outliveReaders()
	var r *report.Report
	if o.from != "" {
		r, err = readReport(o.from)
	} else {
		r, err = o.measure(newProgress(stderr))
	}
	if r == nil {
		return err
	}
	err = errors.Join(err, r.WriteMarkdown(stdout),
		replaceFile(o.page, func(w io.Writer) error { return r.WritePage(w, filepath.Base(o.data)) }))
	if o.chart != "" {
		err = errors.Join(err, replaceFile(o.chart, r.WriteChart))
	}
	if failed, _ := r.Faults(); len(failed) > 0 && o.from == "" {
		err = errors.Join(err, fmt.Errorf("%d of the steps failed:\n%s", len(failed), strings.Join(failed, "\n")))
	}
	return err
}

func (o *reportOptions) measure(p *progress) (r *report.Report, err error) {
	defer p.clear()
	for _, path := range []string{o.page, o.data, o.chart} {
		if path != "" {
			if err := checkWritable(path); err != nil {
				return nil, err
			}
		}
	}
	if o.resume {
		if o.Earlier, err = readReport(o.data); err != nil {
			return nil, err
		}
	} else if info, err := os.Stat(o.data); err == nil && info.Size() > 0 {
		// The user has not named this file, and may have it for something else.
		if _, err := readReport(o.data); err != nil {
			return nil, fmt.Errorf("the figures would replace %w; move it, or choose another -o", err)
		}
	}
	o.OpenDevice = func() (*backend.Backend, error) {
		if o.device == "none" {
			return nil, fmt.Errorf("%w: -device none", backend.ErrUnavailable)
		}
		b, err := gpu.Open(gpu.Options{Name: o.device})
		if err != nil && o.device != "" {
			return nil, fmt.Errorf("-device: %v", err) // a device that was asked for cannot be left out
		}
		return b, err
	}
	start := time.Now()
	o.Save = func(r *report.Report) error {
		if r.Complete {
			p.say(fmt.Sprintf("measured in %.0f s; the figures are in %s", time.Since(start).Seconds(), o.data))
		} else if r.Running != "" {
			p.show(fmt.Sprintf("[%5.1f s] %s", time.Since(start).Seconds(), r.Running))
		}
		return replaceFile(o.data, r.WriteJSON)
	}
	if r, err = report.Run(o.Options); errors.Is(err, report.ErrLost) {
		err = fmt.Errorf("%w; the same command with -resume measures the rest", err)
	}
	return r, err
}

func readReport(path string) (*report.Report, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	r, err := report.ReadJSON(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return r, nil
}
