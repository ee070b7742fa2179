package fft

import (
	"math/bits"
	"slices"

	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/opencl"
)

// A mixedPass is the plan for pass_mixed.cl. It is zero if that kernel cannot be used.
type mixedPass struct {
	tile          int // that of pass_any.cl, or one column in a large group
	stages        int // their radices as hexadecimal digits, the first lowest
	items, points int // the work-items of a column, and the most points that each holds
	twiddles      int // their offset in the tables
}

const (
	// minMixedLine excludes contiguous columns so short that their work-items would use only small parts of cache
	// lines.
	minMixedLine = 48

	// maxMixedStages is the most stages that pass_mixed.cl supports.
	maxMixedStages = 5

	// maxMixedPoints is the most points that a work-item's registers hold.
	maxMixedPoints = 24
)

// mixed returns the plan for a radix, without its twiddles.
func (t tiling) mixed(radix int, contiguous bool) mixedPass {
	stages, tile := mixedStages(radix), t.general(radix)
	if t.large && contiguous && radix < t.points {
		tile = 1
	}
	if contiguous && radix < minMixedLine || stages == nil || tile == 0 {
		return mixedPass{}
	}
	m := mixedPass{tile: tile, items: min(radix/slices.Max(stages), t.items/tile)}
	if t.large { // such a group is made of whole warps
		m.items = mem.CeilDiv(m.items, opencl.Warp) * opencl.Warp
	}
	for i, r := range stages {
		m.stages |= r << (4 * i)
		m.points = max(m.points, r*mem.CeilDiv(radix/r, m.items))
	}
	if m.points > maxMixedPoints {
		return mixedPass{}
	}
	return m
}

// roots returns the twiddles of all the stages.
func (m mixedPass) roots() (twiddles []complex128) {
	for stages, span := m.stages, 1; stages != 0; stages >>= 4 {
		r := stages & 15
		twiddles = append(twiddles, stageRoots(r, span, r*span)...)
		span *= r
	}
	return twiddles
}

// convolutionLength returns the length of Bluestein's convolution. That is a power of two, unless a line of mixed radix fits a
// group and takes far fewer points through its stages.
func convolutionLength[C Complex](info *opencl.Info, a axis) int {
	power := nextPowerOfTwo(2*a.n - 1)
	if a.inner > 1 || power > maxPowerRadix || opencl.Mobile(info) {
		return power
	}
	best, least := power, power*mem.CeilDiv(bits.Len(uint(power))-1, 4)*9/10
	for n := NextFast(2*a.n - 1); n < power; n = NextFast(n + 1) {
		m := newTiling[C](info).mixed(n, true)
		if m.tile == 0 && info.DeclaredLocalMemory > 0 {
			m = largeTiling[C](info).mixed(n, true)
		}
		if work := n * mem.CeilDiv(bits.Len(uint(m.stages)), 4); m.tile > 0 && work < least {
			best, least = n, work
		}
	}
	return best
}

// mixedStages splits a radix into the fewest butterflies of pass_mixed.cl, or returns nil. The radix with the fewest
// factors of two comes first, since the first stage writes local memory with its radix as the stride.
func mixedStages(radix int) []int {
	hasButterfly := func(r int) bool { return 2 <= r && r <= 8 || r == 10 }
	for count := 2; count <= maxMixedStages; count++ {
		if stages := splitEvenly(radix, count, hasButterfly); stages != nil {
			slices.SortStableFunc(stages, func(a, b int) int { return bits.TrailingZeros(uint(a)) - bits.TrailingZeros(uint(b)) })
			return stages
		}
	}
	return nil
}
