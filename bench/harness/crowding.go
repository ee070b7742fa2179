package harness

import (
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// coreWait returns how long this process's threads have been ready to run and had no core. Only
// Linux tells; elsewhere it is zero.
func coreWait() time.Duration {
	var total time.Duration
	files, _ := filepath.Glob("/proc/self/task/*/schedstat")
	for _, file := range files {
		var ran, waited time.Duration
		if text, err := os.ReadFile(file); err == nil {
			fmt.Sscan(string(text), &ran, &waited)
		}
		total += waited
	}
	return total
}

// crowded reports whether a row's threads waited for longer than waking them explains.
func crowded(waited, elapsed time.Duration, threads int) bool {
	return waited.Seconds() > (0.1+0.02*float64(threads))*elapsed.Seconds()
}
