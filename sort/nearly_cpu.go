package sort

import (
	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/scratch"
)

// This file sorts keys of which few are out of order, after Levcopoulos and Petersson's Splitsort. One scan sets aside
// both keys of each descent, which leaves the rest in order and is at most twice the fewest that would.

const (
	// alwaysScanned is the length from which a scan that gives up costs little beside the sort. Fewer keys are scanned
	// only if the first of them are in order.
	alwaysScanned = 2 << 10

	// The scan gives up when it has set aside more than one key in asideShare, beyond asideAllowance.
	asideShare, asideAllowance = 6, 16
)

// sortIfNearlySorted reports whether it has sorted the keys. If not, it may have reordered them.
func sortIfNearlySorted[K Key](cpu dev.CPU, keys []K, o Order) bool {
	// Random keys are turned away here, before any memory is taken.
	for at, descents := 0, 0; at < 4*asideAllowance; descents++ {
		run := firstUnordered(keys[at:4*asideAllowance], ordering{order: o})
		if run < 0 {
			break
		}
		if at += run; 2*descents > asideAllowance+at/asideShare {
			return false
		}
	}
	block := scratch.Get[K](len(keys)/asideShare + asideAllowance + 2)
	defer block.Put()
	aside, kept := block.S[:0], 0
	for next := 0; next < len(keys); {
		if kept > 0 && precedes(keys[next], keys[kept-1], o) {
			aside = append(aside, keys[kept-1], keys[next])
			kept, next = kept-1, next+1
			if len(aside) > next/asideShare+asideAllowance {
				copy(keys[kept:], aside)
				return false
			}
			continue
		}
		run := firstUnordered(keys[next:], ordering{order: o})
		if run < 0 {
			run = len(keys) - next
		}
		kept += copy(keys[kept:], keys[next:next+run])
		next += run
	}
	cpu.Workers = workersFor(cpu.Workers, len(aside))
	sortUnordered(cpu, aside, o)
	mergeInto(keys, kept, aside, o)
	return true
}

// mergeInto merges the first kept keys with a few others, which then fill the slice. It works from the end, and finds
// each of the few its place by doubling steps.
func mergeInto[K Key](keys []K, kept int, few []K, o Order) {
	for i := len(few) - 1; i >= 0; i-- {
		key, place, step := few[i], kept, 1
		for ; step <= place && precedes(key, keys[place-step], o); step *= 2 {
			place -= step
		}
		for step /= 2; step > 0; step /= 2 {
			if step <= place && precedes(key, keys[place-step], o) {
				place -= step
			}
		}
		copy(keys[place+i+1:], keys[place:kept])
		keys[place+i], kept = key, place
	}
}
