package volume

import (
	"math"
	"math/rand/v2"
	"slices"
	"sort"
)

// A valueStats describes a scan's stored values, from a sample of them, well enough to choose a default transfer
// function.
type valueStats struct {
	low, high   float64 // the ends of the range, less a few outliers; low < high
	homogeneous bool

	// An object's values lie above those of its surroundings. In a signed map they also, or only, lie below.
	above, below side
	surroundings float64 // set only if there is a side below
}

// A side is an object's values in one direction from those of its surroundings. The zero side is none.
type side struct {
	exists    bool
	threshold float64 // parts the object from its surroundings
	typical   float64 // of the object
}

const (
	sampleSize = 1 << 16
	outliers   = 0.0005 // the share of the sample, at each end, that is left out of the range

	// A scan counts as signed if its values below the surroundings reach this share of those above. The ringing of a
	// resampled edge stays under it.
	notable = 1.0 / 12

	// noiseReach is the interquartile ranges from their median within which normal noise stays.
	noiseReach = 4
)

func newValueStats(scan *Scan) valueStats {
	values := withoutPadding(scan, sampleOf(scan))
	if n := len(values); n == 0 || values[0] == values[n-1] {
		values = extremes(scan) // the sample has missed whatever there is
	}
	if s, signed := signedStats(scan, values); signed {
		return s
	}
	n, cut := len(values), int(outliers*float64(len(values)))
	if values[cut] < values[n-1-cut] {
		values = values[cut : n-cut]
	}
	s := valueStats{low: float64(values[0]), high: float64(values[len(values)-1])}
	if s.homogeneous = s.low == s.high; s.homogeneous {
		s.low, s.high = s.low-max(1, math.Abs(s.low)), s.high+max(1, math.Abs(s.high))
		s.above = side{true, s.low, s.high}
		return s
	}
	threshold, typical := otsu(values)
	s.above = side{true, threshold, typical}
	return s
}

// signedStats reports whether the scan has an object below the value of its surroundings, and if so returns its
// statistics.
func signedStats(scan *Scan, values []float32) (s valueStats, signed bool) {
	if holdsAir(scan, values) {
		return s, false
	}
	// Surroundings of NaNs mask a map whose neutral value is 0.
	s.surroundings = -scan.Intercept / scan.slope()
	var noise float64
	if faces := sampleOfFaces(scan); len(faces) > 0 {
		s.surroundings, noise = float64(faces[len(faces)/2]), float64(faces[len(faces)*3/4])-float64(faces[len(faces)/4])
	}
	// Each side is thresholded separately, so that a weak one is not lost beside a strong one.
	split := func(direction float64) (_ side, reach, end float64) {
		distances := []float32{0}
		for _, v := range values {
			if d := direction * (float64(v) - s.surroundings); d >= 0 {
				distances = append(distances, clampToFloat32(d))
			}
		}
		slices.Sort(distances)
		after := func(d float64) int {
			return sort.Search(len(distances), func(i int) bool { return float64(distances[i]) > d })
		}
		object := distances[after(noiseReach*noise):]
		if len(object) == 0 {
			return side{}, 0, s.surroundings
		}
		const bulk, hot = 0.9, 3 // a few values far beyond the bulk of the object must not decide its colours
		reach = float64(object[int(bulk*float64(len(object)))])
		kept := distances[:after(hot*reach)]
		threshold, typical := otsu(kept)
		threshold = max(threshold, noiseReach/2*noise)
		at := func(distance float64) float64 { return s.surroundings + direction*distance }
		return side{true, at(threshold), at(max(typical, threshold))}, reach, at(float64(kept[len(kept)-1]))
	}
	var up, down float64
	s.above, up, s.high = split(1)
	s.below, down, s.low = split(-1)
	return s, down > notable*up
}

// holdsAir reports whether the scan looks like CT in Hounsfield units, whose air lies below everything of interest.
func holdsAir(scan *Scan, values []float32) bool {
	air := countBelow(scan, values, -900) - countBelow(scan, values, -1100)
	return air > len(values)/20 && air > 4*(countBelow(scan, values, -700)-countBelow(scan, values, -900))
}

// countBelow returns how many of the sorted stored values are below a scaled one.
func countBelow(scan *Scan, values []float32, scaled float64) int {
	i, _ := slices.BinarySearch(values, clampToFloat32((scaled-scan.Intercept)/scan.slope()))
	return i
}

// sampleOfFaces returns finite values from the scan's outermost voxels, in order.
func sampleOfFaces(scan *Scan) (values []float32) {
	const eachFace = 256
	random := rand.New(rand.NewPCG(3, 4))
	for axis, n := range scan.size {
		for i := 0; i < 2*eachFace && n > 2; i++ {
			at := [3]int{random.IntN(scan.size[0]), random.IntN(scan.size[1]), random.IntN(scan.size[2])}
			at[axis] = i % 2 * (n - 1)
			if value := scan.stored(at[0] + scan.size[0]*(at[1]+scan.size[1]*at[2])); finite(value) {
				values = append(values, value)
			}
		}
	}
	slices.Sort(values)
	return values
}

