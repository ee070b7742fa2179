//go:build !windows

package machine

import "time"

var start = time.Now()

func sinceStart() time.Duration { return time.Since(start) }
