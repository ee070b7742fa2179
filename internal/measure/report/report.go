// Package report repeats the experiment of Lee et al., "Debunking the 100X GPU vs. CPU myth" (ISCA 2010), on this
// machine, and presents it as a page, a chart, a table and JSON.
//
// A [Report] holds only what was measured. Everything shown is worked out from it, so a saved one can be shown again.
package report

import (
	"cmp"
	"runtime"

	"github.com/throughput/throughput/internal/machine"
)

// format is the version of the JSON.
const format = 1

// A Report is the measurements of one machine. Those not yet made are missing.
type Report struct {
	Format   int     `json:"format"`
	Date     string  `json:"date"`
	Machine  Machine `json:"machine"`
	Device   *Device `json:"device,omitempty"`
	NoDevice string  `json:"noDevice,omitempty"` // why there is none
	Budget   float64 `json:"budgetSeconds"`      // for timing one kernel one way

	Complete bool   `json:"complete"`
	Running  string `json:"running,omitempty"` // the step under way when this was saved

	Kernels []*Kernel `json:"kernels"`
	Peaks   Sides     `json:"peaks"`
	Sweeps  []*Sweep  `json:"sweeps"`
}

// A Machine is the host.
type Machine struct {
	Processor string `json:"processor"`
	System    string `json:"system"`
	ISA       string `json:"isa"`
	Workers   int    `json:"workers"`
	Caches    [3]int `json:"cacheBytes"` // as one core sees them
}

func thisMachine(isa machine.ISA, workers int) Machine {
	caches := machine.Caches()
	return Machine{machine.Name(), runtime.GOOS + "/" + runtime.GOARCH, isa.String(), workers, [3]int{caches.L1, caches.L2, caches.L3}}
}

// A Device is an OpenCL device.
type Device struct {
	Name   string `json:"name"`
	Driver string `json:"driver"`
	GPU    bool   `json:"gpu"`
}

// A Way is one way to run a kernel.
type Way string

// The ways. Each of the first four adds one kind of tuning to the one before it.
const (
	naive     Way = "naive"
	portable  Way = "portable"  // the tuned layout and blocking in plain Go, on one worker
	simd      Way = "simd"      // the best instruction set, on one worker
	cpu       Way = "cpu"       // and on all of them
	device    Way = "device"    // the data stays on the device
	transfers Way = "transfers" // it is copied there and back in each run
)

// A Kernel is one kernel's results.
type Kernel struct {
	Name  string `json:"name"`
	About string `json:"about"`
	Problem
	Larger *Problem `json:"larger,omitempty"` // where the size above is small for a GPU, but all that naive code can do
	Bounds Sides    `json:"bounds"`           // the limits for its precision and footprint
}

// A Problem is a kernel at one size.
type Problem struct {
	Size      int            `json:"size"`
	Unit      string         `json:"unit"`
	Flops     float64        `json:"flops"`
	Bytes     float64        `json:"bytes"`
	Footprint int64          `json:"footprint"`
	Runs      map[Way]Timing `json:"runs"`
}

// A Timing is one problem, run one way. It has a time only if its output passed the check.
type Timing struct {
	Verified    bool    `json:"verified"`
	Seconds     float64 `json:"seconds,omitempty"`
	Rate        float64 `json:"rate,omitempty"`
	Double      bool    `json:"float64,omitempty"`
	Error       string  `json:"error,omitempty"`
	Unsupported bool    `json:"unsupported,omitempty"` // the error is that the device cannot do this
}

// Sides holds the limits of the CPU and of the device.
type Sides map[Way]Limits

// Limits are measured peaks. One that was not needed is zero.
type Limits struct {
	Flops     float64 `json:"flopsPerSecond,omitempty"`
	Bandwidth float64 `json:"bytesPerSecond,omitempty"`
	Error     string  `json:"error,omitempty"`
}

// A Sweep is one kernel at rising sizes.
type Sweep struct {
	Kernel string     `json:"kernel"`
	Points []*Problem `json:"points"`
}

// seconds returns 0 for a run that is missing or failed.
func (p *Problem) seconds(w Way) float64 {
	if p == nil || !p.Runs[w].Verified {
		return 0
	}
	return p.Runs[w].Seconds
}

// gain returns the speed of one way over that of another, or 0 if either is unknown.
func (p *Problem) gain(w, over Way) float64 {
	if p.seconds(w) == 0 {
		return 0
	}
	return p.seconds(over) / p.seconds(w)
}

// hasGPU reports whether the device may be called a GPU.
func (r *Report) hasGPU() bool { return r.Device != nil && r.Device.GPU }

// label names a way for a reader.
func (r *Report) label(w Way) string {
	name := "OpenCL"
	if r.hasGPU() {
		name = "GPU"
	}
	names := map[Way]string{simd: "SIMD", cpu: "tuned CPU", device: name, transfers: name + " with transfers"}
	return cmp.Or(names[w], string(w))
}

// ways returns those of the given ways that the machine has.
func (r *Report) ways(all ...Way) (present []Way) {
	for _, w := range all {
		if r.Device != nil || w != device && w != transfers {
			present = append(present, w)
		}
	}
	return present
}
