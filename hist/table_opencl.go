package hist

import (
	_ "embed"
	"math/bits"

	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/opencl"
)

//go:embed table.cl
var tableSource string

const (
	// maxCopies gives each bank of local memory a copy of its own.
	maxCopies = 32

	// maxTable is the most bytes of a table, which leaves room for several groups on a compute unit.
	maxTable = 32 << 10

	wantGroup     = 256
	groupsPerUnit = 6 // tables that fit a compute unit of a large GPU

	// groupLen is the number of elements that justifies clearing and merging one more group's table.
	groupLen = 32 << 10

	// launchLen is the most elements in a launch. It cannot overflow a local counter, and is a multiple of every
	// number of channels.
	launchLen = 3 << 27

	// unitLen is the most elements for each compute unit in a launch, well within a desktop's watchdog timeout.
	unitLen = 3 << 20

	// These estimate the instructions to count one element, and to find and weigh its bin. An atomic addition counts
	// as many instructions.
	countOps, binOps = 40, 160
)

// A table is the layout of a group's local memory, as table.cl describes it.
type table struct {
	entries, shift int
	wide, cached   bool
}

// newTable lays out a table of slots, of which about busy are in use at a time.
func newTable(info *opencl.Info, slots, busy int, wide bool) table {
	t := table{wide: wide}
	capacity := min(info.LocalMemory-64, maxTable) / 4 // a driver may keep a few bytes for itself
	t.cached = slots*t.words() > capacity
	if t.cached {
		t.entries = 1 << log2(capacity/t.words())
		t.shift = log2(min(max(t.entries/busy, 1), maxCopies))
	} else {
		t.shift = log2(min(capacity/t.words()/slots, maxCopies))
		t.entries = slots << t.shift
	}
	return t
}

func log2(n int) int { return bits.Len(uint(n)) - 1 }

// words returns the 32-bit words in an entry.
func (t table) words() int {
	n := 1
	if t.wide {
		n++
	}
	if t.cached {
		n++
	}
	return n
}

// options returns the table's macros, and then more.
func (t table) options(more ...opencl.Option) []opencl.Option {
	quiet := opencl.Flag("-w") // or PoCL tells the user's terminal of each loop that it declines to unroll
	return append(more, opencl.DefineBool("CACHED", t.cached), opencl.DefineBool("WIDE", t.wide), quiet)
}

// args returns the arguments that every kernel begins with, and then more.
func (t table) args(totals opencl.Arg, more ...opencl.Arg) []opencl.Arg {
	return append([]opencl.Arg{totals, opencl.Local[uint32](t.entries * t.words()), opencl.Int(t.entries), opencl.Int(t.shift)}, more...)
}

// groupsFor returns how many groups share n elements.
func groupsFor(info *opencl.Info, n int) int {
	return min(mem.CeilDiv(n, groupLen), groupsPerUnit*max(info.ComputeUnits, 1))
}

// launchLimit returns the most elements that one launch takes, at so many instructions each.
func launchLimit(call *dev.Call, ops float64) int {
	const step = 3 << 8 // whole pixels, and whole blocks
	most := unitLen * min(max(call.CL.Info().ComputeUnits, 1), launchLen/unitLen)
	return step * call.CL.PerLaunch(most/step, opencl.Cost{Ops: step * ops})
}
