package dev

import (
	"sync"

	"github.com/throughput/throughput/internal/opencl"
)

const (
	// inlineRegions is the number of regions that a call holds without allocating. It is enough for the kernels that
	// are called on tiny data, and each one more would slow every call.
	inlineRegions = 3

	// largeCall is the size of argument, in bytes, from which the cost of reading GOMAXPROCS is negligible.
	largeCall = 256 << 10
)

// A region is the bytes that an argument covers: rows of width bytes, stride apart, from lo up to hi.
// Host regions hold addresses. These are stable, since declaring a span makes its memory escape to the heap.
type region struct {
	name          string
	space         *opencl.Buffer  // nil for the host
	operand       *opencl.Operand // on a device
	lo, hi        uintptr
	width, stride uintptr // both 0 if the region has no gaps
	access        access
}

type access = opencl.Access

const read, write = opencl.Read, opencl.Write

var regionPool = sync.Pool{New: func() any { return new(make([]region, 0, 16)) }}

// AllowInPlace lets the arguments declared after it cover exactly the same memory as an earlier one.
// On a device they then share one buffer. Any other overlap with an output is still refused.
func (c *Call) AllowInPlace() { c.inPlace = true }

func (c *Call) region(i int) *region {
	if i < inlineRegions {
		return &c.regions[i]
	}
	return &(*c.more)[i-inlineRegions]
}

// spill adds a region beyond the inline ones.
func (c *Call) spill() *region {
	if c.more == nil {
		c.more = regionPool.Get().(*[]region)
	}
	*c.more = append((*c.more)[:c.count-inlineRegions], region{})
	return c.region(int(c.count))
}

// checkOverlap checks the newest region against the others. It returns one that it equals, or nil.
func (c *Call) checkOverlap(r *region) (alias *region) {
	for i := range int(c.count) {
		switch other := c.region(i); {
		case r.lo >= other.hi || other.lo >= r.hi || r.space != other.space:
		case r.equals(other) && (c.inPlace || (r.access|other.access)&write == 0):
			alias = other
		case (r.access|other.access)&write != 0 && r.overlaps(other):
			c.Invalid("%s overlaps %s", r.name, other.name)
		}
	}
	c.count++
	if r.hi-r.lo >= largeCall {
		c.RefreshWorkers()
	}
	return alias
}

func (r *region) equals(o *region) bool {
	return r.lo == o.lo && r.hi == o.hi && r.width == o.width && r.stride == o.stride
}

// overlaps reports whether two regions of one space share a byte.
func (r *region) overlaps(o *region) bool {
	if r.stride < o.stride || r.stride == o.stride && r.lo < o.lo {
		r, o = o, r
	}
	switch {
	case o.stride == 0:
		return r.touches(o.lo, o.hi)
	case r.stride == o.stride:
		// The strides are equal, so if any row of r overlaps o, then its first does.
		return o.touches(r.lo, r.lo+r.width)
	}
	for lo := r.lo; ; lo += r.stride {
		if o.touches(lo, lo+r.width) {
			return true
		}
		if lo+r.width == r.hi {
			return false
		}
	}
}

// touches reports whether the region has a byte in [lo, hi).
func (r *region) touches(lo, hi uintptr) bool {
	lo, hi = max(lo, r.lo), min(hi, r.hi)
	if lo >= hi || r.stride == 0 {
		return lo < hi
	}
	column := (lo - r.lo) % r.stride
	return column < r.width || hi-lo > r.stride-column
}
