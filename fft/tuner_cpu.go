package fft

import (
	"sync"
	"time"
)

// A threadTuner decides at run time whether a line that fits the caches is transformed by several workers or by one.
// Several pass half of the line between cores, which is a gain if the cores share a cache and a loss if they do not.
// A virtual machine hides which is the case, and may change it at any time. So the tuner times the lines in rounds,
// keeps the choice that was faster, and retries the other now and then. The result has the same bits either way.
type threadTuner struct {
	mu         sync.Mutex
	serial     bool          // the current choice is one worker
	lines      int           // lines timed so far in this round
	best       time.Duration // the shortest of their times
	other      time.Duration // the shortest time in the other choice's last round
	untilRetry time.Duration // the running time left before the other choice is retried
}

const (
	roundLines     = 4  // more than one, since the first lines after a change find their data in the wrong cache
	retryCostRatio = 64 // retrying the slower choice costs about one part in this many of the total time
)

// choose returns how many of the workers should transform the next line.
func (t *threadTuner) choose(workers int) int {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.serial {
		return 1
	}
	return workers
}

// record notes how long so many workers took to transform a line, and may switch the choice at the end of a round.
func (t *threadTuner) record(used int, took time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.serial != (used == 1) {
		return // another caller has ended that round
	}
	if t.lines == 0 || took < t.best {
		t.best = took
	}
	t.untilRetry -= took
	if t.lines = (t.lines + 1) % roundLines; t.lines > 0 {
		return
	}
	if loss := t.best - t.other; loss > 0 || t.untilRetry < 0 {
		t.untilRetry = 0
		if loss > 0 && t.other > 0 {
			t.untilRetry = retryCostRatio * (roundLines*loss + t.other)
		}
		t.serial, t.other = !t.serial, t.best
	}
}
