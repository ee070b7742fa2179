package machine

import "time"

// An Instant is a reading of the finest monotonic clock. Use it for every interval that may be short: on Windows,
// package time's clock moves only every 0.5 to 16 ms.
type Instant time.Duration

// Now reads the clock.
func Now() Instant { return Instant(sinceStart()) }

// Since returns the time that has passed since start.
func Since(start Instant) time.Duration { return time.Duration(Now() - start) }
