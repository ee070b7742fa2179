package scratch

import (
	"slices"
	"sync"
	"time"
)

// sweepEvery is long enough that faulting a block in again costs little beside the pause that freed it.
const sweepEvery = 5 * time.Second

// A shelf pools large chunks. A chunk that lies unused through two sweeps is left to the collector.
type shelf struct {
	mu     sync.Mutex
	chunks []*chunk
	timer  *time.Timer
	armed  bool
}

var large shelf

// take removes the best fit of at most twice the size, or returns nil.
func (s *shelf) take(size int) *chunk {
	s.mu.Lock()
	defer s.mu.Unlock()
	best := -1
	for i, c := range s.chunks {
		if n := len(c.bytes); n >= size && n/2 <= size && (best < 0 || n <= len(s.chunks[best].bytes)) {
			best = i
		}
	}
	if best < 0 {
		// The chunk about to be made can stand in for one slightly smaller, so growing sizes do not pile up.
		best = slices.IndexFunc(s.chunks, func(c *chunk) bool { return len(c.bytes) < size && len(c.bytes) >= size/2 })
		if best >= 0 {
			s.chunks = slices.Delete(s.chunks, best, best+1)
		}
		return nil
	}
	c := s.chunks[best]
	s.chunks = slices.Delete(s.chunks, best, best+1)
	return c
}

// holds reports whether take would find a chunk.
func (s *shelf) holds(size int) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.ContainsFunc(s.chunks, func(c *chunk) bool { return len(c.bytes) >= size && len(c.bytes)/2 <= size })
}

func (s *shelf) empty() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.chunks = nil
}

func (s *shelf) put(c *chunk) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c.stale = false
	s.chunks = append(s.chunks, c)
	switch {
	case s.timer == nil:
		s.timer = time.AfterFunc(sweepEvery, s.sweep)
	case !s.armed:
		s.timer.Reset(sweepEvery)
	}
	s.armed = true
}

func (s *shelf) sweep() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.chunks = slices.DeleteFunc(s.chunks, func(c *chunk) bool { return c.stale })
	for _, c := range s.chunks {
		c.stale = true
	}
	s.armed = len(s.chunks) > 0
	if s.armed {
		s.timer.Reset(sweepEvery)
	}
}
