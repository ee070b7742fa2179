package fft

import (
	"math/bits"
	"slices"

	"github.com/throughput/throughput/internal/mem"
)

// A mixedPass is the plan of pass_mixed.cl, which takes the tile of pass_any.cl. It is zero if that kernel cannot serve.
type mixedPass struct {
	stages        int // their radices as hexadecimal digits, the first lowest
	items, points int // the work-items of a column, and the most points that each holds
	twiddles      int // their place in the tables
}

const (
	// minMixedLine keeps out contiguous columns so short that their items would touch only scraps of cache lines.
	minMixedLine = 48

	// maxMixedStages is the stages that pass_mixed.cl spells out.
	maxMixedStages = 5

	// maxMixedPoints is the most that a work-item's registers hold.
	maxMixedPoints = 24

	// mixedUnitPoints is the points for each compute unit from which a call repays a program of its own.
	// With fewer, a pass on an H200 takes about as long as its launch.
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

// mixedStages splits a radix into the fewest butterflies of pass_mixed.cl, or returns nil. The oddest
// comes first, since the first stage writes local memory with its radix as the stride.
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
