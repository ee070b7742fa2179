// Package harness times this library beside a peer and prints the ratios as a Markdown table.
// With -record it also keeps them, as package record describes.
//
// A program calls [Main] and adds its rows with [Table.Run]. Each row's ratio is the median over
// alternating pairs of samples, so that drift in the machine's speed falls on both sides alike.
package harness

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/bench/record"
	"github.com/throughput/throughput/gpu"
	"github.com/throughput/throughput/internal/measure/suite"
	"github.com/throughput/throughput/internal/measure/timing"
)

// ErrNoPeer marks a peer that this machine lacks. Its rows are skipped, and do not fail.
var ErrNoPeer = errors.New("peer not available")

// Where is a set of places to run a row.
type Where uint8

// The places. GPU rows need the opencl tag.
const (
	One Where = 1 << iota // one thread
	All                   // several threads
	GPU
	CPU = One | All
)

// A Row says what is compared, and what the comparison must reach.
type Row struct {
	Work   string // "sgemm 1024"
	Peer   string // "OpenBLAS"
	Where  Where
	Unit   string        // of the rates, "GFLOP/s"; empty shows the time of a call
	Target float64       // least ratio of our speed to the peer's; 0 only reports it
	Within time.Duration // longest that our call may take; 0 for no such target

	TargetAll float64 // replaces Target on several threads, unless it is 0

	// Rows that differ only in Size share a Sweep, such as "sgemm n×n×n", which gets a chart.
	Sweep string
	Size  int
}

// A Table runs rows and prints them as they finish.
type Table struct {
	ISA backend.ISA // as the -isa flag gives it

	// Kernel is what the rows that follow are recorded under: a name of the command's, such as "sgemm", or a topic.
	Kernel string

	Results []record.Row // so far

	out     io.Writer
	filter  *regexp.Regexp
	skip    *regexp.Regexp // or nil
	threads []int          // 0 stands for the GPU
	plan    timing.Plan
	list    bool

	path string // of the record, if there is one
	file record.File

	device  *backend.Backend // opened for the first GPU row
	started bool
	notes   []string
	failed  int
}

