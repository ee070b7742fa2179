package report

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/throughput/throughput/internal/measure/suite"
)

// A summary is the figures that follow from a report's measurements.
type summary struct {
	Ratios   []ratios   `json:"ratios"`
	Mean     ratios     `json:"mean"`
	MeanOf   int        `json:"meanOf"` // kernels
	Roofline []standing `json:"roofline"`
	PaysFrom []payoff   `json:"paysFrom,omitempty"`
}

// ratios holds a kernel's speed one way over its speed another. One that is not known is zero.
type ratios struct {
	Kernel           string  `json:"kernel"`
	CPUOverNaive     float64 `json:"cpuOverNaive,omitempty"`
	Layout           float64 `json:"layout,omitempty"`
	SIMD             float64 `json:"simd,omitempty"`
	Threads          float64 `json:"threads,omitempty"`
	DeviceOverNaive  float64 `json:"deviceOverNaive,omitempty"`
	DeviceOverCPU    float64 `json:"deviceOverCPU,omitempty"`
	TransfersOverCPU float64 `json:"transfersOverCPU,omitempty"`
	Larger           float64 `json:"largerDeviceOverCPU,omitempty"`

	// ResourceRatio is the device's lead if both sides ran at the limit that binds them, which Resource names.
	ResourceRatio float64 `json:"resourceRatio,omitempty"`
	Resource      string  `json:"resource,omitempty"`

	Paper float64 `json:"paper,omitempty"`
}

// A payoff is the size from which the device beats the tuned CPU, or 0 if it does not at the largest.
type payoff struct {
	Kernel  string `json:"kernel"`
	Way     Way    `json:"way"`
	Size    int    `json:"size"`
	Largest int    `json:"largest"`
}

func (r *Report) summarise() summary {
	s := summary{Mean: ratios{Kernel: "mean", Paper: paperMean}}
	var averaged []ratios
	for _, k := range r.Kernels {
		row := ratios{
			Kernel: k.Name, CPUOverNaive: k.gain(cpu, naive),
			Layout: k.gain(portable, naive), SIMD: k.gain(simd, portable), Threads: k.gain(cpu, simd),
			DeviceOverNaive: k.gain(device, naive), DeviceOverCPU: k.gain(device, cpu), TransfersOverCPU: k.gain(transfers, cpu),
			Larger: k.Larger.gain(device, cpu), Paper: paperRatios[k.Name],
		}
		row.ResourceRatio, row.Resource = k.resourceRatio()
		s.Ratios = append(s.Ratios, row)
		// The myth and the truth are means of the same kernels.
		if row.CPUOverNaive > 0 && (!r.hasGPU() || row.DeviceOverCPU > 0) {
			averaged = append(averaged, row)
		}
		for _, w := range r.ways(cpu, device) {
			if k.seconds(w) > 0 {
				s.Roofline = append(s.Roofline, k.standing(w))
			}
		}
	}
	s.average(averaged)
	for _, sweep := range r.Sweeps {
		for _, w := range r.ways(device, transfers) {
			if from, largest := sweep.paysFrom(w); largest > 0 {
				s.PaysFrom = append(s.PaysFrom, payoff{sweep.Kernel, w, from, largest})
			}
		}
	}
	return s
}

// average sets the geometric means, the only kind that does not depend on which way up a ratio is written.
func (s *summary) average(rows []ratios) {
	mean := func(of func(ratios) float64) float64 {
		var sum, n float64
		for _, row := range rows {
			if x := of(row); x > 0 {
				sum, n = sum+math.Log(x), n+1
			}
		}
		if n == 0 {
			return 0
		}
		return math.Exp(sum / n)
	}
	s.MeanOf = len(rows)
	s.Mean.CPUOverNaive = mean(func(r ratios) float64 { return r.CPUOverNaive })
	s.Mean.Layout = mean(func(r ratios) float64 { return r.Layout })
	s.Mean.SIMD = mean(func(r ratios) float64 { return r.SIMD })
	s.Mean.Threads = mean(func(r ratios) float64 { return r.Threads })
	s.Mean.DeviceOverNaive = mean(func(r ratios) float64 { return r.DeviceOverNaive })
	s.Mean.DeviceOverCPU = mean(func(r ratios) float64 { return r.DeviceOverCPU })
	s.Mean.TransfersOverCPU = mean(func(r ratios) float64 { return r.TransfersOverCPU })
	s.Mean.ResourceRatio = mean(func(r ratios) float64 { return r.ResourceRatio })
	if slices.ContainsFunc(rows, func(r ratios) bool { return r.Larger > 0 }) {
		s.Mean.Larger = mean(func(r ratios) float64 { return cmp.Or(r.Larger, r.DeviceOverCPU) })
	}
}

// rows returns each kernel's ratios, and then their means.
func (s *summary) rows() []ratios { return append(slices.Clip(s.Ratios), s.Mean) }

// A standing is a kernel's place under the roofline of the CPU or the device.
type standing struct {
	Kernel  string  `json:"kernel"`
	Way     Way     `json:"way"`
	Rate    float64 `json:"operationsPerSecond"`
	PerByte float64 `json:"operationsPerByte"` // 0 if it moves no bytes
	Nominal bool    `json:"nominal,omitempty"`
	Bound   string  `json:"bound,omitempty"` // "arithmetic" or "bandwidth"
	Share   float64 `json:"share,omitempty"` // of that limit
}

