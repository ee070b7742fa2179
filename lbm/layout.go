package lbm

import (
	"math/bits"

	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/scratch"
)

// The CPU and OpenCL backends keep one lattice, as an array for each direction, and update it in place by the
// AA pattern (Bailey and others, 2009). In every step a cell reads nineteen slots that no other cell touches,
// and writes into each the population that leaves the way the old one came:
//
//	even steps   population i is in array i, at the cell itself
//	odd steps    population i is in the opposite array, at the neighbour that sent it
//
// So the two cells of a link swap slots at every step. Beside a boundary, a cell must instead get back what it wrote
// one step before: half-way bounce-back. On a device it reads that slot again, which the cell without fluid has left
// alone. The CPU would stall on each such cache line, so it keeps those populations in a list, unless they are so
// many that masked loads and stores are faster (masked_cpu.go).

// deviceStride returns the distance between the arrays of two directions on a device. The extra 64 elements keep the
// nineteen arrays from conflicting in the same cache sets, and keep every array aligned.
func deviceStride(cells int) int { return (cells+1023)&^1023 + 64 }

// cpuStride is that distance on the CPU, for elements of the given size. Temporal blocking keeps a piece of every array
// in the L2 cache, so the arrays start evenly spread over the 2,048 sets of a large one. Small arrays are padded less.
func cpuStride(cells, size int) int {
	const (
		minSets, maxSets = 64, 2048
		shift            = 109 // lines, about maxSets/19; no two arrays then start within a line of each other in a page
	)
	perLine := scratch.Align / size
	lines := mem.CeilDiv(cells, perLine)
	sets := min(max(1<<bits.Len(uint(lines/32)), minSets), maxSets)
	return (lines + (shift-lines)&(sets-1)) * perLine
}
