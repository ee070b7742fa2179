package volume

import (
	"maps"
	"math"
	"slices"

	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/scratch"
)

// labels are the distinct stored values of a scan of labels, in rising order. A volume stores each voxel as its index
// among them, so that every label has an entry of its own in the table, however large or close their numbers are.
type labels []float32

// indexLabels returns a scan's labels and the scan of their indices, or nothing if it has more than a uint16 counts.
// A NaN or an infinity counts as the stored value none.
func indexLabels(c *dev.Call, scan *Scan, none float32) (labels, *Scan) {
	// Labels come in long runs, so only the first voxel of a run is looked up.
	eachRun := func(f func(value float32, first, end int) bool) {
		for first, n := 0, scan.count(); first < n; {
			value, end := scan.stored(first), first+1
			for end < n && scan.stored(end) == value {
				end++
			}
			if !finite(value) {
				value = none
			}
			if !f(value, first, end) {
				return
			}
			first = end
		}
	}
	const most = math.MaxUint16 + 1
	index := map[float32]uint16{}
	eachRun(func(value float32, _, _ int) bool {
		index[value] = 0
		return len(index) <= most
	})
	if len(index) > most || !dev.Fits[uint16](c, scan.count()) {
		return nil, nil
	}
	all := slices.Sorted(maps.Keys(index))
	for i, value := range all {
		index[value] = uint16(i)
	}
	indices := scratch.Make[uint16](scan.count())
	eachRun(func(value float32, first, end int) bool {
		run, i := indices[first:end], index[value]
		for k := range run {
			run[k] = i
		}
		return true
	})
	return all, &Scan{size: scan.size, kind: uint16s, bytes: mem.Cast[byte](indices)}
}

// transfer returns the default transfer function, in stored values: none is clear, and every other label opaque in
// its own colour.
func (l labels) transfer(none float32) Transfer {
	// Steps of the golden ratio keep the hues of nearby labels apart. Saturation and brightness take the steps of
	// Roberts's sequence in two dimensions, which part the labels whose hues come close.
	const hueStep, saturationStep, brightnessStep = 0.6180339887, 0.7548776662, 0.5698402910
	t := make(Transfer, len(l))
	shown := 0.0
	for i, value := range l {
		if t[i].Value = value; value == none {
			continue
		}
		turn := func(step float64) float64 { return math.Mod(shown*step, 1) }
		hue, saturation, brightness := turn(hueStep), 0.9-0.4*turn(saturationStep), 1-0.3*turn(brightnessStep)
		channel := func(centre float64) float32 {
			distance := 6 * math.Abs(math.Remainder(hue-centre, 1))
			return float32(brightness * (1 - saturation*min(max(distance-1, 0), 1)))
		}
		t[i] = Point{value, channel(0), channel(1.0 / 3), channel(2.0 / 3), 1}
		shown++
	}
	return t
}

// byIndex returns a curve over stored values as one over the labels' indices.
func (l labels) byIndex(curve Transfer) Transfer {
	t := make(Transfer, len(l))
	for i, value := range l {
		m := curve.at(value)
		t[i] = Point{float32(i), m.R, m.G, m.B, m.Opacity}
	}
	return t
}

// labelGain is the gradient gain for labels, with which a step of one index is shaded as a full surface.
const labelGain = 16