// nominalWork gives the kernels that count no flops a place on the roofline, by their size.
var nominalWork = map[string]func(n float64) (operations, bytes float64){
	"hist":   func(n float64) (float64, float64) { return n, 0 },
	"sort":   func(n float64) (float64, float64) { return 4 * n, 0 },
	"search": func(n float64) (float64, float64) { return n / 8 * math.Log2(n), 0 },
	"rc":     func(n float64) (float64, float64) { return 14 * n * n * n, n * n * n },
}

func (k *Kernel) standing(w Way) standing {
	s, operations, bytes := standing{Kernel: k.Name, Way: w}, k.Flops, k.Bytes
	if work := nominalWork[k.Name]; operations == 0 && work != nil {
		var nominalBytes float64
		operations, nominalBytes = work(float64(k.Size))
		bytes, s.Nominal = cmp.Or(bytes, nominalBytes), true
	}
	if s.Rate = operations / k.seconds(w); bytes > 0 {
		s.PerByte = operations / bytes
	}
	limits := k.Bounds[w]
	if limits.Flops > 0 {
		s.Bound, s.Share = "arithmetic", k.Flops/limits.Flops/k.seconds(w)
	}
	if limits.Bandwidth > 0 && k.Bytes/limits.Bandwidth/k.seconds(w) > s.Share {
		s.Bound, s.Share = "bandwidth", k.Bytes/limits.Bandwidth/k.seconds(w)
	}
	return s
}

// resourceRatio returns the device's lead over the CPU in the resource that binds the kernel, or 0 if that is not known.
func (k *Kernel) resourceRatio() (ratio float64, resource string) {
	if k.seconds(cpu) == 0 || k.seconds(device) == 0 {
		return 0, ""
	}
	host, other := k.standing(cpu), k.standing(device)
	if host.Share == 0 || other.Share == 0 {
		return 0, ""
	}
	names := map[string]string{"arithmetic": "flops", "bandwidth": "bandwidth"}
	if resource = names[host.Bound]; other.Bound != host.Bound {
		resource = "mixed"
	}
	return host.Share * k.seconds(cpu) / (other.Share * k.seconds(device)), resource
}

// Thesis says what the ratios of the resources explain, or nothing if they are not known.
func (r *Report) Thesis() string {
	s := r.summarise()
	if s.Mean.ResourceRatio == 0 || !r.hasGPU() {
		return ""
	}
	return fmt.Sprintf("The paper holds that, once both sides are tuned, a GPU leads by about as much as its flops or bandwidth do. "+
		"Here it leads by %s (the paper's by %s), and has %s the CPU's measured flops or bandwidth, whichever limits each kernel. "+
		"The remaining factor of %s is how near each side comes to its limit.",
		times(s.Mean.DeviceOverCPU), paperTimes(paperMean), times(s.Mean.ResourceRatio), times(s.Mean.DeviceOverCPU/s.Mean.ResourceRatio))
}

// busy reports whether a kernel beat the peak of arithmetic.
func (s *summary) busy() bool {
	return slices.ContainsFunc(s.Roofline, func(at standing) bool { return at.Bound == "arithmetic" && at.Share > 1 })
}

// Faults describes each step that failed, and each that the device could not do.
func (r *Report) Faults() (failed, unsupported []string) {
	runs := func(name string, p *Problem) {
		for _, w := range slices.Sorted(maps.Keys(p.Runs)) {
			t := p.Runs[w]
			text := fmt.Sprintf("%s at n = %s, %s: %s", name, suite.FormatSize(p.Size), r.label(w), t.Error)
			if t.Unsupported {
				unsupported = append(unsupported, text)
			} else if !t.Verified {
				failed = append(failed, text)
			}
		}
	}
	limits := func(name string, sides Sides) {
		for _, w := range r.ways(cpu, device) {
			if text := sides[w].Error; text != "" {
				failed = append(failed, fmt.Sprintf("%s, %s: %s", name, r.label(w), text))
			}
		}
	}
	for _, k := range r.Kernels {
		if runs(k.Name, &k.Problem); k.Larger != nil {
			runs(k.Name, k.Larger)
		}
		limits("the limits of "+k.Name, k.Bounds)
	}
	limits("peaks", r.Peaks)
	for _, s := range r.Sweeps {
		for _, p := range s.Points {
			runs("the sweep of "+s.Kernel, p)
		}
	}
	return failed, unsupported
}

// hardware names what was measured.
func (r *Report) hardware() string { return strings.Join(r.hardwareLines(), "; ") }

func (r *Report) hardwareLines() []string {
	m := r.Machine
	lines := []string{fmt.Sprintf("CPU: %s, %s, %s", m.Processor, m.ISA, counted(m.Workers, "worker"))}
	if r.Device != nil {
		lines = append(lines, r.label(device)+": "+r.Device.Name)
	}
	return lines
}

func counted(n int, thing string) string {
	if n != 1 {
		thing += "s"
	}
	return fmt.Sprint(n, " ", thing)
}
