package record

import (
	"cmp"
	"fmt"
	"slices"
)

// steepest is how many times slower than a neighbouring size a row may be, for each unit of work.
const steepest = 2

// A Cliff is a row of a sweep that is slower than it should be.
type Cliff struct {
	Row
	Factor float64 // how many times slower
	Than   string  // the peer, or a neighbouring size
}

// Cliffs lists the rows that lose to their peer by more than a tie, and those that take over twice as long for each
// unit of work as a neighbouring size. Any call has a fixed cost, so a larger neighbour counts only if its whole call
// is the shorter one.
func Cliffs(rows []Row) []Cliff {
	rows = slices.SortedStableFunc(slices.Values(rows), func(a, b Row) int {
		return cmp.Or(cmp.Compare(a.Sweep, b.Sweep), cmp.Compare(a.Threads, b.Threads), cmp.Compare(a.Size, b.Size))
	})
	var cliffs []Cliff
	for i, r := range rows {
		if r.Peer != "" && r.Ratio < 1-Tie {
			cliffs = append(cliffs, Cliff{r, 1 / r.Ratio, r.Peer})
		}
		for _, other := range rows[max(i-1, 0):min(i+2, len(rows))] {
			if other.Sweep != r.Sweep || other.Threads != r.Threads || other.Size > r.Size && other.Seconds >= r.Seconds {
				continue
			}
			if factor := r.Seconds / r.Amount / (other.Seconds / other.Amount); factor > steepest {
				cliffs = append(cliffs, Cliff{r, factor, fmt.Sprint("n = ", other.Size)})
			}
		}
	}
	return cliffs
}
