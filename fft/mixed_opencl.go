package fft

import (
	"math/bits"
	"slices"

	"github.com/throughput/throughput/internal/mem"
)

// A mixedPass is the plan for pass_mixed.cl, which uses the same tile as pass_any.cl. It is zero if that kernel
// cannot be used.
type mixedPass struct {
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

	// mixedUnitPoints is the number of points for each compute unit from which a call is worth compiling its own
	// program. With fewer, a pass on an H200 takes about as long as its launch.
	mixedUnitPoints = 8192
)

func planMixed[C Complex](t tiling, radix int, contiguous bool, tables *tableSet[C]) mixedPass {
	stages, tile := mixedStages(radix), t.general(radix)
	if contiguous && radix < minMixedLine || stages == nil || tile == 0 {
		return mixedPass{}
	}
	m := mixedPass{items: min(radix/slices.Max(stages), t.items/tile)}
	var twiddles []complex128
	span := 1
	for i, r := range stages {
		m.stages |= r << (4 * i)
		m.points = max(m.points, r*mem.CeilDiv(radix/r, m.items))
		twiddles = append(twiddles, stageRoots(r, span, r*span)...)
		span *= r
	}
	if m.points > maxMixedPoints {
		return mixedPass{}
	}
	m.twiddles = tables.addRounded(twiddles)
	return m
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
