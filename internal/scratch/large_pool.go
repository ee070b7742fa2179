package scratch

import (
	"slices"
	"sync"
	"time"
)

// sweepEvery is long enough that the page faults of allocating a block again cost little beside the idle time that
// freed it.
const sweepEvery = 5 * time.Second

// A largePool is the free list of large chunks. A chunk that stays unused through two sweeps is left to the garbage
// collector.
type largePool struct {
	mu     sync.Mutex
	chunks []*chunk
	timer  *time.Timer
	armed  bool
}

var large largePool

// take removes and returns the smallest chunk that holds size bytes and is at most twice as large, or returns nil.
func (p *largePool) take(size int) *chunk {
	p.mu.Lock()
	defer p.mu.Unlock()
	best := -1
	for i, c := range p.chunks {
		if n := len(c.bytes); n >= size && n/2 <= size && (best < 0 || n <= len(p.chunks[best].bytes)) {
			best = i
		}
	}
	if best < 0 {
		// The chunk about to be allocated can replace a slightly smaller one, so that growing sizes do not
		// accumulate.
		best = slices.IndexFunc(p.chunks, func(c *chunk) bool { return len(c.bytes) < size && len(c.bytes) >= size/2 })
		if best >= 0 {
			p.chunks = slices.Delete(p.chunks, best, best+1)
		}
		return nil
	}
	c := p.chunks[best]
	p.chunks = slices.Delete(p.chunks, best, best+1)
	return c
}

// holds reports whether take would find a chunk.
func (p *largePool) holds(size int) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.ContainsFunc(p.chunks, func(c *chunk) bool { return len(c.bytes) >= size && len(c.bytes)/2 <= size })
}

func (p *largePool) empty() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.chunks = nil
}

func (p *largePool) put(c *chunk) {
	p.mu.Lock()
	defer p.mu.Unlock()
	c.stale = false
	p.chunks = append(p.chunks, c)
	switch {
	case p.timer == nil:
		p.timer = time.AfterFunc(sweepEvery, p.sweep)
	case !p.armed:
		p.timer.Reset(sweepEvery)
	}
	p.armed = true
}

func (p *largePool) sweep() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.chunks = slices.DeleteFunc(p.chunks, func(c *chunk) bool { return c.stale })
	for _, c := range p.chunks {
		c.stale = true
	}
	p.armed = len(p.chunks) > 0
	if p.armed {
		p.timer.Reset(sweepEvery)
	}
}
