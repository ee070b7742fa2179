package gpu

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// A crew is goroutines that run the user's functions. Their first panic or runtime.Goexit goes on in the goroutine
// that waits for them, as it would have in mode Serial, so that the choice of mode does not decide whether a program
// can recover.
type crew struct {
	running sync.WaitGroup
	failure atomic.Pointer[failure]
}

// A failure is a panic's value, or nil for runtime.Goexit.
type failure struct{ value any }

func (c *crew) start(work func()) {
	c.running.Go(func() {
		returned := false
		defer func() {
			if !returned {
				c.failure.CompareAndSwap(nil, &failure{recover()})
			}
		}()
		work()
		returned = true
	})
}

func (c *crew) wait() {
	c.running.Wait()
	switch f := c.failure.Load(); {
	case f == nil:
	case f.value == nil:
		runtime.Goexit()
	default:
		panic(f.value)
	}
}
