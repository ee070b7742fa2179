package sort

import (
	"slices"

	"github.com/throughput/throughput/internal/machine"
)

const (
	maxShortGo = 2 * MinVector
	reachGo    = 0
)

// The directions in which Partition reads.
const (
	Forwards  = 1
	Backwards = -1
)

// Partition moves the words of src that are below pivot to the start of gap, and the others to its
// end, and returns how many were below. It may spoil len(src) places at each end.
//
// Either src just fills gap and has at least 2·MinVector words, or their number is a multiple of
// MinVector and gap is at least MinVector longer. In the second case they may be read Backwards, and
// may lie within gap, if the end that they are read towards has room for them all.
func Partition[W ~uint32 | ~uint64](isa machine.ISA, gap, src []W, pivot W, direction int) int {
	return PartitionBy(isa, gap, src, pivot, direction, &orders)
}

// laneOrders holds, for each set of a vector's lanes, the order that puts those lanes first: four
// bits for the source of each eighth of the vector.
type laneOrders struct {
	ofEight [1 << 8]uint32
	ofFour  [1 << 4]uint32
}

var orders = func() (o laneOrders) {
	for set := range o.ofEight {
		for _, member := range []int{0, 1} {
			for lane := 7; lane >= 0; lane-- {
				if set>>lane&1 == member {
					o.ofEight[set] = o.ofEight[set]<<4 | uint32(lane)
				}
			}
		}
	}
	for set := range o.ofFour {
		doubled := set&1*3 | set&2*6 | set&4*12 | set&8*24
		o.ofFour[set] = o.ofEight[doubled]
	}
	return o
}()

func partitionByGo[W Word](gap, src []W, pivot W, direction int, _ *laneOrders) int {
	left, right := 0, len(gap)
	for i := range src {
		if direction == Backwards {
			i = len(src) - 1 - i
		}
		if word := src[i]; word < pivot {
			gap[left] = word
			left++
		} else {
			right--
			gap[right] = word
		}
	}
	return left
}

func sortShortGo[W Word](dst, src []W) { slices.Sort(dst[:copy(dst, src)]) }
