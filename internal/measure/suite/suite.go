// Package suite holds one checked, timed problem for each kernel. The benchmark command and the
// cross-backend test both run them.
//
// A kernel joins with a file of its own that declares a [Kernel] and its [Case], and a line in
// [Kernels]; saxpy.go is the shortest example. The files share one package, so begin every name in
// yours with the kernel's.
package suite

import (
	"fmt"
	"strings"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/scratch"
)

// A Case is one problem: its input, which is the same on every backend, and the means to judge an
// answer. It runs on one backend at a time.
type Case interface {
	// Cost counts the work in one Run. It is asked after a Run.
	Cost() Cost

	// SetUp puts the input on the stage's backend, and forgets any earlier stage.
	SetUp(s *Stage) error

	// Run does the work once, and may leave it queued. It is called many times, and only it is timed.
	Run() error

	// Check compares the output of the first Run after SetUp with an oracle that shares no code with
	// the fast backends.
	Check() error
}

// A Resetter is a Case whose Run uses up its input, as a sort does.
type Resetter interface {
	// Reset restores the input. It is called, untimed, before each Run but the first.
	Reset() error
}

// A Cost is the work in one run of a case.
type Cost struct {
	Amount float64 // in Unit times seconds, so that Amount over the time is the rate
	Unit   string  // "GFLOP/s", "Mkeys/s"

	// What the problem needs at the least, whatever the algorithm. Either may be zero.
	Flops float64 // a fused multiply-add is two
	Bytes float64 // read and written

	Double    bool  // the flops are in float64
	Footprint int64 // bytes of memory that a run touches
}

// A Kernel makes cases.
type Kernel struct {
	Name      string
	About     string // the work, in a few words that use n for the size
	Size      int    // the default: work for a large GPU, if the naive code then needs only seconds
	TestSizes []int  // small and awkward, rising; -short tests only the first two

	// New makes a case of a positive size from seeded data.
	New func(size int) (Case, error)

	// Load makes a case from a user's file, and gives its size. Most kernels leave it nil.
	Load func(path string) (c Case, size int, err error)
}

// Find returns the kernel of the given name. The error lists the names.
func Find(name string) (Kernel, error) {
	var names []string
	for _, k := range Kernels {
		if k.Name == name {
			return k, nil
		}
		names = append(names, k.Name)
	}
	return Kernel{}, fmt.Errorf("unknown kernel %q; the kernels are: %s", name, strings.Join(names, " "))
}

// fits refuses a case before it allocates more than the machine has, which would end the process.
// The count includes the copies on the stage and in Check, and is a float so that it cannot wrap.
func fits(bytes float64) error {
	if bytes > float64(scratch.Limit()) {
		return fmt.Errorf("%w: this size needs %s GB and there are %s GB", backend.ErrOutOfMemory,
			FormatNumber(bytes/1e9), FormatNumber(float64(scratch.Limit())/1e9))
	}
	return nil
}
