package hist

import "github.com/throughput/throughput/internal/machine"

// Consecutive bytes go to different lanes of a Table, each a whole histogram, so that equal values
// do not wait for one another's stores. Every number of channels divides the lanes.
const (
	Lanes = 12
	Pitch = 256 + 16 // a cache line more, or one value's counters would compete for a set of the cache
)

// A Table counts bytes.
type Table [Lanes][Pitch]uint32

// CountInLanes counts data[i] in lane i mod Lanes.
func CountInLanes(t *Table, data []uint8) {
	_ = t[0] // one check for nil
	i := 0
	for ; i <= len(data)-Lanes; i += Lanes {
		v := (*[Lanes]uint8)(data[i : i+Lanes])
		t[0][v[0]]++
		t[1][v[1]]++
		t[2][v[2]]++
		t[3][v[3]]++
		t[4][v[4]]++
		t[5][v[5]]++
		t[6][v[6]]++
		t[7][v[7]]++
		t[8][v[8]]++
		t[9][v[9]]++
		t[10][v[10]]++
		t[11][v[11]]++
	}
	for lane, v := range data[i:] {
		t[lane][v]++
	}
}

// minSteps is the fewest that pay for adding up the vectors' counts.
const minSteps = 5

// Count counts each byte of data in any lane.
func Count(isa machine.ISA, t *Table, data []uint8) {
	for step := StepLen(isa); len(data) >= minSteps*step; {
		steps := min(len(data)/step, MaxSteps(isa))
		CountSteps(isa, t, data, steps)
		data = data[steps*step:]
	}
	CountInLanes(t, data)
}

const (
	stepLenGo  = 128 * Lanes
	maxStepsGo = 32
)

func countStepsGo(t *Table, data []uint8, steps int) { CountInLanes(t, data[:steps*stepLenGo]) }

// AddLanesAny is [AddLanes] for any number of counts.
func AddLanesAny(isa machine.ISA, counts []uint64, table []uint32, lanes, pitch int) {
	n := len(counts) &^ (Block - 1)
	AddLanes(isa, counts[:n], table, lanes, pitch)
	addLanesGo(counts[n:], table[n:], lanes, pitch)
}

func addLanesGo(counts []uint64, table []uint32, lanes, pitch int) {
	for lane := range lanes {
		for v, n := range table[lane*pitch:][:len(counts)] {
			counts[v] += uint64(n)
		}
	}
}
