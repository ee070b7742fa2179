package gpu

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// A panicGroup is a sync.WaitGroup for goroutines that run the user's functions. Their first panic or runtime.Goexit
// is repeated in the goroutine that waits for them, as it would have happened in mode Serial. So a program can
// recover in every mode.
type panicGroup struct {
	running sync.WaitGroup
	failure atomic.Pointer[failure]
}

// A failure holds a panic's value, or nil for runtime.Goexit.
type failure struct{ value any }

func (g *panicGroup) start(work func()) {
	g.running.Go(func() {
		returned := false
		defer func() {
			if !returned {
				g.failure.CompareAndSwap(nil, &failure{recover()})
			}
		}()
		work()
		returned = true
	})
}

func (g *panicGroup) wait() {
	g.running.Wait()
	switch f := g.failure.Load(); {
	case f == nil:
	case f.value == nil:
		runtime.Goexit()
	default:
		panic(f.value)
	}
}