// sampleOf returns finite values from all over the scan, in order.
func sampleOf(scan *Scan) []float32 {
	n := scan.count()
	values, random := make([]float32, 0, min(n, sampleSize)), rand.New(rand.NewPCG(1, 2))
	for i := range cap(values) {
		if n > sampleSize {
			i = int(random.Int64N(int64(n)))
		}
		if value := scan.stored(i); finite(value) {
			values = append(values, value)
		}
	}
	slices.Sort(values)
	return values
}

// withoutPadding drops the values far below air's with which CT scanners fill what lies outside their circle.
func withoutPadding(scan *Scan, values []float32) []float32 {
	below := func(hounsfield float64) int { return countBelow(scan, values, hounsfield) }
	const unscaledPadding = -2000 // beside air at about 0, in a file that has lost its intercept
	padding := below(-1100)
	unscaled := padding > 0 && values[0] == unscaledPadding && values[padding-1] == unscaledPadding && below(-200) == padding
	if below(-900)-padding > len(values)/20 || unscaled && below(200)-padding > len(values)/20 {
		return values[padding:]
	}
	return values
}

// extremes returns the least and the greatest finite value, or zeros.
func extremes(scan *Scan) []float32 {
	lo, hi := float32(math.Inf(1)), float32(math.Inf(-1))
	for i := range scan.count() {
		if value := scan.stored(i); (value < lo || value > hi) && finite(value) {
			lo, hi = min(lo, value), max(hi, value)
		}
	}
	if lo > hi {
		return []float32{0, 0}
	}
	return []float32{lo, hi}
}

// otsu splits sorted values, which are not all equal, into the two classes with the most variance between them
// (Otsu, 1979). It returns the value half-way between their means, and the upper mean.
func otsu(values []float32) (threshold, upper float64) {
	var total, sum float64
	for _, value := range values {
		total += float64(value)
	}
	best := -1.0
	for i, value := range values[:len(values)-1] {
		sum += float64(value)
		if value == values[i+1] {
			continue
		}
		below, above := float64(i+1), float64(len(values)-1-i)
		low, high := sum/below, (total-sum)/above
		if variance := below * above * (high - low) * (high - low); variance > best {
			best, threshold, upper = variance, (low+high)/2, high
		}
	}
	return threshold, upper
}

// threshold returns the value that parts the object from its surroundings.
func (s *valueStats) threshold() float64 {
	if s.above.exists {
		return s.above.threshold
	}
	return s.below.threshold
}

// transfer returns the default for a mode, in stored values.
func (s *valueStats) transfer(mode Mode) Transfer {
	var t Transfer
	switch {
	case mode == Slice || mode == Maximum && !s.below.exists:
		return Ramp(clampToFloat32(s.low), clampToFloat32(s.high))
	case mode == Maximum: // no ray's maximum lies below the surroundings
		return Ramp(clampToFloat32(s.surroundings), clampToFloat32(s.surroundings+max(s.high-s.surroundings, notable*(s.high-s.low))))
	case mode == Isosurface: // opacity has no part, so the threshold's own colour is the object's
		return Transfer{{clampToFloat32(s.threshold()), 0.95, 0.78, 0.6, 1}, {clampToFloat32(max(s.high, s.threshold())), 1, 1, 1, 1}}
	case s.below.exists:
		if s.low < s.below.typical {
			t = append(t, Point{clampToFloat32(s.low), 0.75, 0.95, 1, 0.9})
		}
		t = append(t, Point{clampToFloat32(s.below.typical), 0.3, 0.6, 1, 0.3}, Point{clampToFloat32(s.below.threshold), 0.15, 0.3, 0.8, 0})
	}
	if s.above.exists {
		t = append(t, Point{clampToFloat32(s.above.threshold), 0.75, 0.45, 0.3, 0}, Point{clampToFloat32(s.above.typical), 0.95, 0.78, 0.6, 0.3})
		if s.high > s.above.typical {
			t = append(t, Point{clampToFloat32(s.high), 1, 1, 1, 0.9})
		}
	}
	return t
}

// faintest is the share of the values' range, over two voxels, at which a gradient begins to look like a surface.
// Rounding and noise in an even material are weaker, and would otherwise give it normals at random.
const faintest = 0.02

// gain returns what a difference between stored values is multiplied by for shading.
func (s *valueStats) gain() float64 {
	if s.homogeneous {
		return 0
	}
	return 1 / (faintest * (s.high - s.low))
}
