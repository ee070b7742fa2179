package workload

import "time"

// A Request asks another process, which has another build of the library, to set up or to time a job. Both ways a
// message is one value of JSON.
type Request struct {
	// To set up a job, in place of the last one, and get its result.
	Series  string
	Size    int
	Threads int // 0 for the device

	// To time it.
	Times int
}

// A Reply answers a request.
type Reply struct {
	Error   string
	Result  []float64
	Elapsed time.Duration
}