// Main reads the command line, calls rows, and exits with status 1 if a row failed to run or its
// two sides disagreed. A missed target is a result, not a failure. The program's own defaults
// for flags, such as "-pairs=5", may follow.
func Main(rows func(t *Table) error, defaults ...string) {
	t, err := newTable(flag.CommandLine, append(defaults, os.Args[1:]...), os.Stdout)
	if err == nil {
		err = t.pinDefault()
	}
	if err == nil {
		err = rows(t)
	}
	if err == nil {
		err = t.finish()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// pinDefault keeps the kernels' plain forms on the CPU under the opencl tag, so that CPU rows may
// time them. GPU rows name their backend.
func (t *Table) pinDefault() error {
	if t.ISA != backend.Best {
		if err := os.Setenv("THROUGHPUT_ISA", t.ISA.String()); err != nil {
			return err
		}
	}
	return os.Setenv("THROUGHPUT_BACKEND", "cpu")
}

func newTable(flags *flag.FlagSet, args []string, out io.Writer) (*Table, error) {
	t := &Table{out: out}
	rows := flags.String("rows", "", "run only the rows whose work and peer, as in \"sgemm 1024 OpenBLAS\", match this `regexp`")
	skip := flags.String("skip", "", "leave out the rows that match this `regexp`")
	folder := flags.String("record", "", "also keep the results in this machine's `folder`, such as results/zen3")
	threads := flags.String("threads", "1,all,gpu", "where to run: a `list` of thread counts, all and gpu")
	isa := flags.String("isa", "best", "our instruction `set`: best, portable, avx2, avx512 or neon")
	flags.IntVar(&t.plan.Rounds, "pairs", 15, "alternating pairs of samples in a row; published figures need 15")
	flags.DurationVar(&t.plan.Sample, "sample", 3*time.Millisecond, "length of a sample; a longer call is a sample by itself")
	flags.DurationVar(&t.plan.Budget, "budget", 0, "take no more pairs once a row has had this long, and shorten the warm-ups; 0 for no limit")
	flags.BoolVar(&t.list, "list", false, "list the rows and run nothing")
	err := flags.Parse(args)
	if err != nil {
		return nil, err
	}
	if flags.NArg() > 0 {
		return nil, fmt.Errorf("unexpected argument %q: choose rows with -rows", flags.Arg(0))
	}
	if t.plan.Rounds < 1 || t.plan.Sample <= 0 {
		return nil, fmt.Errorf("-pairs is %d and -sample is %v: both must be positive", t.plan.Rounds, t.plan.Sample)
	}
	if t.filter, err = regexp.Compile(*rows); err != nil {
		return nil, fmt.Errorf("-rows: %w", err)
	}
	if t.ISA, err = suite.ParseISA(*isa); err != nil {
		return nil, fmt.Errorf("-isa: %w", err)
	}
	if *skip != "" {
		if t.skip, err = regexp.Compile(*skip); err != nil {
			return nil, fmt.Errorf("-skip: %w", err)
		}
	}
	if t.threads, err = parseThreads(*threads); err == nil && *folder != "" {
		err = t.openRecord(*folder)
	}
	return t, err
}

func parseThreads(list string) ([]int, error) {
	var counts []int
	for word := range strings.SplitSeq(list, ",") {
		n, err := strconv.Atoi(word)
		switch {
		case word == "all":
			n = runtime.GOMAXPROCS(0)
		case word == "gpu":
			n = 0
		case err != nil || n < 1:
			return nil, fmt.Errorf("-threads: %q is not a positive number, all or gpu", word)
		}
		if !slices.Contains(counts, n) {
			counts = append(counts, n)
		}
	}
	return counts, nil
}

// Run measures a row in each of its places that the flags select. It calls setUp once for each,
// and not at all for a row that is left out.
func (t *Table) Run(row Row, setUp func(e *Env) (Pair, error)) {
	if name := row.Work + " " + row.Peer; !t.filter.MatchString(name) || t.skip != nil && t.skip.MatchString(name) {
		return
	}
	for _, threads := range t.threads {
		if row.Where&place(threads) == 0 {
			continue
		}
		row := row
		if place(threads) == All && row.TargetAll != 0 {
			row.Target = row.TargetAll
		}
		if t.list {
			t.print(row, threads, "", "", "", "")
			continue
		}
		pair, result, err := t.measure(row, threads, setUp)
		if err == nil {
			err = t.keep(result)
		}
		t.report(row, threads, pair, result, err)
	}
}

func place(threads int) Where {
	switch threads {
	case 0:
		return GPU
	case 1:
		return One
	}
	return All
}

func (t *Table) measure(row Row, threads int, setUp func(e *Env) (Pair, error)) (Pair, record.Row, error) {
	e := &Env{Threads: threads, table: t}
	var err error
	if threads == 0 {
		e.Backend, err = t.openDevice()
	} else {
		e.Backend, err = backend.CPU(backend.Options{Workers: threads, ISA: t.ISA})
	}
	if err != nil {
		return Pair{}, record.Row{}, err
	}
	if threads > 0 {
		e.Keep(e.Backend)
		t.note("Ours: " + e.Backend.String())
	}
	var result outcome
	pair, err := setUp(e)
	if err = errors.Join(err, e.err); err == nil {
		result, err = pair.measure(t.plan, threads)
	}
	measured := t.result(row, e, pair, result)
	return pair, measured, errors.Join(err, e.close())
}

func (t *Table) openDevice() (*backend.Backend, error) {
	if t.device == nil {
		device, err := gpu.Open(gpu.Options{})
		if err != nil {
			return nil, err
		}
		t.device = device
		t.note("Ours: " + device.String())
	}
	return t.device, nil
}

func (t *Table) finish() error {
	if !t.started {
		return errors.New("no row matches -rows and -threads; -list alone shows them all")
	}
	t.printNotes()
	if t.device != nil {
		if err := t.device.Close(); err != nil {
			return err
		}
	}
	if t.failed > 0 {
		return fmt.Errorf("%d of the rows failed", t.failed)
	}
	return nil
}
